"""Calling trio code from plain code, as a good guest of the calling program."""

import contextlib
import functools
import math
import queue
import threading
from collections.abc import Awaitable, Callable
from typing import Any, Generic, TypeVar

import outcome
import trio

T = TypeVar("T")
Value = TypeVar("Value")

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


class Portal(Generic[Value]):
    """Holds an `async with` open on trio in a thread of its own, for plain code to call into."""

    def __init__(self, opener: Callable[[], contextlib.AbstractAsyncContextManager[Value]]) -> None:
        self._results: queue.SimpleQueue[outcome.Outcome[Any]] = queue.SimpleQueue()
        self._closing = trio.CancelScope()
        self._thread = threading.Thread(
            target=trio.run, args=(self._hold, opener), name="tdarena", daemon=True
        )
        self._thread.start()
        self.value: Value = self._result()

    async def _hold(
        self, opener: Callable[[], contextlib.AbstractAsyncContextManager[Value]]
    ) -> None:
        self._token = trio.lowlevel.current_trio_token()
        self._post, calls = trio.open_memory_channel[Callable[[], Awaitable[object]]](math.inf)
        try:
            with self._closing:
                async with opener() as value:
                    self._results.put(outcome.Value(value))
                    async for call in calls:
                        self._results.put(await outcome.acapture(call))
        except BaseException as error:
            self._results.put(outcome.Error(error))

    def run(self, work: Callable[..., Awaitable[T]], *arguments: object) -> T:
        """Wait for `work`. An exception meanwhile, such as `KeyboardInterrupt`, closes it all."""
        self._token.run_sync_soon(self._post.send_nowait, functools.partial(work, *arguments))
        result: T = self._result()
        return result

    def _result(self) -> Any:
        try:
            result = _wait_for(self._results)
        except BaseException:
            self._end(self._closing.cancel)
            raise
        return result.unwrap()

    @property
    def is_open(self) -> bool:
        return self._thread.is_alive()

    def close(self) -> None:
        """Leave the `async with` in the usual way."""
        self._end(self._post.close)

    def _end(self, how: Callable[[], None]) -> None:
        with contextlib.suppress(trio.RunFinishedError):
            self._token.run_sync_soon(how)
        if threading.current_thread() is not self._thread:  # a finaliser may run on any thread
            self._thread.join(_CLEAN_UP_SECONDS)


def _wait_for(results: queue.SimpleQueue[T]) -> T:
    # In steps: a signal that the system gave to another thread is only handled once we wake.
    while True:
        with contextlib.suppress(queue.Empty):
            return results.get(timeout=0.2)
