"""The process of a built-in bot."""

import time
from importlib import import_module
from typing import Any

from tdarena import sdk
from tdarena.builtin.catalogue import check_params, strategy_module
from tdarena.games.game import playable
from tdarena.games.registry import AnyGame, load_game

#: The share of a move's own time that a search may use. The rest is for a busy machine.
_CLOCK_SHARE = 0.6


def main(bot_name: str, game_spec: str, *concessions: str) -> None:
    """The arguments are from `catalogue.arguments`."""
    if not game_spec:
        return sdk.run(_random(frozenset(concessions)))
    game = load_game(game_spec)
    sdk.run(chooser(bot_name, game), game=game, live_params=True)


def chooser(bot_name: str, game: type[AnyGame]) -> sdk.Choose:
    """The bot as a function. Its strategy is imported here, so on the start-up clock."""
    check_params(bot_name, game, {})
    if bot_name == "random":
        return _random(game.concessions)
    own = strategy_module(game)
    strategy = import_module(own) if own else None
    if strategy and bot_name == "greedy":
        greedy: sdk.Choose = strategy.greedy
        return greedy
    if not hasattr(strategy, "search"):
        strategy = import_module("tdarena.builtin.tree_search")
    return _on_the_clock(strategy)


def _random(concessions: frozenset[str]) -> sdk.Choose:
    def choose(turn: sdk.Turn[Any]) -> str:
        return turn.rng.choice(playable(turn.legal, concessions))

    return choose


def _on_the_clock(strategy: Any) -> sdk.Choose:
    def choose(turn: sdk.Turn[Any]) -> str:
        deadline = time.monotonic() + _CLOCK_SHARE * (turn.ms - turn.bank_ms) / 1000
        move: str = strategy.search(turn, turn.params.get("effort", strategy.EFFORT), deadline)
        return move

    return choose
