"""What `results.zip` holds. Every field is chosen, so nothing that a store gains is published.

It is JSON and no database, since a reader may have it from a stranger, and the bounds here are
checked as it is read. Each object begins with a seal of the rest of its bytes.
"""

from hashlib import blake2b
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tdarena.core.evaluations import Eval
from tdarena.core.records import (
    Effort,
    Fault,
    FaultKind,
    MatchPlan,
    Outcome,
    Round,
    Start,
    TimeSpent,
    Transcript,
)
from tdarena.core.settings import Settings
from tdarena.store.amendments import Amendment
from tdarena.store.contest import ContestState, Ruling, Season
from tdarena.store.run import Entry

FILE = "results.zip"
VERSION = 1
CONTENTS = "results.json"
STARTS = "starts.jsonl"

Count = Annotated[int, Meta(ge=0, le=1 << 53)]
_Number = Annotated[int, Meta(ge=1, le=1 << 53)]
_Seat = Annotated[int, Meta(ge=0, lt=1000)]
_Score = (
    Annotated[int, Meta(ge=-(1 << 62), le=1 << 62)] | Annotated[float, Meta(ge=-1e100, le=1e100)]
)

#: In place of a fault's own words, which may quote the bot.
_DETAILS: dict[FaultKind, str] = {
    "timeout": "ran out of time",
    "crash": "crashed",
    "illegal": "made an illegal move",
    "flood": "wrote too much",
    "memory": "used too much memory",
}
_SEAL_START, _SEAL_END = b'{"seal":"', b'",'
_SEAL_BYTES = 8
_BODY = len(_SEAL_START) + 2 * _SEAL_BYTES + len(_SEAL_END)
_encode = msgspec.json.Encoder().encode


def matches_file(season: int) -> str:
    return f"matches-{season}.jsonl"


class PublicFault(Struct, omit_defaults=True):
    seat: _Seat
    kind: FaultKind
    move: Annotated[int, Meta(ge=-1, le=1 << 53)]
    took_ms: Count | None = None
    spent: tuple[Count, Count, Count] | None = None

    @classmethod
    def of(cls, fault: Fault) -> "PublicFault":
        parts = fault.spent
        spent = (parts.cpu_ms, parts.sleep_ms, parts.waiting_ms) if parts else None
        return cls(fault.seat, fault.kind, fault.move, fault.took_ms, spent)

    def as_fault(self) -> Fault:
        spent = TimeSpent(*self.spent) if self.spent else None
        return Fault(
            self.seat, self.kind, self.move, _DETAILS[self.kind], "", "", self.took_ms, spent
        )


class PublicOutcome(Struct, omit_defaults=True, kw_only=True):
    number: _Number
    round: Count = 0
    deal: _Number
    bots: tuple[str, ...]
    rotations: _Number
    #: Its line in the file of starts, from 1.
    start: _Number | None = None
    places: tuple[Annotated[int, Meta(ge=1, le=1000)], ...]
    scores: tuple[_Score, ...]
    faults: tuple[PublicFault, ...] = ()
    #: For each seat, the fields of an `Effort`.
    efforts: tuple[tuple[Count, Count, Count, Count], ...]
    digest: Annotated[bytes, Meta(min_length=8, max_length=8)]
    capped: bool = False
    ending: str = ""

    @classmethod
    def of(cls, outcome: Outcome, start: int | None) -> "PublicOutcome":
        plan = outcome.plan
        return cls(
            number=plan.number,
            round=plan.round,
            deal=plan.deal,
            bots=plan.bots,
            rotations=plan.rotations,
            start=start,
            places=outcome.places,
            scores=outcome.scores,
            faults=tuple(map(PublicFault.of, outcome.faults)),
            efforts=tuple((e.asked, e.total_us, e.slowest_us, e.cpu_us) for e in outcome.efforts),
            digest=outcome.digest,
            capped=outcome.capped,
            ending=outcome.ending,
        )

    def as_outcome(self, start: Start | None) -> Outcome:
        return Outcome(
            MatchPlan(self.number, self.round, self.deal, self.bots, self.rotations, (), start),
            self.places,
            self.scores,
            tuple(fault.as_fault() for fault in self.faults),
            tuple(Effort(*effort) for effort in self.efforts),
            self.digest,
            self.capped,
            self.ending,
        )


class PublicMatch(Struct, omit_defaults=True):
    """A line of a season's file. Those that an amendment set aside come first."""

    outcome: PublicOutcome
    #: These are as in a `Transcript`.
    seats: list[_Seat]
    moves: list[str]
    times: list[list[Count]] = []
    always_asked: tuple[_Seat, ...] = ()
    #: Only in a run that is adjudicated by them, which cannot be verified without.
    evals: list[dict[Count, Eval]] = []
    is_set_aside: bool = False

    def as_transcript(self) -> Transcript:
        return Transcript(
            self.seats, self.moves, self.times, [], evals=self.evals, always_asked=self.always_asked
        )


class PublicAmendment(Struct):
    #: With no outcomes of its own.
    amendment: Amendment
    old: Annotated[list[PublicOutcome], Meta(min_length=1)]
    new: PublicOutcome | None


class PublicSeason(Struct):
    #: None for the first.
    began: Season | None
    settings: Settings
    bots: list[Entry]
    #: How many the run ended with.
    matches: Count
    rounds: list[Round]
    amendments: list[PublicAmendment]


class Contents(Struct):
    version: int
    #: The hash that the run printed as it began.
    seed_hash: str
    seasons: Annotated[list[PublicSeason], Meta(min_length=1, max_length=500)]
    #: Each names its entrant by the public name.
    rulings: list[Ruling]
    state: ContestState
    #: By the entrant's name, the time of a hand-in that is still held.
    held: dict[str, float]


def sealed(value: Any, seed: int, *, is_intact: bool = True) -> bytes:
    """A line of JSON. What was found edited in the store gets a seal that does not fit."""
    body = _encode(value)[1:]
    seal = _seal_of(body, seed) if is_intact else b"0" * 2 * _SEAL_BYTES
    return b"".join((_SEAL_START, seal, _SEAL_END, body, b"\n"))


def is_as_sealed(line: bytes, seed: int) -> bool:
    return line[:_BODY] == _SEAL_START + _seal_of(line[_BODY:].rstrip(), seed) + _SEAL_END


def _seal_of(body: bytes, seed: int) -> bytes:
    return blake2b(body, digest_size=_SEAL_BYTES, key=b"%x" % seed).hexdigest().encode()
