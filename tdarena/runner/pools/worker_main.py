"""The fork server's process, and the start and the end of each worker that it forks."""

import contextlib
import gc
import os
import signal
import socket
import traceback
from collections.abc import Callable
from typing import NoReturn

from tdarena.process.orphans import adopt_orphans, sweep
from tdarena.process.supervisor import fork_supervised


def main() -> NoReturn:
    gc.disable()  # what imports make is never garbage
    import trio

    from tdarena.runner.pools.worker import serve

    gc.freeze()
    gc.enable()
    requests = socket.socket(fileno=os.dup(0))
    while pipes := socket.recv_fds(requests, 1, 3)[1]:
        if not os.fork():
            requests.close()
            _work(lambda *streams: trio.run(serve, *streams), *pipes)
        for pipe in pipes:
            os.close(pipe)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _work(serve: Callable[[int, int], None], orders: int, reports: int, fate: int) -> NoReturn:
    os.setsid()
    for pipe, stream in ((orders, 0), (reports, 1)):
        os.dup2(pipe, stream)
        os.close(pipe)

    def tell(number: int) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(fate, b"%d " % number)

    tell(os.getpid())
    fork_supervised(on_end=tell)
    os.close(fate)
    # Out of the way of whatever a plugged-in game reads or prints.
    inbound, outbound = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: _leave(128 + signal.SIGTERM))
    try:
        serve(inbound, outbound)
    except BaseException:
        traceback.print_exc()
    _leave(0)


def _leave(status: int) -> NoReturn:
    sweep()
    os._exit(status)
