"""What each isolation costs.

python benchmarks/isolation.py kits [DEALS]     the C, Python and Java kits, each against itself
python benchmarks/isolation.py field [TABLES]   sixty mixed entrants at four seats
"""

import shutil
import sys
from pathlib import Path

from rig import ROOT, TDARENA, decisions, match, seconds, workplace
from tabulate import tabulate

ISOLATIONS = ("reuse", "fresh", "sandbox", "sandbox-reuse")
KITS = ROOT / "bots" / "kits"
FIELD = {"python": 30, "javascript": 10, "c": 10, "java": 10}
FIELD_DEALS = 5


def kits(deals: int = 200) -> None:
    rows = []
    for kit in ("c", "python", "java"):
        bots = [str(shutil.copytree(KITS / kit, f"{kit}-{side}")) for side in "ab"]
        rates = []
        for isolation in ISOLATIONS:
            options = "--isolation", isolation, "--jobs", 1
            # The first deal pays for the builds, and the timed command resumes that run.
            command = match("tiger-dragon", bots, 1, *options)
            seconds(*command)
            rates.append(2 * deals / seconds(*command, "--deals", deals + 1))
            decisions()
        rows.append([kit, *rates, rates[3] / rates[2]])
    print(f"Matches a second over {deals} deals at one job, start-up included:")
    print(tabulate(rows, ["Kit", *ISOLATIONS, "Gain"], "github", floatfmt=".1f"))


def field(tables: int = 60) -> None:
    for kit, count in FIELD.items():
        for number in range(count):
            shutil.copytree(KITS / kit, f"entries/{kit}-{number}")
    rows = []
    for isolation in ISOLATIONS[2:]:
        keys = f'game = "tiger-dragon"\nplayers = 4\nseed = 1\nisolation = "{isolation}"\n'
        keys += 'submissions = "entries"\n'
        command = TDARENA, "run", "cup.toml", "--out", isolation
        Path("cup.toml").write_text(f"{keys}tables = 1\ndeals = 1")
        built = seconds(*command)
        Path("cup.toml").write_text(f"{keys}tables = {tables}\ndeals = {FIELD_DEALS}")
        rows.append([isolation, built, seconds(*command)])
        decisions(isolation)
    print(f"{tables * FIELD_DEALS * 4:,} matches on every core, in seconds:")
    print(tabulate(rows, ["Isolation", "Builds", "Play"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    chosen = [{"kits": kits, "field": field}[sys.argv[1]]] if sys.argv[1:] else [kits, field]
    with workplace():
        for benchmark in chosen:
            benchmark(*map(int, sys.argv[2:]))
