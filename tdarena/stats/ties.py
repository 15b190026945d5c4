"""Choosing among numbers that may differ only by rounding, which varies from machine to machine.

Numbers are compared by the gap between them. Rounding each to a grid would not do, since it parts
two equals that lie on a line of the grid, as round numbers often do.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: A gap this small is a tie. It is far above rounding errors, and far below what matches can show.
TIE = 1e-7


def first_best(values: ArrayLike) -> int:
    """The flat index of the first value that is within a share `TIE` of the greatest."""
    flat = np.ravel(values)
    best = flat.max()
    return int((flat >= best - TIE * abs(best)).argmax())


def levelled(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A copy in which each value that is within `TIE` of the next lower one is equal to it."""
    order = values.argsort()
    rising = values[order]
    is_new = np.diff(rising, prepend=-np.inf) > TIE
    level = np.empty_like(values)
    level[order] = rising[is_new][is_new.cumsum() - 1]
    return level


def ascending(values: NDArray[np.float64]) -> NDArray[np.intp]:
    """The indices from the least value to the greatest, with ties in the order that they had."""
    return levelled(values).argsort(kind="stable")
