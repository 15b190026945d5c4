"""The values that pass between planning, playing and storing.

Those that are stored are encoded as arrays: add fields at the end, with a default.
"""

import zlib
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from tdarena.core.evaluations import Eval

FaultKind = Literal["timeout", "crash", "illegal", "flood", "memory"]
#: The bots' names by seat.
Lineup = tuple[str, ...]
#: A fault's `move` when the bot did not start, and when it was found after the last move.
AT_START = 0
AFTER_PLAY = -1
#: Stands for the ending of a match from a release that did not keep it.
UNKNOWN_ENDING = "unknown"


#: Each seat's own params, or nothing if no seat has any.
SeatParams = tuple[dict[str, Any], ...]


class Seat(NamedTuple):
    """Who plays a seat."""

    #: The name that a version has in the run.
    bot: str
    #: Laid over the version's own.
    params: dict[str, Any]


class Start(Struct, frozen=True, omit_defaults=True):
    """Where a deal begins, as a book gave it."""

    #: In its book, from 1.
    number: int
    name: str
    #: A position of chess, if it is not the usual one.
    fen: str = ""
    #: Laid over the run's own.
    rules: dict[str, Any] = {}
    #: The match's first moves.
    moves: tuple[str, ...] = ()


class MatchPlan(Struct, frozen=True, array_like=True, gc=False):
    """What to play. Within a run, `deal`, `bots` and `params` together are the match's key."""

    number: int
    #: From 1 in a format that has rounds, else 0.
    round: int
    deal: int
    bots: Lineup
    #: How many matches this table plays on this deal.
    rotations: int
    params: SeatParams = ()
    start: Start | None = None

    def seat(self, number: int) -> Seat:
        return Seat(self.bots[number], self.params[number] if self.params else {})


class TableDeal(NamedTuple):
    """One table's matches on one deal, whichever way round they sit."""

    deal: int
    bots: frozenset[str]

    @classmethod
    def of(cls, deal: int, lineup: Lineup) -> "TableDeal":
        return cls(deal, frozenset(lineup))


class TimeSpent(Struct, frozen=True, array_like=True):
    """Where the time of a move that ran out went."""

    #: Of all the bot's threads and processes, so it may be more than the wall time.
    cpu_ms: int
    sleep_ms: int
    #: For a core or for us, which is not charged.
    waiting_ms: int


class Fault(Struct, frozen=True, array_like=True):
    seat: int
    kind: FaultKind
    #: The number that the awaited move would have had, or `AT_START`, or `AFTER_PLAY`.
    move: int
    #: What happened. It holds no measured time, so that exports can be compared.
    detail: str
    hint: str = ""
    #: The last lines that the bot wrote.
    output: str = ""
    #: Of a timeout: the wall time, and its parts where the system can tell them.
    took_ms: int | None = None
    spent: TimeSpent | None = None

    @property
    def is_loss_on_time(self) -> bool:
        return self.kind == "timeout" and self.move > AT_START


class Effort(Struct, frozen=True, array_like=True, gc=False):
    """The time that one seat used in one match."""

    asked: int = 0
    total_us: int = 0
    slowest_us: int = 0
    #: CPU time of all its processes, also while it was not asked.
    cpu_us: int = 0


class Outcome(Struct, frozen=True, array_like=True, gc=False):
    """The narrow part of a record: all that ratings and planners read."""

    plan: MatchPlan
    places: tuple[int, ...]
    scores: tuple[int | float, ...]
    faults: tuple[Fault, ...]
    efforts: tuple[Effort, ...]
    #: Of the moves, to spot repeats.
    digest: bytes
    #: Whether the game's `max_moves` stopped it.
    capped: bool = False
    #: `Match.ending`, or nothing if the release that played it did not keep that.
    ending: str = ""

    @property
    def shown_ending(self) -> str:
        return self.ending or UNKNOWN_ENDING


class Transcript(Struct, array_like=True, gc=False):
    """The wide part of a record."""

    #: Every move, and beside it who made it.
    seats: list[int]
    moves: list[str]
    #: For each seat, the microseconds charged for each answer that it gave.
    times: list[list[int]]
    #: For each seat, its notes by the count of its earlier answers.
    notes: list[dict[int, str]]
    #: By seat, what a bot said that it can do, where that changed what it was sent.
    features: dict[int, tuple[str, ...]] = {}
    #: For each seat, its evaluations by the count of the moves that had been made.
    evals: list[dict[int, Eval]] = []
    #: In seconds since 1970, or 0 if that is not known.
    ended_at: int = 0
    #: The seats that were asked for their forced moves too.
    always_asked: tuple[int, ...] = ()

    def digest(self, start: Start | None = None) -> bytes:
        """The same moves from another position, or on another map, are no repeat."""
        position = (start.fen, start.rules) if start and (start.fen or start.rules) else ()
        return blake2b(_encode((self.seats, self.moves, *position)), digest_size=8).digest()

    def pack(self) -> bytes:
        # A small window: setting up the default one costs more than compressing a match.
        packer = zlib.compressobj(1, zlib.DEFLATED, 12, 4)
        return packer.compress(_encode(self)) + packer.flush()

    @staticmethod
    def unpack(packed: bytes) -> "Transcript":
        """Raises `ValueError` if the bytes are damaged."""
        try:
            return msgspec.msgpack.decode(zlib.decompress(packed), type=Transcript)
        except (zlib.error, msgspec.DecodeError, TypeError) as error:
            raise ValueError(f"its moves cannot be read ({error})") from None


class MatchRecord(Struct, frozen=True, array_like=True, gc=False):
    outcome: Outcome
    #: A packed `Transcript`.
    transcript: bytes


class LogEntry(Struct, frozen=True, array_like=True):
    """Some of what a bot wrote while it held a seat."""

    bot: str
    match: int
    seat: int
    output: bytes


class Table(Struct, omit_defaults=True):
    """A choice of bots that plays deals of its own."""

    bots: tuple[str, ...]
    #: Its deals, as runs of (first number, count).
    deals: list[tuple[int, int]]
    #: Once it is played: the bots best first, and the mean place of each.
    order: tuple[str, ...] = ()
    mean_places: tuple[float, ...] = ()
    #: In a knockout: who goes on, and how a tie was settled, if there was one.
    advancing: tuple[str, ...] = ()
    tie_break: str = ""
    #: Whether it plays for third place, beside the final. Its best bot is then `advancing`.
    is_for_third: bool = False
    #: Beside `mean_places`, in a run by score. The order then goes by these.
    mean_scores: tuple[float, ...] = ()

    @property
    def merits(self) -> list[float]:
        """What `order` goes by. More is better."""
        return list(self.mean_scores) or [-place for place in self.mean_places]

    @property
    def shown_means(self) -> list[str]:
        return [
            show_mean(mean, bool(self.mean_scores)) for mean in self.mean_scores or self.mean_places
        ]


def show_mean(mean: float, is_score: bool) -> str:
    """A bot's mean place at a table, or its mean score, which may be of any size."""
    return f"{mean:z#.3g}" if is_score and abs(mean) < 1 else f"{mean:.2f}"


class Round(Struct, omit_defaults=True):
    """Tables that were drawn together. They are stored, so that a resume never redraws them."""

    #: From 1; a sampled round robin is one round, numbered 0.
    number: int
    tables: list[Table]
    byes: tuple[str, ...] = ()
    #: Set on the last round of a finished knockout.
    winner: str | None = None

    @property
    def entered(self) -> set[str]:
        """In a knockout: those who can still win as the round begins."""
        return set(self.byes).union(*(it.bots for it in self.tables if not it.is_for_third))

    @property
    def through(self) -> set[str]:
        return set(self.byes).union(*(it.advancing for it in self.tables if not it.is_for_third))


_encode = msgspec.msgpack.Encoder().encode
