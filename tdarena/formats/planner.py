"""What a planner is given, and what it gives.

A planner knows nothing of processes, or of which matches are stored. A resume makes it anew and
asks it for its deals again; those that the store has are not played, but observed at once.
"""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from msgspec import Struct

from tdarena.core.measure import Measure
from tdarena.core.records import Lineup, Outcome, Round, SeatParams, TableDeal
from tdarena.core.settings import Settings
from tdarena.support.toml_keys import Place

T = TypeVar("T")


class Field(Struct, frozen=True):
    """Who plays, and how much."""

    #: The entrants, best seeded first.
    bots: tuple[str, ...]
    #: The seats of each side.
    teams: Sequence[Sequence[int]]
    deals: int
    seed: int
    #: Without it, deals can repeat one another move for move.
    has_chance: bool = True
    #: Entrants that take no prize, and groups of which no two share a table.
    house: frozenset[str] = frozenset()
    apart: tuple[frozenset[str], ...] = ()
    #: In a league, whose version each bot is.
    entrants: Mapping[str, str] = {}
    #: Whether the tables of a round robin or a gauntlet all play the same deals.
    shares_deals: bool = False
    #: What a match is worth. It has seen no results yet.
    measure: Measure = Measure()
    #: Whether the bots manage a clock of their own.
    has_bank: bool = False
    has_chess_customs: bool = True
    #: Those that are not among `bots` because of a ruling.
    disqualified: frozenset[str] = frozenset()

    @classmethod
    def of(cls, settings: Settings, bots: Iterable[str]) -> "Field":
        keys = settings.teams, settings.deals, settings.seed, settings.has_chance
        apart = tuple(map(frozenset, settings.apart))
        shares_deals = settings.shares_deals or not settings.has_chance
        house, measure = frozenset(settings.house), Measure.of(settings)
        return cls(
            tuple(bots),
            *keys,
            house,
            apart,
            shares_deals=shares_deals,
            measure=measure,
            has_bank=settings.limits.has_bank,
            has_chess_customs=settings.has_chess_customs,
        )

    @property
    def table_size(self) -> int:
        """How many bots share a table: one for each side, or all if there are fewer."""
        return min(len(self.bots), len(self.teams))

    def entrant_of(self, bot: str) -> str:
        return self.entrants.get(bot, bot)

    def may_meet(self, bots: Sequence[str]) -> bool:
        entrants = [*map(self.entrant_of, bots)] if self.entrants else bots
        return all(len(group.intersection(entrants)) < 2 for group in self.apart)


class Deal(NamedTuple):
    """One table's matches on one deal: a lineup for each distinct rotation."""

    round: int
    number: int
    lineups: Sequence[Lineup]
    #: For each lineup, its seats' own params; nothing if no seat has any.
    params: Sequence[SeatParams] = ()
    #: The number of its first match, if that is not to be the next free one.
    match: int | None = None


class PlayedDeal(NamedTuple):
    deal: Deal
    #: One for each of its lineups, in their order; or none, if the deal was voided.
    outcomes: Sequence[Outcome]


class Past(Protocol):
    """What a planner may read and keep between resumes. It keeps things in `next` only."""

    def rounds(self) -> list[Round]:
        """The rounds drawn so far, in order."""

    def save_round(self, drawn: Round) -> None:
        """Keep a round, in place of any with its number."""

    def discard_rounds_after(self, number: int) -> None:
        """Set their matches aside, since an amendment changed what they were drawn from."""

    def voided(self) -> Container[TableDeal]:
        """What amendments have struck out. It has no outcomes, and is not played again."""

    def outcomes(self, round: int | None = None) -> Iterable[Outcome]:
        """The stored outcomes of one round, or of all."""


class NotedPast(Past, Protocol):
    """For a planner that keeps more than rounds."""

    def last_deal(self) -> int:
        """The highest deal that has ever been stored."""

    def note(self, name: str, kind: type[T]) -> T | None:
        """What was last saved under that name."""

    def save_note(self, name: str, value: object) -> None: ...


class Options(Struct, frozen=True, omit_defaults=True):
    """A format's own keys, and what it asks of a run. They are stored with the run."""

    def check(self, names: Sequence[str], place: Place) -> None:
        """Raise `InputError` if a tournament file's options do not fit its bots."""

    def lacking(self, field: Field) -> str | None:
        """Who must be able to play in a tournament and cannot, as the subject of a sentence."""
        return "Fewer than two entrants" if len(field.bots) < 2 else None

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        """The keys that must be the same in a resumed run: its own, `deals` or `house`."""
        return self.__struct_fields__


OptionsT = TypeVar("OptionsT", bound=Options)


class Planner(ABC, Generic[OptionsT]):
    """A run is over when `is_done`, or when there is no next deal and none is under way."""

    #: Its name in tournament files and in the store.
    format: ClassVar[str]
    options_type: ClassVar[type[Options]] = Options
    #: Whether it may set `is_done` while deals are under way. Its deals are then stored only as
    #: it observes them, so that what is stored does not depend on which finished first.
    may_stop_early: ClassVar[bool] = False

    def __init__(self, field: Field, options: OptionsT, past: Past) -> None:
        self.field = field
        self.options = options
        self.past = past
        #: By `time.monotonic`, when the runner is to stop asking for deals.
        self.deadline = math.inf

    def limit_time(self, minutes: float) -> None:
        self.deadline = time.monotonic() + 60 * minutes

    @abstractmethod
    def next(self) -> Deal | None:
        """The next deal, or None if there is none until more have been observed."""

    def keeps(self, played: PlayedDeal) -> bool:
        """If it `may_stop_early`: whether to store a deal that it is about to observe."""
        return True

    def observe(self, played: PlayedDeal) -> None:
        """Told of every deal once it is whole, in the order in which `next` gave them."""

    @property
    def is_done(self) -> bool:
        return False

    @property
    def wanted(self) -> Sequence[str]:
        """Bots that must each be admitted or skipped before there are more deals."""
        return ()

    def admit(self, bot: str) -> None:
        """Told that a bot which it wanted is ready to play."""

    def skip(self, bot: str, why: str) -> None:
        """Told that a bot which it wanted cannot play."""

    def planned(self) -> int | None:
        """How many matches it has planned so far, if that grows as it goes and is not `count`."""
        return None

    @classmethod
    @abstractmethod
    def count(cls, field: Field, options: OptionsT, drawn: Sequence[Round]) -> int:
        """The matches of the whole run, as far as that is known, given the rounds `drawn`."""


#: After a None, a schedule is not resumed until every deal that it has yielded is stored.
Schedule = Iterator[Deal | None]


class Scheduled(Planner[OptionsT]):
    """A planner that is written as a generator."""

    def __init__(self, field: Field, options: OptionsT, past: Past) -> None:
        super().__init__(field, options, past)
        self._schedule = self.schedule()
        self._unobserved = 0
        self._is_waiting = False

    @abstractmethod
    def schedule(self) -> Schedule: ...

    def next(self) -> Deal | None:
        if self._is_waiting and self._unobserved:
            return None
        for deal in self._schedule:
            self._is_waiting = deal is None
            if deal:
                self._unobserved += 1
            if self._unobserved:
                return deal
        return None

    def observe(self, played: PlayedDeal) -> None:
        self._unobserved -= 1
