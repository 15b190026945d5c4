"""How far one version of a bot is ahead of another."""

import math
from typing import NamedTuple

from tdarena.experiments.history import decimals_of
from tdarena.stats.normalized import Estimate
from tdarena.stats.ratings import Interval


class Leads(NamedTuple):
    """By place and by score. Both are None if no deal has measured it."""

    #: It counts places, whatever the run's measure.
    elo: Interval | None
    #: Only in a run by score: in the game's own units, for each match.
    score: Estimate | None

    @property
    def measured(self) -> Interval | Estimate | None:
        """By the run's measure."""
        return self.score or self.elo

    @property
    def digits(self) -> int:
        """The decimals to show. JSON has one more."""
        if not self.score:
            return 1
        reach = self.score.high - self.score.value
        return max(0, decimals_of(reach if 0 < reach < math.inf else 1))


def rounded_down(part: float, digits: int) -> float:
    """So that rounding does not make the parts of a lead more than the whole."""
    steps = math.pow(10, digits)
    return math.floor(round(part * steps, 3)) / steps
