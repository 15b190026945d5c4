"""Rounds in which the better half of each table goes on, until one bot is left."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import Self

from msgspec.structs import replace

from tdarena.core.records import Round, Table, show_mean
from tdarena.formats.draws.apart import parted
from tdarena.formats.draws.bracket import draw, table_sizes
from tdarena.formats.draws.deals import DealNumbers, table_deals
from tdarena.formats.draws.scores import Played, Score, record
from tdarena.formats.draws.seating import rotations
from tdarena.formats.planner import Deal, Field, Options, Past, Schedule, Scheduled
from tdarena.support.text import counted

#: A table that is level at the cut plays up to this many sets of extra deals.
_EXTRA_SETS = 3


class KnockoutOptions(Options, frozen=True):
    third_place: bool = False

    def lacking(self, field: Field) -> str | None:
        rider = " other than house bots" if field.house else ""
        return f"Fewer than two entrants{rider}" if len(_without_house(field).bots) < 2 else None

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        return ["deals", "house", "third_place"] if self.third_place else ["deals", "house"]


class Knockout(Scheduled[KnockoutOptions]):
    format = "knockout"
    options_type = KnockoutOptions

    def schedule(self) -> Schedule:
        return _rounds(_without_house(self.field), self.options, self.past)

    @classmethod
    def count(cls, field: Field, options: KnockoutOptions, drawn: Sequence[Round]) -> int:
        """Without the extra deals of level tables."""
        left, went_out, tables = len(_without_house(field).bots), 0, []
        while sizes := table_sizes(left, len(field.teams)):
            tables += sizes
            if options.third_place and left == 2 and went_out > 1:
                tables.append(min(went_out, len(field.teams)))
            went_out = sum(size - size // 2 for size in sizes)
            left -= went_out
        return sum(rotations(size, field.teams) for size in tables) * field.deals


def _without_house(field: Field) -> Field:
    return replace(field, bots=tuple(bot for bot in field.bots if bot not in field.house))


def _rounds(field: Field, options: KnockoutOptions, past: Past) -> Schedule:
    rounds = past.rounds()
    left = list(field.bots)
    for number in count(1):
        if number > len(rounds):
            tables, byes = draw(left, len(field.teams))
            numbers = DealNumbers(rounds)
            seated = [Table(bots, [numbers.take(field.deals)]) for bots in parted(field, tables)]
            rounds.append(Round(number, seated, byes))
            past.save_round(rounds[-1])
        drawn = rounds[number - 1]
        if options.third_place and number > 1:
            _add_play_off(field, drawn, rounds)
        yield from _play(field, past, drawn, rounds)
        field = replace(field, measure=field.measure.knowing(past.outcomes(number)))
        through = drawn.through
        if drawn is not rounds[-1] and not through >= rounds[number].entered:
            # An amendment has changed who goes through.
            del rounds[number:]
            past.discard_rounds_after(number)
        left = [bot for bot in field.bots if bot in through]
        is_over = len(left) < 2 and drawn is rounds[-1]
        drawn.winner = left[0] if is_over and left else None
        past.save_round(drawn)
        if is_over:
            return


def _add_play_off(field: Field, drawn: Round, rounds: Sequence[Round]) -> None:
    """Beside a final of two, seat those who went out in the round before."""
    if drawn.byes or [len(table.bots) for table in drawn.tables] != [2]:
        return
    before = rounds[drawn.number - 2]
    losers = [bot for bot in field.bots if bot in before.entered - before.through]
    if len(losers) > 1:
        deals = [DealNumbers(rounds).take(field.deals)]
        drawn.tables.append(Table(tuple(losers[: len(field.teams)]), deals, is_for_third=True))


def _play(field: Field, past: Past, drawn: Round, rounds: Sequence[Round]) -> Schedule:
    """Play a round, with its extra deals, and fill in its tables' results."""
    contests = [_KnockoutTable(field, drawn.number, table) for table in drawn.tables]
    if drawn is not rounds[-1]:
        # The next round was drawn from these results, so a bot that has left or come back since
        # does not reopen its table.
        contests = [contest for contest in contests if contest.is_whole or contest.is_open]
    played = Played(past.outcomes(drawn.number), field.measure, past.voided())
    undecided = [contest for contest in contests if contest.is_level]
    for stage in range(1 + _EXTRA_SETS):
        if not undecided:
            break
        numbers = DealNumbers(rounds)
        deals: list[Deal] = []
        for contest in undecided:
            table = contest.table
            if len(table.deals) == stage:
                table.deals.append(numbers.take(max(2, math.ceil(field.deals / 4))))
            deals += (own := contest.deals_to_play(played))
            if not all(map(played.has, own)):  # a result from before a redo must not be shown
                table.order = table.mean_places = table.mean_scores = table.advancing = ()
                table.tie_break, drawn.winner = "", None
        past.save_round(drawn)
        yield from deals
        yield None
        played = Played(past.outcomes(drawn.number), field.measure, past.voided())
        for contest in undecided:
            contest.score(played)
        undecided = [contest for contest in undecided if contest.is_level]
    for contest in contests:
        contest.settle()


class _KnockoutTable:
    """One table on its way to a result, a stage at a time: its deals, then each extra set."""

    def __init__(self, field: Field, round: int, table: Table) -> None:
        self.field = field
        self.round = round
        self.table = table
        #: Those still in the field, the better seed first.
        self.bots = [bot for bot in table.bots if bot in field.bots]
        self.withdrawn = [bot for bot in table.bots if bot not in self.bots]
        self.cut = 1 if table.is_for_third else len(table.bots) // 2
        #: Each bot's result in each stage. A later one only parts bots that were level.
        self.scores: dict[str, list[Score]] = {bot: [] for bot in self.bots}
        self.stages = 0

    @property
    def is_whole(self) -> bool:
        """Whether all its bots played for their places, and are still in the field."""
        return len(self.table.order) == len(self.bots) == len(self.table.bots)

    @property
    def is_open(self) -> bool:
        """Whether it has no result, as when an amendment was interrupted."""
        return not self.table.advancing and not self.table.tie_break

    @property
    def order(self) -> list[str]:
        return sorted(self.bots, key=self._standings)

    @property
    def is_level(self) -> bool:
        """Whether nothing yet parts the last bot to go through from the first to go out."""
        order, cut = self.order, self.cut
        return len(order) > cut and self._standings(order[cut - 1]) == self._standings(order[cut])

    def deals_to_play(self, played: Played) -> list[Deal]:
        """If a bot withdrew before this stage was complete, the others play it without that bot."""
        if self.withdrawn and all(map(played.has, self._deals(self.table.bots))):
            return []
        return self._deals(self.bots)

    def score(self, played: Played) -> None:
        scores = played.scores(self.deals_to_play(played) or self._deals(self.table.bots))
        # If every deal was voided, all share first place.
        level = Score(
            Fraction(1), Fraction(1, 2), Fraction(0) if played.measure.is_by_score else None
        )
        for bot in self.bots:
            self.scores[bot].append(scores[bot] if scores else level)
        self.stages += 1

    def settle(self) -> None:
        table, order = self.table, self.order
        firsts = {bot: own[0] for bot, own in self.scores.items() if own}
        record(table, order if self.stages else (), firsts)
        table.advancing = tuple(order[: self.cut])
        left = [bot for bot in self.withdrawn if bot not in self.field.disqualified]
        notes = [f"{' and '.join(left)} withdrew"] if left else []
        notes += [f"{bot} was disqualified" for bot in self.withdrawn if bot not in left]
        extra = counted(sum(count for _, count in table.deals[1 : self.stages]), "extra deal")
        if self.is_level:
            prize = "is third" if table.is_for_third else "goes through"
            notes.append(f"still level after {extra}, so the better seed {prize}")
        elif self.stages > 1:
            level, is_score = self._standings(order[self.cut])[:-1], self.field.measure.is_by_score
            last = {it: self.scores[it][-1] for it in order if self._standings(it)[:-1] == level}
            score = ", ".join(f"{it} {show_mean(float(last[it].mean), is_score)}" for it in last)
            notes.append(f"level, and settled by {extra}: {score}")
        table.tie_break = "; ".join(notes)

    def _standings(self, bot: str) -> list[tuple[Fraction, Fraction]]:
        return [score.standing for score in self.scores[bot]]

    def _deals(self, bots: Sequence[str]) -> list[Deal]:
        start = sum(count for _, count in self.table.deals[: self.stages])
        indices = range(start, start + self.table.deals[self.stages][1])
        return list(table_deals(self.field, self.round, self.table, bots, indices))
