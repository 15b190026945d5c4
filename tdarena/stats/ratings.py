"""Ratings with honest intervals, from all the results at once."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdarena.core.settings import MOST_RATED
from tdarena.stats.comparisons import Comparisons, Floats, Ints, logistic
from tdarena.stats.elo import ELO, Z_95, Share
from tdarena.stats.fit import fit, fit_to_field
from tdarena.stats.graph import closure
from tdarena.stats.results import Results
from tdarena.stats.ties import levelled
from tdarena.stats.whole_field import WinChances
from tdarena.support.errors import InputError, suggest
from tdarena.support.text import one_line

_CENTRE = 1500.0


class Interval(NamedTuple):
    """An estimate and its 95% interval. An end that the results leave open is None."""

    elo: float
    low: float | None
    high: float | None


class Rating(NamedTuple):
    name: str
    elo: float
    low: float | None
    high: float | None
    #: From 0, the largest first. No result links two groups, so their ratings do not compare.
    group: int
    #: Whether the results leave an end open, so that `elo` rests on the prior.
    outside: bool


class Ratings:
    """Made by `rate`. A question about a bot that has no results gets None."""

    def __init__(
        self, comparisons: Comparisons, anchor: tuple[str, float] | None, is_league: bool
    ) -> None:
        self.is_league = is_league
        names = comparisons.names
        self._numbers = {name: number for number, name in enumerate(names)}
        self._tally = tally = comparisons.tally()
        groups = tally.groups(len(names))
        fitting = fit_to_field if is_league else fit
        self._theta, self._covariance = fitting(comparisons, tally, groups)
        #: Whether a chain of points taken leads from one bot to another, which bounds their gap.
        self._reaches = closure(tally.arrows(len(names)))
        self._group_of = {bot: at for at, group in enumerate(groups) for bot in group.tolist()}
        #: By group, and best first within it.
        self.bots: list[Rating] = []
        for number, group in enumerate(sorted(groups, key=len, reverse=True)):
            if anchor and self._numbers[anchor[0]] in group:
                base, level = np.array([self._numbers[anchor[0]]]), anchor[1]
            else:
                base, level = self._core(group), _CENTRE
            ratings = [
                Rating(names[bot], elo, low, high, number, low is None or high is None)
                for bot, (elo, low, high) in zip(
                    group, self._intervals(group, base, level), strict=True
                )
            ]
            if len(group) == 1:
                ratings = [ratings[0]._replace(low=None, high=None, outside=True)]
            self.bots += sorted(ratings, key=lambda rating: -rating.elo)

    def difference(self, a: str, b: str) -> Interval | None:
        """How much stronger `a` is than `b`, or None if no results link them."""
        if (pair := self._pair(a, b)) is None:
            return None
        gap = (self._theta[pair[0]] - self._theta[pair[1]]) / ELO
        variance, own = self._covariance.of_gap(*pair)
        return _interval(gap, variance, own, a == b, self._reaches[pair], self._reaches[pair[::-1]])

    def chance_stronger(self, a: str, b: str) -> float | None:
        """The chance that `a` is the stronger, or None if the results bound neither side."""
        gap = self.difference(a, b)
        if gap is None or (end := gap.high if gap.low is None else gap.low) is None:
            return None
        error = abs(end - gap.elo) / Z_95
        return 0.5 * math.erfc(-gap.elo / error / math.sqrt(2)) if error else 0.5

    def versus(self, a: str, b: str) -> tuple[float, float] | None:
        """The mean score of `a` against `b` and their number of comparisons, if they met."""
        pair = self._pair(a, b)
        points, meetings = self._head_to_head
        if pair is None or not (count := float(meetings[pair])):
            return None
        return float(points[pair]) / count, count

    def share_against(
        self, name: str, field: Sequence[str], sides: int, measured: Share
    ) -> Share | None:
        """The matches that a bot would win against `field`, given those that it did win.

        None if no results link it to all of them.
        """
        if not field or any(self._pair(name, rival) is None for rival in field):
            return None
        bot, theta = self._numbers[name], self._theta
        met, wanted = self._head_to_head[1][bot], np.zeros(len(theta))
        wanted[[self._numbers[rival] for rival in field]] = 1
        chances = WinChances(theta, min(sides - 1, len(field)))
        strength, low, high = chances.strengths_for(np.array(measured), met)
        # The gap between the two sets of rivals is in doubt too. The nearest rivals matter most.
        p = logistic(theta[bot] - theta)
        weights = [drawn * p * (1 - p) for drawn in (met, wanted)]
        variance = self._covariance.of_sum(np.subtract(*(it / it.sum() for it in weights)))
        doubt = Z_95 * math.sqrt(max(variance, 0))
        below, above = np.hypot([strength - low, high - strength], doubt)
        shares = chances.shares_of(strength + np.array([0, -below, above]), wanted)
        # A clean sheet has no finite strength, so it stays as it is.
        return Share(
            *(
                before if before in (0, 1) else round(after, 5)
                for before, after in zip(measured, shares.tolist(), strict=True)
            )
        )

    @functools.cached_property
    def _head_to_head(self) -> tuple[Floats, Floats]:
        """The points that each bot took from each other, and how often the two were compared."""
        tally, size = self._tally, len(self._numbers)
        points = np.zeros((size, size))
        for rows, ours, theirs in tally.facing():
            np.add.at(points, (ours, theirs), tally.y[rows])
            np.add.at(points, (theirs, ours), tally.meetings[rows] - tally.y[rows])
        return points, points + points.T

    def _pair(self, a: str, b: str) -> tuple[int, int] | None:
        first, second = self._numbers.get(a), self._numbers.get(b)
        if first is None or second is None or self._group_of[first] != self._group_of[second]:
            return None
        return first, second

    def _core(self, group: Ints) -> Ints:
        """The bots of the group's largest strongly connected block, or blocks."""
        reaches = self._reaches[group][:, group]
        block_sizes = (reaches & reaches.T).sum(axis=1)
        core: Ints = group[block_sizes == block_sizes.max()]
        return core

    def _intervals(self, bots: Ints, base: Ints, level: float) -> list[Interval]:
        """Where each of `bots` stands if the mean of `base` is at `level`."""
        elos = level + levelled((self._theta[bots] - self._theta[base].mean()) / ELO)
        variances, own = self._covariance.of_gaps(bots, base)
        is_base = (bots[:, None] == base).all(axis=1)
        has_low = np.logical_and.reduce(self._reaches[bots][:, base], axis=1)
        has_high = np.logical_and.reduce(self._reaches[base][:, bots], axis=0)
        return list(map(_interval, elos, variances, own, is_base, has_low, has_high))


def rate(
    results: Results, anchor: tuple[str, float] | None = None, *, is_league: bool = False
) -> Ratings:
    """Fit the results. Ratings centre on 1500, unless `anchor` fixes one bot at an Elo.

    A league chose its matches by their results, so its ratings take a prior from the field.
    """
    comparisons = Comparisons(results)
    names = comparisons.names
    if len(names) > MOST_RATED:
        raise InputError(
            f"The results name {len(names):,} bots, and at most {MOST_RATED:,} can be rated "
            "together. Check that each bot has one name throughout, or rate them in parts."
        )
    if anchor and anchor[0] not in names:
        hint = one_line(suggest(anchor[0], names))
        raise InputError(f'--anchor: "{one_line(anchor[0])}" has no results. {hint}')
    if anchor and not abs(anchor[1]) <= 1e6:
        raise InputError(f"--anchor: {anchor[1]} is not a rating. Give a number such as 1500.")
    return Ratings(comparisons, anchor, is_league)


def _interval(
    elo: float, variance: float, own_variance: float, is_base: bool, has_low: bool, has_high: bool
) -> Interval:
    margin = Z_95 * math.sqrt(max(variance, 0)) / ELO
    # Partners who never played apart differ by 0 ± 0 in the fit, which is no knowledge.
    is_measured = is_base or variance > 1e-12 * own_variance
    return Interval(
        _tidy(elo),
        _tidy(elo - margin) if is_measured and has_low else None,
        _tidy(elo + margin) if is_measured and has_high else None,
    )


def _tidy(elo: float) -> float:
    """Without float noise or a negative zero, so that bots with like results are equal."""
    return round(float(elo), 6) + 0.0
