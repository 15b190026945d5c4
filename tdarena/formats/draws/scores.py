"""How the bots of a table did, in exact fractions, so that no order of outcomes changes it."""

from collections import Counter
from collections.abc import Container, Iterable
from fractions import Fraction
from typing import NamedTuple

from tdarena.core.records import Lineup, Outcome, TableDeal
from tdarena.formats.planner import Deal


class Score(NamedTuple):
    mean_place: Fraction
    #: Its share of its comparisons with the other bots, a tie counting half.
    points: Fraction


class Played:
    """The places in a round's stored matches."""

    def __init__(self, outcomes: Iterable[Outcome], voided: Container[TableDeal] = ()) -> None:
        self._voided = voided
        self._places: dict[tuple[int, Lineup], tuple[int, ...]] = {
            (outcome.plan.deal, outcome.plan.bots): outcome.places for outcome in outcomes
        }

    def has(self, deal: Deal) -> bool:
        """Whether nothing of `deal` is left to play."""
        return self._is_whole(deal) or TableDeal.of(deal.number, deal.lineups[0]) in self._voided

    def _is_whole(self, deal: Deal) -> bool:
        return all((deal.number, lineup) in self._places for lineup in deal.lineups)

    def scores(self, deals: Iterable[Deal]) -> dict[str, Score]:
        """Each bot's score over those of `deals` that are whole."""
        alike = Counter(
            (lineup, self._places[deal.number, lineup])
            for deal in deals
            if self._is_whole(deal)
            for lineup in deal.lineups
        )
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
        return {
            bot: Score(Fraction(place_sums[bot], count), Fraction(halves[bot], 2 * rivals[bot]))
            for bot, count in seats.items()
        }
