"""The bots' processes: starting them, keeping them between matches, and watching them."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
import trio

from tdarena.arena import faults
from tdarena.arena.faults import BotFault
from tdarena.arena.idle import IdleProcesses
from tdarena.arena.process import BotProcess
from tdarena.arena.waiting import TimeLimit, await_reply
from tdarena.core.records import LogEntry
from tdarena.core.settings import Limits, Settings
from tdarena.process.launch import Launch
from tdarena.process.orphans import sweep
from tdarena.process.sandbox import Sandbox
from tdarena.protocols.codec import Codec, Reply
from tdarena.protocols.registry import CODECS
from tdarena.support.errors import InputError

STARTS_BEFORE_FORFEIT = 3
_WATCH_SECONDS = 0.05
_TURNS = 20
#: With less time for a move than this, even a millisecond out of turn would be worth having.
_TIGHT_MOVE_MS = 100
#: Params are compared as they are sent, since Python takes 1, 1.0 and True for equal.
_spelled = msgspec.json.Encoder(order="sorted").encode

#: A match's number and a seat.
Place = tuple[int, int]


class PlayerPool:
    def __init__(
        self,
        settings: Settings,
        launches: dict[str, Launch],
        sandbox: Sandbox | None = None,
        crowding: int = 1,
        *,
        jobs: int = 1,
        is_subreaper: bool = False,
    ) -> None:
        """`crowding` is how many workers share each core, and `jobs` how many the machine.

        `is_subreaper` says that this process adopts orphans, and has no children but the bots.
        """
        self.settings = settings
        self.sandbox = sandbox
        self.launches = dict(launches)
        self.keeps_processes = settings.isolation in ("reuse", "sandbox-reuse")
        self._crowding = crowding
        self._is_subreaper = is_subreaper
        self._alive: list[BotProcess] = []
        self._idle = IdleProcesses(settings, jobs)
        #: Whether it has had to end an idle process for want of room.
        self.lacks_room = False
        #: By name and params, since a bot may fail to start with only some of its params.
        self._failed_starts: Counter[tuple[str, bytes]] = Counter()
        self._forfeits: dict[tuple[str, bytes], BotFault] = {}
        self._logs: list[LogEntry] = []
        self.log_bytes = 0

    def add(self, launch: Launch) -> None:
        """Let another version play from now on."""
        self.launches[launch.name] = launch

    async def remove(self, name: str) -> None:
        """Retire a version. A process of its that is in a match ends with that match."""
        self.launches.pop(name, None)
        await self._shut_down([bot for bot in self._idle if bot.launch.name == name])

    def limits_of(self, launch: Launch) -> Limits:
        return self.settings.limits.but(launch.limits)

    def codec_of(self, launch: Launch) -> type[Codec]:
        return CODECS[launch.protocol]

    def suspends_at_once(self, limits: Limits) -> bool:
        """Whether a bot is suspended as it answers, and not only once another is waited for."""
        return self.sandbox is not None and limits.move_ms < _TIGHT_MOVE_MS

    def reuse(
        self, launch: Launch, params: dict[str, Any], place: Place, deal: int | None = None
    ) -> BotProcess | None:
        """An idle process that can play with these params, and this deal."""
        for bot in self._idle.candidates(launch.name, deal):
            if bot.launch is launch and (
                bot.params is params
                or bot.codec.takes_new_params
                or _spelled(bot.params) == _spelled(params)
            ):
                self._idle.drop(bot)
                self._collect_log(bot)
                bot.place = place
                self._idle.deal_in(bot, deal)
                return bot
        return None

    async def start(
        self, launch: Launch, params: dict[str, Any], place: Place, deal: int | None = None
    ) -> BotProcess:
        """A new process that has been through its handshake. Raises `BotFault`."""
        key = launch.name, _spelled(params)
        if forfeit := self._forfeits.get(key):
            raise forfeit.with_traceback(None)
        self._make_room()
        try:
            bot = await self._greet(self.spawn(launch, params, place))
        except BotFault as fault:
            if self.sandbox and "bwrap: " in fault.output:
                self.sandbox.check()
            self._failed_starts[key] += 1
            if self._failed_starts[key] >= STARTS_BEFORE_FORFEIT:
                self._forfeits[key] = fault
            raise
        finally:
            _refuse_if_changed(launch)
        del self._failed_starts[key]
        self._idle.deal_in(bot, deal)
        return bot

    async def try_start(self, name: str) -> None:
        """Start a bot and end it again. Raises `BotFault`."""
        launch = self.launches[name]
        self.kill(await self.start(launch, launch.params, (0, 0)))

    def spawn(self, launch: Launch, params: dict[str, Any], place: Place) -> BotProcess:
        """A new process that has been sent nothing."""
        tag = None if self._is_subreaper or self.sandbox else os.urandom(16).hex()
        codec, limits = self.codec_of(launch), self.limits_of(launch)
        bot = BotProcess(launch, params, codec, limits, self.sandbox, tag)
        bot.place = place
        self._alive.append(bot)
        return bot

    async def _greet(self, bot: BotProcess) -> BotProcess:
        try:
            for request in bot.codec.hello(self.settings.game_name, bot.params):
                bot.request(request)
                await self.await_reply(bot, TimeLimit.for_start(bot.limits))
            self._inspect(bot)
            if bot.pending_fault:
                raise bot.pending_fault
        except BotFault as fault:
            self.kill(bot, fault)
            raise
        bot.new_cpu_us()  # loading is no part of a match
        if self.suspends_at_once(bot.limits):
            bot.suspend()
        return bot

    async def await_reply(self, bot: BotProcess, limit: TimeLimit) -> Reply:
        if not self.sandbox:
            return await await_reply(bot, limit, self._crowding, self._alive)
        # Only now, since stopping and waking a process costs several times an instant move.
        _suspend(other for other in self._alive if other is not bot)
        return await await_reply(bot, limit, self._crowding, [])

    def kill(self, bot: BotProcess, fault: BotFault | None = None) -> None:
        """End a process at once, and add its last output to its `fault`."""
        bot.kill()
        self._alive.remove(bot)
        self._idle.drop(bot)
        if self._is_subreaper:
            sweep(spare={other.tree.root for other in self._alive})
        if fault:
            fault.output = (
                bot.output.last_words() if fault.kind == "crash" else bot.output.last_lines()
            )
        self._log(bot)

    def kill_all(self) -> None:
        for bot in self._alive[:]:
            self.kill(bot)

    async def release(self, bots: list[BotProcess]) -> None:
        """Take back the processes of a match that is over."""
        spent = []
        for bot in bots:
            is_current = self.launches.get(bot.launch.name) is bot.launch
            if self.keeps_processes and is_current and bot.codec.is_reusable:
                bot.resume()  # to read its `end`
                spent += self._idle.keep(bot)
            else:
                spent.append(bot)
        if spent:
            await self._shut_down(spent)

    async def close(self) -> None:
        await self._shut_down(self._alive[:])

    async def _shut_down(self, bots: list[BotProcess]) -> None:
        """Let processes exit by themselves, and kill those that do not."""
        for bot in bots:
            self._idle.drop(bot)
        async with trio.open_nursery() as nursery:
            for bot in bots:
                nursery.start_soon(bot.close_input)
        for bot in bots:
            self.kill(bot)

    async def watch(self) -> None:
        """Keep each tree known and within its memory, and its standard error flowing."""
        for tick in itertools.count():
            await trio.sleep(_WATCH_SECONDS)
            # Where every look is a slow one, as on macOS, unconfined idle processes take turns.
            waiting = [bot for bot in self._idle if not bot.tree.has_scheduler_stats]
            passed_over = set(waiting) - set(waiting[tick % _TURNS :: _TURNS])
            for bot in self._alive:
                if not bot.is_awaited:
                    bot.drain_stderr()
                if self.sandbox or bot not in passed_over:
                    self._inspect(bot)
            for bot in self._idle.stale():
                self.kill(bot)
            self._make_room()
            if self.sandbox:
                _suspend(self._idle)

    def _make_room(self) -> None:
        # A match needs a process for each seat at once, so nothing is gained by having fewer.
        if (spare := len(self._alive) - self.settings.players) > 0:
            for bot in self._idle.surplus()[:spare]:
                self.lacks_room = True
                self.kill(bot)

    def _inspect(self, bot: BotProcess) -> None:
        tree = bot.tree
        # One that has not run since the last look cannot have changed.
        if tree.has_scheduler_stats and tree.cpu_ns() + tree.reaped_ns == bot.cpu_inspected:
            return
        bot.cpu_inspected = tree.sample().cpu_ns
        bot.resident = tree.resident()
        if bot.is_suspended:
            bot.suspend()  # it woke itself, or has a child that we did not know
        memory_mb = bot.limits.memory_mb
        if memory_mb and not bot.pending_fault and tree.exceeds(memory_mb << 20):
            bot.pending_fault = faults.over_memory(memory_mb)
            tree.kill()

    def take_logs(self) -> list[LogEntry]:
        for bot in self._idle:
            self._collect_log(bot)
        taken, self._logs, self.log_bytes = self._logs, [], 0
        return taken

    def _collect_log(self, bot: BotProcess) -> None:
        if bot.has_output():
            bot.drain()
        self._log(bot)

    def _log(self, bot: BotProcess) -> None:
        if bot.output.kept:
            self.log_bytes += len(bot.output.kept)
            self._logs.append(LogEntry(bot.launch.name, *bot.place, bot.output.take()))


def _suspend(bots: Iterable[BotProcess]) -> None:
    for bot in bots:
        if not bot.is_suspended:
            bot.suspend()


def _refuse_if_changed(launch: Launch) -> None:
    for file in launch.watched:
        if file.has_changed:
            raise InputError(
                f"{launch.name} changed during the run ({file.path}), so the run has stopped, "
                "with only the old version's matches stored. Put that back and resume, or run "
                "the command again to see how to go on with the new one."
            )
