"""The runner's end of a worker process."""

import contextlib
import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import trio
from msgspec.structs import replace

from tdarena.core.records import MatchPlan
from tdarena.process.launch import Launch
from tdarena.process.opens import Opened
from tdarena.runner.pools import messages
from tdarena.runner.pools.messages import Brief, Frames, Order, WorkerReport, framed
from tdarena.runner.pools.pool import Inbox
from tdarena.runner.pools.processes import Workers
from tdarena.support.errors import MachineError
from tdarena.support.nurseries import background
from tdarena.versions.unplayable import Unplayable

_FINISH_SECONDS = 5
_decode_report = msgspec.msgpack.Decoder(WorkerReport).decode


class WorkerLink:
    """Starts a worker. However its task ends, nothing of the worker is left."""

    def __init__(
        self, workers: Workers, brief: Brief, launches: Sequence[Launch], inbox: Inbox
    ) -> None:
        self.inbox = inbox
        self._post, self._orders = trio.open_memory_channel[Order](math.inf)
        #: Of each batch that it holds, the plans that it has not reported on, by number.
        self.batches: deque[dict[int, MatchPlan]] = deque()
        self._gone = trio.Event()
        self.send(brief)
        self.send(messages.Admit(launches))
        workers.nursery.start_soon(self._run, workers)

    @property
    def is_gone(self) -> bool:
        return self._gone.is_set()

    def send(self, order: Order) -> None:
        self._post.send_nowait(order)

    def give(self, batch: Sequence[MatchPlan]) -> None:
        self.batches.append({plan.number: plan for plan in batch})
        self.send(messages.Play(batch))

    async def finish(self) -> None:
        """Let its bots exit in their own time, for a few seconds."""
        self.send(messages.Finish())
        with trio.move_on_after(_FINISH_SECONDS):
            await self._gone.wait()

    async def _run(self, workers: Workers) -> None:
        process = await workers.start()
        try:
            async with background() as nursery:
                nursery.start_soon(self._write, process.stdin)
                await self._read(process.stdout)
        finally:
            with trio.CancelScope(shield=True):
                status = await process.end()
        self._hand_back(status)

    async def _write(self, pipe: trio.abc.SendStream) -> None:
        with contextlib.suppress(trio.BrokenResourceError):  # `_read` will find that it has gone
            async for order in self._orders:
                await pipe.send_all(framed(msgspec.json.encode(order)))

    async def _read(self, pipe: trio.abc.ReceiveStream) -> None:
        frames = Frames()
        async for data in pipe:
            for report in map(_decode_report, frames.feed(data)):
                for record in report.records:
                    del self.batches[0][record.outcome.plan.number]
                if report.ends_batch:
                    self.batches.popleft()
                self.inbox.put(report)

    def _hand_back(self, status: int) -> None:
        held = [list(batch.values()) for batch in self.batches] or [[]]
        self.batches.clear()
        self._gone.set()
        unplayed = [plan for batch in held for plan in batch]
        self.inbox.put(WorkerReport(unplayed=unplayed, broken=held[0], exit_status=status))


class StartUp(NamedTuple):
    #: The bots that failed to start, with what each did.
    absent: dict[str, Unplayable]
    opens: list[Opened]


async def check_start_up(
    brief: Brief, launches: Sequence[Launch], on_trial: Sequence[str] = ()
) -> StartUp:
    """Start each bot once. Those `on_trial` then play a short match against random moves."""
    async with background() as nursery:
        link = WorkerLink(Workers(nursery), replace(brief, pin=False), launches, Inbox())
        link.send(messages.CheckStartUp(on_trial))
        report = (await link.inbox.collect())[0]
    if report.failure:
        raise report.failure.as_error()
    if report.exit_status is not None:
        raise MachineError("A worker died as it tried the bots. Check the machine's memory.")
    absent = {name: Unplayable(name, why, log=log) for name, (why, log) in report.absent.items()}
    return StartUp(absent, report.opens)
