"""Calling trio code from plain code, as a good guest of the calling program."""

import contextlib
import queue
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

import outcome
import trio

T = TypeVar("T")

#: How long an interrupted caller waits for the work to clean up.
_CLEAN_UP_SECONDS = 10


def run_blocking(work: Callable[..., Awaitable[T]], *arguments: object) -> T:
    """Run `work` on trio in a thread of its own, and wait for it.

    So trio sets no signal handler, and meets no event loop of the caller's. An exception in the
    waiting thread, such as `KeyboardInterrupt`, cancels the work and is raised once that has ended.
    """
    tokens: queue.SimpleQueue[trio.lowlevel.TrioToken] = queue.SimpleQueue()
    results: queue.SimpleQueue[outcome.Outcome[T]] = queue.SimpleQueue()
    scope = trio.CancelScope()

    async def cancellable() -> T:
        tokens.put(trio.lowlevel.current_trio_token())
        with scope:
            return await work(*arguments)
        raise InterruptedError  # nobody waits for this result

    def serve() -> None:
        results.put(outcome.capture(trio.run, cancellable))

    thread = threading.Thread(target=serve, name="tdarena", daemon=True)
    try:
        thread.start()
        result = _wait_for(results)
    except BaseException:
        with contextlib.suppress(queue.Empty, trio.RunFinishedError):
            tokens.get(timeout=1).run_sync_soon(scope.cancel)
            thread.join(_CLEAN_UP_SECONDS)
        raise
    thread.join()
    return result.unwrap()


def _wait_for(results: queue.SimpleQueue[T]) -> T:
    # In steps: a signal that the system gave to another thread is only handled once we wake.
    while True:
        with contextlib.suppress(queue.Empty):
            return results.get(timeout=0.2)
