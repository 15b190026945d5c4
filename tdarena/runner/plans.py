"""From a format's deals to numbered plans for the matches that are not stored yet."""

from collections import deque
from collections.abc import Iterable

from tdarena.planners.planner import Deal, Schedule
from tdarena.records import MatchPlan
from tdarena.store.writer import RunWriter


class Plans:
    def __init__(self, schedule: Schedule, run: RunWriter) -> None:
        self._schedule = schedule
        self._run = run
        self._free_numbers = run.free_numbers()
        self._last_stored_deal = run.last_deal()
        self._ready: deque[MatchPlan] = deque()
        self._is_waiting = self._is_exhausted = False
        #: Plans that were taken, and are neither stored nor handed back.
        self.under_way = 0
        #: Matches of the schedule that were found stored.
        self.skipped = 0

    @property
    def are_done(self) -> bool:
        return self._is_exhausted and not self._ready and not self.under_way

    def take(self, most: int) -> list[MatchPlan]:
        """The next plans. There are none while the format waits for those under way."""
        while len(self._ready) < most and not self._is_exhausted:
            if self._is_waiting and (self._ready or self.under_way):
                break
            self._is_waiting = False
            try:
                deal = next(self._schedule)
            except StopIteration:
                self._is_exhausted = True
                break
            if deal is None:
                self._is_waiting = True
            else:
                self._add(deal)
        taken = [self._ready.popleft() for _ in range(min(most, len(self._ready)))]
        self.under_way += len(taken)
        return taken

    def _add(self, deal: Deal) -> None:
        for bots in deal.lineups:
            number = None
            if deal.number <= self._last_stored_deal:
                if self._run.outcome_of(deal.number, bots, ()):
                    self.skipped += 1
                    continue
                number = self._run.former_number(deal.number, bots, ())
            number = number or next(self._free_numbers)
            self._ready.append(MatchPlan(number, deal.round, deal.number, bots, len(deal.lineups)))

    def hand_back(self, plans: Iterable[MatchPlan]) -> None:
        for plan in reversed(list(plans)):
            self._ready.appendleft(plan)
            self.under_way -= 1
