"""Keeping a pool of workers busy with a planner's deals, and storing what they report."""

import os
import time
from collections.abc import Sequence

from tdarena.build.program import Program
from tdarena.core.records import MatchPlan, MatchRecord, Outcome
from tdarena.formats.registry import AnyPlanner
from tdarena.replays.determinism import SpotCheck
from tdarena.replays.faults import log_faults
from tdarena.runner.admission import Admission
from tdarena.runner.losses import Losses
from tdarena.runner.plans import Plans
from tdarena.runner.pools.messages import WorkerReport
from tdarena.runner.pools.pool import Pool
from tdarena.store import logs
from tdarena.store.writer import LOCK, RunWriter

_MOST_IN_BATCH = 500
_TICK_SECONDS = 0.25


class Runner:
    def __init__(
        self, run: RunWriter, planner: AnyPlanner, pool: Pool, admission: Admission
    ) -> None:
        self._run = run
        self._plans = Plans(planner, run, admission.tournament.book)
        self._pool = pool
        self._admission = admission
        self._watcher = admission.watcher
        #: The bots that the pool has been given.
        self._seated: dict[str, Program] = {}
        self._batch_size = 1
        self._losses = Losses(run.settings)
        self._spot_check = SpotCheck(run)
        self._heartbeat_at = 0.0
        self._has_warned_of_shown = False

    async def _seat(self) -> None:
        """Give the pool just the bots that are admitted now."""
        now, before = dict(self._admission.programs), self._seated
        joining = [name for name in now if before.get(name) is not now[name]]
        retired = [name for name in before if now.get(name) is not before[name]]
        self._seated = now
        if joining or retired:
            bots = [(self._admission.version(it), self._admission.launch(it)) for it in joining]
            await self._pool.admit(bots, retired)

    async def play(self) -> None:
        """Play until the planner has nothing more, or its time is up. It may be called again."""
        await self._seat()
        while True:
            await self._plans.fill(1)
            if self._plans.are_done or time.monotonic() > self._plans.planner.deadline:
                return
            await self._feed()
            self._warn_of_shown_deals()
            reports = await self._collect()
            records = [record for report in reports for record in report.records]
            self._spot_check.check(records)
            stored = self._plans.receive(records)
            self._tell([record.outcome for record in stored], reports)
            for report in reports:
                self._take_stock(report)
            self._run.checkpoint()
            self._beat()

    async def _collect(self) -> list[WorkerReport]:
        """The workers' reports, if the bots that played were the versions that they claim to be."""
        reports = await self._pool.collect(_TICK_SECONDS)
        self._run.check_in_place()
        played = {
            bot for it in reports for record in it.records for bot in record.outcome.plan.bots
        }
        self._admission.oversight.check((it for report in reports for it in report.opens), played)
        return reports

    async def play_again(self, plan: MatchPlan) -> MatchRecord:
        """Play one match, apart from the planner. It is not stored."""
        await self._seat()
        waiting = [plan]
        while True:
            if waiting and self._pool.loads():
                self._pool.give(0, [waiting.pop()])
            reports = await self._collect()
            logs.write_output(self._run.folder, (it for report in reports for it in report.logs))
            for report in reports:
                if report.failure:
                    raise report.failure.as_error()
                self._losses.note(report)
                waiting += report.unplayed
                for record in report.records:
                    return record
            self._beat()

    def _warn_of_shown_deals(self) -> None:
        if self._plans.repeats_shown and not self._has_warned_of_shown:
            self._has_warned_of_shown = True
            what = "its seed" if self._plans.shown.seed else "some of them"
            self._watcher.warn(
                f"{self._run.folder} is playing deals, and a report has shown {what}. If that was "
                "given out, a bot that is new or changed since may know them. For new deals, use "
                "another --out and no seed."
            )

    async def idle(self) -> None:
        """Look after the workers and the store for a moment, with nothing to play."""
        for report in await self._collect():
            self._take_stock(report)
        self._run.checkpoint()

    @property
    def _planned(self) -> int:
        return self._plans.planner.planned() or self._run.progress.planned

    async def finish(self) -> None:
        """Let the bots exit in their own time, and log their last words."""
        reports = await self._pool.finish()
        self._run.check_in_place()
        self._tell([], reports)

    async def _feed(self) -> None:
        # A second batch in hand hides the hand-over, but slow matches are best given one by one.
        plans, depth = self._plans, 2 if self._batch_size > 1 else 1
        await plans.fill(self._batch_size * sum(max(0, depth - it) for it in self._pool.loads()))
        while (loads := self._pool.loads()) and min(loads) < depth:
            left = self._planned - plans.stored - plans.under_way
            size = max(1, min(self._batch_size, left // (2 * len(loads))))
            worker = loads.index(min(loads))
            if not (batch := plans.take(1 if self._losses else size, worker, len(loads))):
                return
            self._pool.give(worker, batch)

    def _tell(self, outcomes: Sequence[Outcome], reports: Sequence[WorkerReport]) -> None:
        logs.write_output(self._run.folder, (entry for report in reports for entry in report.logs))
        log_faults(self._run.folder, outcomes)
        done, planned = self._plans.stored, self._planned
        self._watcher.update(outcomes, done, max(done, planned), self._plans.planner)

    def _take_stock(self, report: WorkerReport) -> None:
        if report.failure:
            raise report.failure.as_error()
        self._plans.hand_back(report.unplayed)
        if report.lacks_room:
            self._plans.save_processes()
        if report.seconds_each:
            fits = int(self._pool.batch_seconds / report.seconds_each)
            self._batch_size = max(1, min(fits, 8 * self._batch_size, _MOST_IN_BATCH))
        self._losses.note(report)
        if report.broken:
            self._watcher.warn("A worker was lost. Its matches are played again.")

    def _beat(self) -> None:
        """Leave a sign of life, which tells a later run until when the bots could have written."""
        if time.monotonic() - self._heartbeat_at > 1:
            self._heartbeat_at = time.monotonic()
            os.utime(self._run.folder / LOCK)
