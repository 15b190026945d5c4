"""How strength responds to params: a quadratic, fitted to the scores of duels between two points.

Params are scaled to 0..1, and strength is in log odds. The fit has two stages. A regression, by
place a logistic one, gives each param's slope and curvature at a centre. Those are noisy,
and a curvature may come out as zero or negative, which sends a Newton step anywhere. So each
param's pair is then weighed against a grid of hills that it could lie on, from flat to steep, with
the top anywhere in the range. The mean over those hills always points somewhere sensible.
"""

from typing import NamedTuple

import numpy as np

from tdarena.stats.comparisons import Floats, logistic
from tdarena.stats.ties import TIE

#: The spread of the regression's priors for slope and curvature, which only keep it finite.
_SLOPE_SD, _CURVATURE_SD = 15.0, 60.0
#: And for a cubic term, as a share of the curvature. Without it, a lopsided hill's top is missed.
_SKEW_SD = 0.7
#: Candidate curvatures of the quadratic prior.
#: Half a range from the top, they lose from 0.1 to 7,000 Elo.
_CURVATURES = np.geomspace(0.005, 320, 33)
_CURVATURE_PRIOR = np.exp(-0.5 * (np.log(_CURVATURES / 4) / 2.5) ** 2)
#: Where their tops are. One outside the range stands for a slope that goes on to its end.
_TOPS = np.linspace(-0.5, 1.5, 201)
_TOP_SD = 0.35


class Duels(NamedTuple):
    """A row for each deal: two points, the first one's score, and how much the deal counts."""

    first: Floats
    second: Floats
    scores: Floats
    weights: Floats
    #: The share of a gap in strength that shows in a duel's log odds.
    sensitivity: float
    #: Whether scores have no bounds, and rise with strength everywhere as a share does at a half.
    is_linear: bool


class Response(NamedTuple):
    """For each param, at the centre."""

    slope: Floats
    curvature: Floats


def fit_response(duels: Duels, centre: Floats, start: Floats, before: Response) -> Response:
    """`before` is the last fit, or a guess."""
    size = len(centre)
    features = duels.sensitivity * (_terms(duels.first - centre) - _terms(duels.second - centre))
    spreads = np.append(np.repeat([_SLOPE_SD, _CURVATURE_SD], size), _SKEW_SD * before.curvature)
    mean, covariance = _regress(features, duels, spreads**-2)
    pairs = ([index, size + index] for index in range(size))
    hills = [
        _mean_hill(mean[pair], covariance[np.ix_(pair, pair)], at, began)
        for pair, at, began in zip(pairs, centre, start, strict=True)
    ]
    return Response(*np.array(hills).T)


def _terms(offsets: Floats) -> Floats:
    squares = offsets * offsets
    return np.hstack([offsets, -squares / 2, squares * offsets])


def _regress(features: Floats, duels: Duels, prior: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of the coefficients."""
    scores, weights = duels.scores, duels.weights
    mean, noise = np.zeros(len(prior)), 0.5
    for _ in range(4):
        if duels.is_linear:
            expected, variance = 0.5 + features @ mean / 4, np.full(len(scores), 0.25)
        else:
            expected = logistic(features @ mean)
            variance = expected * (1 - expected)
        if abs(mean).max() > TIE:
            # A deal's score varies less than one match's would, by how much its luck cancels.
            spare = len(prior) / 2 + 10  # deals' worth of the first guess, against overfitting
            seen = weights @ (scores - expected) ** 2
            noise = max(0.02, float((seen + spare / 8) / (weights @ variance + spare / 4)))
        scaled = features * np.sqrt(weights * variance / noise)[:, None]
        precision = scaled.T @ scaled + np.diag(prior)
        gradient = features.T @ (weights * (scores - expected)) / noise - prior * mean
        mean = mean + np.linalg.solve(precision, gradient)
    return mean, np.linalg.inv(precision).astype(np.float64)


def _mean_hill(
    found: Floats, covariance: Floats, centre: float, start: float
) -> tuple[float, float]:
    """One param's expected slope and curvature, given the regression's."""
    curvatures = _CURVATURES[:, None]
    slopes = curvatures * (_TOPS - centre)
    (a, b), (_, c) = np.linalg.inv(covariance)
    x, y = slopes - found[0], curvatures - found[1]
    log_chance = -(a * x * x + 2 * b * x * y + c * y * y + ((_TOPS - start) / _TOP_SD) ** 2) / 2
    chance = np.exp(log_chance - log_chance.max()) * _CURVATURE_PRIOR[:, None]
    chance /= chance.sum()
    return float((chance * slopes).sum()), float((chance * curvatures).sum())
