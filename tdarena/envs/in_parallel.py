"""PettingZoo's parallel interface."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

from pettingzoo import ParallelEnv

from tdarena.core.match import Decision
from tdarena.envs.base import NOT_IN_PLAY, EverySeatEnv
from tdarena.games.encoding import Observation
from tdarena.support.errors import InputError

Observations = dict[str, Observation]
Infos = dict[str, dict[str, Any]]


class InParallelEnv(EverySeatEnv, ParallelEnv):  # type: ignore[misc]
    """A forced move takes a step too. Skipping it would tell the others that it was forced."""

    #: None once the match is over.
    _turn: Decision | None
    #: The legal moves of each seat that is to move, and that is not played for at random.
    _legal: dict[int, Sequence[str]]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        self.agents = self.possible_agents[:]
        for match in self._episodes.deals(seed):
            self._next_turn = match.turns(every=True).send
            self._send(None)
            self._find_movers()
            if self._turn:
                break
        return self._observations(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, SupportsIndex]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not (agents := self.agents):
            raise InputError(NOT_IN_PLAY)
        choosing = {seat: legal for seat, legal in self._legal.items() if len(legal) > 1}
        for seat in choosing:  # before any is taken, so that a wrong call changes nothing
            if agents[seat] not in actions:
                raise InputError(f"{agents[seat]} is to move. Give it an action.")
            self.move_of(actions[agents[seat]])
        moves = {}
        for seat, legal in choosing.items():
            moves[seat] = self._episodes.move(seat, actions[agents[seat]], legal)
        self._make(moves)
        self._find_movers()
        is_over, is_capped = not self._turn, self._episodes.match.capped
        rewards, infos = [0.0] * len(agents), [dict[str, Any]() for _ in agents]
        if is_over:
            (rewards, infos), self.agents = self._episodes.finish(), []
        return (
            self._observations(),
            dict(zip(agents, rewards, strict=True)),
            dict.fromkeys(agents, is_over and not is_capped),
            dict.fromkeys(agents, is_capped),
            dict(zip(agents, infos, strict=True)),
        )

    def _send(self, move: str | None) -> None:
        try:
            self._turn = self._next_turn(move)
        except StopIteration:
            self._turn = None

    def _make(self, moves: Mapping[int, str | None]) -> None:
        """One step of the game. `Match` makes the moves that are not given."""
        made = self._episodes.match.moves
        count = len(made)
        while self._turn and len(made) == count:
            self._send(moves.get(self._turn[0]))

    def _find_movers(self) -> None:
        """Play on past the steps that are all at random: an opening's, and a stand-in's."""
        match = self._episodes.match
        while self._turn:
            if len(match.moves) >= match.setup.opening:
                movers = (seat for seat in match.game.to_move() if seat not in match.faulted)
                self._legal = {seat: match.game.legal(seat) for seat in movers}
                if self._legal:
                    return
            self._make({})
        self._legal = {}

    def _observations(self) -> Observations:
        return {
            agent: self._episodes.observe(seat, self._legal.get(seat, ()))
            for seat, agent in enumerate(self.possible_agents)
        }
