"""A process that does a worker's imports once, and forks each worker of a pool.

It is a new Python and no fork of ours, which may have threads. Its hash seed is not ours either, so
a game that depends on the order of a set is still found out. Nothing heavy is imported here, so
that a command can start it first of all.
"""

import contextlib
import socket
import subprocess
from collections.abc import Iterator, Sequence

from tdarena.process.launch import python_command

_EXIT_SECONDS = 5
_started_early: list["ForkServer"] = []


class ForkServer:
    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, so that a signal to our group leaves it time to clean up.
            self.process = subprocess.Popen(
                python_command("tdarena.runner.pools.worker_main"),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def fork(self, pipes: Sequence[int]) -> None:
        """A worker's pipes: for its orders, for its reports, and for its pid and exit status."""
        with contextlib.suppress(ConnectionError):  # the pipes will show that there is no worker
            socket.send_fds(self._requests, [b"."], pipes)

    def close(self) -> None:
        """Wait for it to end, which it does after its workers."""
        with self._requests, contextlib.suppress(OSError):
            self._requests.shutdown(socket.SHUT_WR)  # heard even if a fork of ours holds it too
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_EXIT_SECONDS)
        self.process.kill()
        self.process.wait()


def start() -> ForkServer:
    return _started_early.pop() if _started_early else ForkServer()


@contextlib.contextmanager
def started_early() -> Iterator[None]:
    """Start the first pool's server now, so that its imports and ours go on side by side."""
    _started_early.append(ForkServer())
    try:
        yield
    finally:
        while _started_early:
            unused = _started_early.pop()
            unused.process.kill()
            unused.close()
