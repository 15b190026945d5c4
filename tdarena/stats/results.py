"""The matches to be rated, kept as compact columns."""

import math
from array import array
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

if TYPE_CHECKING:
    from numpy.typing import NDArray

#: A bot that holds every seat of a side, or else each of the side's bots with its share of them.
Side = str | tuple[tuple[str, float], ...]
#: The sides, and each block's columns with their types.
_Packed = tuple[list[Side], list[list[tuple[str, bytes]]]]

_BLOCK = 1 << 14


class Block(NamedTuple):
    """Some matches, each column in the narrowest type that holds it."""

    # One entry a match.
    deals: "NDArray[Any]"
    sizes: "NDArray[Any]"
    weights: "NDArray[Any]"
    # One entry a side of a match.
    sides: "NDArray[Any]"
    places: "NDArray[Any]"


class _SideNumbers(dict[Side, int]):
    def __missing__(self, side: Side) -> int:
        self[side] = number = len(self)
        return number


class Results:
    """Who finished where. A match of four sides takes about 15 bytes."""

    def __init__(self) -> None:
        self.side_numbers = _SideNumbers()
        self._full_blocks: list[Block] = []
        self._wide_deals: dict[int, int] = {}
        self._start_block()

    def _start_block(self) -> None:
        self._deals = array("q")
        self._sizes = array("I")
        self._weights = array("d")
        self._sides = array("I")
        self._places = array("f")

    def __len__(self) -> int:
        return sum(len(block.deals) for block in self._full_blocks) + len(self._deals)

    def blocks(self) -> list[Block]:
        return self._full_blocks + ([self._open_block()] if self._deals else [])

    def _open_block(self) -> Block:
        columns: list[array[Any]]
        columns = [self._deals, self._sizes, self._weights, self._sides, self._places]
        return Block(*map(_narrowed, columns))

    def add(
        self,
        deal: int,
        bots: Sequence[str],
        places: Sequence[float],
        teams: Sequence[int] | None = None,
        weight: float = 1.0,
    ) -> None:
        """Add a match, in any order. `bots`, `places` and `teams` have one entry a seat.

        Matches with the same `deal` shared their luck. `weight` scales what this one counts for.
        """
        if len(bots) != len(places) or not 0.0 < weight < math.inf:
            raise ValueError(f"a match needs a place a seat and a positive weight: {bots} {places}")
        sides: Sequence[Side] = bots
        if teams is not None and len(set(teams)) != len(bots):
            sides, places = _by_team(bots, places, teams)
        try:
            self._deals.append(deal)
        except OverflowError:
            self._deals.append(self._wide_deals.setdefault(deal, len(self._wide_deals) - 2**63))
        self._sizes.append(len(sides))
        self._weights.append(weight)
        self._sides.fromlist([*map(self.side_numbers.__getitem__, sides)])
        self._places.fromlist([*places])
        if len(self._deals) == _BLOCK:
            self._full_blocks.append(self._open_block())
            self._start_block()

    def reweighed(
        self, sizes: Sequence[int], deals: Sequence[int], weights: Sequence[float]
    ) -> "Results":
        """A copy in which each stretch of `sizes` matches has another deal and weight."""
        import numpy as np

        copy, ends, start = Results(), np.cumsum(sizes), 0
        copy.side_numbers.update(self.side_numbers)
        for block in self.blocks():
            stretch = np.searchsorted(ends, start + np.arange(len(block.deals)), "right")
            own_deals = _narrowed(np.asarray(deals)[stretch])
            own_weights = _narrowed(np.asarray(weights)[stretch])
            copy._full_blocks.append(block._replace(deals=own_deals, weights=own_weights))
            start += len(block.deals)
        return copy

    def pool(self, other: "Results", names: Mapping[str, str], index: int, count: int) -> None:
        """Add the matches of one of `count` runs, which share no deal, with some bots renamed."""
        import numpy as np

        renamed = (_renamed(side, names) for side in other.side_numbers)
        numbers = np.array([self.side_numbers[side] for side in renamed])
        for block in other.blocks():
            deals = _narrowed(block.deals.astype(np.int64) * count + index)
            sides = _narrowed(numbers[block.sides])
            self._full_blocks.append(block._replace(deals=deals, sides=sides))

    def tobytes(self) -> bytes:
        blocks = [[(column.dtype.str, column.data) for column in block] for block in self.blocks()]
        return msgspec.msgpack.encode((list(self.side_numbers), blocks))

    @classmethod
    def frombytes(cls, data: bytes) -> "Results":
        import numpy as np

        results = cls()
        sides, blocks = msgspec.msgpack.decode(data, type=_Packed)
        results.side_numbers.update((side, number) for number, side in enumerate(sides))
        for block in blocks:
            results._full_blocks.append(Block(*(np.frombuffer(raw, kind) for kind, raw in block)))
        return results


def _renamed(side: Side, names: Mapping[str, str]) -> Side:
    if isinstance(side, str):
        return names.get(side, side)
    return tuple(sorted((names.get(bot, bot), share) for bot, share in side))


def _narrowed(column: "array[Any] | NDArray[Any]") -> "NDArray[Any]":
    import numpy as np

    values = np.array(column)
    for kind in (np.uint8, np.uint16, np.int32):
        if values.min() >= 0 and values.max() <= np.iinfo(kind).max:
            narrow = values.astype(kind)
            return narrow if np.array_equal(narrow, values) else values
    return values


def _by_team(
    bots: Sequence[str], places: Sequence[float], teams: Sequence[int]
) -> tuple[list[Side], list[float]]:
    members: dict[int, list[str]] = {}
    for team, bot in zip(teams, bots, strict=True):
        members.setdefault(team, []).append(bot)
    place_of = dict(zip(teams, places, strict=True))
    return [_side(seats) for seats in members.values()], list(place_of.values())


def _side(seats: list[str]) -> Side:
    if seats.count(seats[0]) == len(seats):
        return seats[0]
    return tuple((bot, seats.count(bot) / len(seats)) for bot in sorted(set(seats)))
