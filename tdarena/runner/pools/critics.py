"""Putting a review's questions to its critic, in a worker for each core."""

import contextlib
from collections.abc import AsyncIterator, Callable, Iterator, Sequence

import trio

from tdarena.process.launch import Launch
from tdarena.runner.pools.link import WorkerLink
from tdarena.runner.pools.messages import Brief, Weigh, WorkerReport
from tdarena.runner.pools.pool import Inbox
from tdarena.runner.pools.processes import Workers
from tdarena.support.errors import MachineError
from tdarena.support.nurseries import background, plain_nursery

#: Is given an order, and the report that answers it.
Hear = Callable[[Weigh, WorkerReport], None]


class Critics:
    def __init__(self, nursery: trio.Nursery, brief: Brief, critic: Launch) -> None:
        self._source, self._brief, self._critic = Workers(nursery), brief, critic
        self._links: list[WorkerLink] = []

    async def weigh(self, orders: Sequence[Weigh], hear: Hear) -> None:
        while len(self._links) < min(self._brief.jobs, len(orders)):
            self._links.append(WorkerLink(self._source, self._brief, [self._critic], Inbox()))
        waiting = iter(orders)
        async with plain_nursery() as nursery:
            for link in self._links:
                nursery.start_soon(_keep_busy, link, waiting, hear)

    async def finish(self) -> None:
        async with plain_nursery() as nursery:
            for link in self._links:
                nursery.start_soon(link.finish)


async def _keep_busy(link: WorkerLink, orders: Iterator[Weigh], hear: Hear) -> None:
    for order in orders:
        link.send(order)
        for report in await link.inbox.collect():
            if report.failure:
                raise report.failure.as_error()
            if report.exit_status is not None:
                raise MachineError(
                    f"A worker died as it reviewed match {order.record.outcome.plan.number}. "
                    "Check the machine's memory, and that the game's code cannot hang."
                )
            hear(order, report)


@contextlib.asynccontextmanager
async def open_critics(brief: Brief, critic: Launch) -> AsyncIterator[Critics]:
    """No process of theirs outlives the block."""
    async with background() as nursery:
        yield (critics := Critics(nursery, brief, critic))
        await critics.finish()
