"""Strengths from measured differences between them, by weighted least squares.

Each version is tested against few others, so the equations are sparse. They are solved by
eliminating first the unknown that has fewest neighbours. Going back through the same steps gives
the covariance of each unknown with those neighbours, which is all of the inverse that is needed.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

#: Once every unknown has more neighbours than this, the rest are quicker as one dense matrix.
_MOST_NEIGHBOURS = 24


class Difference(NamedTuple):
    """`a` was measured at `elo` above `b`, with this standard error."""

    a: int
    b: int
    elo: float
    error: float


class _Eliminated(NamedTuple):
    unknown: int
    #: Its level is `offset`, and these shares of its neighbours' levels.
    shares: dict[int, float]
    offset: float
    #: What is left of its variance if its neighbours are known.
    variance: float


class Levels:
    """The `anchors` stand at 0, and `differences` must link everything else to one of them."""

    def __init__(
        self,
        differences: Sequence[Difference],
        anchors: Collection[int],
        pairs: Iterable[tuple[int, int]] = (),
    ) -> None:
        """`between` then knows these `pairs`, those that were measured, and each with an anchor."""
        self._anchors = anchors
        self._weights = defaultdict[int, dict[int, float]](dict)
        self._to_anchors = defaultdict[int, float](float)
        self._totals = defaultdict[int, float](float)
        for a, b, elo, error in differences:
            self._link(a, b, 1 / error**2, elo)
        for a, b in pairs:
            self._link(a, b, 0, 0)
        self._levels = dict.fromkeys(anchors, 0.0)
        self._covariances: dict[tuple[int, int], float] = {}
        steps = self._eliminate()
        self._solve_the_rest()
        for step in reversed(steps):
            self._restore(step)

    def _link(self, a: int, b: int, weight: float, elo: float) -> None:
        for one, other, lead in ((a, b, elo), (b, a, -elo)) if a != b else ():
            if one not in self._anchors:
                neighbours = self._weights[one]
                self._totals[one] += weight * lead
                if other in self._anchors:
                    self._to_anchors[one] += weight
                else:
                    neighbours[other] = neighbours.get(other, 0) + weight

    def _eliminate(self) -> list[_Eliminated]:
        weights, steps = self._weights, []
        waiting = sorted((len(neighbours), unknown) for unknown, neighbours in weights.items())
        while waiting and waiting[0][0] <= _MOST_NEIGHBOURS:
            count, unknown = heapq.heappop(waiting)
            if unknown not in weights or len(weights[unknown]) != count:
                continue  # it has been listed again since
            neighbours = weights.pop(unknown)
            precision = self._to_anchors[unknown] + sum(neighbours.values())
            shares = {other: weight / precision for other, weight in neighbours.items()}
            for other, share in shares.items():
                theirs = weights[other]
                del theirs[unknown]
                for third, weight in neighbours.items():
                    if third != other:
                        theirs[third] = theirs.get(third, 0) + share * weight
                self._to_anchors[other] += share * self._to_anchors[unknown]
                self._totals[other] += share * self._totals[unknown]
                heapq.heappush(waiting, (len(theirs), other))
            offset = self._totals[unknown] / precision
            steps.append(_Eliminated(unknown, shares, offset, 1 / precision))
        return steps

    def _solve_the_rest(self) -> None:
        if not self._weights:
            return
        import numpy as np

        index = {unknown: at for at, unknown in enumerate(self._weights)}
        precision = np.zeros((len(index), len(index)))
        for unknown, neighbours in self._weights.items():
            row = precision[index[unknown]]
            row[[index[other] for other in neighbours]] = np.negative(list(neighbours.values()))
            row[index[unknown]] = self._to_anchors[unknown] + sum(neighbours.values())
        covariance = np.linalg.inv(precision)
        levels = covariance @ [self._totals[unknown] for unknown in index]
        for unknown, at in index.items():
            self._levels[unknown] = float(levels[at])
            for other in (unknown, *self._weights[unknown]):
                self._covariances[unknown, other] = float(covariance[at, index[other]])

    def _restore(self, step: _Eliminated) -> None:
        unknown, shares, offset, variance = step
        known = self._covariances
        self._levels[unknown] = offset + sum(self._levels[it] * shares[it] for it in shares)
        for other, share in shares.items():
            covariance = sum(known[third, other] * shares[third] for third in shares)
            known[unknown, other] = known[other, unknown] = covariance
            variance += share * covariance
        known[unknown, unknown] = variance

    def between(self, a: int, b: int) -> Difference:
        variance = self._covariance(a, a) - 2 * self._covariance(a, b) + self._covariance(b, b)
        return Difference(a, b, self._levels[a] - self._levels[b], math.sqrt(max(variance, 0)))

    def _covariance(self, a: int, b: int) -> float:
        return 0.0 if a in self._anchors or b in self._anchors else self._covariances[a, b]

    def by_the_others(self, measured: Difference) -> Difference | None:
        """What all the other measurements make of this one. None if they do not link its two."""
        fitted = self.between(measured.a, measured.b)
        if not 0 < fitted.error < measured.error * (1 - 1e-6):
            return None
        precision = 1 / fitted.error**2 - 1 / measured.error**2
        elo = (fitted.elo / fitted.error**2 - measured.elo / measured.error**2) / precision
        return measured._replace(elo=elo, error=1 / math.sqrt(precision))
