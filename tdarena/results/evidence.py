"""Which of a run's matches count toward its ratings, and for how much."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tdarena.records import AT_START, Outcome
from tdarena.store.run import Run

_Table = frozenset[str]
#: Short games repeat now and then by chance. Past this share of the deals it is worth a warning.
_MANY_REPEATS = 0.1


class WholeDeal(NamedTuple):
    """Every rotation of one table on one deal."""

    outcomes: list[Outcome]
    #: The deal that it is evidence with: its own, or the first that it repeats.
    deal: int
    weight: float


class Evidence:
    """The whole deals among the bots that are still in a run.

    In a game with no chance, a deal that repeats another move for move is no new evidence. It
    joins that deal, and its table's matches weigh as much as the distinct deals alone would.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._first: dict[int, int] = {}
        self._all: Counter[_Table] = Counter()
        self._distinct: Counter[_Table] = Counter()
        #: Deals of a table that were looked at for repeats, and how many were repeats.
        self.compared = self.repeats = 0
        if not run.settings.has_chance:
            self._find_repeats()

    @property
    def warning(self) -> str | None:
        if not self.repeats or self.repeats < _MANY_REPEATS * self.compared:
            return None
        return (
            f"{self.repeats:,} of {self.compared:,} deals repeat another move for move, and "
            "repeats do not narrow the intervals. To vary the deals with random first moves, set "
            f"opening = {self._run.settings.opening + 4}, or pass --opening."
        )

    def _find_repeats(self) -> None:
        for table, outcomes in self._whole():
            is_new = True
            if (course := _course(outcomes)) is not None:
                is_new = course not in self._first
                self._first.setdefault(course, outcomes[0].plan.deal)
                self.compared += 1
                self.repeats += not is_new
            self._all[table] += 1
            self._distinct[table] += is_new

    def __iter__(self) -> Iterator[WholeDeal]:
        for table, outcomes in self._whole():
            deal = outcomes[0].plan.deal
            if self.repeats and table in self._all:
                course = _course(outcomes)
                first = deal if course is None else self._first.get(course, deal)
                yield WholeDeal(outcomes, first, self._distinct[table] / self._all[table])
            else:
                yield WholeDeal(outcomes, deal, 1.0)

    def _whole(self) -> Iterator[tuple[_Table, list[Outcome]]]:
        playing = set(self._run.playing)
        for _, of_deal in itertools.groupby(self._run.outcomes_by_deal(), lambda it: it.plan.deal):
            tables = defaultdict(list)
            for outcome in of_deal:
                tables[frozenset(outcome.plan.bots)].append(outcome)
            for table, outcomes in tables.items():
                if len(outcomes) >= outcomes[0].plan.rotations and table <= playing:
                    yield table, outcomes


def _course(outcomes: list[Outcome]) -> int | None:
    """How a deal went, as a number that is only compared within this process."""
    if any(fault.move == AT_START for outcome in outcomes for fault in outcome.faults):
        return None  # a bot that does not start has played no game to repeat
    return hash(tuple((it.plan.bots, it.digest, it.places) for it in outcomes))
