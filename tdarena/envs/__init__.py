"""The games as environments for reinforcement learning: see docs/reference/environments.md."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tdarena.core.settings import Isolation, RateBy
from tdarena.envs.episodes import EnvRequest
from tdarena.games.registry import AnyGame

try:
    from tdarena.envs.by_turns import ByTurnsEnv
    from tdarena.envs.in_parallel import InParallelEnv
    from tdarena.envs.one_seat import OneSeatEnv
except ModuleNotFoundError as error:
    if error.name not in ("gymnasium", "pettingzoo"):
        raise
    raise ModuleNotFoundError(
        f'tdarena.envs needs {error.name}. Install tdarena with its extra: pip install ".[learn]".',
        name=error.name,
    ) from None
from tdarena.envs.rivals import RivalSpec

__all__ = ["aec", "parallel", "versus"]


def aec(
    game: str | type[AnyGame],
    *,
    players: int | None = None,
    rules: Mapping[str, Any] | None = None,
    opening: int = 0,
    rate_by: RateBy | None = None,
    render_mode: Literal["ansi"] | None = None,
) -> ByTurnsEnv:
    """PettingZoo's AEC interface: a seat acts whenever the arena would ask its bot."""
    return ByTurnsEnv(EnvRequest(game, players, rules or {}, opening, rate_by, render_mode))


def parallel(
    game: str | type[AnyGame],
    *,
    players: int | None = None,
    rules: Mapping[str, Any] | None = None,
    opening: int = 0,
    rate_by: RateBy | None = None,
    render_mode: Literal["ansi"] | None = None,
) -> InParallelEnv:
    """PettingZoo's parallel interface: a step makes the moves of all the seats that are to move."""
    return InParallelEnv(EnvRequest(game, players, rules or {}, opening, rate_by, render_mode))


def versus(
    game: str | type[AnyGame],
    bots: RivalSpec | Sequence[RivalSpec],
    *,
    players: int | None = None,
    rules: Mapping[str, Any] | None = None,
    opening: int = 0,
    rate_by: RateBy | None = None,
    render_mode: Literal["ansi"] | None = None,
    seat: int | None = None,
    limits: Mapping[str, int] | None = None,
    isolation: Isolation | None = None,
) -> OneSeatEnv:
    """Gymnasium's interface: one seat against `bots`, which are specs or functions of a `Turn`.

    With no `seat`, the learner takes each in turn. Close it to end the bots' processes.
    """
    request = EnvRequest(
        game, players, rules or {}, opening, rate_by, render_mode, limits or {}, isolation
    )
    if isinstance(bots, str) or not isinstance(bots, Sequence):
        bots = [bots]
    return OneSeatEnv(request, list(bots), seat)
