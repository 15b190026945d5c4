"""How the bots of a table did, in exact fractions, so that no order of outcomes changes it."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tdarena.core.measure import Measure
from tdarena.core.records import Lineup, Outcome, Table, TableDeal
from tdarena.formats.planner import Deal


class Score(NamedTuple):
    mean_place: Fraction
    #: Its share of its comparisons with the other bots, a tie counting half.
    points: Fraction
    #: By score: its mean score, with faults paid for; and the share of its seats that faulted.
    mean_score: Fraction | None = None
    faulted: Fraction = Fraction(0)

    @property
    def mean(self) -> Fraction:
        """What a reader is shown: its mean score, or by place its mean place."""
        return self.mean_place if self.mean_score is None else self.mean_score

    @property
    def standing(self) -> tuple[Fraction, Fraction]:
        """At its table, and less is better. A fault that cost no score still loses a tie."""
        return self.mean_place if self.mean_score is None else -self.mean_score, self.faulted

    @property
    def earned(self) -> Fraction:
        """For comparing bots of different tables, and more is better."""
        return self.points if self.mean_score is None else self.mean_score


def record(table: Table, order: Sequence[str], scores: Mapping[str, Score]) -> None:
    """Give `table` its result."""
    table.order = tuple(order)
    table.mean_places = tuple(float(scores[bot].mean_place) for bot in order)
    means = (scores[bot].mean_score for bot in order)
    table.mean_scores = tuple(float(mean) for mean in means if mean is not None)


class Played:
    """The results of a round's stored matches."""

    def __init__(
        self, outcomes: Iterable[Outcome], measure: Measure, voided: Container[TableDeal] = ()
    ) -> None:
        self._voided = voided
        self._places: dict[tuple[int, Lineup], tuple[int, ...]] = {}
        self._scored: dict[tuple[int, Lineup], Outcome] = {}
        for outcome in outcomes:
            self._places[outcome.plan.deal, outcome.plan.bots] = outcome.places
            if measure.is_by_score:
                self._scored[outcome.plan.deal, outcome.plan.bots] = outcome
        #: It has now seen this round too.
        self.measure = measure.knowing(self._scored.values())

    def has(self, deal: Deal) -> bool:
        """Whether nothing of `deal` is left to play."""
        return self._is_whole(deal) or TableDeal.of(deal.number, deal.lineups[0]) in self._voided

    def _is_whole(self, deal: Deal) -> bool:
        return all((deal.number, lineup) in self._places for lineup in deal.lineups)

    def scores(self, deals: Iterable[Deal]) -> dict[str, Score]:
        """Each bot's score over those of `deals` that are whole."""
        matches = [
            (it.number, lineup) for it in deals if self._is_whole(it) for lineup in it.lineups
        ]
        alike = Counter((lineup, self._places[deal, lineup]) for deal, lineup in matches)
        seats: Counter[str] = Counter()
        place_sums: Counter[str] = Counter()
        rivals: Counter[str] = Counter()
        halves: Counter[str] = Counter()
        for (lineup, places), times in alike.items():
            for bot, ours in zip(lineup, places, strict=True):
                seats[bot] += times
                place_sums[bot] += times * ours
                for rival, theirs in zip(lineup, places, strict=True):
                    if rival != bot:
                        rivals[bot] += times
                        halves[bot] += times * ((ours < theirs) + (ours <= theirs))
        scores = {
            bot: Score(Fraction(place_sums[bot], count), Fraction(halves[bot], 2 * rivals[bot]))
            for bot, count in seats.items()
        }
        if not self.measure.is_by_score:
            return scores
        worths: dict[str, list[float]] = {bot: [] for bot in seats}
        faults: Counter[str] = Counter()
        for outcome in map(self._scored.__getitem__, matches):
            for bot, worth in zip(outcome.plan.bots, self.measure.worth(outcome), strict=True):
                worths[bot].append(worth)
            faults.update(outcome.plan.bots[fault.seat] for fault in outcome.faults)
        return {
            bot: scores[bot]._replace(
                mean_score=Fraction(math.fsum(worths[bot])) / count,
                faulted=Fraction(faults[bot], count),
            )
            for bot, count in seats.items()
        }
