"""Finding the values of params beyond which a bot faults."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdarena.stats.comparisons import Floats
from tdarena.stats.ties import first_best

#: The end of a range is cut off if this share of the points there faulted, and chance is ruled
#: out by a log likelihood ratio of this much more than trying every param would explain.
_LEAST_SHARE, _EVIDENCE = 0.25, 7.0


class SafeRanges(NamedTuple):
    """For each param in 0..1, the outermost values that were tried and are taken to be safe."""

    low: Floats
    high: Floats
    #: The nearest values beyond them that were tried and are not. Those between are unknown.
    below: Floats
    above: Floats


def safe_ranges(points: Floats, faulted: NDArray[np.bool_]) -> SafeRanges:
    size = points.shape[1]
    ends, beyond = ({-1: np.zeros(size), 1: np.ones(size)} for _ in range(2))
    while faulted.any() and not faulted.all():
        cuts = [
            (*_best_cut(way * points[:, param], faulted), param, way)
            for param in range(size)
            for way in ends
        ]
        cuts.sort(key=lambda cut: cut[1:], reverse=True)
        evidence, end, param, way = cuts[first_best([cut[0] for cut in cuts])]
        if evidence < _EVIDENCE + math.log(size):
            break
        ends[way][param] = way * end
        kept = way * points[:, param] <= end
        beyond[way][param] = way * (way * points[~kept, param]).min()
        points, faulted = points[kept], faulted[kept]
    return SafeRanges(ends[-1], ends[1], beyond[-1], beyond[1])


def _best_cut(values: Floats, faulted: NDArray[np.bool_]) -> tuple[float, float]:
    """The evidence that faults come above some value, and that value."""
    distinct, index = np.unique(values, return_inverse=True)
    tried, faults = np.bincount(index).cumsum() * 1.0, np.bincount(index, faulted).cumsum()
    below, above = (faults, tried), (faults[-1] - faults, tried[-1] - tried)
    evidence = _log_likelihood(*below) + _log_likelihood(*above) - _log_likelihood(*below)[-1]
    share = above[0] / np.maximum(above[1], 1)
    evidence[share < np.maximum(_LEAST_SHARE, faults / tried)] = 0
    return float(evidence.max()), float(distinct[first_best(evidence)])


def _log_likelihood(faults: Floats, tried: Floats) -> Floats:
    counts = np.array([faults, tried - faults])
    total: Floats = (counts * np.log(np.maximum(counts, 1) / np.maximum(tried, 1))).sum(axis=0)
    return total
