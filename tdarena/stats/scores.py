"""Ratings by score: what each bot would average against the rest of the field."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdarena.core.measure import Measure
from tdarena.stats.comparisons import Floats, Ints, Vectors, add_deal_squares, sum_by
from tdarena.stats.elo import Z_95
from tdarena.stats.estimate import Estimate
from tdarena.stats.field_prior import field_prior
from tdarena.stats.graph import strong_components
from tdarena.stats.score_model import Model, Seats
from tdarena.stats.score_sheet import ScoreSheet
from tdarena.stats.ties import levelled

#: The scatter is summed over about this many entries at a time.
_CHUNK = 1 << 18
#: A share of a matrix's size that is only rounding.
_ROUNDING = 1e-10
#: Student's t at 97.5%, where there are too few degrees of freedom for its series.
_FIRST_QUANTILES = {1: 12.706, 2: 4.303}


class ScoreRating(NamedTuple):
    name: str
    score: Estimate
    #: From 0, the largest first. The scores of two groups do not compare.
    group: int


class _Played(NamedTuple):
    """A row for each seat of each match, in the order of the deals."""

    #: Numbered from 0.
    deals: Ints
    #: Its row of the `Seats`.
    seats: Ints
    scores: Floats


class _Fit:
    """Of bots that results link, with the sandwich over deals for its covariance."""

    def __init__(self, seats: Seats, played: _Played, bots: Ints, is_zero_sum: bool) -> None:
        rows, of_played = np.unique(played.seats, return_inverse=True)
        own = np.searchsorted(bots, seats.bots[rows])
        rivals = Vectors(np.searchsorted(bots, seats.rivals.bots[rows]), seats.rivals.shares[rows])
        counts = np.bincount(of_played).astype(float)
        mixes, self._is_one_table = _mixes(own, rivals, counts, len(bots))
        is_zero_sum &= not self._is_one_table
        model = Model(len(bots), is_zero_sum)
        opposed = rivals._replace(shares=seats.opposed.shares[rows])
        x = model.rows(own, opposed if is_zero_sum else rivals)
        # In these units no square overflows, and rounding is alike in every game.
        self._centre = float(played.scores.min() / 2 + played.scores.max() / 2)
        self._unit = float(played.scores.max() - self._centre) or 1.0
        scores = (played.scores - self._centre) / self._unit

        values, vectors = np.linalg.eigh(model.squares(x, counts))
        is_seen = values > _ROUNDING * values.max()
        inverse = (vectors[:, is_seen] / values[is_seen]) @ vectors[:, is_seen].T
        parameters = inverse @ x.total(np.bincount(of_played, scores).astype(float), model.size)
        wanted = model.against_the_field()
        is_known = np.abs(wanted @ vectors[:, ~is_seen]).max(initial=0) < math.sqrt(_ROUNDING)
        #: Whether the schedule cannot tell what a bot earns from what its rivals concede.
        self.is_against_own_rivals = not (is_known or self._is_one_table)
        if self.is_against_own_rivals or self._is_one_table:
            wanted = model.against(mixes)
        self._rivals = mixes > 0
        self._scores = levelled(wanted @ parameters)

        residuals = scores - x.dot(parameters)[of_played]
        scatter, self._deals = _scatter(
            x, played.deals, of_played, residuals, model.size, len(bots)
        )
        influence = wanted @ inverse
        self._covariance = influence @ scatter @ influence.T
        self._if_independent = influence @ wanted.T * np.mean(residuals**2)

    def draw_towards_the_field(self) -> None:
        """A league plays most where the scores are highest, so its leaders are partly the lucky."""
        expected = self._if_independent.trace()
        if self.is_against_own_rivals or self._is_one_table or not expected > _ROUNDING**2:
            return
        # A bot's own few deals say little of its variance, so the pull goes by the whole field's.
        dispersion = max(self._covariance.trace() / expected, 1 / self._deals.max())
        errors = dispersion * self._if_independent
        prior = field_prior(self._scores, errors.diagonal())
        if not prior.precision:
            return
        weights = prior.belongs / (1 / prior.precision + errors.diagonal())
        centre = np.average(self._scores, weights=weights)
        pull = errors * (prior.belongs * prior.precision)
        kept = np.linalg.inv(np.eye(len(pull)) + pull)
        distances = kept @ (self._scores - centre)
        moved = pull @ distances
        added = pull @ errors + prior.doubt * np.outer(moved, moved)
        self._scores = levelled(centre + distances)
        self._covariance = kept @ (self._covariance + added) @ kept.T

    def groups(self) -> list[list[int]]:
        """The bots whose scores compare."""
        alike = defaultdict(list)
        for bot, rivals in enumerate(self._rivals):
            alike[rivals.tobytes() if self.is_against_own_rivals else b""].append(bot)
        return list(alike.values())

    def score(self, bot: int) -> Estimate:
        return self._estimate([bot], np.array([1.0]), self._centre)

    def gap(self, a: int, b: int) -> Estimate:
        return self._estimate([a, b], np.array([1.0, -1.0]), 0.0)

    def _estimate(self, bots: list[int], signs: Floats, level: float) -> Estimate:
        value = level + self._unit * float(signs @ self._scores[bots])
        deals, cells = int(self._deals[bots].min()), np.ix_(bots, bots)
        # The fit has spent a deal on the bot, and beyond one table about one more on its rivals.
        free = deals - (1 if self._is_one_table else 2)
        if free < 1 or len(self._scores) == 1:
            return Estimate(self._tidy(value), None, None)
        # The floor keeps the interval from collapsing when every deal so far has been level.
        variance = max(
            signs @ self._covariance[cells] @ signs * deals / free,
            signs @ self._if_independent[cells] @ signs / deals,
            0.0,
        )
        margin = _quantile(free) * self._unit * math.sqrt(variance)
        return Estimate(*map(self._tidy, (value, value - margin, value + margin)))

    def _tidy(self, score: float) -> float:
        """Without float noise or a negative zero."""
        return round(score, 9 - math.ceil(math.log10(self._unit))) + 0.0


class ScoreRatings:
    """A question about a bot that has no results gets None."""

    def __init__(self, sheet: ScoreSheet, measure: Measure, is_league: bool = False) -> None:
        #: It has seen the results.
        self.measure = measure = sheet.informing(measure)
        names = sorted({bot for seating in sheet.seating_numbers for bot in seating.bots})
        self._numbers = {name: number for number, name in enumerate(names)}
        seats = Seats(list(sheet.seating_numbers), names)
        played = _played(sheet, seats, measure)
        self._totals, self._meetings = _head_to_head(seats, played, len(names))
        self._fit_of: dict[str, tuple[_Fit, int]] = {}
        groups = []
        for bots in map(np.array, _linked(seats, len(names))):
            is_theirs = np.isin(seats.bots, bots)[played.seats]
            theirs = played if is_theirs.all() else _Played._make(it[is_theirs] for it in played)
            fit = _Fit(seats, theirs, bots, measure.fixed_sum is not None)
            if is_league:
                fit.draw_towards_the_field()
            self._fit_of |= {names[bot]: (fit, index) for index, bot in enumerate(bots)}
            for group in fit.groups():
                rated = [(names[bots[index]], fit.score(index)) for index in group]
                groups.append(sorted(rated, key=lambda pair: -pair[1].value))
        groups.sort(key=lambda group: (-len(group), -group[0][1].value))
        #: By group, and best first within it.
        self.bots = [ScoreRating(*bot, at) for at, group in enumerate(groups) for bot in group]
        self._group_of = {bot.name: bot.group for bot in self.bots}

    @property
    def is_against_own_rivals(self) -> bool:
        """Whether some scores are only means against the rivals that their bots met."""
        return any(fit.is_against_own_rivals for fit, _ in self._fit_of.values())

    def difference(self, a: str, b: str) -> Estimate | None:
        """How far the score of `a` is above that of `b`, or None if they do not compare."""
        if a not in self._group_of or self._group_of[a] != self._group_of.get(b):
            return None
        (fit, first), (_, second) = self._fit_of[a], self._fit_of[b]
        return fit.gap(first, second)

    def chance_stronger(self, a: str, b: str) -> float | None:
        gap = self.difference(a, b)
        if gap is None or gap.low is None:
            return None
        if not (error := (gap.value - gap.low) / Z_95):
            return 0.5 + 0.5 * float(np.sign(gap.value))
        return 0.5 * math.erfc(-gap.value / error / math.sqrt(2))

    def versus(self, a: str, b: str) -> tuple[float, float] | None:
        """The mean score of `a` in the seats in which it faced `b`, and how many those were."""
        if a not in self._numbers or b not in self._numbers:
            return None
        pair = self._numbers[a], self._numbers[b]
        count = float(self._meetings[pair])
        return (float(self._totals[pair]) / count, count) if count else None


def _played(sheet: ScoreSheet, seats: Seats, measure: Measure) -> _Played:
    seatings = np.asarray(sheet.seatings)
    sizes = seats.sizes[seatings]
    rows = (seats.starts[seatings] - (sizes.cumsum() - sizes)).repeat(sizes) + np.arange(
        sizes.sum()
    )
    deals = np.unique(sheet.deals, return_inverse=True)[1].repeat(sizes)
    order = deals.argsort(kind="stable")
    return _Played(deals[order], rows[order], np.asarray(sheet.charged(measure))[order])


def _linked(seats: Seats, size: int) -> list[list[int]]:
    """The sets of bots that a chain of shared matches links."""
    met = np.zeros((size, size), bool)
    met[seats.bots[:, None], seats.rivals.bots] = True
    return strong_components(met) if size else []


def _facing(own: Ints, rivals: Vectors, size: int) -> tuple[Ints, Ints]:
    """Each row once for each bot among its rivals, with their cell in a matrix of bots."""
    rows, columns = np.nonzero(rivals.shares)
    keys = np.unique(rows * size + rivals.bots[rows, columns], return_counts=True)[0]
    rows, rival = np.divmod(keys, size)
    return rows, own[rows] * size + rival


def _head_to_head(seats: Seats, played: _Played, size: int) -> tuple[Floats, Floats]:
    rows, cells = _facing(seats.bots, seats.rivals, size)
    totals, counts = (
        np.bincount(cells, np.bincount(played.seats, weights)[rows], size * size).astype(float)
        for weights in (played.scores, None)
    )
    return totals.reshape(size, size), counts.reshape(size, size)


def _mixes(own: Ints, rivals: Vectors, counts: Floats, size: int) -> tuple[Floats, bool]:
    """Each bot's rivals, as shares; and whether every seat faced all the other bots."""
    mixes = np.zeros((size, size))
    np.add.at(mixes, (own[:, None], rivals.bots), rivals.shares * counts[:, None])
    is_one_table = len(_facing(own, rivals, size)[0]) == len(own) * (size - 1)
    return mixes / np.bincount(own, counts)[:, None], is_one_table


def _scatter(
    x: Vectors, deals: Ints, rows: Ints, residuals: Floats, size: int, bots: int
) -> tuple[Floats, Ints]:
    """Σ ggᵀ, g being a deal's pull on the parameters, and each bot's number of deals."""
    squares, counts = np.zeros((size, size)), np.zeros(size, np.int64)
    for part in _whole_deals(deals, _CHUNK // x.bots.shape[1]):
        shares = x.shares[rows[part]]
        keys, inside = deals[part, None] * size + x.bots[rows[part]], shares != 0
        summed, pulls = sum_by(keys[inside], [(shares * residuals[part, None])[inside]])
        counts += add_deal_squares(squares, summed, pulls)
    return squares, counts[:bots]


def _whole_deals(deals: Ints, seats: int) -> Iterator[slice]:
    starts = sorted(set(np.searchsorted(deals, deals[::seats]).tolist()))
    return (slice(*ends) for ends in pairwise([*starts, len(deals)]))


def _quantile(freedom: int) -> float:
    """Of Student's t at 97.5%, to within 1%."""
    z = Z_95
    series = z + (z**3 + z) / 4 / freedom + (5 * z**5 + 16 * z**3 + 3 * z) / 96 / freedom**2
    return _FIRST_QUANTILES.get(freedom, series + 2.9 / freedom**3)
