"""How many matches duplicate deals save in each game, at two seats.

    python benchmarks/duplicates.py

The matches that a verdict needs go with the variance of a deal's score. That is compared with the
variance that it would have if each rotation had luck of its own.
"""

import statistics
import sys
from pathlib import Path

from rig import PROGRAMS, match, output, workplace

from tdarena.core.measure import Measure
from tdarena.store.run import Run

#: Deals, and the opening that regress would use.
GAMES = {"tiger-dragon": (2000, 0), "tiger": (2000, 4), "pai-sho": (300, 4)}


def main() -> None:
    bots = [f"new={sys.executable} {PROGRAMS / 'slipping_greedy.py'}", "builtin:greedy"]
    with workplace():
        for game, (deals, opening) in GAMES.items():
            output(*match(game, bots, deals, "--opening", opening))
            by_seat: list[list[float]] = [[], []]
            with Run(Path("run")) as run:
                for it in run.outcomes_by_deal():
                    assert not it.faults
                    seat = it.plan.bots.index("new")
                    by_seat[seat].append(Measure().lead(it, [seat]))
            paired = [sum(pair) for pair in zip(*by_seat, strict=True)]
            saved = 1 - statistics.variance(paired) / sum(map(statistics.variance, by_seat))
            share = statistics.mean(paired) / 2
            print(f"{game}: {saved:.0%} saved over {deals} deals; the candidate took {share:.0%}")


if __name__ == "__main__":
    main()
