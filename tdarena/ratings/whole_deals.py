"""Reading a run's whole deals: all at once, or a league's as they come."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from tdarena.core.records import AT_START, Outcome
from tdarena.core.settings import seed_hash
from tdarena.store.run import Run

#: A deal with more matches than this is sorted into tables by SQLite, which can use the disk.
_MOST_HELD = 4096
_NO_END = 1 << 62
#: The seed's hash, the season, and how many matches were set aside and names changed.
_Origin = tuple[str, int, int, int]
_deal_of = attrgetter("plan.deal")


def whole_deals(run: Run) -> Iterator[list[Outcome]]:
    """Every rotation of one table of rated bots on one deal, in the order of the deals."""
    rated = _rated(run)
    for deal, of_deal in itertools.groupby(run.outcomes_by_deal(), _deal_of):
        for outcomes in _tables(run, deal, of_deal):
            plan = outcomes[0].plan
            if len(outcomes) >= plan.rotations and rated.issuperset(plan.bots):
                yield outcomes


def has_no_start(outcomes: Iterable[Outcome], team_of: Sequence[int]) -> bool:
    """Whether no side started in one of these matches."""
    for outcome in outcomes:
        if outcome.faults:
            absent = {team_of[fault.seat] for fault in outcome.faults if fault.move == AT_START}
            if absent.issuperset(team_of):
                return True
    return False


class Cursor(Struct):
    """How far a run has been read. Only in a league can reading go on from there.

    A league plays each deal at one table, once, so a whole deal is final. They do not become
    whole in order, and some never do: those are the gaps, which are looked at each time.
    """

    #: What must not change for reading to go on. None until a league has been read.
    origin: _Origin | None = None
    last_deal: int = 0
    #: The first and last deal of each.
    gaps: list[tuple[int, int]] = []
    #: Those of the whole deals, be their bots rated or not.
    matches: int = 0
    was_rated: dict[str, bool] = {}

    def can_go_on(self, run: Run) -> bool:
        """Whether all that was read still stands."""
        if not run.settings.is_league or self.origin != _origin(run):
            return False
        rated = _rated(run)
        if any((bot in rated) != was for bot, was in self.was_rated.items()):
            return False
        in_gaps = sum(run.count_of_deals(*gap) for gap in self.gaps)
        return run.count_of_deals(1, self.last_deal) - in_gaps == self.matches

    def read(self, run: Run) -> Iterator[list[Outcome]]:
        """The `whole_deals` that it has not yet given. Take them all, or drop the cursor."""
        if not run.settings.is_league:
            yield from whole_deals(run)
            return
        rated, spans = _rated(run), [*self.gaps, (self.last_deal + 1, _NO_END)]
        self.origin, self.gaps = None, []
        for first, last in spans:
            expected = first
            for deal, of_deal in itertools.groupby(run.outcomes_of_deals(first, last), _deal_of):
                outcomes = list(of_deal)
                plan = outcomes[0].plan
                if len(outcomes) < plan.rotations:
                    continue
                if expected < deal:
                    self.gaps.append((expected, deal - 1))
                expected, self.last_deal = deal + 1, max(self.last_deal, deal)
                self.matches += len(outcomes)
                self.was_rated.update((bot, bot in rated) for bot in plan.bots)
                if rated.issuperset(plan.bots):
                    yield outcomes
            if expected <= last < _NO_END:
                self.gaps.append((expected, last))
        self.origin = _origin(run)


def _origin(run: Run) -> _Origin:
    seed, season = seed_hash(run.settings.seed), run.settings.season
    return seed, season, run.count_superseded(), run.contest.renamings


def _rated(run: Run) -> set[str]:
    return {entry.name for entry in run.entries if entry.is_rated}


def _tables(run: Run, deal: int, of_deal: Iterator[Outcome]) -> Iterable[list[Outcome]]:
    tables = defaultdict(list)
    for outcome in itertools.islice(of_deal, _MOST_HELD):
        tables[_table_of(outcome)].append(outcome)
    if next(of_deal, None) is None:
        return tables.values()
    ordered = itertools.groupby(run.outcomes_by_table(deal), _table_of)
    return (list(outcomes) for _, outcomes in ordered)


def _table_of(outcome: Outcome) -> frozenset[str]:
    return frozenset(outcome.plan.bots)
