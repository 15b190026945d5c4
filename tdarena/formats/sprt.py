"""The SPRT of `regress`: a candidate against a baseline, deal after deal, until it knows.

Deals are judged in schedule order. Taking them as they finish would favour the quick ones, and
with them one verdict.
"""

from collections.abc import Sequence
from typing import Literal, Self

from tdarena.core.records import Outcome, Round
from tdarena.formats.draws.faults import FaultCount
from tdarena.formats.draws.matchup import Matchup
from tdarena.formats.draws.tally import Tally
from tdarena.formats.planner import Deal, Field, Options, Past, Planner, PlayedDeal
from tdarena.stats.excess import is_in_excess
from tdarena.stats.normalized import DealScale
from tdarena.stats.repeats import Repeats, course_of
from tdarena.stats.rivals import Rivals
from tdarena.stats.sprt import Question, Sprt

#: The other bots keep faulting once they have spoilt this many deals, and this share of all.
_SPOILT_DEALS = 3
_SPOILT_SHARE = 0.05


class SprtOptions(Options, frozen=True):
    candidate: str
    baseline: str
    #: None if the run did not record it.
    question: Question | None
    max_faults: int = 0
    against: tuple[str, ...] = ()

    @property
    def matchup(self) -> Matchup:
        return Matchup(self.candidate, self.baseline, self.against)

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        """Another question can be put to the same deals."""
        return ["candidate", "baseline", "against"]


def scale_of(field: Field) -> DealScale:
    return DealScale(len(field.teams), field.measure.is_by_score)


class SprtPlanner(Planner[SprtOptions]):
    format = "regress"
    options_type = SprtOptions
    may_stop_early = True

    def __init__(self, field: Field, options: SprtOptions, past: Past) -> None:
        super().__init__(field, options, past)
        self.candidate = options.candidate
        self.baseline = options.baseline
        self.matchup = options.matchup
        self._question = options.question or Question()
        self._measure = field.measure
        self.test = Sprt(self._question, scale_of(field))
        self.tally = Tally(self.candidate)
        self.repeats = Repeats()
        self._rivals = Rivals(len(options.against))
        self._tables = self.matchup.tables(field.teams)
        self._given = 0
        self._played: list[Sequence[Outcome]] = []
        #: Deals that have been judged, and those of them that another bot's faults spoilt.
        self.deals = 0
        self.spoilt: set[int] = set()
        self.faults = FaultCount(has_bank=field.has_bank)

    def is_short_of_time(self, bot: str) -> bool:
        """Whether one of the two loses on time more than the other, beyond chance."""
        # Head to head, the baseline holds every side but one.
        share = 0.5 if self.matchup.rivals else 1 / len(self.field.teams)
        ours, theirs = (self.faults.losses_on_time[it] for it in (self.candidate, self.baseline))
        if bot == self.candidate:
            return ours > self.options.max_faults and is_in_excess(ours, theirs, share)
        return theirs > 0 and is_in_excess(theirs, ours, 1 - share)

    @property
    def stop(self) -> Literal["faults", "spoilt", "strength", "repeats", "rivals", "budget"] | None:
        """Why no more deals are needed."""
        if self.faults.of_bot[self.candidate] > self.options.max_faults:
            return "faults"
        if self.is_short_of_time(self.candidate):
            return "faults"
        if len(self.spoilt) >= max(_SPOILT_DEALS, _SPOILT_SHARE * self.deals):
            return "spoilt"
        if self.test.verdict:
            return "strength"
        if self.repeats.is_saturated:
            return "repeats"
        if self._rivals.are_lopsided:
            return "rivals"
        return "budget" if self.deals >= self.field.deals else None

    @property
    def is_done(self) -> bool:
        return self.stop is not None

    def next(self) -> Deal | None:
        earlier, table = divmod(self._given, len(self._tables))
        if earlier >= self.field.deals:
            return None
        self._given += 1
        return Deal(0, earlier + 1, self._tables[table])

    def observe(self, played: PlayedDeal) -> None:
        self._played.append(played.outcomes)
        if len(self._played) == len(self._tables):
            self._judge(self._played)
            self._played.clear()

    def _judge(self, tables: Sequence[Sequence[Outcome]]) -> None:
        deal = [outcome for table in tables for outcome in table]
        self.deals += 1
        if others := sorted(self.faults.add(deal).keys() - {self.candidate}):
            self.spoilt.add(self.deals)  # or another's fault would count as strength
            self.faults.spoilt_by.update(others)
            return
        for table in tables:
            self.tally.add(table)
        self.repeats.add(None if self.field.has_chance else course_of(deal))
        self._measure = measure = self._measure.knowing(deal)
        if self.matchup.rivals and not measure.is_by_score:
            self._rivals.add(self.matchup.scores_by_rival(deal, measure))
            # What lead an Elo gives depends on the rivals. What a normalised Elo gives does not.
            if (question := self._question).model == "logistic":
                self.test.aim(*map(self._rivals.equivalent, (question.elo0, question.elo1)))
        self.test.add(self.matchup.score(deal, measure), self.repeats.design_effect)

    @classmethod
    def count(cls, field: Field, options: SprtOptions, drawn: Sequence[Round]) -> int:
        return field.deals * sum(map(len, options.matchup.tables(field.teams)))
