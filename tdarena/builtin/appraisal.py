"""What a search makes of a position."""

from collections.abc import Mapping
from typing import NamedTuple


class Appraisal(NamedTuple):
    """The move to play, and the worth of each move that was weighed.

    A worth is the share of its rivals that the seat expects to finish ahead of, from 0 to 1.
    """

    move: str
    worths: Mapping[str, float]


def evaluation(worth: float) -> int:
    """From -1000, sure to be last, through 0, level, to 1000, sure to be first."""
    return round(2000 * min(max(worth, 0), 1) - 1000)
