"""What a learner can ask of any of the environments, beyond its library's interface."""

from collections.abc import Mapping
from typing import Any, SupportsIndex

import msgspec
import numpy as np
from gymnasium import spaces

from tdarena.envs.episodes import EnvRequest, Episodes
from tdarena.games.encoding import Observation
from tdarena.support.errors import InputError

NOT_IN_PLAY = "No match is in play. Call reset() first."


class GameEnv:
    metadata: dict[str, Any]
    render_mode: str | None

    def __init__(self, request: EnvRequest, wanted_seats: int = 0) -> None:
        self._request = request
        self._episodes = Episodes(request, wanted_seats)
        #: The move that each action stands for.
        self.actions = self._episodes.encoding.actions
        self.render_mode = request.render_mode
        name = self._episodes.settings.game_name
        self.metadata = {"name": name, "render_modes": ["ansi"], "render_fps": 1}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, as for another process, is a new environment that has yet to be reset."""
        return type(self), (self._request,)

    def move_of(self, action: SupportsIndex) -> str:
        return self._episodes.encoding.move_of(action)

    def action_of(self, move: str) -> int:
        return self._episodes.encoding.action_of(move)

    def observation_of(self, step: Mapping[str, Any]) -> Observation:
        """Of a line of the `steps` export, from a run with the same game, rules and seats."""
        episodes = self._episodes
        try:
            view = msgspec.convert(step["view"], episodes.setup.game.view_type, str_keys=True)
            observation = episodes.encoding.observe(step["seat"], view, step["legal"])
            if observation["observation"].shape != episodes.shape:
                raise ValueError("its observation has another shape")
        except (LookupError, ValueError) as error:
            settings = episodes.settings
            raise InputError(
                f"This is no step of {settings.game_name} at {settings.players} seats ({error}). "
                "Give the environment the game, players and rules of the run that was exported."
            ) from None
        return observation

    def _observation_space(self) -> spaces.Dict:
        return spaces.Dict(
            observation=spaces.Box(-1, 1, self._episodes.shape, np.float32),
            action_mask=spaces.Box(0, 1, (len(self.actions),), np.int8),
        )

    def _render(self, seat: int | None) -> str | None:
        if not hasattr(self._episodes, "match"):
            raise InputError(NOT_IN_PLAY)
        return self._episodes.match.game.render(seat) if self.render_mode else None


class EverySeatEnv(GameEnv):
    """What PettingZoo's two interfaces have in common."""

    def __init__(self, request: EnvRequest) -> None:
        super().__init__(request)
        self.possible_agents = [f"player_{seat}" for seat in range(self._episodes.setup.players)]
        self.agents: list[str] = []
        self.observation_spaces = {
            agent: self._observation_space() for agent in self.possible_agents
        }
        self.action_spaces: dict[str, spaces.Discrete[np.int64]] = {
            agent: spaces.Discrete(len(self.actions)) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def render(self) -> str | None:
        """The position with nothing hidden."""
        return self._render(None)

    def close(self) -> None:
        """It holds nothing that must be released."""
