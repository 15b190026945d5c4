"""Whether a bot is now worse than it was, and since which commit."""

from typing import NamedTuple

from tdarena.experiments.history import Trial
from tdarena.experiments.trend import Point, Trend


class Setback(NamedTuple):
    """A lost test that no later commit has made good."""

    trial: Trial
    #: Its candidate's, or None if it ended on a fault or a failed build.
    point: Point | None

    def is_made_good(self, later: Trial, point: Point | None) -> bool:
        """A pass against the weakened commit, or one after it, does not show that."""
        if not point or later.verdict != "pass":
            return False
        if not self.point:
            return True
        half_way_back = self.point.elo - (self.trial.lead.value or 0) / 2
        return point.elo > half_way_back or later.baseline.commit == self.trial.baseline.commit


def setback(trend: Trend) -> Setback | None:
    """The earliest that still stands, with a loss of strength before a failure to play.

    A change that was never committed sets nothing back.
    """
    standing: dict[bool, Setback] = {}
    for trial, point in trend.tests:
        standing = {key: it for key, it in standing.items() if not it.is_made_good(trial, point)}
        has_failed = trial.has_lost or trial.reason == "build"
        if has_failed and trial.candidate.commit and not trial.candidate.dirty:
            standing.setdefault(point is None, Setback(trial, point))
    return standing[min(standing)] if standing else None
