"""What it costs to make sure that the two sides of a test are the versions they claim to be.

python benchmarks/watching.py [COMMIT]

A test of one deal is timed in turns with that commit, by default the last that watched nothing.
Then watched and unwatched bots play the same deals in turns, so that the machine's noise falls on
both.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import trio
from msgspec.structs import replace
from rig import ROOT, extracted, output, workplace

from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.config.flags import tournament_of
from tdarena.config.options import GameOptions
from tdarena.core.match import Setup
from tdarena.core.records import MatchPlan
from tdarena.core.settings import Isolation
from tdarena.process import opens
from tdarena.process.cores import pin
from tdarena.process.launch import Launch

TRACKED, ROUNDS = 500, 7


def make_repository(name: str, untracked: int) -> None:
    shutil.copytree(ROOT / "bots/kits/python", f"{name}/bot")
    for number in range(TRACKED + untracked):
        path = Path(name, "docs" if number < TRACKED else f"games/{number % 50}", f"{number}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{number}\n" * 100)
    Path(name, ".gitignore").write_text("games\n")
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    for words in (("init",), ("add", "-A"), (*identity, "commit", "-m", "Begin")):
        output("git", "-C", name, *words)


def one_deal(source: Path, repository: str) -> float:
    bots = (f"{repository}/bot", f"{repository}/bot@HEAD")
    options = ("--game", "tiger-dragon", "--max-deals", "1", "--seed", "1", "--jobs", "1")
    words = [sys.executable, "-m", "tdarena", "regress", *bots, *options]
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    env = os.environ | {"PYTHONPATH": str(source), "PATH": path}
    shutil.rmtree("results", ignore_errors=True)
    began = time.perf_counter()
    done = subprocess.run(words, env=env, capture_output=True, text=True)
    if done.returncode != 3:
        sys.exit(done.stderr)
    return time.perf_counter() - began


async def slowing(isolation: Isolation, matches: int) -> float:
    """How much longer the Python kit's matches take when it is watched, its starts included."""
    settings = tournament_of("tiger-dragon", GameOptions(players=2, isolation=isolation)).settings
    kit = Launch("", (sys.executable, "bot.py"), str(ROOT / "bots/kits/python"), {}, {})
    sides = {
        is_watched: tuple(f"{isolation}{is_watched}{seat}" for seat in "ab")
        for is_watched in (True, False)
    }
    launches = {
        name: replace(kit, name=name, reports_opens=is_watched)
        for is_watched, names in sides.items()
        for name in names
    }
    pool, seconds = PlayerPool(settings, launches), dict.fromkeys(sides, 0.0)
    referee = Referee(Setup.of(settings), pool)
    try:
        for number in range(1, matches + 1):
            for is_watched in sorted(sides, reverse=number % 2 == 0):
                began = time.perf_counter()
                await referee.play(MatchPlan(number, 0, number, sides[is_watched], 1))
                seconds[is_watched] += time.perf_counter() - began
    finally:
        pool.kill_all()
    assert opens.BOTS.take()
    return seconds[True] / seconds[False] - 1


def main(commit: str = "151910b") -> None:
    with workplace() as folder:
        os.environ["TDARENA_CACHE"] = str(folder / "cache")
        sources = (ROOT, extracted(commit))
        for untracked in (10, 1000):
            make_repository(name := f"with{untracked}", untracked)
            rounds = [[one_deal(source, name) for source in sources] for _ in range(ROUNDS)]
            now, then = map(min, zip(*rounds, strict=True))
            print(
                f"One deal, {untracked} untracked files: {now:.2f} s now, {then:.2f} s then.",
                flush=True,
            )
    pin(1, prefer_idle=True)
    print(f"1,000 matches: {trio.run(slowing, 'reuse', 1000):+.1%}", flush=True)
    print(f"60 matches with a new process for each: {trio.run(slowing, 'fresh', 60):+.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
