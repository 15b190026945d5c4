"""A figure with its 95% interval."""

from typing import NamedTuple


class Estimate(NamedTuple):
    """An end that the results leave open is None."""

    value: float
    low: float | None
    high: float | None
