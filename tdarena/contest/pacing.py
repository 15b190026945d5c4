"""Work that is repeated beside the matches, and must not take their cores."""

import time
from collections.abc import Callable
from typing import TypeVar

import trio

T = TypeVar("T")
#: Of one core.
_SHARE = 0.1


class PacedWork:
    def __init__(self, seconds: float) -> None:
        """It is repeated after `seconds`, or later if it is costly."""
        self._seconds = seconds
        self._cpu_seconds = 0.0

    async def pause(self) -> None:
        cost, self._cpu_seconds = self._cpu_seconds, 0.0
        await trio.sleep(max(self._seconds, cost / _SHARE))

    async def do(self, work: Callable[[], T], *, may_abandon: bool = False) -> T:
        def timed() -> T:
            began = time.thread_time()
            try:
                return work()
            finally:
                self._cpu_seconds = time.thread_time() - began

        return await trio.to_thread.run_sync(timed, abandon_on_cancel=may_abandon)
