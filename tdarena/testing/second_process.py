"""The same matches in another process, as the arena's workers and `verify` will play them."""

from __future__ import annotations

import importlib
import os
import pickle
import runpy
import subprocess
import sys
import warnings

from msgspec.json import decode, encode

from tdarena.core.settings import Limits
from tdarena.games.registry import AnyGame, load_game
from tdarena.testing.encodings import digest_of_encoding, has_encoding
from tdarena.testing.playout import Playout, replay

#: Set for the second process, in case loading the game's file calls `check_game` again.
SECOND_PROCESS = "TDARENA_CHECK_GAME_REPLAY"


def compare_with_second_process(
    game: type[AnyGame], spec: str | None, playouts: list[Playout]
) -> None:
    """Python orders a set of strings anew in each process, which no check in one can see."""
    module = sys.modules.get(game.__module__)
    file = getattr(module, "__file__", None)
    if not spec and (not file or getattr(module, game.__name__, None) is not game):
        return  # another process has no way to load this class
    name = game.__module__ if getattr(module, "__package__", None) else None
    matches = [
        (encode(playout.rules), playout.players, playout.seed, playout.steps)
        for playout in playouts
    ]
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    second = subprocess.run(
        [sys.executable, "-c", f"from {__name__} import _serve_replays; _serve_replays()"],
        input=pickle.dumps((spec, name, file, game.__name__, matches)),
        capture_output=True,
        env=os.environ
        | {
            SECOND_PROCESS: "1",
            "PYTHONHASHSEED": hash_seed,
            "PYTHONPATH": os.pathsep.join(sys.path),
        },
    )
    if second.returncode:
        reason = second.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        warnings.warn(
            f"{game.__name__} was not checked in a second process: {reason}", stacklevel=3
        )
        return
    # The game's file may print as it loads, so the answer is the last line.
    answer = decode(second.stdout.splitlines()[-1], type=list[tuple[list[bytes], bytes]])
    for playout, (digests, encoded) in zip(playouts, answer, strict=True):
        with playout.reporting():
            playout.expect_same(
                digests,
                "the match went differently in another process. Sort sets before you use their "
                "order, and rely on neither hash() nor id().",
            )
            if encoded:
                playout.expect_same_encoding(encoded)


def _serve_replays() -> None:
    spec, name, file, class_name, matches = pickle.load(sys.stdin.buffer)
    if spec:
        game = load_game(spec)
    elif name in (None, "__main__"):
        game = runpy.run_path(file)[class_name]
    else:
        game = getattr(importlib.import_module(name), class_name)
    _running = game.prepare(Limits().game_ms)
    digests = []
    for rules, players, seed, steps in matches:
        deal = decode(rules, type=game.rules_type), players, seed
        encoded = digest_of_encoding(game(*deal)) if has_encoding(game) else b""
        digests.append((list(replay(game, *deal, steps)), encoded))
    print("\n" + encode(digests).decode())
