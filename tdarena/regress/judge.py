"""The planner of a sequential test: it takes whole deals in schedule order until it knows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from tdarena.planners.planner import Deal, Schedule
from tdarena.records import Fault, MatchRecord, Outcome
from tdarena.settings import Settings
from tdarena.stats.sprt import Question, Sprt, deal_score

#: A baseline keeps faulting once it has spoilt this many deals, and this share of all.
_SPOILT_DEALS = 3
_SPOILT_SHARE = 0.05


class Judge:
    def __init__(
        self, settings: Settings, candidate: str, baseline: str, question: Question, max_faults: int
    ) -> None:
        self.candidate = candidate
        self.baseline = baseline
        self.test = Sprt(question)
        self._max_faults = max_faults
        self._most_deals = settings.deals
        self._lineups = [
            tuple(candidate if team == side else baseline for team in settings.team_of)
            for side in range(len(settings.teams))
        ]
        #: Deals that have been judged, and those of them that the baseline's faults spoilt.
        self.deals = 0
        self.spoilt: set[int] = set()
        self.faults = 0
        #: For each bot, its first fault and the match that it was in.
        self.first_fault: dict[str, tuple[int, Fault]] = {}
        self._early: defaultdict[int, list[MatchRecord]] = defaultdict(list)

    @property
    def stop(self) -> Literal["faults", "baseline", "strength", "budget"] | None:
        """Why no more deals are needed."""
        if self.faults > self._max_faults:
            return "faults"
        if len(self.spoilt) >= max(_SPOILT_DEALS, _SPOILT_SHARE * self.deals):
            return "baseline"
        if self.test.verdict:
            return "strength"
        return "budget" if self.deals >= self._most_deals else None

    def schedule(self) -> Schedule:
        return (Deal(0, number, self._lineups) for number in range(1, self._most_deals + 1))

    def in_order(self, records: list[MatchRecord]) -> list[MatchRecord]:
        """Judge what can now be judged, and give those records, to be stored.

        Taking deals as they finish would favour the quick ones, and with them one verdict.
        """
        for record in records:
            self._early[record.outcome.plan.deal].append(record)
        judged = []
        while not self.stop and len(self._early.get(self.deals + 1, ())) == len(self._lineups):
            deal = sorted(self._early.pop(self.deals + 1), key=lambda it: it.outcome.plan.number)
            self.hear([record.outcome for record in deal])
            judged += deal
        return judged

    def hear(self, deal: Sequence[Outcome]) -> None:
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
            self.test.add(self.score(deal))

    def score(self, deal: Sequence[Outcome]) -> float:
        return deal_score(((it.plan.bots, it.places) for it in deal), self.candidate)
