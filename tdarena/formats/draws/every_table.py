"""The deals of a round robin or a gauntlet, which may have too many tables to list.

In a game with chance each table has its own. They are dealt round the tables: with three tables,
the first plays deals 1, 4, 7 and so on, however many deals the run comes to have. A late entrant
makes other tables, so a new numbering begins above the last deal that is stored. The earlier one
still holds up to there, and so every stored deal stays with its table.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from tdarena.formats.draws.deals import blocks
from tdarena.formats.draws.seating import lineups
from tdarena.formats.planner import Deal, Field, NotedPast

#: With more, the numbers of their deals would not be exact in JSON.
MOST_TABLES = 10**12
_NOTE = "deal numberings"


class Camp(NamedTuple):
    """Bots, in order, of which each table seats so many."""

    bots: tuple[str, ...]
    seated: int

    def includes(self, other: "Camp") -> bool:
        return self.seated == other.seated and set(self.bots).issuperset(other.bots)


class _Numbering(NamedTuple):
    first_deal: int
    camps: tuple[Camp, ...]

    def deals_of(self, table: Sequence[str], end: int) -> range:
        """The numbers that it gives a table, short of `end`."""
        rank, tables = 0, 1
        for bots, seated in self.camps:
            places = sorted(bots.index(bot) for bot in table if bot in bots)
            if len(places) != seated:
                return range(0)
            choices = math.comb(len(bots), seated)
            later = (math.comb(len(bots) - 1 - at, seated - n) for n, at in enumerate(places))
            rank, tables = rank * choices + choices - 1 - sum(later), tables * choices
        is_whole = len(table) == sum(camp.seated for camp in self.camps)
        return range(self.first_deal + rank, end, tables) if is_whole else range(0)


def deals_of_every_table(field: Field, past: NotedPast, *camps: Camp) -> Iterator[Deal]:
    numberings = [] if field.shares_deals else _numberings(past, camps)
    for block in blocks(field.deals):
        for table in filter(field.may_meet, _tables(camps)):
            numbers = _numbers(numberings, table, block)
            for index, number in zip(block, numbers, strict=True):
                yield Deal(0, number, lineups(table, field.teams, index))


def _tables(camps: Sequence[Camp]) -> Iterator[tuple[str, ...]]:
    first, *others = camps
    for chosen in combinations(*first):
        for rest in _tables(others) if others else [()]:
            yield *chosen, *rest


def _numberings(past: NotedPast, camps: tuple[Camp, ...]) -> list[_Numbering]:
    """The run's, of which the last has every table of these camps."""
    numberings = past.note(_NOTE, list[_Numbering]) or []
    latest = numberings[-1].camps if numberings else ()
    if len(latest) != len(camps) or not all(map(Camp.includes, latest, camps)):
        numberings.append(_Numbering(past.last_deal() + 1, camps))
        past.save_note(_NOTE, numberings)
    return numberings


def _numbers(numberings: Sequence[_Numbering], table: Sequence[str], block: range) -> list[int]:
    """Of a table's deals at these places in its list. Each is from the first that has it."""
    if not numberings:
        return [index + 1 for index in block]
    ends = [numbering.first_deal for numbering in numberings[1:]] + [1 << 63]
    numbers: list[int] = []
    for numbering, end in zip(numberings, ends, strict=True):
        numbers += numbering.deals_of(table, end)[block.start + len(numbers) : block.stop]
    return numbers
