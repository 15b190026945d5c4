"""The Bradley-Terry fit and its covariance, in the letters of docs/internals/rating-method.md."""

from typing import NamedTuple

import numpy as np

from tdarena.stats.comparisons import Comparisons, Floats, Ints, Tally, Vectors, logistic
from tdarena.stats.linear import SLICE, invert, multiply, null_space, solve


def strengths(tally: Tally, size: int) -> Floats:
    """The θ of `size` bots, of which only differences between linked bots mean anything."""
    x, v = tally.x, _virtual_draws(tally, size)
    won, played = tally.wy + v / 2, tally.w + v

    def likelihood(gaps: Floats) -> float:
        return float(won @ gaps - played @ np.logaddexp(0, gaps))

    theta = np.zeros(size)
    for _ in range(200):
        gaps = x.dot(theta)
        p = logistic(gaps)
        step = solve(x, played * p * (1 - p), x.total(won - played * p, size))
        change = x.dot(step)
        # Only a long step can overshoot, and the gain of a short one is lost in rounding.
        while np.abs(change).max(initial=0) > 0.1 and likelihood(gaps + change) < likelihood(gaps):
            step, change = step / 2, change / 2
        theta = theta + step
        if np.abs(change).max(initial=0) < 1e-8:
            break
    return theta


class Covariance(NamedTuple):
    """H⁺MH⁺, kept as two factors since only a few of its entries are ever read."""

    inverse: Floats
    inverse_by_scatter: Floats

    def of_gap(self, a: int, b: int) -> tuple[float, float]:
        """The variance of `a` less `b`, and of `a` by itself."""
        left, right = self
        return float((left[a] - left[b]) @ (right[a] - right[b])), float(left[a] @ right[a])

    def of_gaps(self, bots: Ints, base: Ints) -> tuple[Floats, Floats]:
        """The same for each of `bots`, less the mean of `base`."""
        totals = (sum(factor[rows].sum(axis=0) for rows in _slices(base)) for factor in self)
        means = [total / len(base) for total in totals]
        gaps, own = [], []
        for rows in _slices(bots):
            left, right = self.inverse[rows], self.inverse_by_scatter[rows]
            gaps.append(np.einsum("ij,ij->i", left - means[0], right - means[1]))
            own.append(np.einsum("ij,ij->i", left, right))
        return np.concatenate(gaps), np.concatenate(own)


def fit(comparisons: Comparisons, tally: Tally, groups: list[Ints]) -> tuple[Floats, Covariance]:
    """The bots' strengths θ, and their covariance with the deal as the unit of evidence."""
    size, x = len(comparisons.names), tally.x
    unseen = null_space(x, groups)
    theta = strengths(tally, size)
    theta -= unseen @ (theta @ unseen)
    inverse = _inverse_hessian(tally, theta, unseen)

    scatter, deals = comparisons.scatter(theta)
    p, v = logistic(x.dot(theta)), _virtual_draws(tally, size)
    u = 3 * tally.w * _mean_inverse(x, deals)
    x.add_squares(scatter, v * (p**2 + (1 - p) ** 2) / 2 + u * p * (1 - p))
    multiply(scatter, inverse)
    return theta, Covariance(inverse, scatter.T)


def _inverse_hessian(tally: Tally, theta: Floats, unseen: Floats) -> Floats:
    """H⁺ plus the projection on `unseen`, which acts as H⁺ on every sum of comparisons.

    Unlike a cut-off on H's own eigenvalues, this cannot take a rarely seen bot for rounding noise.
    """
    p = logistic(tally.x.dot(theta))
    played = tally.w + _virtual_draws(tally, len(theta))
    return invert(tally.x.add_squares(unseen @ unseen.T, played * p * (1 - p)))


def _virtual_draws(tally: Tally, size: int) -> Floats:
    """The prior's weight v on each comparison."""
    return tally.w * _mean_inverse(tally.x, _involved(tally.x).total(tally.w, size))


def _mean_inverse(x: Vectors, counts: Floats) -> Floats:
    """For each comparison, the mean of 1 / count over the bots that it involves."""
    involved = _involved(x)
    inverses = np.divide(1, counts, out=np.zeros(len(counts)), where=counts > 0)
    means: Floats = involved.dot(inverses) / involved.shares.sum(axis=1)
    return means


def _involved(x: Vectors) -> Vectors:
    return Vectors(x.bots, (x.shares != 0).astype(float))


def _slices(rows: Ints) -> list[Ints]:
    return [rows[first : first + SLICE] for first in range(0, len(rows), SLICE)]
