"""The Bradley-Terry fit and its covariance, in the letters of docs/internals/rating-method.md."""

from typing import NamedTuple

import numpy as np

from tdarena.stats.comparisons import Comparisons, Floats, Ints, Tally, Vectors, logistic
from tdarena.stats.field_prior import field_prior
from tdarena.stats.linear import SLICE, invert, multiply, null_space, solve


class _Prior(NamedTuple):
    #: The weight v of the virtual draw in each comparison.
    draws: Floats
    #: For each bot, the precision of a normal prior about 0.
    pull: Floats


def strengths(tally: Tally, size: int, prior: _Prior | None = None) -> Floats:
    """The θ of `size` bots, of which only differences between linked bots mean anything."""
    x, (v, pull) = tally.x, prior or _one_draw_each(tally, size)
    won, played = tally.wy + v / 2, tally.w + v

    def likelihood(theta: Floats) -> float:
        gaps = x.dot(theta)
        return float(won @ gaps - played @ np.logaddexp(0, gaps) - pull @ theta**2 / 2)

    theta = np.zeros(size)
    for _ in range(200):
        p = logistic(x.dot(theta))
        step = solve(x, played * p * (1 - p), x.total(won - played * p, size) - pull * theta, pull)
        change = x.dot(step)
        # Only a long step can overshoot, and the gain of a short one is lost in rounding.
        while np.abs(change).max(initial=0) > 0.1 and likelihood(theta + step) < likelihood(theta):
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

    def of_sum(self, weights: Floats) -> float:
        """The variance of Σ weight · θ, for weights that add up to 0."""
        return float((weights @ self.inverse) @ (weights @ self.inverse_by_scatter))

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
    prior, unseen = _one_draw_each(tally, len(comparisons.names)), null_space(tally.x, groups)
    theta = _centred_strengths(tally, prior, unseen)
    scatter = _scatter(comparisons, tally, prior, theta)
    return theta, _covariance(tally, prior, theta, unseen, scatter)


def fit_to_field(
    comparisons: Comparisons, tally: Tally, groups: list[Ints]
) -> tuple[Floats, Covariance]:
    """As `fit`, with each bot drawn towards the field as far as its results leave it in doubt."""
    size, x = len(comparisons.names), tally.x
    prior, unseen = _one_draw_each(tally, size), null_space(x, groups)
    theta = _centred_strengths(tally, prior, unseen)
    information = Vectors(x.bots, x.shares**2).total(_information(tally, prior, theta), size)
    # The matches of a deal are related, so they tell more or less than H says.
    dispersion = _scatter(comparisons, tally, prior, theta).trace() / (information.sum() or 1)
    known, belongs = information > 0, np.zeros(size)
    field = field_prior(theta[known], dispersion / information[known])
    belongs[known] = field.belongs

    pull = dispersion * field.precision * belongs
    # A drawn match pulls by 1/4. Keeping it beside a stronger pull would underrate the leaders.
    prior = _Prior(_virtual_draws(tally, np.maximum(0, 1 - 4 * pull)), pull)
    unseen = unseen[:, pull @ unseen**2 < 1e-6]
    theta = _centred_strengths(tally, prior, unseen)
    scatter = _scatter(comparisons, tally, prior, theta)
    scatter[np.diag_indices(size)] += dispersion * pull
    scatter += np.outer(field.doubt * pull * theta, pull * theta)
    return theta, _covariance(tally, prior, theta, unseen, scatter)


def _centred_strengths(tally: Tally, prior: _Prior, unseen: Floats) -> Floats:
    theta = strengths(tally, len(unseen), prior)
    centred: Floats = theta - unseen @ (theta @ unseen)
    return centred


def _scatter(comparisons: Comparisons, tally: Tally, prior: _Prior, theta: Floats) -> Floats:
    """M."""
    scatter, deals = comparisons.scatter(theta)
    p, v = logistic(tally.x.dot(theta)), prior.draws
    u = 3 * tally.w * _mean_ratio(tally.x, 1, deals)
    return tally.x.add_squares(scatter, v * (p**2 + (1 - p) ** 2) / 2 + u * p * (1 - p))


def _covariance(
    tally: Tally, prior: _Prior, theta: Floats, unseen: Floats, scatter: Floats
) -> Covariance:
    """Overwrites `scatter`. H plus the projection on `unseen` has an inverse that acts as H⁺.

    Unlike a cut-off on H's own eigenvalues, this cannot take a rarely seen bot for rounding noise.
    """
    hessian = tally.x.add_squares(unseen @ unseen.T, _information(tally, prior, theta))
    hessian[np.diag_indices(len(theta))] += prior.pull
    inverse = invert(hessian)
    multiply(scatter, inverse)
    return Covariance(inverse, scatter.T)


def _information(tally: Tally, prior: _Prior, theta: Floats) -> Floats:
    """Each comparison's weight in H."""
    p = logistic(tally.x.dot(theta))
    return (tally.w + prior.draws) * p * (1 - p)


def _one_draw_each(tally: Tally, size: int) -> _Prior:
    return _Prior(_virtual_draws(tally, np.ones(size)), np.zeros(size))


def _virtual_draws(tally: Tally, draws: Floats) -> Floats:
    """The weight v on each comparison that gives each bot about so many drawn matches."""
    return tally.w * _mean_ratio(tally.x, draws, _involved(tally.x).total(tally.w, len(draws)))


def _mean_ratio(x: Vectors, amounts: Floats | float, counts: Floats) -> Floats:
    """For each comparison, the mean of amount / count over the bots that it involves."""
    involved = _involved(x)
    ratios = np.divide(amounts, counts, out=np.zeros(len(counts)), where=counts > 0)
    means: Floats = involved.dot(ratios) / involved.shares.sum(axis=1)
    return means


def _involved(x: Vectors) -> Vectors:
    return Vectors(x.bots, (x.shares != 0).astype(float))


def _slices(rows: Ints) -> list[Ints]:
    return [rows[first : first + SLICE] for first in range(0, len(rows), SLICE)]
