"""The time and the memory that `tdarena history` takes, as a history grows."""

import os
import random
import subprocess
import time
from pathlib import Path

import msgspec
from rig import TDARENA, workplace

from tdarena.experiments.history import Trial, TrialBot
from tdarena.stats.sprt import Question


def at(number: int) -> TrialBot:
    commit = f"{number * 7919:07x}".ljust(40, "0")
    return TrialBot("bot", f"{number:064x}", "bot", commit, order=number, depth=number)


def write_history(tests: int) -> None:
    """A commit a night, against the best so far, the one before, or that of a week ago."""
    dice, best = random.Random(1), 0
    with Path("history.jsonl").open("wb") as file:
        for number in range(1, tests + 1):
            baseline = dice.choice([best, number - 1, max(0, number - 7)])
            elo = dice.gauss(number - baseline, 10)
            best = number if dice.random() < 0.05 else best
            trial = Trial(
                date="2026-01-01T00:00:00Z",
                verdict="pass",
                reason="strength",
                elo=elo,
                low=elo - 20,
                high=elo + 20,
                seed=number,
                game="tiger",
                players=2,
                candidate=at(number),
                baseline=at(baseline),
                question=Question(),
                contest="",
                conditions="",
            )
            file.write(msgspec.json.encode(trial) + b"\n")


def main() -> None:
    with workplace():
        for tests in (3650, 15_000):
            write_history(tests)
            began = time.perf_counter()
            command = [TDARENA, "history", "--history", "history.jsonl"]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert not status
            print(
                f"{tests:,} tests: {time.perf_counter() - began:.1f} s, "
                f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss >> 10} MB."
            )


if __name__ == "__main__":
    main()
