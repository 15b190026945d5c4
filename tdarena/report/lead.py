"""One version's lead over another, by the run's measure: in words and as JSON."""

import math

from tdarena.experiments.lead import Leads
from tdarena.report.figures import elo_gap, rounded
from tdarena.support.text import with_interval


def in_words(lead: Leads, over: str = "") -> str:
    """`over` follows the unit."""
    if lead.score:
        spec, (_, low, high) = f"+z,.{lead.digits}f", map(_unless_open, lead.score)
        return with_interval(f"{lead.score.value:{spec}} in score a match{over}", low, high, spec)
    assert lead.elo
    return elo_gap(*lead.elo, over=over)


def as_data(lead: Leads) -> dict[str, float | None]:
    figures = dict(zip(("elo", "low", "high"), map(rounded, lead.elo or [None] * 3), strict=True))
    if lead.score:
        scores = (rounded(_unless_open(figure), lead.digits + 1) for figure in lead.score)
        figures.update(zip(("score", "score_low", "score_high"), scores, strict=True))
    return figures


def _unless_open(end: float) -> float | None:
    return end if math.isfinite(end) else None
