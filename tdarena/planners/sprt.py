"""The SPRT of `regress`: a candidate against a baseline, deal after deal, until it knows.

Deals are judged in schedule order. Taking them as they finish would favour the quick ones, and
with them one verdict.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import asdict

from tdarena.planners.planner import Deal, Field, Options, Past, Planner, PlayedDeal
from tdarena.records import Fault, Outcome, Round
from tdarena.settings import team_of_seats
from tdarena.stats.repeats import Repeats, course_of
from tdarena.stats.sprt import GAIN, Question, Sprt, deal_score

#: A baseline keeps faulting once it has spoilt this many deals, and this share of all.
_SPOILT_DEALS = 3
_SPOILT_SHARE = 0.05


class SprtOptions(Options, frozen=True):
    """All are unset in a run of store format 1, which did not keep them."""

    candidate: str = ""
    baseline: str = ""
    question: Question | None = None
    max_faults: int = 0


class SprtPlanner(Planner[SprtOptions]):
    format = "regress"
    title = "regression test"
    options_type = SprtOptions
    is_for_files = False
    may_stop_early = True

    def __init__(self, field: Field, options: SprtOptions, past: Past) -> None:
        super().__init__(field, options, past)
        self.candidate = options.candidate
        self.baseline = options.baseline
        self.test = Sprt(options.question or Question())
        self.repeats = Repeats()
        sides = team_of_seats(field.teams)
        self._lineups = [
            tuple(self.candidate if side == own else self.baseline for side in sides)
            for own in range(len(field.teams))
        ]
        self._given = 0
        #: Deals that have been judged, and those of them that the baseline's faults spoilt.
        self.deals = 0
        self.spoilt: set[int] = set()
        self.faults = 0
        #: For each bot, its first fault and the match that it was in.
        self.first_fault: dict[str, tuple[int, Fault]] = {}

    @property
    def stop(self) -> Literal["faults", "baseline", "strength", "repeats", "budget"] | None:
        """Why no more deals are needed."""
        if self.faults > self.options.max_faults:
            return "faults"
        if len(self.spoilt) >= max(_SPOILT_DEALS, _SPOILT_SHARE * self.deals):
            return "baseline"
        if self.test.verdict:
            return "strength"
        if self.repeats.is_saturated:
            return "repeats"
        return "budget" if self.deals >= self.field.deals else None

    @property
    def is_done(self) -> bool:
        return self.stop is not None

    def next(self) -> Deal | None:
        if self._given >= self.field.deals:
            return None
        self._given += 1
        return Deal(0, self._given, self._lineups)

    def observe(self, played: PlayedDeal) -> None:
        deal = played.outcomes
        self.deals += 1
        for outcome in deal:
            for fault in outcome.faults:
                bot = outcome.plan.bots[fault.seat]
                self.first_fault.setdefault(bot, (outcome.plan.number, fault))
                if bot == self.candidate:
                    self.faults += 1
                else:
                    self.spoilt.add(self.deals)
        if self.deals not in self.spoilt:  # or the baseline's fault would count as strength
            self.repeats.add(None if self.field.has_chance else course_of(deal))
            self.test.add(self.score(deal), self.repeats.design_effect)

    def score(self, deal: Sequence[Outcome]) -> float:
        return deal_score(((it.plan.bots, it.places) for it in deal), self.candidate)

    def status(self) -> str:
        low, high = self.test.question.bounds
        return f"LLR {self.test.llr:+.2f} ({low:+.2f} to {high:+.2f})"

    @classmethod
    def count(cls, field: Field, options: SprtOptions, drawn: Sequence[Round]) -> int:
        return field.deals * len(field.teams)

    @classmethod
    def command(cls, options: SprtOptions, deals: int) -> list[str]:
        start, question = "tdarena regress CANDIDATE BASELINE", options.question
        budget = f"--max-deals {deals}"
        if question is None:
            unknown = "# This run does not record its question. Add any --gain, --elo0 or the like."
            return [f"{unknown}\n{start}", budget]
        usual = GAIN if (question.elo0, question.elo1) == (GAIN.elo0, GAIN.elo1) else Question()
        flags = ["--gain"] if usual == GAIN else []
        flags += [
            f"--{key} {value:.15g}"
            for key, value in asdict(question).items()
            if value != getattr(usual, key)
        ]
        flags += [f"--max-faults {options.max_faults}"] if options.max_faults else []
        return [start, *flags, budget]

    @classmethod
    def fixed_keys(cls, then: SprtOptions, now: SprtOptions) -> Sequence[str]:
        """Another question can be put to the same deals."""
        return ["candidate", "baseline"] if then.candidate else []

    @classmethod
    def objection(cls, known: Sequence[str], now: Sequence[str], folder: Path) -> str | None:
        return None if set(now) == set(known) else f"{folder} tested {' and '.join(known)}."
