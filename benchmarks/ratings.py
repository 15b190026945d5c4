"""How long it takes, and how much memory, to rate results.

python benchmarks/ratings.py csv [MATCHES]    a CSV of many matches among 200 bots
python benchmarks/ratings.py bots [TDARENA]   a CSV of many bots, beside another install if named
python benchmarks/ratings.py runs [MATCHES]   stored runs, made of one real match's record
"""

import json
import random
import sys
from collections.abc import Iterator
from itertools import combinations, count, islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from rig import TDARENA, match, output, workplace
from tabulate import tabulate

from tdarena.core.records import MatchPlan, MatchRecord
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter

#: From a small process of its own, since a child's peak memory starts at its parent's.
MEASURE = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(f"{time.perf_counter() - began:.1f} {used.ru_utime + used.ru_stime:.1f} {megabytes:.0f}")
sys.exit(bool(status))
"""


def write_results(path: Path, matches: int, bots: int, seats: int, every_column: bool) -> None:
    rng, strengths = np.random.default_rng(1), np.linspace(-1.5, 1.5, bots)
    with path.open("w") as file:
        file.write("match,bot,place" + (",deal,seat,team,score,fault\n" if every_column else "\n"))
        for start in range(0, matches, 1000):
            tables = rng.random((min(1000, matches - start), bots)).argpartition(seats)[:, :seats]
            places = (-strengths[tables] - rng.gumbel(size=tables.shape)).argsort().argsort() + 1
            pairs = zip(tables.tolist(), places.tolist(), strict=True)
            for number, (table, finish) in enumerate(pairs, start):
                for seat, (bot, place) in enumerate(zip(table, finish, strict=True)):
                    more = f",{number // seats},{seat},{seat},{10 - place}," if every_column else ""
                    file.write(f"{number + 1},bot-{bot},{place}{more}\n")


def write_run(folder: Path, game: str, matches: int, bots: int, seats: int) -> None:
    """A round robin, or at over two seats a league, in which nobody really plays."""
    output(*match(game, ["builtin:random", "builtin:greedy"], 1, "--players", seats))
    with Run(Path("run")) as real:
        settings, entry, model = real.settings, real.entries[0], real.record(1).outcome
    names = [f"bot-{number}" for number in range(bots)]
    dice = random.Random(1)
    if seats == 2:
        deals = ((deal, table) for deal in count(1) for table in combinations(names, 2))
    else:
        deals = ((deal, tuple(dice.sample(names, seats))) for deal in count(1))

    def records() -> Iterator[MatchRecord]:
        numbers = count(1)
        for deal, table in deals:
            for turn in range(seats):
                lineup = table[turn:] + table[:turn]
                luck = [int(name[4:]) / bots * 3 + dice.gauss(0, 1.3) for name in lineup]
                places = tuple(1 + sum(other > own for other in luck) for own in luck)
                plan = MatchPlan(next(numbers), 0, deal, lineup, seats)
                # Some deals of a game with no chance repeat another.
                digest = dice.getrandbits(64 if deal % 10 else 0).to_bytes(8)
                yield MatchRecord(replace(model, plan=plan, places=places, digest=digest), b"")

    folder.mkdir()
    with RunWriter.create(folder, settings) as run:
        run.begin(settings, [replace(entry, name=it, fingerprint=it) for it in names], matches, ())
        wanted = islice(records(), matches)
        while batch := list(islice(wanted, 5000)):
            run.add(batch)
        run.finish()


def measure(path: Path, tdarena: str = TDARENA) -> list[str]:
    """The command's wall time, CPU time and peak memory, and how well it found the strengths."""
    command = [sys.executable, "-S", "-c", MEASURE, tdarena, "standings", path, "--format", "json"]
    *standings, usage = output(*command).splitlines()
    bots = json.loads("".join(standings))["bots"]
    truth = [int(bot["name"].removeprefix("bot-")) for bot in bots]
    agreement = np.corrcoef(truth, [bot["elo"] for bot in bots])[0, 1]
    return [*usage.split(), f"{agreement:.4f}"]


def show(headers: list[str], rows: Iterator[list[object]]) -> None:
    headers += ["Seconds", "CPU seconds", "MB", "r with truth"]
    print(tabulate(list(rows), headers, "github", disable_numparse=True))


def csv(matches: str = "1000000") -> Iterator[list[object]]:
    for seats, every_column in (2, False), (4, False), (4, True):
        for size in int(matches) // 10, int(matches):
            write_results(Path("results.csv"), size, 200, seats, every_column)
            yield [f"{size:,}", seats, 8 if every_column else 3, *measure(Path("results.csv"))]


def bots(*others: str) -> Iterator[list[object]]:
    for size in 400, 2000, 4000:
        write_results(Path("results.csv"), 10 * size, size, 2, False)
        for tdarena in TDARENA, *(others if size <= 2000 else ()):
            which = "this" if tdarena == TDARENA else "other"
            yield [f"{size:,}", which, *measure(Path("results.csv"), tdarena)]


def runs(matches: str = "1000000") -> Iterator[list[object]]:
    sizes = int(matches) // 10, int(matches)
    cases = [("tiger-dragon", size, 60, 4) for size in sizes]
    cases += [("tiger", size, 60, 2) for size in sizes] + [("tiger-dragon", 600 * 599, 600, 2)]
    for at, (game, size, field, seats) in enumerate(cases):
        write_run(Path(f"run-{at}"), game, size, field, seats)
        yield [game, f"{size:,}", field, seats, *measure(Path(f"run-{at}"))]


if __name__ == "__main__":
    benchmark, headers = {
        "csv": (csv, ["Matches", "Seats", "Columns"]),
        "bots": (bots, ["Bots", "Install"]),
        "runs": (runs, ["Game", "Matches", "Bots", "Seats"]),
    }[sys.argv[1] if sys.argv[1:] else "csv"]
    with workplace():
        show(headers, benchmark(*sys.argv[2:]))
