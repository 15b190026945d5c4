"""Every choice of bots plays, or with `tables` a balanced sample of the choices."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Self

from msgspec import Meta

from tdarena.core.records import Round, Table
from tdarena.formats.draws.apart import check_all_have_a_table, count_tables
from tdarena.formats.draws.deals import DealNumbers, deal_count, own_deals
from tdarena.formats.draws.every_table import MOST_TABLES, Camp, deals_of_every_table
from tdarena.formats.draws.seating import rotations
from tdarena.formats.planner import Field, NotedPast, Options, Schedule, Scheduled
from tdarena.games import Dice
from tdarena.support.errors import InputError


class RoundRobinOptions(Options, frozen=True):
    tables: Annotated[int, Meta(ge=1, le=10**6)] | None = None

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        """A sample may grow, but it has other deals than a full round robin."""
        return ["tables"] if (self.tables is None) != (resumed.tables is None) else []


class RoundRobin(Scheduled[RoundRobinOptions]):
    format = "round-robin"
    options_type = RoundRobinOptions
    past: NotedPast

    def schedule(self) -> Schedule:
        field, wanted = self.field, self.options.tables
        if len(field.bots) < 2:
            return
        if wanted is None:
            everyone = Camp(tuple(sorted(field.bots)), field.table_size)
            yield from deals_of_every_table(field, self.past, everyone)
            return
        stored = next(iter(self.past.rounds()), Round(0, []))
        drawn = _extended(stored, field, wanted)
        if drawn != stored:
            self.past.save_round(drawn)
        yield from own_deals(field, drawn)

    @classmethod
    def count(cls, field: Field, options: RoundRobinOptions, drawn: Sequence[Round]) -> int:
        if len(field.bots) < 2:
            return 0
        check_all_have_a_table(field, field.table_size)
        if options.tables and drawn:  # late entrants add tables, and those who left take some away
            present, sample = set(field.bots), _extended(drawn[0], field, options.tables).tables
            played = (table.bots for table in sample if present.issuperset(table.bots))
            sizes = Counter(map(len, filter(field.may_meet, played)))
        else:
            every = count_tables(field, field.table_size)
            if not options.tables and math.comb(len(field.bots), field.table_size) > MOST_TABLES:
                raise InputError(
                    f"{len(field.bots):,} bots at {field.table_size} seats make over "
                    f"{MOST_TABLES:,} tables. Set tables = N to play a balanced sample of N."
                )
            sizes = Counter({field.table_size: min(every, options.tables or every)})
        return sum(n * rotations(size, field.teams) for size, n in sizes.items()) * field.deals


def _extended(stored: Round, field: Field, wanted: int) -> Round:
    """The stored sample, with the tables and deals that the field now calls for."""
    from tdarena.formats.draws.sample import more_tables

    kept = [table.bots for table in stored.tables]
    known = set(stored.byes).union(*kept)
    late = set(field.bots) - known if kept else set()
    dice = Dice(field.seed, "tables", len(kept))
    added = more_tables(field, field.table_size, kept, wanted, late, dice)
    tables = [Table(table.bots, list(table.deals)) for table in stored.tables]
    tables += [Table(bots, []) for bots in added]
    numbers = DealNumbers([stored])
    for table in tables:
        if (missing := field.deals - deal_count(table)) > 0:
            table.deals.append(numbers.take(missing))
    # Noted so that a resume can tell a bot that too small a sample left out from a late one.
    unseated = known.union(field.bots).difference(*kept, *added)
    return Round(0, tables, byes=tuple(sorted(unseated)))
