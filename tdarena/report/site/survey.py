"""What the pages tell beyond the standings, from one look at each match."""

import functools
import heapq
import itertools
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tdarena.core.measure import Measure
from tdarena.core.records import Fault, Outcome
from tdarena.ratings.whole_deals import Cursor, has_no_start
from tdarena.store.run import Run

#: The upper ends of the classes of move times, as shares of `usual_ms`. One more lies beyond.
TIME_CLASSES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_WORST_DEALS = 5
_FAULTS_OF_A_KIND = 5
_EARLY_DEALS = 10


@dataclass(slots=True)
class SeatResults:
    """Of some seats, over some matches."""

    played: int = 0
    #: A match gives its share of the other sides that were beaten, with half for a tie.
    points: float = 0.0
    scores: float = 0.0
    #: By the measure: its points, or its scores.
    worth: float = 0.0

    @property
    def share(self) -> float:
        return self.points / self.played

    @property
    def mean_score(self) -> float:
        return self.scores / self.played

    @property
    def mean_worth(self) -> float:
        return self.worth / self.played

    def add(self, other: "SeatResults") -> None:
        self.played += other.played
        self.points += other.points
        self.scores += other.scores
        self.worth += other.worth

    def without(self, part: "SeatResults") -> "SeatResults":
        return SeatResults(
            self.played - part.played,
            self.points - part.points,
            self.scores - part.scores,
            self.worth - part.worth,
        )


class Seated(NamedTuple):
    """One seat of one match. The better sorts later."""

    worth: float
    points: float
    score: float
    match: int
    bot: str


class BadDeal(NamedTuple):
    """A seat of a deal in which a bot did worse than the others who had it."""

    deal: int
    seat: int
    own: SeatResults
    others: SeatResults
    worst: Seated
    best_other: Seated

    @property
    def shortfall(self) -> tuple[float, float]:
        worth = round(self.others.mean_worth - self.own.mean_worth, 9)
        return worth, self.others.mean_score - self.own.mean_score


@dataclass(slots=True)
class Profile:
    by_seat: defaultdict[int, SeatResults] = field(default_factory=lambda: defaultdict(SeatResults))
    #: How many of its matches had their slowest move in each of the `TIME_CLASSES`.
    slowest: Counter[int] = field(default_factory=Counter)
    #: How many of its matches each other bot was in.
    met: Counter[str] = field(default_factory=Counter)
    #: The first few of each kind, with their matches.
    faults: dict[str, list[tuple[int, Fault]]] = field(default_factory=dict)
    #: The worst first.
    bad_deals: list[BadDeal] = field(default_factory=list)


class Survey:
    def __init__(self, run: Run) -> None:
        self.cursor = Cursor()
        self.profiles: defaultdict[str, Profile] = defaultdict(Profile)
        self._early_meetings: dict[tuple[str, str], list[list[int]]] = {}
        self._sides = tuple(run.settings.team_of)
        self._times: dict[str, list[float]] = {}

    def read(self, run: Run, measure: Measure) -> None:
        """Take in the deals that are new since the cursor."""
        for name in {entry.name for entry in run.entries if entry.is_rated} - self._times.keys():
            move_us = run.limits_of(name).usual_ms * 1000
            self._times[name] = [share * move_us for share in TIME_CLASSES]
        played = (table for table in self.cursor.read(run) if not has_no_start(table, self._sides))
        for deal, tables in itertools.groupby(played, lambda table: table[0].plan.deal):
            outcomes = []
            for table in tables:
                outcomes += table
                for bot, rival in itertools.permutations(set(table[0].plan.bots), 2):
                    self.profiles[bot].met[rival] += len(table)
            self._add_deal(deal, outcomes, measure)
            if run.settings.is_league:
                numbers = sorted(outcome.plan.number for outcome in outcomes)
                for pair in itertools.combinations(sorted(set(outcomes[0].plan.bots)), 2):
                    if len(deals := self._early_meetings.setdefault(pair, [])) < _EARLY_DEALS:
                        deals.append(numbers)

    def early_meetings(self, a: str, b: str) -> list[list[int]]:
        """In a league: the matches of each of the first deals that two versions played together."""
        return self._early_meetings.get((min(a, b), max(a, b)), [])

    def by_seat(self) -> dict[int, SeatResults]:
        together: defaultdict[int, SeatResults] = defaultdict(SeatResults)
        for profile in self.profiles.values():
            for seat, results in profile.by_seat.items():
                together[seat].add(results)
        return together

    def _add_deal(self, deal: int, outcomes: list[Outcome], measure: Measure) -> None:
        seats: list[defaultdict[str, list[Seated]]] = [defaultdict(list) for _ in self._sides]
        for outcome in outcomes:
            number, bots = outcome.plan.number, outcome.plan.bots
            points = _points(outcome.places, self._sides)
            scores = measure.worth(outcome) if measure.is_by_score else outcome.scores
            worth = scores if measure.is_by_score else points
            for seat, bot in enumerate(bots):
                seats[seat][bot].append(
                    Seated(worth[seat], points[seat], scores[seat], number, bot)
                )
                if (effort := outcome.efforts[seat]).asked:
                    time_class = bisect_left(self._times[bot], effort.slowest_us)
                    self.profiles[bot].slowest[time_class] += 1
            for fault in outcome.faults:
                kept = self.profiles[bots[fault.seat]].faults.setdefault(fault.kind, [])
                kept.append((number, fault))
                kept.sort(key=lambda pair: pair[0])
                del kept[_FAULTS_OF_A_KIND:]
        bad = defaultdict(list)
        for seat, by_bot in enumerate(seats):
            for found in self._add_seat(deal, seat, by_bot):
                bad[found.worst.bot].append(found)
        for bot, of_deal in bad.items():
            listed = self.profiles[bot].bad_deals
            listed.append(max(of_deal, key=lambda found: found.shortfall))
            listed.sort(key=lambda found: found.shortfall, reverse=True)
            del listed[_WORST_DEALS:]

    def _add_seat(self, deal: int, seat: int, by_bot: dict[str, list[Seated]]) -> list[BadDeal]:
        everyone, results = SeatResults(), {}
        for bot, seated in by_bot.items():
            worth, points, scores, _, _ = zip(*seated, strict=True)
            results[bot] = own = SeatResults(len(seated), sum(points), sum(scores), sum(worth))
            self.profiles[bot].by_seat[seat].add(own)
            everyone.add(own)
        leaders = heapq.nlargest(2, map(max, by_bot.values()))
        return [
            BadDeal(
                deal, seat, own, everyone.without(own), min(by_bot[bot]),
                next(leader for leader in leaders if leader.bot != bot),
            )
            for bot, own in results.items()
            if own.mean_worth < everyone.mean_worth - 1e-9
        ]  # fmt: skip


@functools.lru_cache(maxsize=4096)
def _points(places: tuple[int, ...], sides: tuple[int, ...]) -> list[float]:
    points = []
    for ours, side in zip(places, sides, strict=True):
        rivals = [place for place, other in zip(places, sides, strict=True) if other != side]
        halves = sum((ours < theirs) + (ours <= theirs) for theirs in rivals)
        points.append(halves / 2 / len(rivals) if rivals else 0.5)
    return points
