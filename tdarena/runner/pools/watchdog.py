"""Noticing that a game's code does not return.

A game runs on the worker's own thread, so only a signal can reach it. An alarm ticks, and counts
the ticks that find the game running with trio not having had a turn since. Ticks, not seconds: a
worker that was suspended for an hour has done nothing wrong. Compiled code that never comes back
to Python misses the ticks too, and for that a timer of CPU time ends the worker.
"""

import faulthandler
import math
import signal
import traceback
from types import FrameType

import trio

from tdarena.games import Game

#: The signal that ends a worker whose game cannot be interrupted.
STUCK = signal.SIGPROF
_TICK_SECONDS = 0.5
#: So that a game which keeps the limit itself, as a referee's program does, speaks first.
_SPARE_TICKS = 3


class GameHung(Exception):
    pass


class Watchdog:
    def __init__(self, limit_ms: int) -> None:
        self._limit_ms = limit_ms
        self._most_ticks = math.ceil(limit_ms / 1000 / _TICK_SECONDS) + _SPARE_TICKS
        self._ticks = 0

    async def watch(self) -> None:
        faulthandler.enable()
        faulthandler.register(STUCK, all_threads=False, chain=True)
        signal.signal(signal.SIGALRM, self._tick)
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
        while True:
            self._ticks = 0
            self._restart_cpu_timer()
            await trio.sleep(_TICK_SECONDS)

    def _restart_cpu_timer(self) -> None:
        signal.setitimer(signal.ITIMER_PROF, (self._most_ticks + _SPARE_TICKS) * _TICK_SECONDS)

    def _tick(self, _: int, frame: FrameType | None) -> None:
        self._restart_cpu_timer()
        stack = traceback.walk_stack(frame)
        self._ticks += any(isinstance(it.f_locals.get("self"), Game) for it, _ in stack)
        if self._ticks > self._most_ticks + _SPARE_TICKS:  # the game caught our exceptions
            signal.raise_signal(STUCK)
        if self._ticks > self._most_ticks:
            raise GameHung(
                f"it did not return within game_ms = {self._limit_ms}. If it is only slow, raise "
                "that under [limits]."
            )
