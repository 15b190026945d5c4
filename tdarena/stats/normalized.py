"""Normalised Elo: a lead in units of its own spread, so that it means the same in any game.

For deals of r rotations whose scores have the mean m and the deviation d, where a level deal
scores c, it is (m - c) / (d √r) · 800 / ln 10. The ratio (m - c) / d is called t here.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tdarena.stats.elo import ELO, Z_95

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float64]

Lead = TypeVar("Lead", float, "Vector")

#: The count of a score that no deal had, but without which some t would be impossible.
_UNSEEN = 0.001
#: Fewer deals than this that all had one score say nothing of how scores are spread.
_SHOW_NO_SPREAD = 100
#: The scores of a pair of games, from two losses to two wins.
PENTANOMIAL = (0.0, 0.25, 0.5, 0.75, 1.0)


class Estimate(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class DealScale(NamedTuple):
    """What deals' scores are: shares from 0 to 1 by place, or leads in the game's own units."""

    rotations: int = 2
    is_by_score: bool = False

    @property
    def level(self) -> float:
        """The score of a deal in which neither bot did better."""
        return 0.0 if self.is_by_score else 0.5

    def t_of(self, nelo: float) -> float:
        return nelo * math.sqrt(self.rotations) * ELO / 2

    def fewest_deals(self, gap: float, alpha: float) -> int:
        """Before which there is no verdict on hypotheses that are `gap` normalised Elo apart.

        A score has no bounds, so a rare, large loss may not have been seen yet. A bot that is
        level but for one such loss in 1/t² deals is a whole `gap` weaker.
        """
        return round(-math.log(alpha) / self.t_of(gap) ** 2) if self.is_by_score else 0

    def nelo(self, counts: Mapping[float, float], design_effect: float = 1.0) -> Estimate | None:
        """None if there are no deals, or if all had one score that is not level."""
        seen = {score - self.level: count for score, count in counts.items() if count}
        if len(seen) < 2 and set(seen) != {0.0}:
            return None
        deals, t, variance = sum(seen.values()), 0.0, 1.0
        if len(seen) > 1:
            leads, weights, _ = _vectors(seen)
            mean, deviation = _moments(leads, weights / deals)
            t, z = mean / deviation, (leads - mean) / deviation
            # The deviation is itself an estimate, which matters where the scores are skewed.
            variance = max(1.0, float(weights @ (z - t * (z * z - 1) / 2) ** 2) / deals)
        reach, unit = Z_95 * math.sqrt(variance * design_effect / deals), self.t_of(1)
        return Estimate(t / unit, (t - reach) / unit, (t + reach) / unit)

    def lead(
        self, counts: Mapping[float, float], design_effect: float = 1.0, furthest: float = 0.0
    ) -> Estimate | None:
        """The mean of how far the scores are above level. None if there are no deals.

        `furthest` is a lead that is known to be possible. The interval is then as if one more deal
        had been won by that much and one lost, so that a few quiet deals are not certain.
        """
        seen = {score - self.level: count for score, count in counts.items() if count}
        if not seen:
            return None
        deals = sum(seen.values())
        if furthest:
            mean = sum(lead * count for lead, count in seen.items()) / deals
            squares = sum(((lead - mean) / furthest) ** 2 * count for lead, count in seen.items())
            reach = Z_95 * furthest * math.sqrt((squares + 2) * design_effect) / deals
        elif len(seen) == 1:
            (mean,) = seen
            reach = 0.0 if deals >= _SHOW_NO_SPREAD * design_effect else math.inf
        else:
            leads, weights, unit = _vectors(seen)
            mean, deviation = (unit * moment for moment in _moments(leads, weights / deals))
            reach = Z_95 * deviation * math.sqrt(design_effect / (deals - 1))
        return Estimate(mean, mean - reach, mean + reach)

    def llrs(
        self, counts: Mapping[float, float], nelo0: float, others: Iterable[float]
    ) -> list[float]:
        """The log-likelihood ratio of each of the `others` to `nelo0`."""
        misfit = NormalizedHypothesis(nelo0, self).fit(counts)
        return [misfit - NormalizedHypothesis(nelo, self).fit(counts) for nelo in others]

    def extremes(self, counts: Mapping[float, float]) -> tuple[float, float]:
        """A bad score and a good one, as far from level as any that is known."""
        if not self.is_by_score:
            return 0.0, 1.0
        furthest = max(map(abs, counts), default=0.0) or 1.0
        return -furthest, furthest

    def cells(self, counts: Mapping[float, float]) -> dict[float, float]:
        """The counts by lead, with those unseen scores that make every t possible."""
        level = self.level
        cells = {score - level: count for score, count in counts.items() if count}
        if not self.is_by_score:
            return {score - level: _UNSEEN for score in PENTANOMIAL} | cells
        for extreme in self.extremes(cells):
            if not any((lead > 0) == (extreme > 0) for lead in cells if lead):
                cells[extreme] = _UNSEEN
        return cells


class _Fit(NamedTuple):
    """A distribution that gives a lead x the chance f / (1 + λa), where f is its seen share.

    a = x - td(1 + ((x - m)/d)²)/2, for the distribution's own mean m and deviation d.
    """

    t: float
    mean: float = 0.0
    deviation: float = 1.0
    #: λ.
    tilt: float = 0.0
    #: How much less likely the scores are under it than under their own shares, as a log.
    misfit: float = math.inf

    def gap(self, lead: Lead) -> Lead:
        z = (lead - self.mean) / self.deviation
        return lead - self.t * self.deviation * (1 + z * z) / 2


class NormalizedHypothesis:
    """A normalised Elo, and the likeliest distribution that has it."""

    def __init__(self, nelo: float, scale: DealScale) -> None:
        self._scale, self._fit, self._unit = scale, _Fit(scale.t_of(nelo)), 1.0

    def fit(self, counts: Mapping[float, float]) -> float:
        """Gives that distribution's misfit."""
        if not any(counts.values()):
            return 0.0
        leads, weights, self._unit = _vectors(self._scale.cells(counts))
        t = self._fit.t
        fits = (_fitted(leads, weights, t, start) for start in _starts(leads, weights, t))
        self._fit = min(fits, key=lambda fit: fit.misfit)
        return self._fit.misfit

    def term(self, score: float) -> float:
        """What a deal adds to the misfit, at the last fit."""
        change = self._fit.tilt * self._fit.gap((score - self._scale.level) / self._unit)
        return math.log1p(change) if change > -1 else -math.inf


def _vectors(cells: Mapping[float, float]) -> "tuple[Vector, Vector, float]":
    """The leads, in units of the largest so that no square overflows; their counts; that unit."""
    import numpy as np

    leads, weights = np.fromiter(cells, float), np.fromiter(cells.values(), float)
    unit = float(abs(leads).max())
    return leads / unit, weights, unit


def _moments(leads: "Vector", chances: "Vector") -> tuple[float, float]:
    mean = float(chances @ leads)
    return mean, math.sqrt(chances @ (leads - mean) ** 2)


def _starts(leads: "Vector", weights: "Vector", t: float) -> Iterator["Vector"]:
    """Distributions from which every step of a fit has a solution.

    If the seen one lies beyond `t`, the problem is convex. If not, a fit can settle on one that
    is only likelier than its neighbours, so it also starts from the uniform distribution, moved
    towards the best or the worst lead until that lies beyond `t`.
    """
    import numpy as np

    def is_beyond(chances: "Vector") -> bool:
        mean, deviation = _moments(leads, chances)
        return mean * t >= t * t * deviation

    seen = weights / weights.sum()
    gaps = _Fit(t, *_moments(leads, seen)).gap(leads)
    if gaps.min() < 0 < gaps.max():
        yield seen
        if is_beyond(seen):
            return
    chances = np.full(len(leads), 1 / len(leads))
    while not is_beyond(chances):
        chances /= 2
        chances[(t * leads).argmax()] += 0.5
    yield chances


def _fitted(leads: "Vector", weights: "Vector", t: float, chances: "Vector") -> _Fit:
    import numpy as np

    fit, pace, step = _Fit(t), 1.0, np.zeros(len(leads))
    for _ in range(200):
        mean, deviation = _moments(leads, chances)
        gaps = _Fit(t, mean, deviation).gap(leads)
        tilt = _tilt(gaps, weights, fit.tilt)
        factors = 1 + tilt * gaps
        last, fit = fit, _Fit(t, mean, deviation, tilt, float(weights @ np.log(factors)))
        if abs(fit.misfit - last.misfit) < 1e-7 * pace:
            break
        tilted = weights / factors
        last_step, step = step, tilted / tilted.sum() - chances
        # Far from the seen scores, whole steps can swing to and fro.
        pace = pace / 2 if step @ last_step < -(last_step @ last_step) / 2 else pace
        chances = chances + pace * step
    return fit


def _tilt(gaps: "Vector", weights: "Vector", tilt: float) -> float:
    """The λ at which Σ f·a / (1 + λa) is 0, by Newton's steps, bisecting when one goes too far."""
    low, high = -1 / float(gaps.max()), -1 / float(gaps.min())
    tilt = tilt if low < tilt < high else 0.0
    for _ in range(200):
        parts = gaps / (1 + tilt * gaps)
        slope, bend = float(weights @ parts), float(weights @ (parts * parts))
        if slope * slope <= 1e-14 * bend:
            break
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        tilt += slope / bend
        if not low < tilt < high:
            tilt = (low + high) / 2
    return tilt
