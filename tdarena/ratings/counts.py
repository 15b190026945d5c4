"""All that the standings need of a run's matches, under the names that the store has."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields

from msgspec import Struct, field

from tdarena.core.measure import Measure
from tdarena.core.records import Fault, Outcome
from tdarena.ratings.evidence import Courses
from tdarena.ratings.whole_deals import Cursor, has_no_start
from tdarena.stats.results import Results
from tdarena.stats.score_sheet import ScoreSheet
from tdarena.store.run import Run

#: Each seat's side, or None if all play alone.
_Teams = Sequence[int] | None


@dataclass(slots=True)
class Totals:
    matches: int = 0
    #: Matches in which no other bot placed as well.
    wins: int = 0
    #: Matches in which it shared first place with a bot of another side.
    draws: int = 0
    faults: int = 0
    faulted_matches: int = 0
    asked: int = 0
    total_us: int = 0
    slowest_us: int = 0
    cpu_us: int = 0

    @property
    def mean_us(self) -> float:
        """Of a move."""
        return self.total_us / max(1, self.asked)

    def add(self, other: "Totals") -> None:
        for name in (total.name for total in fields(self)):
            ours, theirs = getattr(self, name), getattr(other, name)
            setattr(self, name, max(ours, theirs) if name == "slowest_us" else ours + theirs)


class FaultsOfKind(Struct):
    """One bot's faults of one kind, with the first and its match."""

    match: int
    first: Fault
    count: int = 0


class Counts(Struct):
    cursor: Cursor = field(default_factory=Cursor)
    #: Each match at its full weight. `courses` says which repeat others.
    results: Results = field(default_factory=Results)
    #: The same matches, if they are to be rated by score.
    scores: ScoreSheet | None = None
    courses: Courses = field(default_factory=Courses)
    totals_of: dict[str, Totals] = {}
    deals_of: dict[str, int] = {}
    #: By bot and kind.
    faults: dict[tuple[str, str], FaultsOfKind] = {}
    capped: int = 0
    endings: dict[str, int] = {}
    #: The matches of the deals that are left out because no side started, and their bots.
    unstarted: int = 0
    absent: set[str] = set()

    def __post_init__(self) -> None:
        self.totals_of = defaultdict(Totals, self.totals_of)
        self.deals_of = Counter(self.deals_of)
        self.endings = Counter(self.endings)

    @classmethod
    def by(cls, measure: Measure) -> "Counts":
        return cls(scores=ScoreSheet() if measure.is_by_score else None)

    def serves(self, run: Run, measure: Measure) -> bool:
        """Whether they need only be brought up to date."""
        return (self.scores is not None) == measure.is_by_score and self.cursor.can_go_on(run)

    def read(self, run: Run) -> None:
        """Count the deals that are new since the cursor."""
        settings, team_of = run.settings, run.settings.team_of
        teams = team_of if len(settings.teams) < settings.players else None
        for outcomes in self.cursor.read(run):
            table = set(outcomes[0].plan.bots)
            if has_no_start(outcomes, team_of):
                self.unstarted += len(outcomes)
                self.absent |= table
                for outcome in outcomes:
                    self._group_faults(outcome)
                continue
            if not settings.has_chance:
                self.courses.add(outcomes)
            for bot in table:
                self.deals_of[bot] += 1
            for outcome in outcomes:
                self._add_outcome(outcome, teams)

    def add(
        self,
        deal: int,
        bots: Sequence[str],
        places: Sequence[float],
        teams: _Teams,
        faulted: Collection[int] = (),
    ) -> None:
        """`faulted` are seats."""
        self.results.add(deal, bots, places, teams)
        totals_of, best = self.totals_of, min(places)
        for bot in set(bots):
            totals_of[bot].matches += 1
        leader = bots[places.index(best)]
        if places.count(best) == 1 or all(
            bot == leader or place != best for bot, place in zip(bots, places, strict=True)
        ):
            totals_of[leader].wins += 1
            return
        first = [seat for seat, place in enumerate(places) if place == best]
        if all(seat in faulted for seat in first):
            return  # sides that all faulted are level, but they have not drawn
        if teams is None or len({teams[seat] for seat in first}) > 1:
            for bot in {bots[seat] for seat in first}:
                totals_of[bot].draws += 1

    def _add_outcome(self, outcome: Outcome, teams: _Teams) -> None:
        bots = outcome.plan.bots
        seats = [fault.seat for fault in outcome.faults]
        self.add(outcome.plan.deal, bots, outcome.places, teams, seats)
        if self.scores is not None:
            self.scores.add(outcome.plan.deal, bots, outcome.scores, teams, seats)
        self.capped += outcome.capped
        self.endings[outcome.shown_ending] += 1
        for bot, effort in zip(bots, outcome.efforts, strict=True):
            totals = self.totals_of[bot]
            totals.asked += effort.asked
            totals.total_us += effort.total_us
            totals.cpu_us += effort.cpu_us
            if effort.slowest_us > totals.slowest_us:
                totals.slowest_us = effort.slowest_us
        if outcome.faults:
            faulted = [bots[seat] for seat in seats]
            for bot in set(faulted):
                self.totals_of[bot].faults += faulted.count(bot)
                self.totals_of[bot].faulted_matches += 1
            self._group_faults(outcome)

    def _group_faults(self, outcome: Outcome) -> None:
        number = outcome.plan.number
        for fault in outcome.faults:
            key = outcome.plan.bots[fault.seat], fault.kind
            group = self.faults.setdefault(key, FaultsOfKind(number, fault))
            if number < group.match:
                group.match, group.first = number, fault
            group.count += 1
