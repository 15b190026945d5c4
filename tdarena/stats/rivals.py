"""Comparing two bots that never meet, by how each does against the same rivals.

A deal's score is a half, plus half of the candidate's lead over the baseline in it. What lead an
Elo difference gives depends on the rivals: it is greatest against an equal, and vanishes against
one that always loses. So a test's hypotheses are worked out anew as the deals come in.
"""

import math
from collections.abc import Sequence

#: Rivals that win or lose this share of all, over this many deals, will never tell the two apart.
_LOPSIDED, _DEALS_TO_TELL = 0.995, 200

#: One deal: for each rival, the candidate's score against it and the baseline's.
RivalScores = Sequence[tuple[float, float]]


def field_score(scores: RivalScores) -> float:
    # Rounded, so that deals with the same lead are counted together.
    return round(0.5 + sum(ours - theirs for ours, theirs in scores) / len(scores) / 2, 12)


class Rivals:
    """How strong each rival is, beside the bots that are compared."""

    def __init__(self, count: int) -> None:
        self._deals = 0
        #: For each rival, the sum of the scores that both bots have made against it.
        self._totals = [0.0] * count

    def add(self, scores: RivalScores) -> None:
        self._deals += 1
        self._totals = [total + sum(both) for total, both in zip(self._totals, scores, strict=True)]

    def equivalent(self, elo: float) -> float:
        """The Elo difference that gives, head to head, the mean score that `elo` gives here."""
        # Half a win and half a loss keep the odds finite.
        odds = [(total + 0.5) / (2 * self._deals - total + 0.5) for total in self._totals]
        half = 10 ** (elo / 800)
        mean = field_score([(odd * half / (1 + odd * half), odd / (half + odd)) for odd in odds])
        return 400 * math.log10(mean / (1 - mean))

    @property
    def are_lopsided(self) -> bool:
        if self._deals < _DEALS_TO_TELL:
            return False
        shares = (total / (2 * self._deals) for total in self._totals)
        return all(max(share, 1 - share) >= _LOPSIDED for share in shares)
