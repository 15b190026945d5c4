"""Strengths from measured differences between them, by weighted least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Difference(NamedTuple):
    """`a` was measured at `elo` above `b`, with this standard error."""

    a: int
    b: int
    elo: float
    error: float


class Levels:
    """The strengths of `size` things, which `differences` must all link."""

    def __init__(self, size: int, differences: Sequence[Difference]) -> None:
        precision, totals = np.zeros((size, size)), np.zeros(size)
        for a, b, elo, error in differences:
            if a != b:
                precision[np.ix_((a, b), (a, b))] += np.array([[1, -1], [-1, 1]]) / error**2
                totals[[a, b]] += np.array([elo, -elo]) / error**2
        # Only differences are measured, so the first is held at 0.
        self._covariance = np.zeros((size, size))
        self._covariance[1:, 1:] = np.linalg.inv(precision[1:, 1:])
        self._levels = self._covariance @ totals

    def between(self, a: int, b: int) -> Difference:
        covariance = self._covariance
        variance = covariance[a, a] - 2 * covariance[a, b] + covariance[b, b]
        elo = self._levels[a] - self._levels[b]
        return Difference(a, b, float(elo), float(np.sqrt(max(variance, 0))))
