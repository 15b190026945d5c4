"""Between a planner and the store: its deals as numbered plans, and their outcomes back to it."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import trio
from msgspec.structs import replace

from tdarena.books.starts import RunBook
from tdarena.core.records import MatchPlan, MatchRecord, Outcome, TableDeal
from tdarena.formats.planner import Deal, Field, PlayedDeal
from tdarena.formats.registry import AnyPlanner, options_of
from tdarena.runner.plan_queue import PlanQueue
from tdarena.runner.starts import DealStarts
from tdarena.store.shown import read_shown
from tdarena.store.writer import RunWriter

PlannerT = TypeVar("PlannerT", bound=AnyPlanner)

#: A resume may go through a million stored deals, and must be open to interruption meanwhile.
_DEALS_BETWEEN_CHECKPOINTS = 256


@dataclass(slots=True)
class _OpenDeal:
    """A deal that the planner has given, and not yet observed."""

    deal: Deal
    #: By the index of their lineups.
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    #: Records that are stored only if the planner observes the deal.
    held: list[MatchRecord] = field(default_factory=list)
    is_void: bool = False

    @property
    def is_whole(self) -> bool:
        return self.is_void or len(self.outcomes) == len(self.deal.lineups)


def planner_for(run: RunWriter, kind: type[PlannerT]) -> PlannerT:
    out = frozenset(run.contest.disqualified())
    field = replace(Field.of(run.settings, run.playing), disqualified=out)
    return kind(field, options_of(run.settings), run)


class Plans:
    def __init__(self, planner: AnyPlanner, run: RunWriter, book: RunBook | None = None) -> None:
        self.planner = planner
        self._run = run
        self._starts = DealStarts(run, book) if run.settings.book else None
        self._free_numbers = run.free_numbers()
        self._last_stored_deal = run.last_deal()
        self._voided = run.voided()
        self.shown = read_shown(run)
        #: Whether a match is to be played on a deal that a report has shown.
        self.repeats_shown = False
        self._open: deque[_OpenDeal] = deque()
        #: For each match that is ready or under way, its deal and the index of its lineup.
        self._awaited: dict[int, tuple[_OpenDeal, int]] = {}
        self._ready = PlanQueue.of(run.settings)
        #: Matches of the planner's that are stored, be it by now or from before.
        self.stored = 0

    @property
    def under_way(self) -> int:
        return len(self._awaited) - len(self._ready)

    @property
    def are_done(self) -> bool:
        """Ask just after `fill`."""
        return self.planner.is_done or not self._open

    async def fill(self, wanted: int) -> None:
        """Ask the planner for deals until so many plans are ready, or it has none."""
        asked, wanted = 0, wanted + self._ready.look_ahead
        while len(self._ready) < wanted and not self.planner.is_done:
            if (deal := self.planner.next()) is None:
                return
            self._add(deal)
            self._observe_whole_deals()
            asked += 1
            if asked % _DEALS_BETWEEN_CHECKPOINTS == 0:
                await trio.lowlevel.checkpoint()

    def _add(self, deal: Deal) -> None:
        self._open.append(opened := _OpenDeal(deal))
        if self._voided and TableDeal.of(deal.number, deal.lineups[0]) in self._voided:
            opened.is_void = True
            self.stored += len(deal.lineups)
            if self._starts:
                self._starts.pass_over(deal)
            return
        plans = []
        for index, bots in enumerate(deal.lineups):
            params, number = deal.params[index] if deal.params else (), None
            if deal.number <= self._last_stored_deal:
                if outcome := self._run.outcome_of(deal.number, bots, params):
                    opened.outcomes[index] = outcome
                    self.stored += 1
                    continue
                number = self._run.former_number(deal.number, bots, params)
            self.repeats_shown |= self.shown.has(deal.number)
            number = number or (deal.match + index if deal.match else next(self._free_numbers))
            self._awaited[number] = opened, index
            plans.append(
                MatchPlan(number, deal.round, deal.number, bots, len(deal.lineups), params)
            )
        start = self._starts.of(deal, opened.outcomes.values()) if self._starts else None
        for plan in plans:
            self._ready.add(replace(plan, start=start) if start else plan)

    def take(self, most: int, worker: int, workers: int) -> list[MatchPlan]:
        return self._ready.take(most, worker, workers)

    def hand_back(self, plans: Iterable[MatchPlan]) -> None:
        self._ready.hand_back(plans)

    def save_processes(self) -> None:
        """From now on, play in the order that needs the fewest processes at once."""
        if self._run.settings.needs_process_per_seat:
            self._ready.roomy_for = 0

    def receive(self, records: Sequence[MatchRecord]) -> list[MatchRecord]:
        """Let the planner observe what it now can. Gives the records that were stored."""
        holds_back = self.planner.may_stop_early
        for record in records:
            opened, index = self._awaited.pop(record.outcome.plan.number)
            opened.outcomes[index] = record.outcome
            if holds_back:
                opened.held.append(record)
        released = self._observe_whole_deals()
        return released if holds_back else self._store(records)

    def _observe_whole_deals(self) -> list[MatchRecord]:
        released = []
        while self._open and self._open[0].is_whole and not self.planner.is_done:
            whole = self._open.popleft()
            outcomes = [whole.outcomes[index] for index in range(len(whole.outcomes))]
            if self.planner.keeps(played := PlayedDeal(whole.deal, outcomes)):
                released += whole.held
            self.planner.observe(played)
        return self._store(released)

    def _store(self, records: Sequence[MatchRecord]) -> list[MatchRecord]:
        if records:
            self._run.add(records)
            self.stored += len(records)
        return list(records)
