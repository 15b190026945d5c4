"""The sequential test by score: how often it errs at its bounds, and how many deals it takes.

python benchmarks/sprt_by_score.py [TESTS]
"""

import sys
import time
from pathlib import Path

import numpy as np
from tabulate import tabulate

from tdarena.stats.sprt import Question

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.stats import leads

MOST_ERRORS = 0.07
SHAPES = {
    "Like Leduc poker's": leads.poker,
    "99% level": leads.mostly_level,
    "1 in 50 loses 50": leads.rare(50, -50),
    "1 in 500 loses 200": leads.rare(500, -200),
    "1 in 50 wins 50": leads.rare(50, 50),
}


def main(count: int = 500) -> None:
    question, rows, errors, all_deals = Question(model="normalized"), [], [], 0
    for seed, (name, shape) in enumerate(SHAPES.items()):
        rng, row, deals = np.random.default_rng(seed), [name], []
        for nelo, wrong in (question.elo0, "pass"), (question.elo1, "fail"):
            tests = (leads.decided(question, shape, nelo, rng) for _ in range(count))
            ends = [(test.verdict, test.deals) for test in tests]
            errors.append(sum(verdict == wrong for verdict, _ in ends) / count)
            deals += [length for _, length in ends]
            row.append(f"{errors[-1]:.1%}")
        rows.append([*row, f"{np.mean(deals):,.0f}"])
        all_deals += sum(deals)
    headers = ["Leads", "Passes at -10 nElo", "Fails at 0", "Mean deals"]
    print(tabulate(rows, headers, "github", disable_numparse=True))
    print(f"\n{time.process_time() / all_deals * 1e6:.1f} µs of CPU a deal, simulation included")
    if max(errors) > MOST_ERRORS:
        sys.exit(f"An error rate of {max(errors):.1%} is above the {MOST_ERRORS:.0%} allowed.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
