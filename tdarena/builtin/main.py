"""The process of a built-in bot."""

import gc
import os
import time
from importlib import import_module
from typing import Any

from tdarena import sdk
from tdarena.builtin.appraisal import evaluation
from tdarena.builtin.catalogue import WHOLE_CLOCK, check_params, strategy_package
from tdarena.games.game import playable
from tdarena.games.registry import AnyGame, load_game

#: The share of a move's own time at which a counted effort is cut short.
_CLOCK_SHARE = 0.6
#: The share of the bank that one move may draw.
_BANK_SHARE = 0.04
#: With the whole clock, a search stops at this share of the most that it may take, less a reserve.
_WHOLE_CLOCK_SHARE, _RESERVE_MS = 0.9, 20
_ENDLESS = 10**12


def main(bot_name: str, game_spec: str, *concessions: str) -> None:
    """The arguments are from `catalogue.arguments`."""
    if not game_spec:
        return sdk.run(_random(frozenset(concessions)))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or numpy starts a thread for each core, all idle
    game = load_game(game_spec)
    sdk.run(chooser(bot_name, game), game=game, live_params=True)


def chooser(bot_name: str, game: type[AnyGame]) -> sdk.Choose:
    """The bot as a function. Its strategy is imported here, so on the start-up clock."""
    check_params(bot_name, game, {})
    if bot_name == "random":
        return _random(game.concessions)
    strategy = _strategy(bot_name, game)
    if bot_name == "greedy":
        greedy: sdk.Choose = strategy.greedy
        return greedy
    return _on_the_clock(strategy)


def usual_effort(game: type[AnyGame]) -> int:
    """What `search` spends on a move of `game`, unless it is told otherwise."""
    effort: int = _strategy("search", game).EFFORT
    return effort


def _strategy(bot_name: str, game: type[AnyGame]) -> Any:
    package = strategy_package(game)
    return import_module(f"{package}.{bot_name}" if package else "tdarena.builtin.tree_search")


def _random(concessions: frozenset[str]) -> sdk.Choose:
    def choose(turn: sdk.Turn[Any]) -> str:
        return turn.rng.choice(playable(turn.legal, concessions))

    return choose


def _on_the_clock(strategy: Any) -> sdk.Choose:
    def choose(turn: sdk.Turn[Any]) -> sdk.Choice:
        effort = turn.params.get("effort", strategy.EFFORT)
        deadline = time.monotonic() + _allowance_ms(turn, effort == WHOLE_CLOCK) / 1000
        # A collection among a search's many nodes could overrun the clock.
        gc.disable()
        try:
            found = strategy.search(turn, _ENDLESS if effort == WHOLE_CLOCK else effort, deadline)
        finally:
            gc.enable()
        assert turn.game is not None
        evals = {move: evaluation(0) for move in turn.legal if move in turn.game.concessions}
        evals |= {move: evaluation(worth) for move, worth in found.worths.items()}
        return sdk.Choice(found.move, eval=evals.get(found.move), evals=evals)

    return choose


def _allowance_ms(turn: sdk.Turn[Any], is_whole_clock: bool) -> float:
    """How long the search may go on. It keeps back time for a busy machine, and for its reply."""
    own = turn.ms - turn.bank_ms
    if not is_whole_clock:
        return _CLOCK_SHARE * own or _BANK_SHARE * turn.bank_ms
    return min(own + _BANK_SHARE * turn.bank_ms, _WHOLE_CLOCK_SHARE * turn.ms - _RESERVE_MS)
