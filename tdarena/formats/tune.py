"""The planner of `tune`: a search for better params, then a check of the best on new deals.

Every deal is a duel of two sets of params. They meet each other, or each meets the same rival.
A batch of duels is planned from a fixed number of earlier ones, never from whatever has finished,
so the answer is the same at any `--jobs`.
"""

import json
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from msgspec.structs import replace

from tdarena.core.measure import Measure
from tdarena.core.records import Lineup, Outcome, Round, Table
from tdarena.formats.draws.faults import FaultCount, Faulted
from tdarena.formats.draws.matchup import Matchup
from tdarena.formats.planner import Deal, Field, Options, Past, Planner, PlayedDeal
from tdarena.stats.excess import is_in_excess
from tdarena.stats.normalized import DealScale
from tdarena.stats.ranges import Number, ParamRange

#: The rounds of a run.
SEARCH, CHECK = 1, 2
#: The share of the deals, and of the time, that is kept for the check.
_CHECKED = 0.2
#: A batch has at least so many deals, or this share of those before it.
_BATCH, _BATCH_SHARE = 32, 1 / 12
#: The least that each round plays, however short the time.
FEWEST_DEALS = 5


class TuneOptions(Options, frozen=True, dict=True):
    bot: str
    #: Each `NAME=LOW..HIGH`. As text, so that a resume tells 0..1 from 0.0..1.0.
    param: tuple[str, ...]
    #: The bot's own values, for those that it has.
    start: dict[str, Number]
    against: tuple[str, ...] = ()

    @classmethod
    def of(cls, bot: str, ranges: Sequence[ParamRange], against: Sequence[str]) -> Self:
        param = tuple(f"{span.name}={span.low}..{span.high}" for span in ranges)
        start = {span.name: span.start for span in ranges if span.start is not None}
        return cls(bot, param, start, tuple(against))

    @cached_property
    def ranges(self) -> list[ParamRange]:
        ranges = []
        for name, ends in (text.split("=") for text in self.param):
            low, high = map(json.loads, ends.split(".."))
            ranges.append(ParamRange(name, low, high, self.start.get(name)))
        return ranges

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        return ["deals", *self.__struct_fields__]


class Duel(NamedTuple):
    """A deal that has been played."""

    #: Their seats are named by their roles: "first", "second" and "rival NAME".
    outcomes: Sequence[Outcome]
    matchup: Matchup
    #: Each set of params' first fault.
    faults: tuple[Faulted | None, Faulted | None]
    rival_faulted: bool

    def lead(self, measure: Measure) -> float:
        """Of the first set of params."""
        return self.matchup.score(self.outcomes, measure)


class TunePlanner(Planner[TuneOptions]):
    format = "tune"
    options_type = TuneOptions

    def __init__(self, field: Field, options: TuneOptions, past: Past) -> None:
        from tdarena.stats.search import ParamSearch

        super().__init__(field, options, past)
        ranges = options.ranges
        self.measure = field.measure
        scale = DealScale(len(field.teams), self.measure.is_by_score)
        starts, grains = [span.first_place for span in ranges], [span.grain for span in ranges]
        self.search = ParamSearch(starts, grains, field.seed, scale)
        self._most_searched = field.deals - max(FEWEST_DEALS, round(_CHECKED * field.deals))
        #: The deals of each round. One that the clock ended is stored, so a resume ends it there.
        self.lengths = {SEARCH: self._most_searched, CHECK: field.deals - self._most_searched}
        self.lengths |= {drawn.number: drawn.tables[0].deals[0][1] for drawn in past.rounds()}
        self._deadlines = {SEARCH: math.inf, CHECK: math.inf}
        self._given = {SEARCH: 0, CHECK: 0}
        self._batch: deque[Sequence[Sequence[float]]] = deque()
        #: How many duels the next batch is planned from.
        self._needed = 0
        #: By place, for each duel of the search, the mean score against its rival.
        self._rival_scores: list[float] = []
        self.searched = self.level = self.rival_faults = 0
        # A stored search is worked out again from its matches, so it keeps its way of counting.
        has_bank = field.has_bank and field.has_chess_customs
        self.faults, self.check_faults = (FaultCount(has_bank=has_bank) for _ in range(2))
        #: The first fault of each set of params that the search tried.
        self.faulted: list[Faulted] = []
        #: The params that seemed best after so many deals.
        self.course = [(0, self._params(self.search.start.tolist()))]
        self.best: dict[str, Number] | None = None
        self.checks: list[Duel] = []

    def limit_time(self, minutes: float) -> None:
        now = time.monotonic()
        self._deadlines = {SEARCH: now + 60 * minutes * (1 - _CHECKED), CHECK: now + 60 * minutes}

    @property
    def is_timed(self) -> bool:
        return self._deadlines[SEARCH] < math.inf

    @property
    def always_faults(self) -> bool:
        return len(self.faulted) == 2 * self.searched and self.searched > 0

    @property
    def is_unchanged(self) -> bool:
        return self.best == {span.name: span.start for span in self.options.ranges}

    @property
    def is_best_short_of_time(self) -> bool:
        """Whether the best params lose on time more than the start, beyond chance."""
        # Head to head, the start holds every side but one.
        share = 0.5 if self.options.against else 1 / len(self.field.teams)
        losses = self.check_faults.losses_on_time
        return is_in_excess(losses["first"], losses["second"], share)

    def next(self) -> Deal | None:
        # The clock is read once. A batch that was planned and never begun would leave no trace in
        # the store, so a resume would not plan it, and would end at other params.
        self._heed_clock(SEARCH)
        if self._has_more(SEARCH) and not self._batch:
            self._plan_batch()
        if self._has_more(SEARCH):
            if not self._batch:
                return None
            first, second = map(self._params, self._batch.popleft())
            return self._deal(SEARCH, first, second)
        if self.searched < self._given[SEARCH] or self.always_faults:
            return None
        if self.best is None:
            for _ in range(2):  # each step goes only a part of the way
                self._advance(self.searched)
            self.best = self._params(self.search.best().tolist())
            self.course.append((self.searched, self.best))
        self._heed_clock(CHECK)
        if self.is_unchanged or not self._has_more(CHECK):
            return None
        return self._deal(CHECK, self.best, {})

    def _has_more(self, round: int) -> bool:
        return self._given[round] < self.lengths[round]

    def _heed_clock(self, round: int) -> None:
        given = self._given[round]
        if (
            FEWEST_DEALS <= given < self.lengths[round]
            and time.monotonic() > self._deadlines[round]
        ):
            self.lengths[round] = given
            dealt = [(self._first_deal(round), given)]
            self.past.save_round(Round(round, [Table((self.options.bot,), dealt)]))

    def _first_deal(self, round: int) -> int:
        return 1 if round == SEARCH else self._most_searched + 1

    def _plan_batch(self) -> None:
        given = self._given[SEARCH]
        # A bot that has done nothing but fault is judged by a whole batch.
        if self.searched < (given if self.always_faults else self._needed):
            return
        if given:
            self._advance(self._needed)
            self.course.append((self._needed, self._params(self.search.best().tolist())))
        if self.search.is_settled or self.always_faults:
            self.lengths[SEARCH] = given
            return
        count = min(max(_BATCH, int(given * _BATCH_SHARE)), self._most_searched - given)
        self._batch.extend(self.search.propose(count).tolist())
        # The next is planned while half of this one is under way, so that no worker waits.
        self._needed = given + (count + 1) // 2

    def _advance(self, count: int) -> None:
        sensitivity = 1.0
        if self._rival_scores:
            # Against a rival that is far stronger or weaker, better params hardly show.
            share = sum(self._rival_scores[:count]) / count
            sensitivity = max(0.1, 2 * share * (1 - share))
        self.search.advance(count, sensitivity)

    def _params(self, point: Sequence[float]) -> dict[str, Number]:
        places = zip(self.options.ranges, point, strict=True)
        return {span.name: span.value_at(place) for span, place in places}

    def _matchup(self, number: int) -> Matchup:
        """The rivals take turns."""
        against = self.options.against
        rivals = [f"rival {against[number % len(against)]}"] if against else []
        return Matchup("first", "second", rivals)

    def _roles(self, number: int) -> list[Lineup]:
        """Who holds each seat, in each match of a deal."""
        return [
            seats for table in self._matchup(number).tables(self.field.teams) for seats in table
        ]

    def _deal(self, round: int, first: dict[str, Number], second: dict[str, Number]) -> Deal:
        number = self._first_deal(round) + self._given[round]
        self._given[round] += 1
        params, roles = {"first": first, "second": second}, self._roles(number)
        bots = dict.fromkeys(params, self.options.bot)
        bots |= {f"rival {name}": name for name in self.options.against}
        lineups = [tuple(bots[role] for role in seats) for seats in roles]
        own_params = [tuple(params.get(role, {}) for role in seats) for seats in roles]
        return Deal(round, number, lineups, own_params)

    def observe(self, played: PlayedDeal) -> None:
        roles = self._roles(played.deal.number)
        faults = self.faults.add(played.outcomes, roles)
        own = faults.pop("first", None), faults.pop("second", None)
        outcomes = [
            replace(outcome, plan=replace(outcome.plan, bots=seats))
            for outcome, seats in zip(played.outcomes, roles, strict=True)
        ]
        duel = Duel(outcomes, self._matchup(played.deal.number), own, rival_faulted=bool(faults))
        self.measure = self.measure.knowing(outcomes)
        self.rival_faults += duel.rival_faulted
        if played.deal.round == CHECK:
            self.checks.append(duel)
            self.check_faults.add(played.outcomes, roles)
            return
        if self.options.against and not self.measure.is_by_score:
            (both,) = duel.matchup.scores_by_rival(outcomes, self.measure)
            self._rival_scores.append(sum(both) / 2)
        score = self.measure.level if duel.rival_faulted else duel.lead(self.measure)
        self.search.tell(score, (own[0] is not None, own[1] is not None))
        self.faulted += filter(None, own)
        self.searched += 1
        self.level += score == self.measure.level

    def follow(self, outcomes_of_deal: Callable[[int], Sequence[Outcome]]) -> bool:
        """Go through a stored run as far as its deals are whole. Gives whether it is at its end."""
        while deal := self.next():
            stored = outcomes_of_deal(deal.number)
            keys = [(outcome.plan.bots, outcome.plan.params) for outcome in stored]
            wanted = list(zip(deal.lineups, deal.params, strict=True))
            if any(key not in keys for key in wanted):
                return False
            self.observe(PlayedDeal(deal, [stored[keys.index(key)] for key in wanted]))
        return True

    @classmethod
    def count(cls, field: Field, options: TuneOptions, drawn: Sequence[Round]) -> int:
        return field.deals * len(field.teams) * (2 if options.against else 1)
