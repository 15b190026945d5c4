"""Changes to a run's results on appeal."""

import datetime
from hashlib import blake2b
from typing import Literal

import msgspec

from tdarena.core.records import Outcome

#: The note that says how many there are, so that it shows if one is deleted.
COUNT = "amendments"


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Amendment(msgspec.Struct, frozen=True):
    #: A `redraw` is of a knockout's later rounds, when another changed who went through.
    kind: Literal["replay", "void", "redraw"]
    #: The match that was appealed, or in a redraw the last round that stands.
    subject: int
    reason: str
    #: Of the matches that were set aside. Their whole records are kept as superseded.
    old: list[Outcome]
    new: Outcome | None = None
    date: str = msgspec.field(default_factory=_now)

    @property
    def matches(self) -> list[int]:
        return [outcome.plan.number for outcome in self.old]


def seal_of_amendment(number: int, text: str, seed: int) -> bytes:
    return blake2b(f"{number}:{text}".encode(), digest_size=8, key=b"%x" % seed).digest()
