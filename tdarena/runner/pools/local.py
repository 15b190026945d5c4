"""Workers on this machine."""

from collections.abc import Sequence

import trio

from tdarena.core.records import MatchPlan
from tdarena.process.launch import Launch
from tdarena.runner.pools.link import WorkerLink
from tdarena.runner.pools.messages import Admit, Brief, WorkerReport
from tdarena.runner.pools.pool import Pool
from tdarena.runner.pools.processes import Workers
from tdarena.support.nurseries import plain_nursery
from tdarena.versions.version import Version


class LocalPool(Pool):
    batch_seconds = 0.1

    def __init__(self, nursery: trio.Nursery, brief: Brief) -> None:
        super().__init__()
        self._source = Workers(nursery)
        self._brief = brief
        self._launches: list[Launch] = []
        #: None until there is work for it.
        self._workers: list[WorkerLink | None] = [None] * brief.jobs

    @property
    def _running(self) -> list[WorkerLink]:
        return [link for link in self._workers if link and not link.is_gone]

    async def admit(self, bots: Sequence[tuple[Version, Launch]], retired: Sequence[str]) -> None:
        launches = [launch for _, launch in bots]
        self._launches = [it for it in self._launches if it.name not in retired] + launches
        for link in self._running:
            link.send(Admit(launches, retired))

    def loads(self) -> Sequence[int]:
        return [len(link.batches) if link else 0 for link in self._workers]

    def give(self, worker: int, batch: Sequence[MatchPlan]) -> None:
        link = self._workers[worker]
        if not link or link.is_gone:
            link = WorkerLink(self._source, self._brief, self._launches, self._inbox)
            self._workers[worker] = link
        link.give(batch)

    async def finish(self) -> list[WorkerReport]:
        async with plain_nursery() as nursery:
            for link in self._running:
                nursery.start_soon(link.finish)
        return await self.collect(0)
