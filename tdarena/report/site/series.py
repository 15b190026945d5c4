"""How the tables of a Swiss or a knockout went, match by match."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cached_property
from typing import Literal

from tdarena.core.measure import Measure
from tdarena.core.records import Outcome, Round, Table
from tdarena.formats.draws.scores import Played, Score
from tdarena.formats.planner import Deal
from tdarena.store.run import Run

#: What parted the last bot to go through a knockout's table from the first to go out.
SettledBy = Literal["play", "faults", "extra deals", "seed", "withdrawal"]


def sole_winner(outcome: Outcome) -> str | None:
    """The bot that no other placed as well as."""
    seats = zip(outcome.plan.bots, outcome.places, strict=True)
    first = {bot for bot, place in seats if place == 1}
    return first.pop() if len(first) == 1 else None


class Series:
    """The matches that count at one table, in the order of the schedule."""

    def __init__(self, table: Table, outcomes: Sequence[Outcome], measure: Measure) -> None:
        self.table = table
        self.measure = measure
        # If a bot withdrew and the others played a deal without it, only their matches count.
        placed = set(table.order)
        played_again = {it.plan.deal for it in outcomes if set(it.plan.bots) == placed}
        outcomes = [
            it for it in outcomes if it.plan.deal not in played_again or set(it.plan.bots) == placed
        ]
        of_deal = Counter(it.plan.deal for it in outcomes)
        self.outcomes = [it for it in outcomes if of_deal[it.plan.deal] >= it.plan.rotations]
        #: For each bot, the matches that it won alone. Those with no fault come first.
        self.won: defaultdict[str, list[int]] = defaultdict(list)
        for outcome in sorted(self.outcomes, key=lambda match: bool(match.faults)):
            if winner := sole_winner(outcome):
                self.won[winner].append(outcome.plan.number)

    @property
    def matches(self) -> int:
        return len(self.outcomes)

    @property
    def drawn(self) -> int:
        return self.matches - sum(map(len, self.won.values()))

    @property
    def leaders_wins(self) -> list[int]:
        return self.won[self.table.order[0]] if self.table.order else []

    def example(self, replays: Container[int]) -> int | None:
        """A match that has a replay, and that the table's best bot won."""
        return next((number for number in self.leaders_wins if number in replays), None)

    @property
    def goes_by_wins(self) -> bool:
        """Whether the matches won give the same order as the mean that decides."""
        return not self.measure.is_by_score and len(set(self.measure.team_of)) == 2

    def scores(self, outcomes: Sequence[Outcome]) -> dict[str, Score]:
        """Each bot's, over some of its matches. These need not make whole deals."""
        deals = (Deal(it.plan.round, it.plan.deal, [it.plan.bots]) for it in outcomes)
        return Played(outcomes, self.measure).scores(deals)

    @cached_property
    def stages(self) -> list[list[Outcome]]:
        """The matches of its own deals, and then those of each extra set that it needed."""
        stages: list[list[Outcome]] = []
        for first, count in self.table.deals:
            if stages and not self._is_level(stages[-1]):
                break  # since these were played, an amendment has settled the table without them
            stages.append([it for it in self.outcomes if first <= it.plan.deal < first + count])
        return stages

    @property
    def extra_deals(self) -> int:
        return sum(count for _, count in self.table.deals[1 : len(self.stages)])

    @cached_property
    def settled_by(self) -> SettledBy:
        if not self.table.order:
            return "withdrawal"
        if self._is_level(self.stages[-1]):
            return "seed"
        if self.extra_deals:
            return "extra deals"
        scores = self.scores(self.stages[0])
        means = [scores[bot].mean for bot in self._at_the_cut]
        return "faults" if means and means[0] == means[1] else "play"

    @cached_property
    def winners(self) -> Sequence[str]:
        """Those who go through; or in a Swiss, those whom nobody did better than."""
        if self.table.advancing or not self.table.order:
            return self.table.advancing
        scores, order = self.scores(self.outcomes), self.table.order
        best = min((score.standing for score in scores.values()), default=None)
        return [bot for bot in order if bot in scores and scores[bot].standing == best]

    def level_after(self, stages: int) -> list[str]:
        """Those whom so many stages did not part from the last bot to go through."""
        level, last = list(self.table.order), self.table.advancing[-1]
        for scores in filter(None, map(self.scores, self.stages[:stages])):
            level = [bot for bot in level if scores[bot].standing == scores[last].standing]
        return [bot for bot in self.table.bots if bot in level]

    def scoreline(self, outcomes: Sequence[Outcome]) -> str:
        """The wins of each bot, best first; or nothing, where wins are not what decides."""
        wins = Counter(map(sole_winner, outcomes))
        return "–".join(f"{wins[bot]:,}" for bot in self.table.order) if self.goes_by_wins else ""

    @property
    def _at_the_cut(self) -> Sequence[str]:
        """The last bot to go through and the first to go out, if there are both."""
        order, cut = self.table.order, len(self.table.advancing)
        return order[cut - 1 : cut + 1] if 0 < cut < len(order) else ()

    def _is_level(self, stage: Sequence[Outcome]) -> bool:
        if not self._at_the_cut:
            return False
        scores, (through, out) = self.scores(stage), self._at_the_cut
        return not scores or scores[through].standing == scores[out].standing


#: By each round's number, and then by each table's bots.
SeriesByRound = dict[int, dict[tuple[str, ...], Series]]


def series_of(run: Run, rounds: Sequence[Round]) -> SeriesByRound:
    """They go by the measure that the run was played by, whatever it is now rated by."""
    measure, found = Measure.of(run.settings), {}
    for drawn in rounds:
        table_of = {bot: table.bots for table in drawn.tables for bot in table.bots}
        played, outcomes = defaultdict(list), list(run.outcomes(drawn.number))
        for outcome in outcomes:
            played[table_of.get(outcome.plan.bots[0])].append(outcome)
        measure = measure.knowing(outcomes)
        found[drawn.number] = {it.bots: Series(it, played[it.bots], measure) for it in drawn.tables}
    return found
