"""Gymnasium's interface: a learner in one seat, and bots in the others."""

import itertools
from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from tdarena.core.match import Match
from tdarena.envs.base import NOT_IN_PLAY, GameEnv
from tdarena.envs.episodes import EnvRequest
from tdarena.envs.rivals import Rivals, RivalSpec
from tdarena.games import Dice
from tdarena.games.encoding import Observation
from tdarena.support.errors import InputError


class OneSeatEnv(GameEnv, gymnasium.Env[Observation, SupportsIndex]):
    def __init__(self, request: EnvRequest, bots: Sequence[RivalSpec], seat: int | None) -> None:
        super().__init__(request, wanted_seats=len(bots) + 1)
        self._bots, self._only_seat = bots, seat
        self._seats = range(self._episodes.setup.players)
        if seat is not None and (type(seat) is not int or seat not in self._seats):
            raise InputError(f"seat must be from 0 to {self._seats[-1]}, or None, not {seat!r}.")
        self.observation_space = self._observation_space()  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self._rivals = Rivals(self._episodes, request, bots)
        self._seat = seat or 0
        #: Empty unless the learner is to move.
        self._legal: Sequence[str] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._request, self._bots, self._only_seat)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        for match in self._episodes.deals(seed):
            if self._only_seat is None:
                self._seat = (match.number - 1) % len(self._seats)
            self._rivals.begin(match, self._lineup(match))
            self._next_turn = match.turns().send
            self._advance(None)
            if self._legal:
                break
        return self._episodes.observe(self._seat, self._legal), {"seat": self._seat}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._legal:
            raise InputError(NOT_IN_PLAY)
        episodes, seat = self._episodes, self._seat
        self._advance(episodes.move(seat, action, self._legal))
        observation = episodes.observe(seat, self._legal)
        if self._legal:
            return observation, 0.0, False, False, {}
        self._rivals.end()
        (rewards, infos), is_capped = episodes.finish(), episodes.match.capped
        return observation, rewards[seat], not is_capped, is_capped, infos[seat]

    def action_masks(self) -> NDArray[np.bool_]:
        """Where sb3-contrib's MaskablePPO looks for the mask."""
        return self._episodes.encoding.mask(self._legal).astype(np.bool_)

    def render(self) -> Any:
        """The position as the learner's seat sees it."""
        return self._render(self._seat)

    def close(self) -> None:
        self._legal = ()
        self._rivals.close()

    def _lineup(self, match: Match) -> dict[int, int]:
        """The bots by seat, from the one after the learner's. Of too many, some are drawn."""
        seats = [*self._seats[self._seat + 1 :], *self._seats[: self._seat]]
        bots: Sequence[int] = range(len(self._rivals))
        if len(bots) > len(seats):
            bots = Dice(match.seed, "rivals").shuffled(bots)
        return dict(zip(seats, itertools.cycle(bots)))

    def _advance(self, move: str | None) -> None:
        """Play on until the learner is to move, or the match is over."""
        self._legal = ()
        next_turn, seated = self._next_turn, self._rivals.seated
        while True:
            try:
                seat, legal, _ = next_turn(move)
            except StopIteration:
                return
            if seat == self._seat:
                self._legal = legal
                return
            move = seated[seat](legal)
