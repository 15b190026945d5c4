"""`check_game`: one call that tests a game against all that the arena relies on."""

import os
from collections.abc import Iterable

from tdarena.games.registry import AnyGame
from tdarena.match import deal_seed
from tdarena.testing.contract import Options, tables
from tdarena.testing.playout import Playout
from tdarena.testing.second_process import SECOND_PROCESS, compare_with_second_process

__all__ = ["check_game"]


def check_game(
    game: type[AnyGame],
    *,
    rules: Options | Iterable[Options] = ({},),
    matches: int = 20,
    seed: int = 0,
) -> None:
    """Play random `matches` for each set of `rules` and each player count, checking all the way.

    Raises `AssertionError` with the fault, its cure, and the code that reaches the position.
    """
    if os.environ.get(SECOND_PROCESS):
        return
    if matches < 1:
        raise ValueError("check_game needs at least one match")
    playouts = []
    tried: set[str] = set()
    for options, players in tables(game, rules):
        for number in range(matches):
            playout = Playout(game, options, players, deal_seed(seed, number + 1))
            with playout.reporting():
                playout.run(tried)
            playouts.append(playout)
    if game.has_chance and not any(playout.had_chance for playout in playouts):
        raise AssertionError(
            f"{game.__name__}: has_chance is True, but no seed changed a match. "
            "Set it to False, or take the game's chance from its seed."
        )
    compare_with_second_process(game, playouts)
