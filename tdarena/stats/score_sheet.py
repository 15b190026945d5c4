"""The matches to be rated by score, kept as compact columns."""

from array import array
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tdarena.core.measure import Measure, Seen


class Seating(NamedTuple):
    """One entry a seat."""

    bots: tuple[str, ...]
    #: Each seat's side, or nothing if all play alone.
    sides: tuple[int, ...] = ()


class TableScores(msgspec.Struct, array_like=True):
    """Sums over a table's deals, of each bot's mean score in the deal and of its square."""

    bots: tuple[str, ...]
    deals: int
    totals: list[float]
    squares: list[float]


_Packed = tuple[list[Seating], bytes, bytes, bytes, dict[int, tuple[int, ...]], Seen, Seen]


class ScoreSheet:
    """Who scored what, with the scores as they stood."""

    def __init__(self) -> None:
        self.seating_numbers: dict[Seating, int] = {}
        # One entry a match.
        self.deals = array("q")
        self.seatings = array("I")
        #: One entry a seat of a match.
        self.scores = array("d")
        #: By the index of a match, its seats that faulted.
        self._faulted: dict[int, tuple[int, ...]] = {}
        self._clean = self._faulty = Seen()

    def __len__(self) -> int:
        return len(self.deals)

    @property
    def has_faults(self) -> bool:
        return bool(self._faulted)

    def add(
        self,
        deal: int,
        bots: Sequence[str],
        scores: Sequence[float],
        teams: Sequence[int] | None = None,
        faulted: Collection[int] = (),
    ) -> None:
        """Add a match, in any order. Matches with the same `deal` shared their luck."""
        if faulted:
            self._faulted[len(self)] = tuple(faulted)
            self._faulty = self._faulty.with_match(scores)
        else:
            self._clean = self._clean.with_match(scores)
        self.deals.append(deal)
        self.seatings.append(self._number(Seating(tuple(bots), tuple(teams or ()))))
        self.scores.extend(scores)

    def _number(self, seating: Seating) -> int:
        return self.seating_numbers.setdefault(seating, len(self.seating_numbers))

    def pool(self, other: "ScoreSheet", names: Mapping[str, str], deals: Sequence[int]) -> None:
        """Add the matches of `other`, with some bots renamed, and with a new deal for each."""
        numbers = [
            self._number(Seating(tuple(names.get(bot, bot) for bot in bots), sides))
            for bots, sides in other.seating_numbers
        ]
        self._faulted |= {len(self) + index: seats for index, seats in other._faulted.items()}
        self._clean |= other._clean
        self._faulty |= other._faulty
        self.deals.extend(deals)
        self.seatings.extend(map(numbers.__getitem__, other.seatings))
        self.scores.extend(other.scores)

    def informing(self, measure: Measure) -> Measure:
        """`measure`, having seen these matches."""
        return replace(measure, clean=self._clean, faulty=self._faulty)

    def charged(self, measure: Measure) -> "array[float]":
        """The scores as they are rated, with the faults paid for."""
        if not self._faulted:
            return self.scores
        seatings, scores = list(self.seating_numbers), self.scores[:]
        sizes = (len(seatings[number].bots) for number in self.seatings)
        starts = array("q", accumulate(sizes, initial=0))
        for index, faulted in self._faulted.items():
            seats = slice(starts[index], starts[index + 1])
            own = replace(measure, team_of=seatings[self.seatings[index]].sides)
            scores[seats] = array("d", own.charged(scores[seats], faulted))
        return scores

    def tobytes(self) -> bytes:
        columns = (column.tobytes() for column in (self.deals, self.seatings, self.scores))
        seatings = list(self.seating_numbers)
        return msgspec.msgpack.encode(
            (seatings, *columns, self._faulted, self._clean, self._faulty)
        )

    @classmethod
    def frombytes(cls, data: bytes) -> "ScoreSheet":
        sheet = cls()
        packed = msgspec.msgpack.decode(data, type=_Packed)
        seatings, deals, numbers, scores, sheet._faulted, sheet._clean, sheet._faulty = packed
        sheet.seating_numbers = {seating: number for number, seating in enumerate(seatings)}
        sheet.deals.frombytes(deals)
        sheet.seatings.frombytes(numbers)
        sheet.scores.frombytes(scores)
        return sheet
