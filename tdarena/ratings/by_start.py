"""A run's results at each start of its book."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tdarena.core.measure import Measure
from tdarena.core.records import Outcome
from tdarena.games.registry import source_of
from tdarena.ratings.naming import names_in
from tdarena.ratings.whole_deals import Cursor, has_no_start
from tdarena.store.run import Run
from tdarena.support.errors import InputError


@dataclass(slots=True)
class StartTally:
    """Of one bot, or of one seat, at one start."""

    matches: int = 0
    wins: int = 0
    draws: int = 0
    faults: int = 0
    #: The sum of what the matches were worth to it, by the measure.
    worth: float = 0.0

    @property
    def mean(self) -> float:
        return self.worth / self.matches

    def add(self, outcome: Outcome, seats: Collection[int], worth: Sequence[float]) -> None:
        first = {seat for seat, place in enumerate(outcome.places) if place == 1}
        faulted = [fault.seat for fault in outcome.faults]
        self.matches += 1
        self.wins += first.issubset(seats)
        self.draws += not first.issubset(seats) and not first.difference(faulted).isdisjoint(seats)
        self.faults += sum(seat in seats for seat in faulted)
        self.worth += sum(worth[seat] for seat in seats) / len(seats)


@dataclass(slots=True)
class StartResults:
    name: str
    #: In its book. Of starts that share a name, the lowest.
    number: int
    sides: list[StartTally]
    bots: dict[str, StartTally] = field(default_factory=lambda: defaultdict(StartTally))

    @property
    def matches(self) -> int:
        return self.sides[0].matches


class ByStart:
    """The matches that the standings count. A league's can be read on as more are played."""

    def __init__(self) -> None:
        self.cursor = Cursor()
        self._starts: dict[str, StartResults] = {}

    def read(self, run: Run, measure: Measure, renamed: Mapping[str, str]) -> None:
        """`renamed` has the names that bots are rated by, where those are not their own."""
        teams, team_of = run.settings.teams, run.settings.team_of
        for outcomes in self.cursor.read(run):
            if has_no_start(outcomes, team_of) or not (start := outcomes[0].plan.start):
                continue
            if not (results := self._starts.get(start.name)):
                results = self._starts[start.name] = StartResults(start.name, start.number, [])
            results.number = min(results.number, start.number)
            results.sides += [StartTally() for _ in teams[len(results.sides) :]]
            for outcome in outcomes:
                worth, seats_of = measure.worth(outcome), defaultdict(list)
                for seat, bot in enumerate(outcome.plan.bots):
                    seats_of[renamed.get(bot, bot)].append(seat)
                for bot, seats in seats_of.items():
                    results.bots[bot].add(outcome, seats, worth)
                for side, seats in zip(results.sides, teams, strict=False):
                    side.add(outcome, seats, worth)

    @property
    def starts(self) -> list[StartResults]:
        """In the book's order."""
        return sorted(self._starts.values(), key=lambda results: results.number)


class StartStandings(NamedTuple):
    starts: list[StartResults]
    #: Those on the board, the best first.
    bots: list[str]
    #: The seats of each side.
    teams: Sequence[Sequence[int]]
    is_by_score: bool
    #: By seat, where players have their own names for them.
    side_names: Sequence[str]

    @classmethod
    def of(
        cls, starts: list[StartResults], bots: list[str], run: Run, *, is_by_score: bool
    ) -> "StartStandings":
        names = source_of(run.settings.game).side_names()
        return cls(starts, bots, run.settings.teams, is_by_score, names)

    def ranked(self, start: StartResults) -> list[tuple[str, StartTally]]:
        """The bots that played there, the best there first."""
        played = [(bot, start.bots[bot]) for bot in self.bots if bot in start.bots]
        return sorted(played, key=lambda pair: -pair[1].mean)


def standings_by_start(runs: Sequence[Run], bots: list[str], measure: Measure) -> StartStandings:
    """`bots` and `measure` are those of the runs' standings. Starts of one name are pooled."""
    counted = ByStart()
    for run, renamed in zip(runs, names_in(runs, None, []), strict=True):
        if not run.settings.book:
            raise InputError(f"--by start: {run.folder} was played with no book. Leave that out.")
        if run.settings.teams != runs[0].settings.teams:
            raise InputError(f"--by start: {run.folder} has other seats. Name it by itself.")
        counted.cursor = Cursor()
        counted.read(run, measure, renamed)
    return StartStandings.of(counted.starts, bots, runs[0], is_by_score=measure.is_by_score)
