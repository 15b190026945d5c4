"""The start and the end of a worker process. It forks before it imports much."""

import gc
import os
import signal
import traceback
from typing import NoReturn

from tdarena.process.orphans import adopt_orphans, sweep
from tdarena.process.supervisor import fork_supervised


def main() -> None:
    fork_supervised()
    # Out of the way of whatever a plugged-in game reads or prints.
    inbound, outbound = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: _leave(128 + signal.SIGTERM))
    try:
        gc.disable()  # what imports make is never garbage
        import trio

        from tdarena.runner.pools.worker import serve

        gc.freeze()
        gc.enable()
        trio.run(serve, inbound, outbound)
    except BaseException:
        traceback.print_exc()
    _leave(0)


def _leave(status: int) -> NoReturn:
    sweep()
    os._exit(status)
