"""The processes that wait between matches, and which of them may play the next."""

import resource
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tdarena.arena.process import BotProcess
from tdarena.process import cgroups

MOST_UNCONFINED = 16
MOST_CONFINED = 320
#: A start costs next to nothing over so many matches, and the list of its deals stays short.
MOST_MATCHES = 2000
#: After this long a confined process gives its memory back, as in a league with nothing to play.
_MOST_SECONDS = 120
_FILES_OF_OUR_OWN = 64


class IdleProcesses:
    """For bots that are trusted: any process of a bot plays any deal."""

    def __init__(self) -> None:
        #: With the time of its return, the least recently used first.
        self._since: dict[BotProcess, float] = {}
        self._of_bot: defaultdict[str, list[BotProcess]] = defaultdict(list)

    def __iter__(self) -> Iterator[BotProcess]:
        return iter(self._since)

    def deal_in(self, bot: BotProcess, deal: int | None) -> None:
        """Note that a process is about to play the deal with this seed."""

    def candidates(self, name: str, deal: int | None) -> Iterator[BotProcess]:
        """Those of a bot that may play the deal with this seed, the best first."""
        return iter(self._of_bot[name])

    def keep(self, bot: BotProcess) -> list[BotProcess]:
        """Gives those, perhaps this one, that must now be ended. They are no longer kept."""
        self._add(bot)
        return [self.drop(next(iter(self)))] if len(self._since) > MOST_UNCONFINED else []

    def _add(self, bot: BotProcess) -> None:
        self._since[bot] = time.monotonic()
        self._of_bot[bot.launch.name].append(bot)

    def drop(self, bot: BotProcess) -> BotProcess:
        if self._since.pop(bot, None) is not None:
            self._of_bot[bot.launch.name].remove(bot)
        return bot

    def stale(self) -> list[BotProcess]:
        """Those that should be killed now."""
        return []


class _Room(NamedTuple):
    """What one worker's idle processes may hold in all."""

    memory: float
    threads: float
    processes: int


class IdleInSandbox(IdleProcesses):
    """A process holds one seat, in at most one match of each deal.

    So a bot needs a process for each of its seats in a deal, and far more are kept.
    """

    def __init__(self, seats: int, jobs: int) -> None:
        super().__init__()
        self._most_of_bot = max(16, seats * seats)
        files = _soft_limit(resource.RLIMIT_NOFILE) - _FILES_OF_OUR_OWN
        threads = min(_soft_limit(resource.RLIMIT_NPROC), cgroups.thread_quota() or 1 << 20)
        # A third of the machine, among its workers. Each process has three pipes.
        processes = max(1, min(MOST_CONFINED, files // 3))
        self._room = _Room(cgroups.usable_memory() / 3 / jobs, threads / 3 / jobs, processes)
        #: The share of the room that each takes, by whichever it takes most of.
        self._shares: dict[BotProcess, float] = {}

    def deal_in(self, bot: BotProcess, deal: int | None) -> None:
        if deal is not None:
            bot.deals.add(deal)

    def candidates(self, name: str, deal: int | None) -> Iterator[BotProcess]:
        # The latest first, so that those which are not needed grow old and go.
        fit = reversed(self._of_bot[name])
        return (bot for bot in fit if deal not in bot.deals and not bot.pending_fault)

    def keep(self, bot: BotProcess) -> list[BotProcess]:
        resident = bot.tree.resident()
        bot.first_resident = bot.first_resident or resident
        # Ended in time, a bot that leaks a little in each match never meets its limit.
        halfway = (bot.first_resident + ((bot.limits.memory_mb or 1 << 24) << 20)) // 2
        if resident > max(halfway, bot.first_resident) or len(bot.deals) >= MOST_MATCHES:
            return [bot]
        self._add(bot)
        held = resident, len(bot.tree.last_sample.delays_ns), 1
        self._shares[bot] = max(it / room for it, room in zip(held, self._room, strict=True))
        spent = [self.drop(old) for old in self._of_bot[bot.launch.name][: -self._most_of_bot]]
        while sum(self._shares.values()) > 1:
            spent.append(self.drop(next(iter(self))))
        return spent

    def drop(self, bot: BotProcess) -> BotProcess:
        self._shares.pop(bot, None)
        return super().drop(bot)

    def stale(self) -> list[BotProcess]:
        oldest = time.monotonic() - _MOST_SECONDS
        return [bot for bot, since in self._since.items() if since < oldest or bot.pending_fault]


def _soft_limit(which: int) -> int:
    limit = resource.getrlimit(which)[0]
    return 1 << 20 if limit == resource.RLIM_INFINITY else limit
