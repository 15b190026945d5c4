"""How two versions of a bot are compared on one deal: head to head, or against the same rivals."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from tdarena.core.measure import Measure
from tdarena.core.records import Lineup, Outcome
from tdarena.core.settings import team_of_seats
from tdarena.stats.rivals import field_score

_BY_PLACE = Measure()


class Matchup(NamedTuple):
    candidate: str
    baseline: str
    #: If there are any, the two play these and never each other.
    rivals: Sequence[str] = ()

    def tables(self, teams: Sequence[Sequence[int]]) -> list[list[Lineup]]:
        """The lineups of each. One bot takes each side in turn, and another holds the rest."""
        sides = team_of_seats(teams)
        return [
            [tuple(bot if side == own else others for side in sides) for own in range(len(teams))]
            for bot, others in self._meetings()
        ]

    def score(self, deal: Sequence[Outcome], measure: Measure = _BY_PLACE) -> float:
        """Under the measure's `level` if the candidate did worse than the baseline.

        By place it is from 0 to 1. By score it is the candidate's mean lead in a match.
        """
        if not self.rivals:
            lead = fmean(measure.lead(it, _seats(self.candidate, it)) for it in deal)
        elif measure.is_by_score:
            lead = fmean(ours - theirs for ours, theirs in self.scores_by_rival(deal, measure))
        else:
            return field_score(self.scores_by_rival(deal, measure))
        if not measure.is_by_score:
            return round(lead, 12)  # so that deals with the same share are counted together
        # Normalised Elo has no unit, so it would take what rounding leaves for a real lead.
        largest = max(abs(worth) for outcome in deal for worth in measure.worth(outcome))
        return lead if abs(lead) > 1e-12 * largest else 0.0

    def scores_by_rival(
        self, deal: Sequence[Outcome], measure: Measure = _BY_PLACE
    ) -> list[tuple[float, float]]:
        """What a match against each rival was worth to the candidate, and to the baseline."""
        scores = [
            mean_worth(bot, [it for it in deal if {*it.plan.bots} == {bot, rival}], measure)
            for bot, rival in self._meetings()
        ]
        return list(zip(scores[::2], scores[1::2], strict=True))

    def _meetings(self) -> list[tuple[str, str]]:
        both = self.candidate, self.baseline
        return [(bot, rival) for rival in self.rivals for bot in both] or [both]


def mean_worth(bot: str, deal: Sequence[Outcome], measure: Measure) -> float:
    """Over the matches that it played."""
    held = ((outcome, _seats(bot, outcome)) for outcome in deal if bot in outcome.plan.bots)
    return fmean([fmean([measure.worth(it)[seat] for seat in seats]) for it, seats in held])


def _seats(bot: str, outcome: Outcome) -> list[int]:
    return [seat for seat, holder in enumerate(outcome.plan.bots) if holder == bot]
