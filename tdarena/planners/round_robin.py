"""Every choice of bots plays, or with `tables` a balanced sample of the choices."""

import math
from itertools import combinations

from tdarena.games import Dice
from tdarena.planners.draws.deals import DealNumbers, deal_count, own_deals, shared_deals
from tdarena.planners.draws.seating import rotations
from tdarena.planners.planner import Field, Past, Schedule
from tdarena.records import Round, Table


def schedule(field: Field, past: Past) -> Schedule:
    if len(field.bots) < 2:
        return
    if field.tables is None:
        yield from shared_deals(field, lambda: combinations(sorted(field.bots), _size(field)))
        return
    stored = next(iter(past.rounds()), Round(0, []))
    drawn = _extended(stored, field, field.tables)
    if drawn != stored:
        past.save_round(drawn)
    yield from own_deals(field, drawn)


def count_matches(field: Field) -> int:
    if len(field.bots) < 2:
        return 0
    tables = math.comb(len(field.bots), _size(field))
    if field.tables is not None:
        tables = min(tables, field.tables)
    return tables * rotations(_size(field), field.teams) * field.deals


def _size(field: Field) -> int:
    return min(len(field.bots), len(field.teams))


def _extended(stored: Round, field: Field, wanted: int) -> Round:
    """The stored sample, with the tables and deals that the field now calls for."""
    from tdarena.planners.draws.sample import more_tables  # it needs numpy

    kept = [table.bots for table in stored.tables]
    known = set(stored.byes).union(*kept)
    late = set(field.bots) - known if kept else set()
    dice = Dice(field.seed, "tables", len(kept))
    added = more_tables(sorted(field.bots), _size(field), kept, wanted, late, dice)
    tables = [Table(table.bots, list(table.deals)) for table in stored.tables]
    tables += [Table(bots, []) for bots in added]
    numbers = DealNumbers([stored])
    for table in tables:
        if (missing := field.deals - deal_count(table)) > 0:
            table.deals.append(numbers.take(missing))
    # Noted so that a resume can tell a bot that too small a sample left out from a late one.
    unseated = known.union(field.bots).difference(*kept, *added)
    return Round(0, tables, byes=tuple(sorted(unseated)))
