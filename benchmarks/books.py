"""What a large book of chess positions adds to a run of one deal, in time and in memory.

python benchmarks/books.py [POSITIONS]
"""

import gzip
import itertools
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pyspiel
from rig import match, workplace

ROUNDS = 5


def positions(count: int) -> list[str]:
    """After eight random moves of each side, which is as long a line as published books have."""
    game, dice, found = pyspiel.load_game("chess"), random.Random(1), list[str]()
    while len(found) < count:
        state = game.new_initial_state()
        while len(state.history()) < 16 and not state.is_terminal():
            state.apply_action(dice.choice(state.legal_actions()))
        found += [] if state.is_terminal() else [f"{state}\n"]
    return found


def write_books(count: int) -> list[str]:
    """The positions repeat, but from too far apart for compression to gain by it."""
    lines = positions(min(count, 5000))
    Path("one.epd").write_text(lines[0])
    with Path("book.epd").open("w") as book:
        book.writelines(itertools.islice(itertools.cycle(lines), count))
    with Path("book.epd").open("rb") as book, gzip.open("book.epd.gz", "wb", 1) as packed:
        shutil.copyfileobj(book, packed)
    with zipfile.ZipFile("book.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write("book.epd")
    return ["one.epd", "book.epd", "book.epd.gz", "book.zip"]


def cost(book: str) -> tuple[float, float, float]:
    """Seconds by the clock and of CPU, and the megabytes of the largest process."""
    bots = ["builtin:random", "other=builtin:random"]
    command = match("openspiel:chess", bots, 1, "--book", book, "--draw-after", 5, "--jobs", 1)
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        assert run.stderr
        said = run.stderr.read()
        _, status, used = os.wait4(run.pid, 0)
    if status:
        sys.exit(said.decode())
    return time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 2_500_000
    with workplace():
        books = write_books(count)
        print(f"{count:,} positions, {Path('book.epd').stat().st_size / 2**20:.0f} MB.")
        rounds = [list(map(cost, books)) for _ in range(ROUNDS)]
        base, *others = (
            list(map(statistics.median, zip(*costs, strict=True)))
            for costs in zip(*rounds, strict=True)
        )
        print(f"{'one position':12} {base[0]:6.2f} s {base[1]:6.2f} s of CPU {base[2]:5.0f} MB")
        for book, costs in zip(books[1:], others, strict=True):
            wall, cpu, memory = (own - usual for own, usual in zip(costs, base, strict=True))
            print(f"{book:12} {wall:+6.2f} s {cpu:+6.2f} s of CPU {memory:+5.0f} MB")


if __name__ == "__main__":
    main()
