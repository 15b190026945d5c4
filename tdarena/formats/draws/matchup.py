"""How two versions of a bot are compared on one deal: head to head, or against the same rivals."""

from collections.abc import Sequence
from typing import NamedTuple

from tdarena.core.records import Lineup, Outcome
from tdarena.core.settings import team_of_seats
from tdarena.stats.rivals import field_score
from tdarena.stats.sprt import deal_score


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

    def score(self, deal: Sequence[Outcome]) -> float:
        """From 0 to 1, and under a half if the candidate did worse than the baseline."""
        if self.rivals:
            return field_score(self.scores_by_rival(deal))
        return _score_of(self.candidate, deal)

    def scores_by_rival(self, deal: Sequence[Outcome]) -> list[tuple[float, float]]:
        """The candidate's score against each rival, and the baseline's."""
        scores = [
            _score_of(bot, [outcome for outcome in deal if {*outcome.plan.bots} == {bot, rival}])
            for bot, rival in self._meetings()
        ]
        return list(zip(scores[::2], scores[1::2], strict=True))

    def _meetings(self) -> list[tuple[str, str]]:
        both = self.candidate, self.baseline
        return [(bot, rival) for rival in self.rivals for bot in both] or [both]


def _score_of(bot: str, deal: Sequence[Outcome]) -> float:
    return deal_score(((outcome.plan.bots, outcome.places) for outcome in deal), bot)
