"""What it costs to watch the files that the two sides of a test open.

Give the path of another tdarena, such as an earlier release's, to time that too.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from rig import ROOT, TDARENA, output, workplace

TRACKED, UNTRACKED = 500, 1000
REPEATS = 7
#: Bounds so close that no test ends before its budget.
UNDECIDED = ("--elo0", "-0.01", "--elo1", "0")
#: Each case's name, what its bot imports, its isolation and its number of deals.
CASES = [
    ("the Python kit", "json", "reuse", 3000),
    ("the kit with numpy", "numpy", "reuse", 3000),
    ("the kit, a process for each match", "json", "fresh", 60),
]


def make_repository(name: str, library: str) -> None:
    shutil.copytree(ROOT / "bots/kits/python", f"{name}/bot")
    source, keys = Path(name, "bot/bot.py"), Path(name, "bot/bot.toml")
    source.write_text(f"import {library}\n{source.read_text()}")
    for number in range(TRACKED + UNTRACKED):
        path = Path(name, "docs" if number < TRACKED else f"games/{number % 50}", f"{number}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{number}\n" * 100)
    Path(name, ".gitignore").write_text("games\n")
    keys.write_text(f'run = ["{sys.executable}", "bot.py"]\n')
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    for words in (("init",), ("add", "-A"), (*identity, "commit", "-m", "Begin")):
        output("git", "-C", name, *words)


def seconds(command: str, watch: str, repository: str, isolation: str, deals: int) -> float:
    # With nothing watched, the untracked files need that line.
    ignored = 'ignore = ["../games"]\n' if watch == "off" else ""
    Path(repository, "bot/bot.toml").write_text(f'{ignored}run = ["{sys.executable}", "bot.py"]\n')
    bots = (f"{repository}/bot", f"{repository}/bot@HEAD")
    options = ("--isolation", isolation, "--max-deals", str(deals), "--seed", "1", "--jobs", "1")
    words = [command, "regress", *bots, "--game", "tiger-dragon", *options, *UNDECIDED]
    shutil.rmtree("results", ignore_errors=True)
    began = time.perf_counter()
    done = subprocess.run(words, env=os.environ | {"TDARENA_WATCH": watch}, capture_output=True)
    if done.returncode != 3:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - began


def main(other: str | None = None) -> None:
    sides = {"on": (TDARENA, "on"), "off": (TDARENA, "off")}
    sides |= {"other": (os.path.abspath(other), "")} if other else {}
    with workplace() as folder:
        os.environ["TDARENA_CACHE"] = str(folder / "cache")
        for index, (name, library, isolation, deals) in enumerate(CASES):
            make_repository(repository := f"repository{index}", library)
            times: dict[tuple[str, int], list[float]] = {}
            for _ in range(REPEATS):
                for length in (1, 1 + deals):
                    for side, how in sides.items():
                        took = seconds(*how, repository, isolation, length)
                        times.setdefault((side, length), []).append(took)
            print(f"{name}, the quickest of {REPEATS}:")
            for side in sides:
                short, long = min(times[side, 1]), min(times[side, 1 + deals])
                each = 1000 * (long - short) / deals
                print(f"  {side:>5}: {short:.2f} s for one deal, and {each:.3f} ms for each more")


if __name__ == "__main__":
    main(*sys.argv[1:])
