"""A large league: what planning costs beside play, and what taking in a version reads.

Two hundred entrants play for real, with a bot that thinks for a millisecond. The store is then
filled with retired versions and with drawn results, each deal between versions of like age.

python benchmarks/league_scale.py [--entrants 200] [--versions 2000] [--matches 1000000]
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from rig import compiled, workplace
from tabulate import tabulate

from tdarena import api
from tdarena.core.records import MatchPlan, MatchRecord
from tdarena.formats.league import Batch, League
from tdarena.runner.runner import Runner
from tdarena.store.contest import HandIn
from tdarena.store.contest_writer import writing_record
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter

spent: Counter[str] = Counter()


def timed(kind: type, name: str, account: str) -> None:
    method = getattr(kind, name)

    def measured(*arguments: Any) -> Any:
        began = time.perf_counter()
        try:
            return method(*arguments)
        finally:
            spent[account] += time.perf_counter() - began

    setattr(kind, name, measured)


def measure_everything() -> None:
    play, checked = Runner.play, Run._checked

    async def timed_play(runner: Runner) -> None:
        began = time.perf_counter()
        await play(runner)
        spent["playing and planning"] += time.perf_counter() - began

    def counted(run: Run, *row: Any) -> Any:
        spent["read"] += 1
        return checked(run, *row)

    Runner.play, Run._checked = timed_play, counted
    timed(League, "next", "planning")


def write_file(entrants: int, deals: int, edits: int = 0) -> None:
    bots = "".join(
        f'e{number} = {{ dir = "instant", '
        f'run = "./instant --think {number} {0 if number else edits}" }}\n'
        for number in range(entrants)
    )
    keys = f'game = "tiger-dragon"\nformat = "league"\nversions = "latest"\ndeals = {deals}\n'
    Path("league.toml").write_text(f"{keys}seed = 1\n[bots]\n{bots}")


def fill(versions: int, matches: int) -> None:
    dice = random.Random(1)
    with RunWriter(Path("run")) as run:
        current, model = run.entries, next(run.outcomes())
        old = [
            replace(entry, name=f"{entry.entrant}.-{age}", fingerprint=f"{age}", version=-age)
            for age in range(versions // len(current) - 1, 0, -1)
            for entry in current
        ]
        entries = [replace(it, status="retired", is_current=False) for it in old] + current
        names = [entry.name for entry in entries]
        strength = {name: dice.gauss(0, 1) for name in names}
        first_deal, first_number = run.last_deal() + 1, run.count() + 1
        deals = (matches - run.count()) // 2

        def records() -> Iterator[MatchRecord]:
            for index in range(deals):
                oldest = min(index * len(names) // deals, len(old))
                table = tuple(names[oldest + it] for it in dice.sample(range(len(current)), 2))
                for turn, bots in enumerate((table, table[::-1])):
                    first, second = (strength[bot] + dice.gauss(0, 1.2) for bot in bots)
                    plan = MatchPlan(
                        first_number + 2 * index + turn, 0, first_deal + index, bots, 2
                    )
                    places = (1, 2) if first > second else (2, 1)
                    yield MatchRecord(replace(model, plan=plan, places=places), b"")

        drawn = records()
        while batch := list(islice(drawn, 5000)):
            run.add(batch)
        run.save_entries(entries)
        run.save_note(Batch.note, Batch(first_deal=run.last_deal() + 1))
    with writing_record(Path("run")) as record:
        for entry in entries:  # the current ones last, so that they stay current
            hand_in = HandIn(entry.name, entry.owner, 0, "found", fingerprint=entry.fingerprint)
            record.add_hand_in(replace(hand_in, state="accepted", version=entry.version))


def measured(title: str, call: Callable[[], api.RunResults]) -> list[str]:
    with Run(Path("run")) as run:
        before = run.count()
    spent.clear()
    began = time.perf_counter()
    call().standings()
    seconds = time.perf_counter() - began
    with Run(Path("run")) as run:
        played = run.count() - before
    planning = spent["planning"]
    playing = spent["playing and planning"] - planning
    times = (f"{it:.1f} s" for it in (seconds, playing, planning))
    return [title, f"{played:,}", f"{spent['read']:,}", *times, f"{planning / playing:.1%}"]


def seconds_of(title: str, call: Callable[[], object]) -> list[str]:
    began = time.perf_counter()
    call()
    return [title, f"{time.perf_counter() - began:.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--versions", type=int, default=2000)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()

    def run(**options: Any) -> api.RunResults:
        return api.run("league.toml", out="run", jobs=given.jobs, **options)

    with workplace():
        compiled("instant")
        write_file(given.entrants, 1)
        run()
        fill(given.versions, given.matches)
        run()  # reads the drawn results, once
        measure_everything()
        write_file(given.entrants, 100, edits=1)
        rows = [
            measured("Take in and place a version", run),
            measured("Settle the podium", lambda: run(max_matches=1000)),
        ]
        file = Path("league.toml")
        file.write_text(file.read_text().replace("\ne1 =", "\nE1 ="))
        changes = [
            seconds_of("A call that renames an entrant", lambda: run(deals=1)),
            seconds_of("contest disqualify", lambda: api.disqualify("run", "e2", reason="A copy")),
            seconds_of("contest season", lambda: api.season(file, out="run", note="Anew")),
        ]
    headers = ["Call", "Matches", "Matches read", "In all", "Play", "Planning", "Planning / play"]
    print(tabulate(rows, headers, "github", disable_numparse=True))
    print(f"\n{tabulate(changes, ['Change', 'Time'], 'github', disable_numparse=True)}")


if __name__ == "__main__":
    main()
