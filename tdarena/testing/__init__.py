"""`check_game`: one call that tests a game against all that the arena relies on."""

import os
from collections.abc import Iterable

from tdarena.core.match import deal_seed
from tdarena.core.settings import Limits
from tdarena.games.registry import AnyGame, load_game
from tdarena.testing.contract import Options, tables
from tdarena.testing.encodings import EncodingCheck, has_encoding
from tdarena.testing.playout import Playout
from tdarena.testing.second_process import SECOND_PROCESS, compare_with_second_process

__all__ = ["check_game"]


def check_game(
    game: type[AnyGame] | str,
    *,
    rules: Options | Iterable[Options] = ({},),
    matches: int = 20,
    seed: int = 0,
    players: int | None = None,
    game_ms: int = Limits().game_ms,
) -> None:
    """Play random `matches` for each set of `rules` and each player count, checking all the way.

    `game` is a class, or a spec such as `"referee:node pig.js"`, whose answers `game_ms` limits.
    Raises `AssertionError` with the fault, its cure, and the code that reaches the position.
    """
    if os.environ.get(SECOND_PROCESS):
        return
    if matches < 1:
        raise ValueError("check_game needs at least one match")
    spec, game = (game, load_game(game)) if isinstance(game, str) else (None, game)
    chosen = [table for table in tables(game, rules) if players in (None, table[1])]
    if not chosen:
        raise ValueError(f"{game.name} is not for {players} players")
    _running = game.prepare(game_ms)
    playouts = []
    tried: set[str] = set()
    for options, count in chosen:
        encoding = EncodingCheck(game, options, count) if has_encoding(game) else None
        for number in range(matches):
            playout = Playout(game, options, count, deal_seed(seed, number + 1))
            with playout.reporting():
                playout.run(tried, encoding)
            playouts.append(playout)
    if game.has_chance and not any(playout.had_chance for playout in playouts):
        raise AssertionError(
            f"{game.__name__}: has_chance is True, but no seed changed a match. "
            "Set it to False, or take the game's chance from its seed."
        )
    compare_with_second_process(game, spec, playouts)
