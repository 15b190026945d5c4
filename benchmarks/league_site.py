"""What it costs to keep a league's site fresh as its matches pile up.

The store is filled without any bot, as in report.py. At each size the site is written, 1,000 more
matches are stored, and it is written again, as "run --watch --report" would.

    python benchmarks/league_site.py [--entrants 200] [--versions 2000] [MATCHES ...]
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace
from report import SEED, play_at_random
from tabulate import tabulate

from tdarena.core.match import Setup
from tdarena.core.records import MatchPlan, MatchRecord
from tdarena.core.settings import Settings
from tdarena.games.registry import load_game
from tdarena.report.site.run import SiteWriter
from tdarena.store.run import Entry, Run
from tdarena.store.writer import RunWriter

GAME = "tiger-dragon"
NEW_MATCHES = 1000


def entries_of(entrants: int, versions: int) -> list[Entry]:
    entries = []
    for index in range(versions):
        entrant, number = f"e{index % entrants}", 1 + index // entrants
        is_current = index >= versions - entrants
        status = "playing" if is_current else "retired"
        entries.append(
            Entry(f"{entrant}.{number}", status, None, {}, "", entrant, number, is_current)
        )
    return entries


def measure(folder: Path, entrants: int, versions: int, matches: int) -> list[str]:
    """With no replays: they cost the same at any size, and each is encoded once."""
    game, dice = load_game(GAME), random.Random(SEED)
    setup, entries = Setup(game, game.rules_type(), 2), entries_of(entrants, versions)
    settings = Settings(
        name="league", game=GAME, game_name=GAME, rules_version=game.rules_version,
        has_chance=True, rules=to_builtins(setup.rules), players=2, teams=setup.teams, seed=SEED,
        secret=True, format="league", options={"versions": "latest"},
    )  # fmt: skip
    model, deals = play_at_random(setup, 1, dice).outcome, matches // 2
    strength = {entry.name: dice.gauss(0, 1) for entry in entries}

    def play(run: RunWriter, first: int, last: int) -> None:
        records = []
        for deal in range(first, last + 1):
            oldest = min(deal, deals) * (versions - entrants) // deals
            table = tuple(entries[oldest + it].name for it in dice.sample(range(entrants), 2))
            for turn, bots in enumerate((table, table[::-1])):
                ours, theirs = (strength[bot] + dice.gauss(0, 1.2) for bot in bots)
                plan = MatchPlan(2 * deal - 1 + turn, 0, deal, bots, 2)
                places = (1, 2) if ours > theirs else (2, 1)
                records.append(MatchRecord(replace(model, plan=plan, places=places), b""))
        run.add(records)

    site = SiteWriter(folder / "site", replays=0, logs=False, warn=print)

    def write() -> str:
        began = time.process_time()
        with Run(folder) as run:
            site.write(run)
        return f"{time.process_time() - began:.1f} s"

    with RunWriter.create(folder, settings) as run:
        run.begin(settings, entries, 0)
        for first in range(1, deals + 1, 2500):
            play(run, first, min(first + 2499, deals))
        at_first = write()
        play(run, deals + 1, deals + NEW_MATCHES // 2)
        return [f"{matches:,}", at_first, write()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("matches", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--versions", type=int, default=2000)
    arguments = parser.parse_args()
    rows = []
    for matches in arguments.matches:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(Path(folder), arguments.entrants, arguments.versions, matches))
    headers = ["Matches", "CPU of the first writing", "Of each later one"]
    print(tabulate(rows, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
