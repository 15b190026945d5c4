"""Starting and ending the processes of workers, on trio."""

import contextlib
import os
import signal

import trio
from trio.lowlevel import FdStream

from tdarena.runner.pools import fork_server

_EXIT_SECONDS = 2


class WorkerProcess:
    """A worker under its supervisor."""

    def __init__(self, server: fork_server.ForkServer) -> None:
        orders, reports, fate = os.pipe(), os.pipe(), os.pipe()
        self.stdin, self.stdout = FdStream(orders[1]), FdStream(reports[0])
        self._fate = FdStream(fate[0])
        theirs = orders[0], reports[1], fate[1]
        server.fork(theirs)
        for pipe in theirs:
            os.close(pipe)

    async def end(self) -> int:
        """Gives the exit status. With none to tell, the supervisor has been killed."""
        await self.stdin.aclose()
        await self.stdout.aclose()
        told = b""
        async with self._fate:
            # Closing its input is enough, unless a fork of the calling program holds that pipe too.
            for insistence in (signal.SIGTERM, signal.SIGKILL):
                with trio.move_on_after(_EXIT_SECONDS):
                    async for data in self._fate:
                        told += data
                    break
                with contextlib.suppress(ProcessLookupError):
                    for pid in told.split()[:1]:
                        os.kill(int(pid), insistence)
        statuses = told.split()[1:]
        return int(statuses[0]) if statuses else -signal.SIGKILL


class Workers:
    """The source of a pool's workers. Its fork server ends when `nursery` is cancelled."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self.nursery = nursery
        self._server: fork_server.ForkServer | None = None

    async def start(self) -> WorkerProcess:
        await trio.lowlevel.checkpoint_if_cancelled()
        if not self._server or self._server.process.poll() is not None:
            self._server = fork_server.start()
            self.nursery.start_soon(_close_at_end, self._server)
        return WorkerProcess(self._server)


async def _close_at_end(server: fork_server.ForkServer) -> None:
    try:
        await trio.sleep_forever()
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(server.close)
