"""The fair clock: a bot pays for the time it used, not for time the machine took from it.

A reply within the limit by the wall clock needs no more thought, and most moves end there. For
the others, the bot's tree is looked at every quarter of the limit, and each gap between two
looks is charged in two parts:

- its CPU time, over all threads and processes, so that more threads earn nothing;
- its sleep, which is the rest of the gap less the time spent waiting for a core. That is charged
  only when nothing else explains it: every thread is asleep, none of its output is waiting for
  us, and we were not stopped or far behind ourselves.

Threads that come and go hide their waiting, but a core that stood idle was waited for by nobody,
so for a tree of many threads idle time is a floor under the sleep.

A move is over time when the charge and the wall time both pass the limit. A bot that escapes the
charge, by stopping itself for one, meets the ceiling.
"""

import os
import time
from collections.abc import Callable

from tdarena.core.records import TimeSpent
from tdarena.process.tree import ProcessTree, Sample, core_idle_ns

MS = 1_000_000
_FAR_BEHIND = 100 * MS
_CEILING_FACTOR = 10
_CEILING_EXTRA = 3000 * MS


class Clock:
    """Times one move. `crowding` is how many of our workers share each core."""

    def __init__(
        self, tree: ProcessTree, limit_ms: int, started: int, cpu_before: int, crowding: int
    ) -> None:
        self._tree = tree
        self._limit = limit_ms * MS
        self._tick = max(MS, min(self._limit // 4, 50 * MS))
        self._ceiling = (_CEILING_FACTOR * self._limit + _CEILING_EXTRA) * crowding
        self._started = self._looked = started
        self._cpu_before: int | None = cpu_before
        self._idle: dict[int, int] = {}
        self._last: Sample = tree.last_sample
        self._cpu = self._sleep = self._unsettled = 0
        #: Wall time, less the time for which we were stopped ourselves.
        self._waited = 0
        self.next_look = started + self._tick

    @property
    def wall_ns(self) -> int:
        return self._looked - self._started

    @property
    def used_ns(self) -> int:
        """What the bot is charged, as of the last look."""
        if not self._tree.has_scheduler_stats:
            return self.wall_ns
        return min(self.wall_ns, self._cpu + self._sleep)

    @property
    def spent(self) -> TimeSpent | None:
        if not self._tree.has_scheduler_stats:
            return None
        return TimeSpent(self._cpu // MS, self._sleep // MS, (self.wall_ns - self.used_ns) // MS)

    @property
    def is_over(self) -> bool:
        return self.used_ns > self._limit or self._waited > self._ceiling

    @property
    def is_starved(self) -> bool:
        """Whether the limit has passed on the wall but not for the bot."""
        return self.wall_ns > self._limit

    @property
    def was_computing(self) -> bool:
        return self._cpu > self._sleep

    def look(self, kept_waiting: Callable[[], bool]) -> None:
        """Charge the gap since the last look. `kept_waiting` tells if output waited for us."""
        now = time.monotonic_ns()
        gap, behind = now - self._looked, now - self.next_look
        self._looked = now
        self._waited += min(gap, self._tick + _FAR_BEHIND)
        if self._tree.has_scheduler_stats:
            self._charge(gap, lambda: behind >= _FAR_BEHIND or kept_waiting())
        self.next_look = now + max(MS // 2, min(self._tick, self._limit - self.used_ns))

    def _charge(self, gap: int, is_excused: Callable[[], bool]) -> None:
        last = self._last
        # The last sample before this move may be many moves old, but `cpu_before` is not.
        first = None if self._cpu_before is None else self._tree.cpu_ns() - self._cpu_before
        self._cpu_before = None
        sample = self._tree.sample()
        cpu = max(0, sample.cpu_ns - last.cpu_ns if first is None else first)
        # A reaped child's time comes back rounded down, and must not be charged again later.
        self._last = sample if first is not None else sample._replace(cpu_ns=last.cpu_ns + cpu)
        self._cpu += cpu
        idle = self._idle_since_last_look() if len(sample.delays_ns) > 1 else 0
        # Asked after the sample: a bot that has just answered is asleep too.
        rest = 0 if is_excused() or sample.blocked else gap - cpu
        floor = max(0, min(idle, rest))
        self._sleep += floor + max(0, self._sleep_by_delays(last, sample, rest - floor))

    def _sleep_by_delays(self, last: Sample, sample: Sample, rest: int) -> int:
        unsettled, self._unsettled = self._unsettled, 0
        if sample.delays_ns.keys() != last.delays_ns.keys():
            return 0
        delay = sum(sample.delays_ns.values()) - sum(last.delays_ns.values())
        if sample.asleep:
            return rest + unsettled - delay
        # A wait for a core only shows once it is over, so keep this gap until then. Not while the
        # bot computes: a virtual machine's stolen time would later pass for sleep.
        is_sleeper = self._cpu < MS // 2 or (last.asleep and self._sleep > 0)
        self._unsettled = max(0, unsettled + (rest if is_sleeper else 0) - delay)
        return 0

    def _idle_since_last_look(self) -> int:
        before, self._idle = self._idle, core_idle_ns()
        ours = os.sched_getaffinity(0) & before.keys() & self._idle.keys()
        return min((self._idle[core] - before[core] for core in ours), default=0)
