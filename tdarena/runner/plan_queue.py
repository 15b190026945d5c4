"""The order in which matches are given to the workers. No result depends on it."""

import math
import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence

from tdarena.core.records import MatchPlan

#: A worker keeps this many processes with ease, so no order saves it any starts.
_FEW_PROCESSES = 32
#: Few deals of a window are whole before its last pass, so it lasts only so many seconds.
_WINDOW_SECONDS = 2, 20
_MOST_IN_WINDOW = 20_000


class PlanQueue:
    """Schedule order."""

    #: How many plans it would like to hold, beyond those that the workers need now.
    look_ahead = 0

    def __init__(self) -> None:
        self._plans: deque[MatchPlan] = deque()

    def __len__(self) -> int:
        return len(self._plans)

    def add(self, plan: MatchPlan) -> None:
        self._plans.append(plan)

    def hand_back(self, plans: Iterable[MatchPlan]) -> None:
        self._plans.extendleft(reversed(list(plans)))

    def take(self, most: int, worker: int, workers: int) -> list[MatchPlan]:
        return _first(self._plans, most)


class ReuseQueue(PlanQueue):
    """An order that starts few processes when none may see a deal twice.

    The next window of plans is played in passes: the first rotation of all its deals, table by
    table, then the second, and so on. One process of a bot can play a whole pass, unless tables
    share deals, and then it plays all that the window has of one table. Each worker is given an
    unbroken stretch of this order.
    """

    def __init__(self) -> None:
        super().__init__()
        self.look_ahead = 16
        self._window: deque[MatchPlan] = deque()
        self._stretches: dict[int, deque[MatchPlan]] = {}
        #: Which worker was given each match of the window. It has the processes for it.
        self._given_to: dict[int, int] = {}
        self._stretch_size = self._window_size = 0
        self._began = self._opened_at = time.monotonic()

    def __len__(self) -> int:
        return len(self._plans) + len(self._window) + sum(map(len, self._stretches.values()))

    def hand_back(self, plans: Iterable[MatchPlan]) -> None:
        for plan in reversed(list(plans)):
            worker = self._given_to.get(plan.number)
            (self._window if worker is None else self._stretches[worker]).appendleft(plan)

    def take(self, most: int, worker: int, workers: int) -> list[MatchPlan]:
        own = self._stretches.setdefault(worker, deque())
        if not own and not self._window:
            longest = max(self._stretches.values(), key=len)
            own.extendleft(longest.pop() for _ in range((len(longest) + 1) // 2))
            if not own and self._plans:
                self._open_window(workers)
        if not own:
            own += _first(self._window, max(most, self._stretch_size))
        batch = _first(own, most)
        if self._stretch_size:
            self._given_to.update((plan.number, worker) for plan in batch)
        return batch

    def _open_window(self, workers: int) -> None:
        now = time.monotonic()
        if self._window_size:
            shortest, longest = _WINDOW_SECONDS
            seconds = min(max(shortest, (now - self._began) / 3), longest)
            fits = self._window_size * seconds / max(now - self._opened_at, 1e-3)
            self.look_ahead = math.ceil(min(fits, 8 * self.look_ahead, _MOST_IN_WINDOW))
        plans = _first(self._plans, len(self._plans))
        self._opened_at, self._window_size, self._stretch_size = now, len(plans), 0
        self._given_to.clear()
        # Schedule order is best where it costs nothing: a test that may stop early plays no more.
        if _processes_needed(plans) > _FEW_PROCESSES:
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
    for (bot, _), seats in Counter((bot, it.deal) for it in plans for bot in it.bots).items():
        most[bot] = max(most[bot], seats)
    return most.total()


def _first(plans: deque[MatchPlan], most: int) -> list[MatchPlan]:
    return [plans.popleft() for _ in range(min(most, len(plans)))]
