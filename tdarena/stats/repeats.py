"""Deals that repeat one another move for move, as they can in a game with no chance."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import msgspec

from tdarena.core.records import AT_START, Outcome

#: Past this design effect, all the deals to come could add only a ninth to the evidence.
_SATURATED = 10
_encode = msgspec.msgpack.Encoder().encode


def course_of(outcomes: Sequence[Outcome]) -> int | None:
    """How a deal went, as a number."""
    if any(fault.move == AT_START for outcome in outcomes for fault in outcome.faults):
        return None  # a bot that does not start has played no game to repeat
    return stable_hash([(match.plan.bots, match.digest, match.places) for match in outcomes])


def stable_hash(value: object) -> int:
    """Unlike `hash`, the same in every process."""
    return int.from_bytes(blake2b(_encode(value), digest_size=8).digest(), signed=True)


class Repeats:
    """Counts the copies of a deal as one cluster, as the ratings' intervals do."""

    def __init__(self) -> None:
        self._copies: Counter[int] = Counter()
        self._deals = self._squares = 0
        #: How many deals repeated an earlier one.
        self.count = 0

    def add(self, course: int | None) -> None:
        """None is a deal that is like no other."""
        earlier = 0
        if course is not None:
            earlier = self._copies[course]
            self._copies[course] += 1
        self._deals += 1
        self._squares += 2 * earlier + 1
        self.count += earlier > 0

    @property
    def design_effect(self) -> float:
        """How many of these deals tell as much as one independent deal, by Kish's formula."""
        return self._squares / self._deals if self._deals else 1.0

    @property
    def is_saturated(self) -> bool:
        return self.design_effect >= _SATURATED
