"""Rounds in which bots meet others that have done about as well, and that they have not met."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, count, islice, permutations
from typing import Annotated, Self

from msgspec import Meta

from tdarena.core.records import Round, Table
from tdarena.formats.draws.apart import check_all_have_a_table
from tdarena.formats.draws.deals import DealNumbers, deal_count, own_deals, table_deals
from tdarena.formats.draws.pairing import Met, Tables, pair_up, rematches, with_fewest_rematches
from tdarena.formats.draws.scores import Played, record
from tdarena.formats.draws.seating import rotations
from tdarena.formats.planner import Field, Options, Past, Schedule, Scheduled

#: How many equally fair choices of byes are tried, to avoid a rematch.
_BYE_CHOICES = 12
#: Bots that are kept apart count as having met this often, which outweighs all rematches.
_APART = 10**9


class SwissOptions(Options, frozen=True):
    rounds: Annotated[int, Meta(ge=1, le=10**4)] | None = None

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        is_shortened = self.rounds and resumed.rounds and resumed.rounds < self.rounds
        return ["deals", "rounds"] if is_shortened else ["deals"]


class Swiss(Scheduled[SwissOptions]):
    format = "swiss"
    options_type = SwissOptions

    def schedule(self) -> Schedule:
        return _rounds(self.field, count_rounds(self.field, self.options), self.past)

    @classmethod
    def count(cls, field: Field, options: SwissOptions, drawn: Sequence[Round]) -> int:
        if not (rounds := count_rounds(field, options)):
            return 0
        check_all_have_a_table(field, field.table_size)
        tables = len(field.bots) // field.table_size
        return rounds * tables * rotations(field.table_size, field.teams) * field.deals


def _rounds(field: Field, wanted: int, past: Past) -> Schedule:
    rounds, measure = past.rounds(), field.measure
    points: dict[str, list[Fraction]] = {bot: [] for bot in field.bots}
    for number in count(1):
        if number > len(rounds):
            if number > wanted:
                return
            rounds.append(_draw(field, rounds, points))
            past.save_round(rounds[-1])
        drawn = rounds[number - 1]
        yield from own_deals(field, drawn)
        yield None
        played = Played(past.outcomes(number), measure)
        measure = played.measure
        for table in drawn.tables:
            deals = table_deals(field, number, table, table.bots, range(deal_count(table)))
            scores = played.scores(deals)
            record(table, sorted(scores, key=lambda bot: (scores[bot].standing, bot)), scores)
            for bot in scores.keys() & points.keys():
                points[bot].append(scores[bot].earned)
        past.save_round(drawn)


def count_rounds(field: Field, options: SwissOptions) -> int:
    """By default log2 of the bots, rounded up, plus 2; fewer if all could meet sooner."""
    bots = len(field.bots)
    if bots < 2:
        return 0
    if options.rounds is not None:
        return options.rounds
    pairs_a_round = bots // field.table_size * math.comb(field.table_size, 2)
    return min((bots - 1).bit_length() + 2, math.ceil(math.comb(bots, 2) / pairs_a_round))


def _draw(field: Field, rounds: Sequence[Round], points: dict[str, list[Fraction]]) -> Round:
    # A mean, so that a round sat out neither helps nor harms. The better seed wins a tie.
    means = {bot: statistics.mean(own) for bot, own in points.items() if own}
    is_scored = field.measure.is_by_score and means
    middling = statistics.mean(means.values()) if is_scored else Fraction(1, 2)
    ranked = sorted(field.bots, key=lambda bot: -means.get(bot, middling))
    size = field.table_size
    met, width = _meetings(field, ranked, rounds), len(ranked) // size
    spread = [list(range(first, width * size, width)) for first in range(width)]
    tables = [] if rounds else with_fewest_rematches(spread, met)
    if rounds or rematches(tables, met):
        tables = _by_rank(ranked, size, rounds, met)
    if rematches(tables, met) >= _APART:
        tables = with_fewest_rematches(_longest_waiting_first(ranked, size, rounds, met), met)
    numbers = DealNumbers(rounds)
    seated = {rank for table in tables for rank in table}
    return Round(
        len(rounds) + 1,
        [Table(tuple(ranked[rank] for rank in t), [numbers.take(field.deals)]) for t in tables],
        byes=tuple(bot for rank, bot in enumerate(ranked) if rank not in seated),
    )


def _meetings(field: Field, ranked: Sequence[str], rounds: Sequence[Round]) -> Met:
    earlier = (table.bots for drawn in rounds for table in drawn.tables)
    pairs = Counter(pair for bots in earlier for pair in permutations(bots, 2))
    pairs.update({pair: _APART for group in field.apart for pair in permutations(group, 2)})
    return [[pairs[a, b] for b in ranked] for a in ranked]


def _by_rank(ranked: Sequence[str], size: int, rounds: Sequence[Round], met: Met) -> Tables:
    options = []
    for byes in islice(_fair_byes(_rounds_played(ranked, rounds), size), _BYE_CHOICES):
        tables = pair_up([rank for rank in range(len(ranked)) if rank not in byes], size, met)
        if not rematches(tables, met):
            return tables
        options.append(tables)
    return min(options, key=lambda tables: rematches(tables, met))


def _longest_waiting_first(
    ranked: Sequence[str], size: int, rounds: Sequence[Round], met: Met
) -> Tables:
    """As many tables as can be filled so, when no fair choice of byes keeps bots apart."""
    waiting = sorted(range(len(ranked)), key=_rounds_played(ranked, rounds).__getitem__)
    tables: Tables = []
    while True:
        choices = map(list, combinations(waiting, size))
        allowed = (table for table in choices if rematches([table], met) < _APART)
        if not (table := next(allowed, None)):
            return tables
        tables.append(table)
        waiting = [rank for rank in waiting if rank not in table]


def _rounds_played(ranked: Sequence[str], rounds: Sequence[Round]) -> list[int]:
    sat = Counter(bot for drawn in rounds for table in drawn.tables for bot in table.bots)
    return [sat[bot] for bot in ranked]


def _fair_byes(rounds_played: Sequence[int], size: int) -> Iterator[set[int]]:
    """Choices of who sits out: those who have played most, from the bottom of the ranking up."""
    byes = len(rounds_played) % size
    queue = sorted(range(len(rounds_played)), key=lambda rank: (-rounds_played[rank], -rank))
    edge = rounds_played[queue[byes]]
    due = [rank for rank in queue if rounds_played[rank] > edge]
    level = [rank for rank in queue if rounds_played[rank] == edge]
    return ({*due, *others} for others in combinations(level, byes - len(due)))
