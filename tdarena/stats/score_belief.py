"""Ratings by score as matchmaking takes them: from sums, with a prior, and free of their unit."""

import math
from collections.abc import Sequence

import numpy as np

from tdarena.stats.matchmaking import Belief
from tdarena.stats.score_model import Model, Seats
from tdarena.stats.score_sheet import Seating, TableScores

#: Of the variance of all scores: the least that is put down to luck, and that of a new bot.
_LEAST_LUCK = 1e-3
_PRIOR = 4.0


def belief_by_score(
    tables: Sequence[TableScores],
    names: Sequence[str],
    playing: int,
    is_zero_sum: bool,
    weight: float,
) -> Belief:
    """The first `playing` of `names` can be seated. A deal gives each two of a table `weight`.

    Scores are scaled so that a deal tells as much of a gap as one between equals does by place.
    """
    model = Model(len(names), is_zero_sum)
    if not tables:
        return Belief(np.zeros(playing), np.eye(playing) * _PRIOR, is_logistic=False)
    seats = Seats([Seating(table.bots) for table in tables], names)
    deals = np.array([float(table.deals) for table in tables]).repeat(seats.sizes)
    means = np.concatenate([table.totals for table in tables]) / deals
    within = max(0.0, float(np.concatenate([it.squares for it in tables]).sum() - deals @ means**2))
    means -= np.average(means, weights=deals)
    spread = (within + deals @ means**2) / deals.sum() or 1.0
    # One more deal with all the spread, for when no table has yet played two.
    luck = max((within + spread) / ((deals - 1).sum() + 1), _LEAST_LUCK * spread)
    # In a zero-sum game the last score of a table follows from the others.
    weights = deals / luck * (1 - 1 / seats.sizes.repeat(seats.sizes) if is_zero_sum else 1)
    x = model.rows(seats.bots, seats.rivals)
    precision = model.squares(x, weights) + np.eye(model.size) / (_PRIOR * spread)
    wanted = model.against_the_field()[:playing]
    influence = np.linalg.solve(precision, wanted.T).T
    scores = influence @ x.total(weights * means, model.size)
    # Only gaps matter. This much doubt about the level keeps the covariance positive definite.
    covariance = influence @ wanted.T + spread
    scale = math.sqrt(4 / weight / _gap_variance(luck, int(seats.sizes.max()), is_zero_sum))
    return Belief(scores * scale, covariance * scale**2, is_logistic=False)


def _gap_variance(luck: float, bots: int, is_zero_sum: bool) -> float:
    """Of a gap, as one pair's share of a deal at a table of so many `bots` measures it."""
    return luck * (bots - 1 if is_zero_sum else bots)
