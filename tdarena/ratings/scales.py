"""Ratings as a reader meets them: in Elo by place, and in the game's own units by score."""

from __future__ import annotations

import math
import statistics
from typing import TYPE_CHECKING, ClassVar

from tdarena.core.settings import RateBy
from tdarena.stats.estimate import Estimate
from tdarena.support.text import interval, with_interval

if TYPE_CHECKING:
    from tdarena.stats.ratings import Ratings
    from tdarena.stats.scores import ScoreRatings

_MOST_DECIMALS = 12


class Scale:
    """What the standings go by. A question about a bot that has no results gets None."""

    rate_by: ClassVar[RateBy]
    #: Of the ratings' column.
    title: ClassVar[str]
    #: It follows a rating or a gap.
    unit: ClassVar[str]
    #: What `versus` gives, of one bot in a row and another in a column.
    head_to_head: ClassVar[str]
    #: The format specs of a rating, and of what `versus` gives.
    spec: str
    versus_spec: str
    #: A gap that is hardly worth drawing.
    small_gap: float

    def __init__(self, ratings: Ratings | ScoreRatings) -> None:
        self._ratings = ratings

    def gap(self, a: str, b: str) -> Estimate | None:
        """How far `a` is above `b`, or None if their ratings do not compare."""
        gap = self._ratings.difference(a, b)
        return None if gap is None else Estimate(*gap)

    def chance_stronger(self, a: str, b: str) -> float | None:
        return self._ratings.chance_stronger(a, b)

    def versus(self, a: str, b: str) -> tuple[float, float] | None:
        """How `a` did against `b`, and how often they met."""
        return self._ratings.versus(a, b)

    @property
    def is_against_own_rivals(self) -> bool:
        """Whether bots are ranked only with those that met the same rivals."""
        return False

    @property
    def why_apart(self) -> str:
        """Why there are several groups."""
        if self.is_against_own_rivals:
            return (
                "This schedule cannot tell what a bot earns from what its rivals concede. So a "
                "score is the bot's mean against the rivals that it met, and only bots that met "
                "the same rivals are ranked together."
            )
        return "No results link these groups of bots, so each is ranked apart."

    def ends(self, rating: Estimate) -> str:
        return interval(rating.low, rating.high, self.spec)

    def signed(self, gap: Estimate, unit: str = "") -> str:
        spec = f"+z{self.spec.lstrip('z')}"
        return with_interval(f"{gap.value:{spec}} {unit}".rstrip(), gap.low, gap.high, spec)


class EloScale(Scale):
    rate_by = "place"
    title = unit = "Elo"
    head_to_head = "the share of points that the row took from the column"
    spec, versus_spec = ".0f", ".0%"
    small_gap = 5


class ScoreScale(Scale):
    rate_by = "score"
    title, unit = "Score", "a match"
    head_to_head = "the row's mean score in its matches with the column"

    def __init__(self, ratings: ScoreRatings) -> None:
        super().__init__(ratings)
        self.ratings = ratings
        decimals = _decimals([bot.score for bot in ratings.bots])
        self.spec = self.versus_spec = f"z.{decimals}f"
        largest = max((abs(bot.score.value) for bot in ratings.bots), default=0)
        self.small_gap = max(5 * 10.0**-decimals, largest * 1e-9)

    @property
    def is_against_own_rivals(self) -> bool:
        return self.ratings.is_against_own_rivals


def _decimals(scores: list[Estimate]) -> int:
    """Enough for two digits of a usual margin, or with no margins for three of a score."""
    margins = [score.value - score.low for score in scores if score.low is not None]
    largest = max((abs(score.value) for score in scores), default=0)
    step = statistics.median(margins or [0]) or largest / 10 or 1
    return min(max(0, 1 - math.floor(math.log10(step))), _MOST_DECIMALS)
