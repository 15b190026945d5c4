"""PettingZoo's AEC interface."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

from pettingzoo import AECEnv

from tdarena.envs.base import NOT_IN_PLAY, EverySeatEnv
from tdarena.games.encoding import Observation
from tdarena.support.errors import InputError


class ByTurnsEnv(EverySeatEnv, AECEnv):  # type: ignore[misc]
    """Forced moves are made for a seat. Seats that move at once act from the same position."""

    _seat: int
    _legal: Sequence[str]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.agents = agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self._is_over = False
        for match in self._episodes.deals(seed):
            self._next_turn = match.turns().send
            if self._advance(None):
                return

    def observe(self, agent: str) -> Observation:
        if not hasattr(self, "agent_selection"):
            raise InputError(NOT_IN_PLAY)
        if agent == self.agent_selection and not self._is_over:
            return self._episodes.observe(self._seat, self._legal)
        return self._episodes.observe(self.possible_agents.index(agent), ())

    def step(self, action: SupportsIndex) -> None:
        if not self.agents:
            raise InputError(NOT_IN_PLAY)
        if self._is_over:
            self._was_dead_step(action)
        elif not self._advance(self._episodes.move(self._seat, action, self._legal)):
            self._finish()

    def _advance(self, move: str | None) -> bool:
        """Gives whether the match goes on."""
        try:
            self._seat, self._legal, _ = self._next_turn(move)
        except StopIteration:
            return False
        self.agent_selection: str = self.possible_agents[self._seat]
        return True

    def _finish(self) -> None:
        rewards, infos = self._episodes.finish()
        agents, is_capped = self.agents, self._episodes.match.capped
        self.rewards = dict(zip(agents, rewards, strict=True))
        self._cumulative_rewards = self.rewards.copy()
        self.infos = dict(zip(agents, infos, strict=True))
        self.terminations = dict.fromkeys(agents, not is_capped)
        self.truncations = dict.fromkeys(agents, is_capped)
        self.agent_selection, self._is_over = agents[0], True
