"""Putting a bot through the protocol, one promise at a time."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, NamedTuple, cast

from tdarena.arena import faults
from tdarena.arena.faults import BotFault
from tdarena.arena.pool import PlayerPool
from tdarena.arena.process import BotProcess
from tdarena.arena.trial_match import TrialMatch, fault_told, play_trial
from tdarena.books.starts import Starts
from tdarena.config.tournament import Tournament
from tdarena.core.seating import Seating
from tdarena.games import Event
from tdarena.process.launch import Launch
from tdarena.protocols.codec import Codec
from tdarena.protocols.json_lines import JsonLines
from tdarena.report.figures import duration
from tdarena.runner.starts import check_book, starts_of
from tdarena.support.text import counted, one_line
from tdarena.workbench.own_pool import open_pool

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


class _Shortfall(Exception):
    """A promise that the bot does not keep, though it made no fault."""

    def __init__(self, grade: Grade, detail: str) -> None:
        self.grade = grade
        self.detail = detail


class _AlteredLines(JsonLines):
    """Rewrites `start` and `act` in ways that the protocol allows."""

    alter: Callable[[bytes], bytes] = bytes

    def start(self, seating: Seating) -> bytes:
        return self.alter(super().start(seating))

    def act(self, events: Sequence[Event], legal: Sequence[str]) -> bytes:
        return self.alter(bytes(super().act(events, legal)))


class _CheckedPool(PlayerPool):
    def codec_of(self, launch: Launch) -> type[Codec]:
        codec = super().codec_of(launch)
        return _AlteredLines if codec is JsonLines else codec


async def check_bot(tournament: Tournament, show: Callable[[Item], None]) -> bool:
    """Check the tournament's one bot. Gives whether it got past the handshake."""
    check_book(tournament, None)
    async with open_pool(tournament, _CheckedPool) as pool:
        pool.keeps_processes = True
        (bot,) = tournament.entrants
        show(Item("ok", "build and program" if getattr(bot, "build", ()) else "program"))
        with starts_of(tournament) if tournament.book else contextlib.nullcontext() as starts:
            return await _Checklist(pool, pool.launches[bot.name], show, starts).run()


class _Checklist:
    def __init__(
        self, pool: PlayerPool, launch: Launch, show: Callable[[Item], None], starts: Starts | None
    ) -> None:
        self._starts = starts
        self._pool = pool
        self._launch = launch
        self._codec = pool.codec_of(launch)
        self._show = show
        self._first_moves: list[str] = []
        self._times: list[int] = []
        self._chatter = b""

    async def run(self) -> bool:
        """Show each item as it is settled. Gives whether the bot got past the handshake."""
        codec = self._codec
        is_json = issubclass(codec, JsonLines)
        first_match = "ids and legal moves" if is_json else "legal moves"
        handshake = [("handshake", self._handshake)] if codec.has_handshake else []
        essentials = [*handshake, (first_match, self._first_match)]
        several = "several matches in one process" if codec.is_reusable else "several matches"
        others = [(several, self._more_matches)]
        if is_json:
            others += [
                ("unknown fields", self._unknown_fields),
                ("unknown messages", self._unknown_messages),
                ("very long lines", self._long_lines),
                ("only replies on standard output", self._no_chatter),
            ]
        if codec.is_reusable:
            others.append(("exit at the end of input" if is_json else "exit at quit", self._exit))
        others += [
            ("the same play from the same seed", self._same_play),
            ("time used", self._time_used),
        ]
        for index, (title, check) in enumerate(essentials):
            if not await self._try(title, check):
                self._show(Item("skip", "the other checks, until that is mended"))
                return index > 0
        for title, check in others:
            await self._try(title, check)
        return True

    async def _try(self, title: str, check: Callable[[], Awaitable[str]]) -> bool:
        try:
            item = Item("ok", title, await check())
        except _Shortfall as shortfall:
            item = Item(shortfall.grade, title, shortfall.detail)
        except BotFault as failure:
            item = Item("FAIL", title, fault_told(failure))
        self._show(item)
        return item.grade != "FAIL"

    async def _take_process(self) -> BotProcess:
        """The one that played last, or a new one if that has gone."""
        wanted = self._launch, self._launch.params, (0, 0)
        return self._pool.reuse(*wanted) or await self._pool.start(*wanted)

    async def _play(
        self, number: int, most: int = _MOST_MOVES, alter: Callable[[bytes], bytes] | None = None
    ) -> TrialMatch:
        """One match against random moves. Raises `BotFault`."""
        codec = None
        if self._codec is _AlteredLines:
            bot = await self._take_process()
            codec = cast(_AlteredLines, bot.codec)
            codec.alter = alter or bytes
            await self._pool.release([bot])
        starts = self._starts
        start = starts.start((number - 1) % len(starts) + 1, number) if starts else None
        trial = await play_trial(self._pool, self._launch.name, number, most, start)
        if codec and not self._chatter:
            self._chatter = codec.lines.first_chatter
        if trial.fault:
            raise BotFault.of(trial.fault)
        if not alter:
            self._times += trial.times_us
        return trial

    async def _handshake(self) -> str:
        try:
            bot = await self._take_process()
        except BotFault as failure:
            is_silent = failure.kind == "timeout" and not failure.output
            if is_silent and await self._replies_once_input_ends():
                failure.hint = (
                    "Its output is not flushed: the reply came only when its input was closed. "
                    f"(Or it waits for all of its input, not for a line.) {faults.FLUSH}"
                )
            raise
        await self._pool.release([bot])
        return f"answered {bot.codec.request_name} in {duration(bot.took_us)}"

    async def _replies_once_input_ends(self) -> bool:
        bot = self._pool.spawn(self._launch, self._launch.params, (0, 0))
        bot.queue(next(bot.codec.hello(self._pool.settings.game_name, bot.params)))
        await bot.close_input()
        self._pool.kill(bot)
        return bot.codec.receive(f"{bot.output.last_lines()}\n".encode()) is not None

    async def _first_match(self) -> str:
        self._first_moves = (await self._play(1)).moves
        return counted(len(self._first_moves), "move")

    async def _more_matches(self) -> str:
        # The last is played to its real end, if the bot is quick enough for that.
        is_quick = max(self._times, default=0) < 20_000
        trials = [
            await self._play(number, 400 if is_quick and number == _MATCHES else _MOST_MOVES)
            for number in range(2, _MATCHES + 2)
        ]
        if self._codec.is_reusable and any(trial.moves and not trial.is_reused for trial in trials):
            raise _Shortfall(
                "warn",
                "It exited after a match. That is no fault, but it is then started for every "
                "match, which is slow. Read lines until the input ends.",
            )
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
        try:
            await self._play(1, 2, alter)
        except BotFault as failure:
            failure.hint = cure
            raise

    async def _no_chatter(self) -> str:
        if self._chatter:
            said = one_line(self._chatter.decode(errors="replace").splitlines()[0], 60)
            raise _Shortfall(
                "warn",
                f'It wrote "{said}" to standard output. That is logged and no fault, but a prompt '
                "or a debug print with no newline would spoil a reply. Use standard error.",
            )
        return ""

    async def _exit(self) -> str:
        bot = await self._take_process()
        status = await bot.close_input()
        self._pool.kill(bot)
        if status is None:
            raise _Shortfall("FAIL", "It ran on for a second after its input closed. Exit there.")
        if status:
            last = bot.output.last_lines(1)
            raise _Shortfall("warn", f"It exited with status {status}, not 0. {last}")
        return ""

    async def _same_play(self) -> str:
        if (await self._play(1)).moves != self._first_moves:
            raise _Shortfall("warn", f"It played differently. {self._codec.how_to_repeat}")
        return ""

    async def _time_used(self) -> str:
        limits, slowest = self._pool.limits_of(self._launch), max(self._times, default=0)
        limit_ms, mean = limits.move_ms, sum(self._times) / max(1, len(self._times))
        used = f"{duration(mean)} a move, at most {duration(slowest)}"
        if not limit_ms:
            return f"{used}, from a bank of {limits.bank_ms:,} ms"
        used += f", of {limit_ms:,} ms"
        if slowest > _NEAR_THE_LIMIT * limit_ms * 1000 and not self._codec.is_told_when_to_stop:
            raise _Shortfall("warn", f"{used}. That is near the limit: leave more to spare.")
        return used
