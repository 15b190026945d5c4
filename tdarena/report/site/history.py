"""The site of the past tests: strength from commit to commit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tdarena.experiments.setback import setback
from tdarena.experiments.trend import Point, Trend
from tdarena.report.history import (
    alarm,
    headline,
    label,
    lead_name,
    lead_spec,
    level,
    notes,
    outcome,
    trend_spec,
)
from tdarena.report.publisher import publish_site
from tdarena.report.site.pages import Pages, common_files
from tdarena.report.site.privacy import without_paths


class ChartMark(NamedTuple):
    point: Point
    #: Of its last test as a candidate, or `baseline` if it had none.
    verdict: str
    #: The index of the last mark before it in its chain.
    joined_to: int | None


def write_history(trends: Sequence[Trend], out: Path) -> Path:
    """Gives the path of the page."""
    charts = [(without_paths(trend.title), trend, _marks(trend)) for trend in trends]
    pages = Pages(
        site="Strength over time",
        label=label,
        level=level,
        lead_name=lead_name,
        lead_spec=lead_spec,
        trend_spec=trend_spec,
        outcome=outcome,
        headline=headline,
        setback=setback,
        alarm=alarm,
        notes=notes,
    )
    page = pages.page("index.html", "history.html", charts=charts)
    return publish_site(out, "history", [*common_files(), page])


def _marks(trend: Trend) -> list[ChartMark]:
    verdicts = {id(point): trial.verdict for trial, point in trend.tests}
    last_of: dict[int, int] = {}
    marks = []
    for index, point in enumerate(trend.points):
        marks.append(
            ChartMark(point, verdicts.get(id(point), "baseline"), last_of.get(point.chain))
        )
        last_of[point.chain] = index
    return marks
