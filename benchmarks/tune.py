"""`tune` on simulated bowls, through the real planner, beside other methods.

python benchmarks/tune.py loss       the Elo still lost, beside SPSA
python benchmarks/tune.py lopsided   the same, on bowls that are no quadratics
python benchmarks/tune.py libraries  the same for cmaes and Optuna, once they are installed
python benchmarks/tune.py coverage   how often the interval holds the true gain
python benchmarks/tune.py by_score   the same, in games that are played for score

Each prints a table of docs/internals/tuner.md, row by row. All are seeded, and none is timed.
"""

import itertools
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))
from tdarena.stats.elo import ELO
from tests.formats.bowls import Bowl, checked_again, covers, played_out, tune
from tests.formats.stakes import RareLosses, Steady

SIZES, BUDGETS, BOWLS = (4, 12, 40), (2000, 5000), 16
#: SPSA's final steps, as shares of the range. The first is the usual one.
STEPS = np.array([0.05, 0.075, 0.1, 0.15, 0.2, 0.3])
#: The params and deals of each row of the coverage.
COVERED = (4, 500), (12, 2000), (40, 2000)
#: A search is slow and its check is quick, so each search is checked many times.
SEARCHES, CHECKS = 40, 50


def show(*cells) -> None:
    texts = (f"{it:.1f}" if isinstance(it, float) else str(it) for it in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def bowls(size: int, skew: float = 0.0) -> list[Bowl]:
    return [Bowl(size, seed, skew=skew) for seed in range(BOWLS)]


def tuned(bowl: Bowl, deals: int) -> float:
    return bowl.loss(bowl.point(tune(bowl, deals).best))


def spsa(all_bowls: list[Bowl], deals: int, rate: float = 0.002) -> np.ndarray:
    """As chess testers set it, by its final step and rate. Gives the mean loss for each of `STEPS`.

    All bowls and steps go side by side, as the first two axes of each array.
    """
    rng, final = np.random.default_rng(deals), STEPS[:, None]
    starts, tops, skews, axes = (
        np.array([getattr(it, name) for it in all_bowls])
        for name in ("start", "top", "skews", "axes")
    )
    tops, skews, axes = tops[:, None], skews[:, None], axes.transpose(0, 2, 1).copy()

    def losses(points: np.ndarray) -> np.ndarray:
        return ((np.expm1(skews * (points - tops)) / skews @ axes) ** 2).sum(axis=-1)

    points = np.repeat(starts[:, None], len(STEPS), axis=1)
    for deal in range(1, deals + 1):
        signs = np.where(rng.random(tops.shape) < 0.5, -1.0, 1.0)
        step = final * (deals / deal) ** 0.101
        gain = rate * final**2 * (1.1 * deals / (0.1 * deals + deal)) ** 0.602
        first, second = (losses((points + way * step * signs).clip(0, 1)) for way in (1, -1))
        lead = 2 * rng.binomial(2, 1 / (1 + np.exp(ELO * (first - second)))) - 2  # wins less losses
        points = (points + gain / step * lead[..., None] * signs).clip(0, 1)
    return np.mean([bowl.loss(own) for bowl, own in zip(all_bowls, points, strict=True)], axis=0)


def with_cmaes(bowl: Bowl, deals: int, population: int, each: int) -> float:
    """Each candidate plays the current mean, in `each` deals."""
    from cmaes import CMA

    search = CMA(bowl.start.copy(), 0.2, population_size=population, seed=bowl.seed)
    for _ in range(deals // (population * each)):
        points = np.array([search.ask() for _ in range(population)])
        scores = bowl.duel(points.clip(0, 1), search.mean.clip(0, 1), each)
        search.tell(list(zip(points, -scores, strict=True)))
    return bowl.loss(search.mean.clip(0, 1))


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


def loss(skew: float = 0.0, budgets: tuple[int, ...] = BUDGETS) -> None:
    spsas = [f"SPSA, {step} step{times}" for step in ("usual", "best") for times in ("", ", 5×")]
    show("Params", "Deals", "tune", *spsas)
    is_met = True
    for deals, size in itertools.product(budgets, SIZES):
        ours = np.mean([tuned(bowl, deals) for bowl in bowls(size, skew)])
        same, longer = (spsa(bowls(size, skew), times * deals) for times in (1, 5))
        bests = (f"{it.min():.1f} ({STEPS[it.argmin()]})" for it in (same, longer))
        show(size, f"{deals:,}", ours, same[0], longer[0], *bests)
        is_met &= ours <= longer[0]
    if not is_met:
        sys.exit("tune lost more than SPSA at its usual step with five times the deals.")


def lopsided() -> None:
    loss(skew=2, budgets=BUDGETS[:1])


def libraries(deals: int = BUDGETS[0]) -> None:
    """Each library has the best of its settings for that number of params."""
    show("Params", "Deals", "cmaes", "Optuna")
    for size in SIZES:
        by_cmaes = min(
            np.mean([with_cmaes(bowl, deals, *setting) for bowl in bowls(size)])
            for setting in ((20, 2), (50, 1), (100, 1), (50, 4))
        )
        by_optuna = np.mean([with_optuna(bowl, deals) for bowl in bowls(size)])
        show(size, f"{deals:,}", by_cmaes, by_optuna)


def coverage() -> None:
    show("Params", "Deals", "Start", "Covered", "Reported a gain", "Kept the start")
    for (size, deals), at_top in itertools.product(COVERED, (False, True)):
        runs = []
        for bowl in (Bowl(size, seed, at_top=at_top) for seed in range(SEARCHES)):
            for found in checked_again(bowl, played_out(bowl, deals), CHECKS):
                runs.append((covers(found, bowl.gain(found)), found.is_gain, found.is_unchanged))
        start = "the best" if at_top else "poor"
        show(size, f"{deals:,}", start, *(f"{it:.1%}" for it in np.mean(runs, axis=0)))


def by_score(size: int = 4, deals: int = 500, count: int = 200) -> None:
    show("Game", "Start", "Covered", "Reported a gain", "Elo still lost")
    games = ("Steady", Steady()), ("Rare large losses", RareLosses())
    for (name, stakes), at_top in itertools.product(games, (False, True)):
        runs = []
        for bowl in (Bowl(size, seed, at_top=at_top) for seed in range(count)):
            found = tune(bowl, deals, stakes=stakes)
            is_covered = covers(found, stakes.per_elo * bowl.gain(found))
            runs.append((is_covered, found.is_gain, bowl.loss(bowl.point(found.best))))
        covered, gained, lost = np.mean(runs, axis=0)
        show(name, "the best" if at_top else "poor", f"{covered:.1%}", f"{gained:.1%}", lost)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["loss"]:
        {it.__name__: it for it in (loss, lopsided, libraries, coverage, by_score)}[name]()
