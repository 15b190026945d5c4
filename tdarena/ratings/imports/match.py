"""What every kind of results file is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

#: The places of two bots, by the first one's share of the point.
DUEL_PLACES = {1.0: (1.0, 2.0), 0.5: (1.0, 1.0), 0.0: (2.0, 1.0)}


class ImportedMatch(NamedTuple):
    """One entry a seat, in the order of the rows."""

    #: From 0, in order of appearance. A match that names no deal has one of its own.
    deal: int
    bots: Sequence[str]
    places: Sequence[float]
    #: A label for each seat's team, or None if everyone played alone.
    teams: Sequence[int] | None
    faulted: Sequence[bool]
    #: Nothing if the file has none, or they were not read.
    scores: Sequence[float] = ()


@dataclass
class Remarks:
    #: How the file was read, in a sentence.
    reading: str = ""
    warnings: list[str] = field(default_factory=list)
