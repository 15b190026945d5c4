"""`tune` on simulated bowls, through the real planner, beside other methods.

python benchmarks/tune.py loss [BOWLS]       the Elo still lost, beside SPSA
python benchmarks/tune.py libraries [BOWLS]  the same for Optuna and cmaes, once installed
python benchmarks/tune.py coverage [BOWLS]   how often the interval holds the true gain
"""

import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.planners.bowls import Bowl, tune

SIZES, BUDGETS = (4, 12, 40), (2000, 5000)
#: SPSA's final steps, as shares of the range. The first is the usual one.
STEPS = np.array([0.05, 0.075, 0.1, 0.15, 0.2, 0.3])


def tuned(bowl: Bowl, deals: int) -> float:
    return bowl.loss(bowl.point(tune(bowl, deals).best))


def spsa(bowl: Bowl, deals: int, rate: float = 0.002) -> np.ndarray:
    """As chess testers set it, by its final step and rate. Gives the loss for each of `STEPS`."""
    points, final = np.tile(bowl.start, (len(STEPS), 1)), STEPS[:, None]
    for deal, signs in enumerate(bowl.rng.choice([-1.0, 1.0], (deals, bowl.size)), 1):
        step = final * (deals / deal) ** 0.101
        gain = rate * final**2 * (1.1 * deals / (0.1 * deals + deal)) ** 0.602
        pair = (points + step * signs).clip(0, 1), (points - step * signs).clip(0, 1)
        lead = 4 * bowl.duel(*pair)[:, None] - 2  # wins less losses
        points = (points + gain / step * lead * signs).clip(0, 1)
    return bowl.loss(points)


def with_cmaes(bowl: Bowl, deals: int) -> float:
    """The best of several settings for this bowl. Each candidate plays the current mean."""
    from cmaes import CMA

    losses = []
    for population, each in (20, 2), (50, 1), (50, 4):
        search = CMA(bowl.start.copy(), 0.2, population_size=population, seed=bowl.seed)
        for _ in range(deals // (population * each)):
            points = np.array([search.ask() for _ in range(population)])
            scores = bowl.duel(points.clip(0, 1), search.mean.clip(0, 1), each)
            search.tell(list(zip(points, -scores, strict=True)))
        losses.append(bowl.loss(search.mean.clip(0, 1)))
    return min(losses)


def with_optuna(bowl: Bowl, deals: int, trials: int = 100) -> float:
    """Each trial plays the start. The answer is the mean of the best tenth."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=bowl.seed)
    study, tried = optuna.create_study(sampler=sampler, direction="maximize"), []
    study.enqueue_trial({str(n): value for n, value in enumerate(bowl.start)})
    for _ in range(trials):
        trial = study.ask()
        point = [trial.suggest_float(str(n), 0, 1) for n in range(bowl.size)]
        study.tell(trial, score := bowl.duel(point, bowl.start, deals // trials))
        tried.append((score, point))
    return bowl.loss(np.mean([point for _, point in sorted(tried)[-trials // 10 :]], axis=0))


def mean(method, size: int, deals: int, count: int, skew: float = 0.0):
    return np.mean([method(Bowl(size, seed, skew=skew), deals) for seed in range(count)], axis=0)


def loss(count: int = 16) -> None:
    rows = []
    for skew, budgets in (0, BUDGETS), (2, BUDGETS[1:]):
        for size, deals in ((size, deals) for size in SIZES for deals in budgets):
            ours, same, longer = (
                mean(method, size, times * deals, count, skew)
                for method, times in ((tuned, 1), (spsa, 1), (spsa, 5))
            )
            rows.append([skew, size, deals, ours, same[0], longer[0], same.min(), longer.min()])
    spsas = [f"SPSA, {step} step{times}" for step in ("usual", "best") for times in ("", ", 5×")]
    print(tabulate(rows, ["Skew", "Params", "Deals", "tune", *spsas], "github", floatfmt=".1f"))
    if any(row[3] > row[5] for row in rows if not row[0]):
        sys.exit("tune lost more than SPSA at its usual step with five times the deals.")


def libraries(count: int = 4) -> None:
    methods = tuned, with_cmaes, with_optuna
    rows = [[size, *(mean(it, size, BUDGETS[1], count) for it in methods)] for size in SIZES]
    print(tabulate(rows, ["Params", "tune", "cmaes", "Optuna"], "github", floatfmt=".1f"))


def coverage(count: int = 300, deals: int = 500) -> None:
    rows = []
    for size, at_top in (4, False), (4, True), (12, False):
        covered = claimed = 0
        for bowl in (Bowl(size, seed, at_top=at_top) for seed in range(count)):
            found = tune(bowl, deals)
            true = bowl.loss(bowl.start) - bowl.loss(bowl.point(found.best))
            low = -np.inf if found.gain.low is None else found.gain.low
            covered += low <= true <= (np.inf if found.gain.high is None else found.gain.high)
            claimed += low > 0
        rows.append([size, "the best" if at_top else "poor", covered / count, claimed / count])
    print(tabulate(rows, ["Params", "Start", "Covered", "A gain"], "github", floatfmt=".1%"))


if __name__ == "__main__":
    name, *numbers = sys.argv[1:] or ["loss"]
    {"loss": loss, "libraries": libraries, "coverage": coverage}[name](*map(int, numbers))
