"""A worker's bots: starting them, keeping them between matches, and watching them."""

from collections import Counter

import trio

from tdarena.arena import faults
from tdarena.arena.faults import BotFault
from tdarena.arena.process import BotProcess
from tdarena.arena.waiting import Allowance, await_reply
from tdarena.errors import InputError
from tdarena.launch import Launch
from tdarena.process.orphans import sweep
from tdarena.process.sandbox import Sandbox
from tdarena.protocols import messages
from tdarena.records import LogEntry
from tdarena.settings import Settings

MOST_IDLE = 16
STARTS_BEFORE_FORFEIT = 3
_WATCH_SECONDS = 0.05


class Roster:
    def __init__(
        self,
        settings: Settings,
        launches: dict[str, Launch],
        sandbox: Sandbox | None = None,
        crowding: int = 1,
    ) -> None:
        self.settings = settings
        self.sandbox = sandbox
        self.crowding = crowding
        self._launches = launches
        self.alive: list[BotProcess] = []
        #: Least recently used first.
        self._idle: list[BotProcess] = []
        self._failed_starts: Counter[str] = Counter()
        self._forfeits: dict[str, BotFault] = {}
        self._logs: list[LogEntry] = []
        self.log_bytes = 0

    def reuse(self, name: str, place: tuple[int, int]) -> BotProcess | None:
        """A waiting process of this bot, for the `place` (match, seat)."""
        for bot in self._idle:
            if bot.launch.name == name:
                self._idle.remove(bot)
                self._collect_log(bot)
                bot.place = place
                return bot
        return None

    async def start(self, name: str, place: tuple[int, int]) -> BotProcess:
        """A new process that has answered `hello`. Raises `BotFault`."""
        if forfeit := self._forfeits.get(name):
            raise forfeit.with_traceback(None)
        try:
            bot = await self._greet(self.spawn(name, place))
        except BotFault as failure:
            if self.sandbox and "bwrap: " in failure.output:
                self.sandbox.check()
            self._failed_starts[name] += 1
            if self._failed_starts[name] >= STARTS_BEFORE_FORFEIT:
                self._forfeits[name] = failure
            raise
        finally:
            _refuse_if_changed(self._launches[name])
        self._failed_starts[name] = 0
        return bot

    def spawn(self, name: str, place: tuple[int, int]) -> BotProcess:
        """A new process, with `hello` in its outbox."""
        launch = self._launches[name]
        bot = BotProcess(launch, self.sandbox, self.settings.limits.memory_mb)
        bot.place = place
        self.alive.append(bot)
        hello = messages.Hello(0, messages.VERSION, self.settings.game_name, launch.params)
        bot.outbox = messages.line_of(hello)
        return bot

    async def _greet(self, bot: BotProcess) -> BotProcess:
        limits = self.settings.limits
        named = f"start_ms = {limits.start_ms}"
        try:
            allowance = Allowance(limits.start_ms, limits.start_ms, named, self.crowding)
            await await_reply(bot, allowance, self.bystanders)
            self._inspect(bot)
            if bot.pending_fault:
                raise bot.pending_fault
        except BotFault as failure:
            self.dismiss(bot, failure)
            raise
        bot.new_cpu_us()  # loading is no part of a match
        if self.sandbox:
            bot.suspend()
        return bot

    @property
    def bystanders(self) -> list[BotProcess]:
        """Those that may be using the core while another is asked."""
        return [] if self.sandbox else self.alive

    def dismiss(self, bot: BotProcess, failure: BotFault | None = None) -> None:
        """End a process at once, and add its last words to its `failure`."""
        bot.end()
        self.alive.remove(bot)
        if bot in self._idle:
            self._idle.remove(bot)
        sweep(spare={other.popen.pid for other in self.alive})
        if failure:
            failure.output = bot.output.last_lines()
        self._log(bot)

    async def release(self, bots: list[BotProcess]) -> None:
        """Take back the processes of a match that is over."""
        if self.settings.isolation == "reuse":
            self._idle += bots
            bots = self._idle[:-MOST_IDLE]
        if bots:
            await self._retire(bots)

    async def close(self) -> None:
        await self._retire(self.alive[:])

    async def _retire(self, bots: list[BotProcess]) -> None:
        async with trio.open_nursery() as nursery:
            for bot in bots:
                bot.resume()
                nursery.start_soon(bot.hang_up)
        for bot in bots:
            self.dismiss(bot)

    async def watch(self) -> None:
        """Keep each tree known and within its memory, and its standard error flowing."""
        while True:
            await trio.sleep(_WATCH_SECONDS)
            for bot in self.alive:
                if not bot.is_awaited:
                    bot.drain_stderr()
                self._inspect(bot)

    def _inspect(self, bot: BotProcess) -> None:
        tree = bot.tree
        # One that has not run since the last look cannot have changed.
        if tree.is_transparent and tree.cpu_ns() + tree.reaped_ns == bot.cpu_inspected:
            return
        bot.cpu_inspected = tree.sample().cpu_ns
        if bot.is_suspended:
            bot.suspend()  # it woke itself, or has a child that we did not know
        memory_mb = self.settings.limits.memory_mb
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


def _refuse_if_changed(launch: Launch) -> None:
    for file in launch.watched:
        if file.has_changed:
            raise InputError(
                f"{launch.name} changed during the run ({file.path}), so the run has stopped, "
                "with only the old version's matches stored. Put that back and resume, or run "
                "the command again to see how to go on with the new one."
            )
