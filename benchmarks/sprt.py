"""The sequential test at its default bounds: how often it errs, and how many deals it takes.

Deals are simulated with independent rotations. Where a deal's luck cancels between rotations, as
it does in a game with chance, the test takes fewer.

python benchmarks/sprt.py [TESTS]
"""

import math
import sys
import time
from collections.abc import Iterator

import numpy as np
from tabulate import tabulate

from tdarena.stats.sprt import Question, Sprt

MAX_DEALS = 20_000


def scores(rng: np.random.Generator, elo: float, seats: int) -> Iterator[float]:
    """With Gumbel noise, the candidate is ahead of a rival just as often as `elo` says."""
    for _ in range(MAX_DEALS // 200):
        showings = rng.gumbel(size=(200, seats, seats))
        ahead = showings[:, :, :1] + elo * math.log(10) / 400 > showings[:, :, 1:]
        yield from ahead.mean(axis=(1, 2)).tolist()


def decided(deals: Iterator[float]) -> Sprt:
    test = Sprt(Question())
    for score in deals:
        test.add(score)
        if test.verdict:
            break
    return test


def main(count: int = 2000) -> None:
    question, rng, rows, all_deals = Question(), np.random.default_rng(1), [], 0
    wrong_verdicts = {question.elo0: "pass", question.elo1: "fail"}
    allowed = question.alpha + 3 * math.sqrt(question.alpha * (1 - question.alpha) / count)
    errors = []
    for seats in 2, 4:
        for elo in 0, -10, -20, -50:
            tests = [decided(scores(rng, elo, seats)) for _ in range(count)]
            verdicts = [test.verdict for test in tests]
            deals = [test.deals for test in tests]
            all_deals += sum(deals)
            shares = [f"{verdicts.count(each) / count:.2%}" for each in ("pass", "fail", None)]
            lengths = [f"{each:,.0f}" for each in (np.mean(deals), *np.percentile(deals, [50, 95]))]
            rows.append([seats, elo, *shares, *lengths])
            if elo in wrong_verdicts:
                errors.append(verdicts.count(wrong_verdicts[elo]) / count)
    headers = ["Seats", "True Elo", "Pass", "Fail", "Undecided", "Mean deals", "Median", "95%"]
    print(tabulate(rows, headers, "github", disable_numparse=True))
    print(f"\n{time.process_time() / all_deals * 1e6:.1f} µs of CPU a deal, simulation included")
    if max(errors) > allowed:
        sys.exit(f"An error rate of {max(errors):.2%} is above the {allowed:.2%} allowed.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
