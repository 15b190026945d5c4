"""Putting a bot through the protocol, one promise at a time."""

from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from tdarena.arena import faults
from tdarena.arena.faults import BotFault
from tdarena.arena.process import BotProcess
from tdarena.arena.roster import Roster
from tdarena.games import Dice
from tdarena.games.game import playable
from tdarena.match import Match, Setup, bot_seed
from tdarena.protocols import messages
from tdarena.report.tables import duration
from tdarena.text import counted, one_line
from tdarena.workbench.conversation import ask, tell_end

Grade = Literal["ok", "warn", "FAIL", "skip"]

#: A long match is ended here, so that a bot that uses all its time is checked in a minute or two.
_MOST_MOVES = 12
_MATCHES = 3
_LONG_LINE = 500_000
_NEAR_THE_LIMIT = 0.8


class Item(NamedTuple):
    grade: Grade
    title: str
    detail: str = ""


class _Finding(Exception):
    def __init__(self, grade: Grade, detail: str) -> None:
        self.grade = grade
        self.detail = detail


class Checklist:
    def __init__(self, roster: Roster, name: str, show: Callable[[Item], None]) -> None:
        self._roster = roster
        self._name = name
        self._show = show
        self._setup = Setup.of(roster.settings)
        self._bot: BotProcess | None = None
        self._first_moves: list[str] = []
        self._times: list[int] = []
        self._chatter = b""

    async def run(self) -> bool:
        """Show each item as it is settled. Gives whether the bot got past the handshake."""
        essentials = (
            ("handshake", self._handshake),
            ("ids and legal moves", self._first_match),
        )
        others = (
            ("several matches in one process", self._more_matches),
            ("unknown fields", self._unknown_fields),
            ("unknown messages", self._unknown_messages),
            ("very long lines", self._long_lines),
            ("only replies on standard output", self._no_chatter),
            ("exit at the end of input", self._exit),
            ("the same play from the same seed", self._same_play),
            ("time used", self._time_used),
        )
        for index, (title, check) in enumerate(essentials):
            if not await self._try(title, check):
                self._show(Item("skip", "the other checks, until that is mended"))
                return index > 0
        for title, check in others:
            await self._try(title, check)
        await self._roster.close()
        return True

    async def _try(self, title: str, check: Callable[[], Awaitable[str]]) -> bool:
        try:
            item = Item("ok", title, await check())
        except _Finding as finding:
            item = Item(finding.grade, title, finding.detail)
        except BotFault as failure:
            if self._bot:
                self._roster.dismiss(self._bot, failure)
                self._bot = None
            output = "".join(f"\n| {line}" for line in failure.output.splitlines())
            told = f"{failure.kind}: it {failure.detail}.\n{failure.hint}"
            item = Item("FAIL", title, told + (f"\nIts last output:{output}" if output else ""))
        self._show(item)
        return item.grade != "FAIL"

    async def _process(self) -> BotProcess:
        self._bot = self._bot or await self._roster.start(self._name, (0, 0))
        return self._bot

    async def _play(
        self,
        number: int,
        alter: Callable[[bytes], bytes] = lambda line: line,
        most: int = _MOST_MOVES,
    ) -> list[str]:
        """One match against random moves. Gives the bot's own."""
        bot = await self._process()
        match, seat = Match(self._setup, number), (number - 1) % self._setup.players
        start = self._setup.start(number, seat, bot_seed(number, seat))
        bot.outbox += alter(messages.line_of(start))
        dice, turns = Dice(number, "opponent"), match.turns()
        own: list[str] = []
        move = None
        while len(own) < most:
            try:
                mover, legal, _ = turns.send(move)
            except StopIteration:
                break
            if mover == seat:
                own.append(move := await ask(self._roster, bot, match, seat, legal, alter))
                self._times.append(bot.took_us)
            else:
                move = dice.choice(playable(legal, match.game.concessions))
        tell_end(bot, match, seat)
        self._chatter = self._chatter or bot.reader.first_chatter
        return own

    async def _handshake(self) -> str:
        try:
            bot = await self._process()
        except BotFault as failure:
            if faults.FLUSH in failure.hint and await self._replies_once_input_ends():
                failure.hint = (
                    "Its output is not flushed: the reply came only when its input was closed. "
                    f"(Or it waits for all of its input, not for a line.) {faults.FLUSH}"
                )
            raise
        return f"answered hello in {duration(bot.took_us)}"

    async def _replies_once_input_ends(self) -> bool:
        bot = self._roster.spawn(self._name, (0, 0))
        bot.flush()
        await bot.hang_up()
        replied = '"id"' in bot.output.last_lines()
        self._roster.dismiss(bot)
        return replied

    async def _first_match(self) -> str:
        self._first_moves = await self._play(1)
        return counted(len(self._first_moves), "move")

    async def _more_matches(self) -> str:
        # The last is played to its real end, if the bot is quick enough for that.
        is_quick = max(self._times, default=0) < 20_000
        for number in range(2, _MATCHES + 2):
            await self._play(number, most=400 if is_quick and number == _MATCHES else _MOST_MOVES)
        return f"{_MATCHES} more matches, from other seats too"

    async def _unknown_fields(self) -> str:
        extra = b',"added_later":{"id":-1,"type":"x","legal":["]}\\"",1.5e3,null]}}\n'
        await self._expecting(
            "Ignore fields that you do not know: later versions add some.",
            lambda line: line[:-2] + extra,
        )
        return ""

    async def _unknown_messages(self) -> str:
        await self._expecting(
            "Ignore a message whose type you do not know.",
            lambda line: b'{"type":"added_later","text":"no reply is due"}\n' + line,
        )
        return ""

    async def _long_lines(self) -> str:
        await self._expecting(
            "Read whole lines, however long: never into a buffer of a fixed size.",
            lambda line: line.replace(b",", b"," + b" " * _LONG_LINE, 1),
        )
        return f"{_LONG_LINE // 1000} KB"

    async def _expecting(self, cure: str, alter: Callable[[bytes], bytes]) -> None:
        await self._process()
        timed = len(self._times)
        try:
            await self._play(1, alter, most=2)
        except BotFault as failure:
            failure.hint = cure
            raise
        finally:
            del self._times[timed:]

    async def _no_chatter(self) -> str:
        if self._chatter:
            said = one_line(self._chatter.decode(errors="replace").splitlines()[0], 60)
            raise _Finding(
                "warn",
                f'It wrote "{said}" to standard output. That is logged and no fault, but a prompt '
                "or a debug print with no newline would spoil a reply. Use standard error.",
            )
        return ""

    async def _exit(self) -> str:
        bot = await self._process()
        bot.resume()
        status = await bot.hang_up()
        self._roster.dismiss(bot)
        self._bot = None
        if status is None:
            raise _Finding("FAIL", "It ran on for a second after its input closed. Exit there.")
        if status:
            last = bot.output.last_lines(1)
            raise _Finding("warn", f"It exited with status {status}, not 0. {last}")
        return ""

    async def _same_play(self) -> str:
        if await self._play(1) != self._first_moves:
            raise _Finding(
                "warn",
                'It played differently. Seed its dice from the "seed" in each start message, and '
                "its matches can be reproduced. (A search that runs to the clock varies too.)",
            )
        return ""

    async def _time_used(self) -> str:
        limit_ms, slowest = self._roster.settings.limits.move_ms, max(self._times, default=0)
        mean = sum(self._times) / max(1, len(self._times))
        used = f"{duration(mean)} a move, at most {duration(slowest)}, of {limit_ms:,} ms"
        if slowest > _NEAR_THE_LIMIT * limit_ms * 1000:
            raise _Finding("warn", f"{used}. That is near the limit: leave more to spare.")
        return used
