"""The deals of tables that were drawn. Each has its own."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from tdarena.core.records import Round, Table
from tdarena.formats.draws.seating import lineups
from tdarena.formats.planner import Deal, Field

#: A table plays this many deals in a row. That is enough to make starting its bots worth while,
#: and few enough that the standings of an unfinished run cover every table.
BLOCK = 10


def own_deals(field: Field, drawn: Round) -> Iterator[Deal]:
    """The deals of a round's tables, but for those whose bots have withdrawn or are now apart."""
    present = set(field.bots)
    tables = [
        table
        for table in drawn.tables
        if present.issuperset(table.bots) and field.may_meet(table.bots)
    ]
    for block in blocks(field.deals):
        for table in tables:
            yield from table_deals(field, drawn.number, table, table.bots, block)


def table_deals(
    field: Field, round: int, table: Table, bots: Sequence[str], indices: range
) -> Iterator[Deal]:
    """Some of a table's own deals, by their places in its list, as `bots` play them."""
    start = 0
    for first, count in table.deals:
        for index in range(max(start, indices.start), min(start + count, indices.stop)):
            yield Deal(round, first + index - start, lineups(bots, field.teams, index))
        start += count


def deal_count(table: Table) -> int:
    return sum(count for _, count in table.deals)


class DealNumbers:
    """Hands out numbers that no table of the run has."""

    def __init__(self, rounds: Iterable[Round]) -> None:
        tables = chain.from_iterable(drawn.tables for drawn in rounds)
        ends = (first + count for table in tables for first, count in table.deals)
        self._next = max(ends, default=1)

    def take(self, count: int) -> tuple[int, int]:
        first = self._next
        self._next += count
        return first, count


def blocks(deals: int) -> Iterator[range]:
    return (range(start, min(start + BLOCK, deals)) for start in range(0, deals, BLOCK))
