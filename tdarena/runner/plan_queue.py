"""The order in which matches are given to the workers. No result depends on it."""

import math
import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence

from tdarena.core.records import MatchPlan
from tdarena.core.settings import Settings, is_confined

#: A worker keeps this many processes with ease, so no order saves it any starts.
_FEW_PROCESSES = 32
#: Few deals of a window are whole before its last pass, so it lasts only so many seconds.
_WINDOW_SECONDS = 2, 20
_FEWEST_IN_WINDOW, _MOST_IN_WINDOW = 16, 20_000


class PlanQueue:
    """Schedule order, or where that needs too many processes, passes.

    The next window of plans is then played in passes: the first rotation of all its deals, table
    by table, then the second, and so on. One process of a bot can play a whole pass, unless tables
    share deals, and then it plays all that the window has of one table. Each worker is given an
    unbroken stretch of this order.
    """

    def __init__(self, roomy_for: int | None = None) -> None:
        #: How many processes a window may need, and keep its order. With None there are no windows.
        self.roomy_for = roomy_for
        self._plans: deque[MatchPlan] = deque()
        self._window: deque[MatchPlan] = deque()
        self._stretches: dict[int, deque[MatchPlan]] = {}
        #: Which worker was given each match of the window. It has the processes for it.
        self._given_to: dict[int, int] = {}
        self._stretch_size = self._window_size = 0
        self._next_window_size = _FEWEST_IN_WINDOW
        self._began = self._opened_at = time.monotonic()

    @classmethod
    def of(cls, settings: Settings) -> "PlanQueue":
        # Elsewhere a worker keeps a process for each seat of each bot, unless it lacks the room.
        may_need_many = is_confined(settings.isolation) or settings.shares_deals
        return cls(_FEW_PROCESSES if settings.needs_process_per_seat and may_need_many else None)

    @property
    def look_ahead(self) -> int:
        """How many plans it would like to hold, beyond those that the workers need now."""
        return 0 if self.roomy_for is None else self._next_window_size

    def __len__(self) -> int:
        return len(self._plans) + len(self._window) + sum(map(len, self._stretches.values()))

    def add(self, plan: MatchPlan) -> None:
        self._plans.append(plan)

    def hand_back(self, plans: Iterable[MatchPlan]) -> None:
        unowned = self._plans if self.roomy_for is None else self._window
        for plan in reversed(list(plans)):
            worker = self._given_to.get(plan.number)
            (unowned if worker is None else self._stretches[worker]).appendleft(plan)

    def take(self, most: int, worker: int, workers: int) -> list[MatchPlan]:
        if self.roomy_for is None:
            return _first(self._plans, most)
        own = self._stretches.setdefault(worker, deque())
        if not own and not self._window:
            longest = max(self._stretches.values(), key=len)
            own.extendleft(longest.pop() for _ in range((len(longest) + 1) // 2))
            if not own and self._plans:
                self._open_window(workers, self.roomy_for)
        if not own:
            own += _first(self._window, max(most, self._stretch_size))
        batch = _first(own, most)
        if self._stretch_size:
            self._given_to.update((plan.number, worker) for plan in batch)
        return batch

    def _open_window(self, workers: int, roomy_for: int) -> None:
        now = time.monotonic()
        if self._window_size:
            shortest, longest = _WINDOW_SECONDS
            seconds = min(max(shortest, (now - self._began) / 3), longest)
            fits = self._window_size * seconds / max(now - self._opened_at, 1e-3)
            size = math.ceil(min(fits, 8 * self._next_window_size, _MOST_IN_WINDOW))
            self._next_window_size = max(size, _FEWEST_IN_WINDOW)
        plans = _first(self._plans, len(self._plans))
        self._opened_at, self._window_size, self._stretch_size = now, len(plans), 0
        self._given_to.clear()
        # Schedule order is best where it costs nothing: a test that may stop early plays no more.
        if _processes_needed(plans) > roomy_for:
            plans, self._stretch_size = in_passes(plans), math.ceil(len(plans) / workers)
        self._window += plans


def in_passes(plans: Sequence[MatchPlan]) -> list[MatchPlan]:
    tables: dict[frozenset[str], int] = {}
    rotations: Counter[tuple[int, int]] = Counter()

    def place(plan: MatchPlan) -> tuple[int, int]:
        table = tables.setdefault(frozenset(plan.bots), len(tables))
        rotations[table, plan.deal] += 1
        return rotations[table, plan.deal], table

    return sorted(plans, key=place)


def _processes_needed(plans: Sequence[MatchPlan]) -> int:
    """In any order, a bot needs a process for each seat that it has in one deal."""
    most: Counter[str] = Counter()
    for (bot, _), seats in Counter((bot, plan.deal) for plan in plans for bot in plan.bots).items():
        most[bot] = max(most[bot], seats)
    return most.total()


def _first(plans: deque[MatchPlan], most: int) -> list[MatchPlan]:
    return [plans.popleft() for _ in range(min(most, len(plans)))]
