"""Showing a run as it goes: a live display on a terminal, else a plain line now and then."""

from __future__ import annotations

import datetime
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tdarena.formats.registry import AnyPlanner
from tdarena.report import terminal
from tdarena.report.status import status_of
from tdarena.runner.watcher import Watcher
from tdarena.support.text import one_line

if TYPE_CHECKING:
    from rich.live import Live

    from tdarena.core.measure import Measure
    from tdarena.core.records import Outcome

_FIRST_LINE_SECONDS = 2
_MOST_SECONDS_BETWEEN_LINES = 30
_REDRAW_SECONDS = 0.2


class ProgressDisplay(Watcher):
    def __init__(self, conclude: Callable[[Path], None] | None = None) -> None:
        super().__init__()
        self._conclude = conclude
        self._on_terminal = sys.stderr.isatty()
        self._live: Live | None = None
        self._began: float | None = None
        self._due = 0.0
        self._played = 0
        self._seats: Counter[str] = Counter()
        #: Each bot's wins, or by score the sum of its scores.
        self._totals: defaultdict[str, float] = defaultdict(float)
        self._measure: Measure | None = None

    def close(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def conclude(self) -> None:
        self.close()
        if self._conclude and self.folder:
            self._conclude(self.folder)

    def say(self, message: str) -> None:
        self.close()
        terminal.complain(message)

    def warn(self, message: str) -> None:
        self.close()
        super().warn(message)
        terminal.warn(message)

    def update(self, new: Sequence[Outcome], done: int, planned: int, planner: AnyPlanner) -> None:
        self._played += len(new)
        self._count(new, self._measure or planner.field.measure)
        if elapsed := self._elapsed_if_due():
            told = status_of(planner)
            pace = self._pace(done, planned, self._played / elapsed, told)
            self._show(done, None if told else planned, pace)

    def advance(self, done: int, planned: int, what: str) -> None:
        if not done:
            self._began = None
        if elapsed := self._elapsed_if_due():
            self._show(done, planned, self._pace(done, planned, done / elapsed, None, what))

    def _elapsed_if_due(self) -> float | None:
        """The seconds since the work began, if it is time to show it again."""
        now = time.monotonic()
        if self._began is None:
            self._began = now
            self._due = now + (_REDRAW_SECONDS if self._on_terminal else _FIRST_LINE_SECONDS)
        if now < self._due:
            return None
        elapsed = now - self._began
        wait = _REDRAW_SECONDS if self._on_terminal else min(elapsed, _MOST_SECONDS_BETWEEN_LINES)
        self._due = now + wait
        return elapsed

    def _show(self, done: int, planned: int | None, pace: str) -> None:
        if self._on_terminal:
            self._draw(done, planned, pace)
        else:
            terminal.complain(". ".join(filter(None, (pace, self._leaders()))))

    def _count(self, new: Sequence[Outcome], measure: Measure) -> None:
        self._measure = measure = measure.knowing(new)
        for outcome in new:
            bots, places = outcome.plan.bots, outcome.places
            self._seats.update(bots)
            if measure.is_by_score:
                earned = measure.worth(outcome)
            else:
                earned = [place == 1 < max(places) for place in places]
            for bot, amount in zip(bots, earned, strict=True):
                self._totals[bot] += amount

    def _pace(
        self, done: int, planned: int, rate: float, status: str | None, what: str = "matches"
    ) -> str:
        speed = f"{rate:,.{0 if rate >= 10 else 2}f} a second"
        if status:
            return f"{done:,} matches, {speed}, {status}"
        seconds = min((planned - done) / rate, 1e9) if rate else None
        left = "" if seconds is None else f", {datetime.timedelta(seconds=round(seconds))} left"
        return f"{done:,}/{planned:,} {what}, {speed}{left}"

    def _leaders(self) -> str:
        rates = {bot: self._totals[bot] / seats for bot, seats in self._seats.items()}
        best = sorted(rates, key=rates.__getitem__, reverse=True)[:3]
        is_by_score = self._measure and self._measure.is_by_score
        figure, spec = ("mean score", "z.3g") if is_by_score else ("win rate", ".0%")
        leaders = ", ".join(f"{one_line(bot, 24)} {rates[bot]:{spec}}" for bot in best)
        return f"Leading by {figure}: {leaders}" if len(best) > 1 else ""

    def _draw(self, done: int, planned: int | None, pace: str) -> None:
        from rich.console import Console, Group
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        if not self._live:
            self._live = Live(console=Console(stderr=True), transient=True, auto_refresh=False)
            self._live.start()
        bar = () if planned is None else (ProgressBar(planned, done, width=60), Text())
        self._live.update(Group(*bar, Text(pace), Text(self._leaders())), refresh=True)
