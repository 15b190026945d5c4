"""How much each of a run's whole deals counts toward its ratings.

In a game with no chance, a deal that repeats another move for move is no new evidence. It joins
that deal, and its table's matches weigh as much as the distinct deals alone would. A match in
which no side started is no evidence at all, and takes its deal with it.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from msgspec import Struct, field

from tdarena.core.records import Outcome
from tdarena.ratings.whole_deals import has_no_start, whole_deals
from tdarena.stats.repeats import course_of, stable_hash
from tdarena.store.run import Run
from tdarena.support.text import counted, in_words

#: Short games repeat now and then by chance. Past this share of the deals it is worth a warning.
_MANY_REPEATS = 0.1


class WholeDeal(NamedTuple):
    """Every rotation of one table on one deal."""

    outcomes: list[Outcome]
    #: The deal that it is evidence with: its own, or the first that it repeats.
    deal: int
    weight: float


class Weighing(NamedTuple):
    #: Whole deals that were looked at for repeats, and how many were repeats.
    compared: int = 0
    repeats: int = 0
    #: For each whole deal, the deal that it joins and its weight. Empty with no repeats.
    joins: Sequence[int] = ()
    weights: Sequence[float] = ()

    @property
    def has_many_repeats(self) -> bool:
        return bool(self.repeats) and self.repeats >= _MANY_REPEATS * self.compared

    def deal_of_matches(self, courses: "Courses") -> list[int]:
        """For each match, the deal that it joins. Empty with no repeats."""
        joins = zip(self.joins, courses.matches, strict=False)
        return [deal for deal, matches in joins for _ in range(matches)]

    def warning(self, run: Run) -> str:
        opening = f"opening = {run.settings.opening + 4}"
        cure = f"set {opening}, or pass --opening."
        if run.settings.is_league:
            cure = f"begin another league, with {opening} and another --out."
        return (
            f"{self.repeats:,} of {self.compared:,} deals repeat another move for move, and "
            f"repeats do not narrow the intervals. To vary the deals with random first moves, "
            f"{cure}"
        )


class IntColumn(array):  # type: ignore[type-arg]
    """Whole numbers. A dict of half a million deals would double what the standings need."""

    def __new__(cls, data: bytes = b"") -> "IntColumn":
        return cast(IntColumn, super().__new__(cls, "q", data))


class Courses(Struct):
    """How each whole deal went, to find those that repeat another."""

    deals: IntColumn = field(default_factory=IntColumn)
    tables: IntColumn = field(default_factory=IntColumn)
    courses: IntColumn = field(default_factory=IntColumn)
    matches: IntColumn = field(default_factory=IntColumn)
    compared: int = 0

    def add(self, outcomes: Sequence[Outcome]) -> None:
        course, plan = course_of(outcomes), outcomes[0].plan
        self.compared += course is not None
        self.deals.append(plan.deal)
        self.tables.append(stable_hash(sorted(set(plan.bots))))
        self.courses.append(len(self.deals) if course is None else course)
        self.matches.append(len(outcomes))

    def weigh(self) -> Weighing:
        import numpy as np

        courses = np.array(self.courses)
        order = np.argsort(courses, kind="stable")
        is_first = np.diff(courses[order], prepend=0) != 0
        if not (repeats := len(courses) - int(is_first.sum())):
            return Weighing(self.compared)
        joins = np.array(self.deals)
        joins[order] = joins[order[is_first]][np.cumsum(is_first) - 1]
        table_of = np.unique(self.tables, return_inverse=True)[1]
        weights = np.bincount(table_of[order[is_first]]) / np.bincount(table_of)
        return Weighing(self.compared, repeats, joins.data, weights[table_of].data)


class Evidence:
    """A run's whole deals, each with its weight."""

    def __init__(self, run: Run) -> None:
        self._run = run
        courses = Courses()
        for outcomes in () if run.settings.has_chance else _played(run):
            courses.add(outcomes)
        self.weighing = courses.weigh()

    def __iter__(self) -> Iterator[WholeDeal]:
        joins, weights = iter(self.weighing.joins), iter(self.weighing.weights)
        for outcomes in _played(self._run):
            yield WholeDeal(outcomes, next(joins, outcomes[0].plan.deal), next(weights, 1.0))


def copies_warning(run: Run) -> str | None:
    """One version under two names plays each rotation as it played the last."""
    names = defaultdict(list)
    for entry in run.entries:
        if entry.status == "playing" and entry.fingerprint:
            names[entry.fingerprint].append(entry.name)
    alike = [same for same in names.values() if len(same) > 1]
    first_name = {name: same[0] for same in alike for name in same}
    matches = distinct = 0
    for outcomes in _played(run) if alike else ():
        matches += len(outcomes)
        plays = ((outcome.digest, outcome.plan.bots) for outcome in outcomes)
        distinct += len({(digest, *map(first_name.get, bots, bots)) for digest, bots in plays})
    if distinct == matches:
        return None
    who = "; ".join(f"{in_words(same)} are one bot" for same in alike)
    return (
        f"{who}, so {matches - distinct:,} of the {counted(matches, 'match')} "
        f"{'copies' if matches - distinct == 1 else 'copy'} another move for move."
    )


def _played(run: Run) -> Iterator[list[Outcome]]:
    team_of = run.settings.team_of
    return (deal for deal in whole_deals(run) if not has_no_start(deal, team_of))
