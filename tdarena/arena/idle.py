"""The processes that wait between matches, and which of them may play the next.

A process that met a deal again would know the other hands. So it holds one seat, in at most one
match of each deal, and a bot needs a process for each seat that it has in a deal. Only in a game
with no chance does an unconfined process play any deal.
"""

import math
import resource
import time
from collections import defaultdict
from collections.abc import Iterator

from tdarena.arena.process import BotProcess
from tdarena.core.settings import Settings, is_confined
from tdarena.process import cgroups

_FILES_OF_OUR_OWN = 64
#: Memory is short when less than this share of it is free.
_RESERVE = 0.1
#: Idle processes that together hold less than this share of it are not the cause.
_NEGLIGIBLE = 0.002
#: No machine fills its memory faster, which tells how soon it could run short.
_BYTES_A_SECOND = 20e9
#: Strangers' bots are held to more. So many may wait, and each is replaced after so many matches,
#: or so long a wait, as in a league with nothing to play.
_MOST_CONFINED = 320
_MOST_MATCHES = 2000
_MOST_SECONDS = 120


class IdleProcesses:
    """Those of one worker, of the `jobs` that share the machine."""

    def __init__(self, settings: Settings, jobs: int) -> None:
        self._is_confined = is_confined(settings.isolation)
        self._minds_deals = settings.needs_process_per_seat
        #: With the time of its return, the least recently used first.
        self._since: dict[BotProcess, float] = {}
        self._of_bot: defaultdict[str, list[BotProcess]] = defaultdict(list)
        # More are never needed for one deal. They pile up as a tuning tries other params.
        self._most_of_bot = max(16, 2 * settings.players**2)
        self._memory = cgroups.usable_memory()
        self._has_memory_until = 0.0
        threads = min(_soft_limit(resource.RLIMIT_NPROC), cgroups.thread_quota() or 1 << 20)
        self._most_threads = threads / 3 / jobs
        files = _soft_limit(resource.RLIMIT_NOFILE) - _FILES_OF_OUR_OWN
        self._most_processes = files // 4 - settings.players  # three pipes, and perhaps a watch
        self._most_bytes = math.inf
        if self._is_confined:
            self._most_processes = min(self._most_processes, _MOST_CONFINED)
            self._most_bytes = self._memory / 3 / jobs

    def __iter__(self) -> Iterator[BotProcess]:
        return iter(self._since)

    def deal_in(self, bot: BotProcess, deal: int | None) -> None:
        """Note that a process is about to play this deal."""
        if self._minds_deals and deal is not None:
            bot.deals.add(deal)

    def candidates(self, name: str, deal: int | None) -> Iterator[BotProcess]:
        """Those of a bot that may play this deal."""
        # The latest first, so that those which are not needed are the first to go.
        for bot in reversed(self._of_bot[name]):
            if deal is None or deal not in bot.deals:
                yield bot

    def keep(self, bot: BotProcess) -> list[BotProcess]:
        """Gives those, perhaps this one, that must now be ended. They are no longer kept."""
        if self._is_confined and _is_worn_out(bot):
            return [bot]
        self._since[bot] = time.monotonic()
        own = self._of_bot[bot.launch.name]
        own.append(bot)
        return [self.drop(own[0])] if len(own) > self._most_of_bot else []

    def drop(self, bot: BotProcess) -> BotProcess:
        if self._since.pop(bot, None) is not None:
            self._of_bot[bot.launch.name].remove(bot)
        return bot

    def stale(self) -> list[BotProcess]:
        """Those that should be killed now, however much room there is."""
        if not self._is_confined:
            return []
        oldest = time.monotonic() - _MOST_SECONDS
        return [bot for bot, since in self._since.items() if since < oldest or bot.pending_fault]

    def surplus(self) -> list[BotProcess]:
        """Those that the machine has no room for, the least recently used first."""
        held = sum(bot.resident for bot in self)
        excess_bytes = held - self._most_bytes
        if held > _NEGLIGIBLE * self._memory and time.monotonic() > self._has_memory_until:
            spare = cgroups.free_memory() - _RESERVE * self._memory
            self._has_memory_until = time.monotonic() + spare / _BYTES_A_SECOND
            excess_bytes = max(excess_bytes, -spare)
        excess_threads = sum(map(_threads, self)) - self._most_threads
        excess_processes = len(self._since) - self._most_processes
        found: list[BotProcess] = []
        for bot in self:
            if excess_bytes <= 0 and excess_threads <= 0 and len(found) >= excess_processes:
                break
            found.append(bot)
            excess_bytes -= bot.resident
            excess_threads -= _threads(bot)
        return found


def _is_worn_out(bot: BotProcess) -> bool:
    bot.resident = bot.tree.resident()
    bot.first_resident = bot.first_resident or bot.resident
    # Ended in time, a bot that leaks a little in each match never meets its limit.
    halfway = (bot.first_resident + ((bot.limits.memory_mb or 1 << 24) << 20)) // 2
    return bot.resident > max(halfway, bot.first_resident) or bot.deals.count >= _MOST_MATCHES


def _threads(bot: BotProcess) -> int:
    return len(bot.tree.last_sample.delays_ns)


def _soft_limit(which: int) -> int:
    limit = resource.getrlimit(which)[0]
    return 1 << 20 if limit == resource.RLIM_INFINITY else limit
