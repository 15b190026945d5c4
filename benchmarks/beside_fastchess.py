"""Chess under tdarena and under fastchess, with the same engines and book, each on one core.

    python benchmarks/beside_fastchess.py FASTCHESS [--rounds 3]

Each figure is of a whole command, with its start-up, that keeps every game on disk.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from rig import compiled, decisions, match, workplace
from tabulate import tabulate

from tdarena.games.registry import load_game

CHESS = "openspiel:chess"
GAMES, BOOK_PLIES = 200, 4
BOOK = "book.pgn"


class Engine(NamedTuple):
    command: list[str]
    deals: int
    nodes: int | None = None


def instant_engine() -> list[str]:
    """It answers at once, from random games that end within 200 plies. `BOOK` has their starts."""
    chess, dice = load_game(CHESS), random.Random(1)
    games, starts = [], []
    while len(games) < GAMES:
        game, moves = chess(chess.rules_type(), 2, 0), []
        while (movers := game.to_move()) and len(moves) < 200:
            moves.append(dice.choice(game.legal(movers[0])))
            game.play({movers[0]: moves[-1]})
        if not movers and len(moves) > BOOK_PLIES:
            games.append(" ".join(game.uci_moves) + "\n")
            starts.append('[Event "?"]\n\n1. {} {} 2. {} {} *\n\n'.format(*moves))
    program = compiled("book")
    known = Path(program).with_name("games.txt")
    known.write_text("".join(sorted(games)))
    Path(BOOK).write_text("".join(starts))
    return [program, str(known)]


def on_one_core(command: list[object]) -> float:
    """The seconds that it takes."""
    core, began = {max(os.sched_getaffinity(0))}, time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        preexec_fn=lambda: os.sched_setaffinity(0, core),
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{(done.stdout + done.stderr).decode()[-2000:]}")
    return time.perf_counter() - began


def ours(engine: Engine) -> float:
    spec = f"uci:{' '.join(engine.command)}" + (f":nodes={engine.nodes}" if engine.nodes else "")
    command = match(CHESS, [f"a={spec}", f"b={spec}"], engine.deals, "--jobs", 1, "--book", BOOK)
    took = on_one_core([*command])
    return decisions() / took


def theirs(fastchess: Path, engine: Engine) -> float:
    games = Path("games.pgn")
    games.unlink(missing_ok=True)
    program, *arguments = engine.command
    each = [f"cmd={program}", *(f"args={it}" for it in arguments)]
    each.append(f"nodes={engine.nodes}" if engine.nodes else "st=1")
    took = on_one_core(
        [
            *(fastchess, "-engine", "name=a", "-engine", "name=b", "-each", *each),
            *("-openings", f"file={BOOK}", "format=pgn", "-rounds", engine.deals, "-repeat"),
            *("-pgnout", f"file={games}", "-log", "level=fatal"),
        ]
    )
    text = games.read_text()
    if set(re.findall(r'\[Termination "(.*)"', text)) != {"normal"}:
        sys.exit("A game under fastchess did not end by the rules.")
    return sum(int(it) - BOOK_PLIES for it in re.findall(r'\[PlyCount "(\d+)', text)) / took


def compare(fastchess: Path, instant: list[str], rounds: int) -> None:
    engines = {"An engine that answers at once": Engine(instant, 5 * GAMES)}
    if stockfish := shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games"):
        engines["Stockfish at 1,000 nodes"] = Engine([stockfish], GAMES // 2, 1000)
    table = []
    for name, engine in engines.items():
        pairs = [(ours(engine), theirs(fastchess, engine)) for _ in range(rounds)]
        own, other = map(statistics.median, zip(*pairs, strict=True))
        table.append((name, own, other, own / other))
    headers = ["Moves a second", "tdarena", "fastchess", "Ratio"]
    print(tabulate(table, headers, floatfmt=["", ",.0f", ",.0f", ".2f"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fastchess", type=lambda path: Path(path).absolute())
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with workplace():
        compare(arguments.fastchess, instant_engine(), arguments.rounds)


if __name__ == "__main__":
    main()
