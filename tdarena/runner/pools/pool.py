"""What a runner needs of its workers, wherever they are."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import trio

from tdarena.core.records import MatchPlan
from tdarena.process.launch import Launch
from tdarena.runner.pools.messages import WorkerReport
from tdarena.versions.version import Version


class Inbox:
    """The reports of some workers, as they come."""

    def __init__(self) -> None:
        self._sender, self._receiver = trio.open_memory_channel[WorkerReport](math.inf)

    def put(self, report: WorkerReport) -> None:
        self._sender.send_nowait(report)

    async def collect(self, seconds: float = math.inf) -> list[WorkerReport]:
        """Those that have come, waiting at most `seconds` for the first."""
        reports = []
        with trio.move_on_after(seconds):
            reports.append(await self._receiver.receive())
        waiting = self._receiver.statistics().current_buffer_used
        return reports + [self._receiver.receive_nowait() for _ in range(waiting)]


class Pool(ABC):
    """Its workers are tasks of a nursery, and end with that."""

    #: How long a batch should take for its hand-over to cost little.
    batch_seconds: ClassVar[float]

    def __init__(self) -> None:
        self._inbox = Inbox()

    @abstractmethod
    async def admit(self, bots: Sequence[tuple[Version, Launch]], retired: Sequence[str]) -> None:
        """Let these bots play, and end those that have retired, which must be in no match."""

    @abstractmethod
    def loads(self) -> Sequence[int]:
        """For each worker, how many batches it has yet to finish."""

    @abstractmethod
    def give(self, worker: int, batch: Sequence[MatchPlan]) -> None: ...

    async def collect(self, seconds: float) -> list[WorkerReport]:
        return await self._inbox.collect(seconds)

    @abstractmethod
    async def finish(self) -> list[WorkerReport]:
        """Let the bots exit in their own time, and give the last of their output."""
