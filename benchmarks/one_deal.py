"""A run of one deal, side by side with an earlier commit.

python benchmarks/one_deal.py [COMMIT [ROUNDS]]

The two take turns, so that whatever else the machine does falls on both. CPU time is that of the
command and all its processes.
"""

import contextlib
import os
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from rig import ROOT, compiled, extracted, match, seconds, workplace


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def one_deal(source: Path, bot: str) -> tuple[float, float]:
    """Its wall time and its CPU time."""
    os.environ["PYTHONPATH"] = str(source)
    command, before = match("tiger-dragon", [bot, bot], 1), cpu_seconds()
    return seconds(*command), cpu_seconds() - before


def compare(sources: dict[str, Path], rounds: int) -> None:
    bot = compiled("instant")
    for source in sources.values():
        one_deal(source, bot)  # writes its bytecode
    turns = [[one_deal(source, bot) for source in sources.values()] for _ in range(rounds)]
    for index, clock in enumerate(("wall", "CPU")):
        for name, summary in (("least", min), ("median", statistics.median)):
            then, now = (summary(turn[side][index] for turn in turns) for side in (0, 1))
            print(f"  {f'{clock}, {name}':32}{then * 1000:8.0f}{now * 1000:8.0f}{now / then:8.2f}")


def main(commit: str = "5de8849", rounds: str = "21") -> None:
    with tempfile.TemporaryDirectory() as outside, contextlib.chdir(outside):
        sources = {commit: extracted(commit), "now": ROOT}
        print(f"{'A bot in no repository, in ms':34}{commit:>8}{'now':>8}{'ratio':>8}")
        compare(sources, int(rounds))
        print("A bot in this repository, whose other files are watched for changes")
        with workplace():
            compare(sources, int(rounds))


if __name__ == "__main__":
    main(*sys.argv[1:])
