"""The Elo scale."""

import math
from typing import NamedTuple

#: One Elo, in log odds.
ELO = math.log(10) / 400
#: A 95% interval reaches this many standard errors each way.
Z_95 = 1.96


def expected_score(elo: float) -> float:
    """Of a bot that is so much stronger than its rival."""
    return 1 / (1 + 10 ** (-elo / 400))


class Share(NamedTuple):
    """A share of matches or of points, and its 95% interval."""

    estimate: float
    low: float
    high: float
