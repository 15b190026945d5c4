"""Choosing the tables that tell most about some ratings.

The ratings are taken to be normal, with the covariance V of the fit. Each bot has a weight, and
the aim is a low weighted sum of the variances, tr(WV). A table adds information on the gaps between
its bots, which lowers V by a term of rank one for each gap, whatever the result. So a whole batch
is chosen before any of it is played: the best table, then the best given that one, and so on.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdarena.stats.comparisons import Floats, Ints, Tally, logistic
from tdarena.stats.elo import ELO
from tdarena.stats.fit import strengths
from tdarena.stats.ties import ascending, first_best

#: A table's bots, by their numbers, and how many deals it is to play.
Choice = tuple[list[int], int]

#: How far from the others a bot may be before it has played.
_PRIOR_SPREAD = 400 * ELO
#: The least p(1 - p) that a played comparison counts for. Without it, a bot that loses everything
#: would stay in doubt for ever, and take the matches.
_LEAST_INFORMATION = 0.03
#: The share of tables whose rivals are drawn at random. Strengths need not lie on one scale, and a
#: bot that only counters the leader must meet the others too.
_RANDOM_SHARE = 0.15
#: Small, since the many bots that are out of the race have far larger variances than the leaders.
_LEAST_WEIGHT = 0.0005
_SAMPLES = 200
#: A batch is chosen among this many bots, and of this many tables, at most.
_MOST_CANDIDATES = 256
_MOST_TABLES = 32
#: The order is settled when, at 99%, no bot is this much stronger than one that is placed above it.
_MARGIN = 15 * ELO
_Z = 2.33


class Belief(NamedTuple):
    """The strengths of the bots that can be seated, in log odds, and how sure those are."""

    theta: Floats
    covariance: Floats
    #: Whether a match tells less the wider the gap. A score tells as much at any gap.
    is_logistic: bool = True


def belief_by_place(tally: Tally, size: int, playing: int) -> Belief:
    """Bots from 0 to `playing` can be seated. The others, up to `size`, are only evidence."""
    theta = strengths(tally, size) if len(tally.w) else np.zeros(size)
    p = logistic(tally.x.dot(theta))
    precision = np.eye(size) / _PRIOR_SPREAD**2
    tally.x.add_squares(precision, tally.w * np.maximum(p * (1 - p), _LEAST_INFORMATION))
    # The fit leaves the level of each linked group to rounding, so put its mean at zero.
    for group in tally.groups(size):
        theta[group] -= np.average(theta[group], weights=precision[group, group])
    covariance = np.linalg.solve(precision, np.eye(size, playing))
    return Belief(theta[:playing], covariance[:playing].astype(np.float64))


class Matchmaker:
    def __init__(
        self,
        belief: Belief,
        seats: int,
        weight: float,
        seed: int,
        house: Sequence[bool] = (),
        apart: Sequence[Sequence[str]] = (),
    ) -> None:
        """A table has `seats` bots, and one deal gives each two of them the `weight`.

        Bots marked in `house` have no place on the podium. Each group of `apart` labels its bots,
        and the rest "": two with different labels never meet. Every bot must have some rival.
        """
        playing = len(belief.theta)
        self._contenders = np.flatnonzero(np.logical_not(house or np.zeros(playing)))
        self._may_meet = ~np.eye(playing, dtype=bool)
        for labels in map(np.array, apart):
            members = np.flatnonzero(labels != "")
            self._may_meet[np.ix_(members, members)] &= labels[members, None] == labels[members]
        self._seats = seats
        self._weight = weight
        self._random = np.random.default_rng(seed)
        self._theta, self._covariance, self._is_logistic = belief

    def is_settled(self, podium: int) -> bool:
        order = self._order() if podium else ascending(-self._theta)
        gaps = np.subtract.outer(self._theta, self._theta) + _MARGIN
        is_clear = gaps >= _Z * np.sqrt(np.maximum(_gap_variances(self._covariance), 0))
        return not np.triu(~is_clear[np.ix_(order, order)], 1)[: podium or None].any()

    def _order(self) -> Ints:
        """Of those who can take a place on the podium."""
        return self._contenders[ascending(-self._theta[self._contenders])]

    def place(self, quotas: Sequence[int]) -> list[Choice]:
        """Tables that give each bot its quota of deals. Past the limit on a batch, some wait."""
        left = np.array(quotas)
        left[np.argsort(-left, kind="stable")[_MOST_CANDIDATES // 2 :]] = 0
        weights = np.where(left > 0, 1, _LEAST_WEIGHT)
        design = self._design(weights, np.ones(len(left)), weights + self._random.random(len(left)))
        # Several tables each, so that no bot is placed by one rival.
        step = max(1, int(left.max()) // 4)
        choices = []
        while left.any():
            first = int(left.argmax())
            deals = min(step, int(left[first]))
            table = self._table(design, first, deals, welcome=left > 0)
            left[table] = np.maximum(0, left[table] - deals)
            choices.append((table, deals))
        return choices

    def settle(self, deals: int, podium: int) -> list[Choice]:
        """Tables for so many deals, where they tell most about the first `podium` places."""
        weights = self._weights(podium)
        design = self._design(weights, weights, weights * np.diag(self._covariance))
        tables = min(deals, _MOST_TABLES)
        shares = [(deals + index) // tables for index in range(tables)]
        return [(self._table(design, None, share), share) for share in shares]

    def _weights(self, podium: int) -> Floats:
        """How much in doubt it is that each bot is among the first one, two, … `podium`."""
        count = len(self._theta)
        weights = np.zeros(count)
        if podium := min(podium, len(self._contenders)):
            noise = self._random.standard_normal((_SAMPLES, count))
            samples = self._theta + noise @ np.linalg.cholesky(self._covariance).T
            ranks = (-samples[:, self._contenders]).argsort(axis=1).argsort(axis=1)
            for cut in range(1, podium + 1):
                share = (ranks < cut).mean(axis=0)
                weights[self._contenders] += np.sqrt(share * (1 - share))
            if not weights.any():  # the samples all agree, so go on with those who lead
                weights[self._order()[: podium + 1]] = 1
        return np.maximum(weights / weights.max(), _LEAST_WEIGHT) if podium else weights + 1

    def _design(self, weights: Floats, centre: Floats, priority: Floats) -> "_Design":
        bots = np.sort(ascending(-np.log(priority))[:_MOST_CANDIDATES])
        p = logistic(np.subtract.outer(self._theta[bots], self._theta[bots]) * self._is_logistic)
        covariance = self._covariance[np.ix_(bots, bots)]
        information = self._weight * p * (1 - p) * self._may_meet[np.ix_(bots, bots)]
        return _Design(bots, covariance, information, weights[bots], centre[bots])

    def _table(
        self,
        design: "_Design",
        first: int | None,
        deals: int,
        welcome: NDArray[np.bool_] | None = None,
    ) -> list[int]:
        """`first`, or else the best bot, with its rivals. Those who are `welcome` come first."""
        gains = design.gains(deals)
        if first is None:
            pair = np.unravel_index(first_best(gains), gains.shape)
            seated = [int(pair[self._random.integers(2)])]
        else:
            seated = [int(np.searchsorted(design.bots, first))]
        if self._random.random() < _RANDOM_SHARE:
            others = np.delete(np.arange(len(self._theta)), design.bots[seated[0]])
            rivals = self._random.choice(others, self._seats - 1, replace=False)
            table = [int(design.bots[seated[0]]), *map(int, rivals)]
        else:
            bias = 1 if welcome is None else np.where(welcome[design.bots], 1, 0.25)
            while len(seated) < self._seats:
                totals = gains[seated].sum(axis=0) * bias
                totals[seated] = -np.inf
                seated.append(first_best(totals))
            table = design.bots[seated].tolist()
        if not all(self._may_meet[pair] for pair in combinations(table, 2)):
            table = self._parted(table)
        design.add(table, deals)
        return table

    def _parted(self, table: list[int]) -> list[int]:
        """Its first bot, with the others or the nearest in rating. Fewer, if need be."""
        distance = np.abs(self._theta - self._theta[table[0]])
        distance[table] = -1

        def filled(bot: int, choices: Ints, seats: int) -> list[int]:
            if seats == 1:
                return [bot]
            choices = choices[self._may_meet[bot, choices]]
            for index, rival in enumerate(choices.tolist()):
                if rest := filled(rival, choices[index + 1 :], seats - 1):
                    return [bot, *rest]
            return []

        nearest = ascending(distance)
        return next(
            filter(None, (filled(table[0], nearest, seats) for seats in range(len(table), 1, -1)))
        )


class _Design:
    """The covariance of some bots as it will be once the tables so far have been played."""

    def __init__(
        self, bots: Ints, covariance: Floats, information: Floats, weights: Floats, centre: Floats
    ) -> None:
        self.bots = bots
        self._rows = {bot: row for row, bot in enumerate(bots.tolist())}
        self._covariance = covariance
        #: What one deal tells about the gap between each two.
        self._information = information
        # Only differences mean anything, so each bot is measured from a weighted mean.
        self._weights, self._centre = weights, centre / centre.sum()

    def gains(self, deals: int) -> Floats:
        """For each two bots, how far so many deals between them would lower tr(WV)."""
        centred = self._covariance - self._centre @ self._covariance
        spread = _gap_variances(centred.T @ (self._weights[:, None] * centred))
        information = deals * self._information
        gains: Floats = information * spread / (1 + information * _gap_variances(self._covariance))
        return gains

    def add(self, table: Sequence[int], deals: int) -> None:
        rows = [self._rows[bot] for bot in table if bot in self._rows]
        for a, b in combinations(rows, 2):
            column = self._covariance[a] - self._covariance[b]
            information = deals * self._information[a, b]
            scale = information / (1 + information * (column[a] - column[b]))
            self._covariance -= np.outer(column, scale * column)


def _gap_variances(covariance: Floats) -> Floats:
    own = np.diag(covariance)
    variances: Floats = np.add.outer(own, own) - 2 * covariance
    return variances
