"""Which match of a table is played to the room."""

from collections.abc import Sequence

from tdarena.core.records import Outcome
from tdarena.report.site.series import Series


def featured(series: Series) -> Outcome | None:
    """A close one, from no later than half way, when the series is still open."""
    matches = series.stages[0] if series.table.order else []
    return closest(matches[: len(matches) // 2 + 1], series.measure.is_by_score)


def closest(matches: Sequence[Outcome], is_by_score: bool) -> Outcome | None:
    """The later of equals. Who won plays no part, or the room would learn to read the choice."""

    def dullness(outcome: Outcome) -> tuple[float, ...]:
        seats = list(zip(outcome.places, outcome.scores, strict=True))
        (_, best), *_ = sorted(seats)
        gaps = [abs(best - score) for place, score in seats if place > 1]
        # Where the score is the stake, the smallest gap is that of a hand given up at once.
        brevity = -sum(effort.asked for effort in outcome.efforts) if is_by_score else 0
        return bool(outcome.faults), not gaps, brevity, min(gaps, default=0)

    return min(reversed(matches), key=dullness, default=None)
