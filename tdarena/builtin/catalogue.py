"""Which built-in bots a game has, and what they may be told. It imports none of them."""

from collections.abc import Mapping
from typing import Any

from tdarena.games import FreeformGame
from tdarena.games.game import can_sample
from tdarena.games.registry import AnyGame, source_of
from tdarena.support.errors import InputError, suggest

#: Raise a bot's number when its play changes: it is part of the bot's fingerprint.
VERSIONS = {"random": 1, "greedy": 1, "search": 2}
#: The `effort` of a search that stops only for the clock. Any other is a whole number from 1.
WHOLE_CLOCK = "clock"
_PARAMS: dict[str, tuple[str, ...]] = {"random": (), "greedy": (), "search": ("effort",)}
_STRATEGIES = {
    "tiger-dragon": "tdarena.builtin.tiger_dragon",
    "tiger": "tdarena.builtin.tiger",
    "pai-sho": "tdarena.builtin.pai_sho",
}


def strategy_package(game: type[AnyGame]) -> str | None:
    """Where `game` has its own `greedy` and `search`. A plug-in that borrows a name has none."""
    return _STRATEGIES.get(game.name) if game.__module__.startswith("tdarena.games.") else None


def bots_for(game: type[AnyGame]) -> tuple[str, ...]:
    """The built-in bots that can play `game`, the weakest first."""
    can_play = {
        "random": True,
        "greedy": strategy_package(game) is not None,
        "search": can_sample(game) and not issubclass(game, FreeformGame),
    }
    return tuple(bot for bot, can in can_play.items() if can)


def arguments(bot: str, game: type[AnyGame], spec: str) -> tuple[str, ...]:
    """For the bot's process. It never starts a referee, so it is told what it needs of one."""
    return (bot, "", *sorted(game.concessions)) if source_of(spec).is_program else (bot, spec)


def check_params(bot: str, game: type[AnyGame], params: Mapping[str, Any]) -> None:
    """Raise `InputError` unless `bot` plays `game` and takes these `params`."""
    if bot not in (bots := bots_for(game)):
        raise InputError(f'{game.name} has no built-in bot "{bot}". {suggest(bot, bots)}')
    for key, value in params.items():
        if key not in (known := _PARAMS[bot]):
            cure = suggest(key, known) if known else "It takes none, so leave that out."
            raise InputError(f'builtin:{bot} has no param "{key}". {cure}')
        if value != WHOLE_CLOCK and (type(value) is not int or value < 1):
            raise InputError(
                f"builtin:{bot}: {key} must be a whole number from 1, such as 200, "
                f'or "{WHOLE_CLOCK}", not {value!r}.'
            )
