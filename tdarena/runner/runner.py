"""Keeping a pool of workers busy, and storing what they report."""

import importlib
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

from tdarena.errors import MachineError
from tdarena.records import MatchRecord, Outcome
from tdarena.results.faults import log_faults
from tdarena.runner.plans import Plans
from tdarena.runner.pools.messages import Pool, Report
from tdarena.store import logs
from tdarena.store.writer import LOCK, RunWriter

_MOST_IN_BATCH = 500
_MOST_BREAKS = 5
_TICK_SECONDS = 0.25


class Watcher(Protocol):
    """Whoever shows a run to the user."""

    def say(self, message: str) -> None: ...

    def warn(self, message: str) -> None: ...

    def follow(self, status: Callable[[], str]) -> None:
        """Show `status` in place of the time left, for a run that stops when it knows enough."""

    def update(self, new: Sequence[Outcome], done: int, planned: int) -> None:
        """Called several times a second, with or without news."""


class Runner:
    def __init__(self, run: RunWriter, plans: Plans, pool: Pool, watcher: Watcher) -> None:
        self._run = run
        self._plans = plans
        self._pool = pool
        self._watcher = watcher
        self._batch_size = 1
        self._played = 0
        #: For the matches that are under way, how often each has lost its worker.
        self._breaks: Counter[int] = Counter()
        self._heartbeat_at = 0.0

    def play(
        self,
        keep: Callable[[list[MatchRecord]], list[MatchRecord]] = lambda records: records,
        until: Callable[[], bool] = lambda: False,
    ) -> None:
        """Play the schedule out, or `until` it is enough. `keep` says what to store, and when."""
        patience = 0.0
        while not until():
            self._feed()
            if self._plans.are_done:
                break
            reports = self._pool.collect(patience)
            records = [record for report in reports for record in report.records]
            self._plans.under_way -= len(records)
            self._store(keep(records), reports)
            for report in reports:
                self._take_stock(report)
            self._beat()
            if not patience:
                patience = _TICK_SECONDS
                # Numpy is needed at the end, and loads for nothing while the workers start.
                importlib.import_module("tdarena.stats.ratings")
        self._store([], self._pool.finish())

    def _feed(self) -> None:
        # A second batch in hand hides the hand-over, but slow matches are best given one by one.
        depth = 2 if self._batch_size > 1 else 1
        while (loads := self._pool.loads()) and min(loads) < depth:
            left = self._run.progress.planned - self._done - self._plans.under_way
            size = max(1, min(self._batch_size, left // (2 * len(loads))))
            if not (batch := self._plans.take(1 if self._breaks else size)):
                return
            self._pool.give(loads.index(min(loads)), batch)

    @property
    def _done(self) -> int:
        return self._plans.skipped + self._played

    def _store(self, records: list[MatchRecord], reports: list[Report]) -> None:
        outcomes = [record.outcome for record in records]
        if records:
            self._run.add(records)
            self._played += len(records)
        logs.write_output(self._run.folder, (entry for report in reports for entry in report.logs))
        log_faults(self._run.folder, outcomes)
        self._watcher.update(outcomes, self._done, max(self._done, self._run.progress.planned))

    def _take_stock(self, report: Report) -> None:
        if report.failure:
            raise report.failure.as_error()
        self._plans.hand_back(report.unplayed)
        if report.seconds_each:
            fits = int(self._pool.batch_seconds / report.seconds_each)
            self._batch_size = max(1, min(fits, 8 * self._batch_size, _MOST_IN_BATCH))
        if self._breaks:
            for record in report.records:
                del self._breaks[record.outcome.plan.number]
        if report.broken:
            self._watcher.warn("A worker was lost. Its matches are played again.")
        for plan in report.broken:
            self._breaks[plan.number] += 1
            if self._breaks[plan.number] >= _MOST_BREAKS:
                raise MachineError(
                    f"A worker died {_MOST_BREAKS} times in match {plan.number} "
                    f"({', '.join(plan.bots)}), which was not scored. Check the machine's memory. "
                    'If a bot may be killing its worker, use isolation = "sandbox".'
                )

    def _beat(self) -> None:
        """Leave a sign of life, which tells a later run until when the bots could have written."""
        if time.monotonic() - self._heartbeat_at > 1:
            self._heartbeat_at = time.monotonic()
            os.utime(self._run.folder / LOCK)
