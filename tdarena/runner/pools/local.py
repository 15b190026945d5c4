"""Workers on this machine."""

import selectors
import signal
import time
from collections.abc import Sequence

from tdarena.process.orphans import adopt_orphans, sweep
from tdarena.runner.pools.link import WorkerLink
from tdarena.runner.pools.messages import Batch, Brief, Report

_SILENCE_SECONDS = 5
_FINISH_SECONDS = 5


class LocalPool:
    batch_seconds = 0.1

    def __init__(self, brief: Brief) -> None:
        adopt_orphans()
        self._brief = brief
        self._selector = selectors.DefaultSelector()
        #: None until there is work for it.
        self._workers: list[WorkerLink | None] = [None] * brief.jobs
        self._unbriefed: list[tuple[WorkerLink, Batch]] = []

    @property
    def _running(self) -> list[WorkerLink]:
        return [worker for worker in self._workers if worker]

    def loads(self) -> Sequence[int]:
        return [max(len(w.batches), self._is_new(w)) if w else 0 for w in self._workers]

    def _is_new(self, worker: WorkerLink) -> int:
        """A full load for a worker that is still starting."""
        return 2 * any(worker is new for new, _ in self._unbriefed)

    def give(self, worker: int, batch: Batch) -> None:
        if link := self._workers[worker]:
            link.give(batch)
        else:
            # Briefed later, so that a long brief does not hold up the start of the next worker.
            link = self._workers[worker] = WorkerLink()
            self._selector.register(link, selectors.EVENT_READ, link)
            self._unbriefed.append((link, batch))

    def collect(self, seconds: float) -> list[Report]:
        while self._unbriefed:
            link, batch = self._unbriefed.pop()
            link.brief(self._brief)
            link.give(batch)
        reports = []
        for key, _ in self._selector.select(seconds):
            reports += key.data.read()
            if key.data.is_gone:
                self._bury(key.data)
        for link in self._running:
            if time.monotonic() - link.heard_at > _SILENCE_SECONDS:
                # Probably a slow match, but an unconfined bot may have stopped its parent.
                link.process.send_signal(signal.SIGCONT)
                link.heard_at = time.monotonic()
        return reports

    def _bury(self, link: WorkerLink) -> None:
        self._selector.unregister(link)
        self._workers[self._workers.index(link)] = None
        link.hang_up()
        link.reap(time.monotonic() + 1)
        sweep(spare={worker.process.pid for worker in self._running})

    def finish(self) -> list[Report]:
        reports = self.collect(0)
        for link in self._running:
            link.ask_to_finish()
        deadline = time.monotonic() + _FINISH_SECONDS
        while self._running and time.monotonic() < deadline:
            reports += self.collect(0.1)
        return reports

    def close(self) -> None:
        for link in self._running:
            link.hang_up()
        deadline = time.monotonic() + 1
        for link in self._running:
            link.reap(deadline)
        self._selector.close()
        sweep()
