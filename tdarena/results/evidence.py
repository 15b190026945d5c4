"""Which of a run's matches count toward its ratings, and for how much."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from tdarena.records import AT_START, Outcome
from tdarena.stats.repeats import course_of
from tdarena.store.run import Run
from tdarena.text import counted

_Table = frozenset[str]
#: Short games repeat now and then by chance. Past this share of the deals it is worth a warning.
_MANY_REPEATS = 0.1
#: A deal with more matches than this is sorted into tables by SQLite, which can use the disk.
_MOST_HELD = 4096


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
    A match in which no side started is no evidence at all, and takes its deal with it.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        #: For each of `_played`, the deal that it joins and its weight. Empty with no repeats.
        self._joins: Iterable[int] = ()
        self._weights: Iterable[float] = ()
        self._team_of = run.settings.team_of
        #: Deals of a table that were looked at for repeats, and how many were repeats.
        self.compared = self.repeats = 0
        if not run.settings.has_chance:
            self._find_repeats()

    @property
    def has_many_repeats(self) -> bool:
        return bool(self.repeats) and self.repeats >= _MANY_REPEATS * self.compared

    def repeats_warning(self) -> str:
        return (
            f"{self.repeats:,} of {self.compared:,} deals repeat another move for move, and "
            "repeats do not narrow the intervals. To vary the deals with random first moves, "
            f"set opening = {self._run.settings.opening + 4}, or pass --opening."
        )

    def copies_warning(self) -> str | None:
        """One version under two names plays each rotation as it played the last."""
        names = defaultdict(list)
        for entry in self._run.entries:
            if entry.status == "playing" and entry.fingerprint:
                names[entry.fingerprint].append(entry.name)
        alike = [same for same in names.values() if len(same) > 1]
        first_name = {name: same[0] for same in alike for name in same}
        matches = distinct = 0
        for _, outcomes in self._played() if alike else ():
            matches += len(outcomes)
            seated = (
                (it.digest, *map(first_name.get, it.plan.bots, it.plan.bots)) for it in outcomes
            )
            distinct += len(set(seated))
        if distinct == matches:
            return None
        who = "; ".join(f"{', '.join(same[:-1])} and {same[-1]} are one bot" for same in alike)
        return (
            f"{who}, so {matches - distinct:,} of the {counted(matches, 'match', 'matches')} "
            f"{'copies' if matches - distinct == 1 else 'copy'} another move for move."
        )

    def _find_repeats(self) -> None:
        """In arrays, since a dict of half a million deals would double what the standings need."""
        import numpy as np

        deals, tables, courses = array("q"), array("q"), array("q")
        for table, outcomes in self._played():
            course = course_of(outcomes)
            self.compared += course is not None
            deals.append(outcomes[0].plan.deal)
            tables.append(hash(table))
            courses.append(len(deals) if course is None else course)
        order = np.argsort(courses, kind="stable")
        is_first = np.diff(np.asarray(courses)[order], prepend=0) != 0
        self.repeats = len(deals) - int(is_first.sum())
        if self.repeats:
            joins = np.asarray(deals)  # a view, so this rewrites `deals`
            joins[order] = joins[order[is_first]][np.cumsum(is_first) - 1]
            table_of = np.searchsorted(np.unique(tables), tables)
            weights = np.bincount(table_of[order[is_first]]) / np.bincount(table_of)
            self._joins, self._weights = deals, weights[table_of].data

    def __iter__(self) -> Iterator[WholeDeal]:
        joins, weights = iter(self._joins), iter(self._weights)
        for _, outcomes in self._played():
            yield WholeDeal(outcomes, next(joins, outcomes[0].plan.deal), next(weights, 1.0))

    def unstarted(self) -> Iterator[Outcome]:
        """The matches of the deals that are left out because no side started."""
        if self._has_no_start(self._run.faulted_outcomes()):
            for _, outcomes in self._whole():
                yield from outcomes if self._has_no_start(outcomes) else ()

    def _played(self) -> Iterator[tuple[_Table, list[Outcome]]]:
        return (it for it in self._whole() if not self._has_no_start(it[1]))

    def _whole(self) -> Iterator[tuple[_Table, list[Outcome]]]:
        rated = {entry.name for entry in self._run.entries if entry.is_rated}
        for deal, of_deal in itertools.groupby(
            self._run.outcomes_by_deal(), attrgetter("plan.deal")
        ):
            for table, outcomes in self._tables(deal, of_deal):
                if len(outcomes) >= outcomes[0].plan.rotations and table <= rated:
                    yield table, outcomes

    def _tables(
        self, deal: int, of_deal: Iterator[Outcome]
    ) -> Iterable[tuple[_Table, list[Outcome]]]:
        tables = defaultdict(list)
        for outcome in itertools.islice(of_deal, _MOST_HELD):
            tables[_table_of(outcome)].append(outcome)
        if next(of_deal, None) is None:
            return tables.items()
        ordered = itertools.groupby(self._run.outcomes_by_table(deal), _table_of)
        return ((table, list(outcomes)) for table, outcomes in ordered)

    def _has_no_start(self, outcomes: Iterable[Outcome]) -> bool:
        team_of = self._team_of
        for outcome in outcomes:
            if outcome.faults:
                absent = {team_of[it.seat] for it in outcome.faults if it.move == AT_START}
                if absent.issuperset(team_of):
                    return True
        return False


def _table_of(outcome: Outcome) -> _Table:
    return frozenset(outcome.plan.bots)
