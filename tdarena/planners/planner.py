"""What a format is given, and what it yields.

A format is a generator of deals. It knows nothing of processes or of what is stored already: on
a resume it runs again from the start, and the runner skips the matches that it has.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from tdarena.records import Lineup, Outcome, Round


class Field(Struct, frozen=True):
    """Who plays, and how much."""

    #: The entrants, best seeded first.
    bots: tuple[str, ...]
    #: The seats of each side.
    teams: Sequence[Sequence[int]]
    deals: int
    seed: int
    tables: int | None = None
    challengers: tuple[str, ...] = ()
    rounds: int | None = None


class Deal(NamedTuple):
    """One table's matches on one deal: a lineup for each distinct rotation."""

    round: int
    number: int
    lineups: Sequence[Lineup]


class Past(Protocol):
    """What a format may read and keep between rounds and resumes."""

    def rounds(self) -> list[Round]:
        """The rounds drawn so far, in order."""

    def save_round(self, drawn: Round) -> None:
        """Keep a round, in place of any with its number."""

    def outcomes(self, round: int | None = None) -> Iterable[Outcome]:
        """The stored outcomes of one round, or of all."""


#: After a None, the format is not resumed until every deal that it has yielded is stored.
Schedule = Iterator[Deal | None]
Format = Callable[[Field, Past], Schedule]
