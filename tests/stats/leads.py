"""Simulated deals by score. Each shape gives leads whose mean is just `t` times their deviation."""

import math

import numpy as np

from tdarena.stats.normalized import DealScale
from tdarena.stats.sprt import Sprt

BY_SCORE = DealScale(2, is_by_score=True)


def _signed(rng, t, size, sizes, chances):
    """Leads of these sizes, which are losses just often enough."""
    mean = t * math.sqrt(chances @ sizes**2 / (1 + t * t))
    is_won = rng.random(size) < (1 + mean / (chances @ sizes)) / 2
    return rng.choice(sizes, size, p=chances) * np.where(is_won, 1, -1)


def poker(rng, t, size):
    """As in Leduc poker: half are level, and the rest differ by 2 to 26 chips, mostly by few."""
    sizes = np.arange(0.0, 27, 2)
    chances = 0.7 ** np.arange(14)
    chances[0] = chances[1:].sum()
    return _signed(rng, t, size, sizes, chances / chances.sum())


def rare(once_in, amount):
    """One deal in so many is `amount` off. The rest are within 2 of their mean, and all differ."""

    def leads(rng, t, size):
        chance = 1 / once_in
        deviation = math.sqrt(4 / 3 + chance * (1 - chance) * amount**2)
        offsets = rng.uniform(-2, 2, size) + amount * ((rng.random(size) < chance) - chance)
        return offsets + t * deviation

    return leads


def mostly_level(rng, t, size):
    """As after a small change: all but one deal in a hundred."""
    return _signed(rng, t, size, np.array([0.0, 1.0]), np.array([0.99, 0.01]))


def decided(question, shape, nelo, rng, most_deals=20_000):
    test = Sprt(question, BY_SCORE)
    while not test.verdict and test.deals < most_deals:
        for lead in shape(rng, BY_SCORE.t_of(nelo), 500).tolist():
            test.add(lead)
    return test
