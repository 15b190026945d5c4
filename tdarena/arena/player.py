"""Whoever holds a seat in one match."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence

from tdarena.arena import faults
from tdarena.arena.faults import BotFault
from tdarena.arena.pool import PlayerPool
from tdarena.arena.process import BotProcess
from tdarena.arena.waiting import TimeLimit
from tdarena.core.evaluations import as_eval
from tdarena.core.match import Match
from tdarena.core.records import Seat
from tdarena.core.seating import TimeBank
from tdarena.core.settings import Limits
from tdarena.games import IllegalMove
from tdarena.games.freeform import Examples, Refused
from tdarena.protocols.codec import Reply
from tdarena.protocols.messages import NOTE_LENGTH, Answer

#: Stands in for the time of a move that has none of its own.
_PROMPT_US = 1000


class Player(ABC):
    """After a method has raised `BotFault`, no other is called."""

    def __init__(self, match: Match, seat: int, limits: Limits) -> None:
        self.match = match
        self.seat = seat
        self.bank = TimeBank(limits)
        #: As in a `Transcript`.
        self.times: list[int] = []
        self.notes: dict[int, str] = {}
        self.features: tuple[str, ...] = ()
        #: The last answer that it gave in full, for whoever wants the `evals` of a critic.
        self.last_reply: Answer | Reply = Reply()
        self.cpu_us = 0
        #: When it last gave a move at once, by `monotonic_ns`.
        self.asked_at = 0

    async def start(self, banks: Sequence[TimeBank]) -> None:  # noqa: B027
        """Get ready to play. `banks` are those of every seat."""

    def ask(self, legal: Sequence[str]) -> str | None:
        """A legal move if there is one at once. On None, `wait_for_move` is called next."""
        return None

    @abstractmethod
    async def wait_for_move(self, legal: Sequence[str]) -> str: ...

    async def answer(self, legal: Sequence[str]) -> str:
        """Both of those, for a caller that is in no hurry."""
        move = self.ask(legal)
        return await self.wait_for_move(legal) if move is None else move

    def check(self) -> None:  # noqa: B027
        """Raise any fault that was found since its last move."""

    def end(self, places: Sequence[int], scores: Sequence[float]) -> BotProcess | None:
        """Hear the result, and give up its process if it has one."""
        return None


class BotPlayer(Player):
    _bot: BotProcess

    def __init__(
        self, match: Match, seat: int, pool: PlayerPool, who: Seat, deal: int | None = None
    ) -> None:
        """Given the number of its `deal`, it is played by a process that has not met that."""
        self._deal = deal
        self._launch = launch = pool.launches[who.bot]
        limits = pool.limits_of(launch)
        super().__init__(match, seat, limits)
        self._pool = pool
        self._params = launch.params | who.params if who.params else launch.params
        self._events = match.inboxes[seat]
        #: An answer within this much wall time is charged as it is, with no look at the scheduler.
        self._move_us = 1000 * limits.move_ms
        self._has_bank = limits.has_bank
        if match.setup.has_chess_customs and pool.codec_of(launch).is_always_asked:
            match.always_asked.add(seat)
        self._suspends_at_once = pool.suspends_at_once(limits)
        #: Whether the process has played before, and if so whether it was behind with its input.
        self.is_reused = self._had_unread_end = False
        #: Whether it is a new process that has yet to be sent `start`.
        self._is_new = False
        #: An answer that came at once, but was not in `legal`.
        self._rejected: Reply | None = None

    async def start(self, banks: Sequence[TimeBank]) -> None:
        self._seating = self.match.seating(self.seat, self._params, banks)
        place = self.match.number, self.seat
        bot = self._pool.reuse(self._launch, self._params, place, self._deal)
        if bot is None:
            return await self._start_new()
        self.is_reused = True
        if bot.unread():
            os.sched_yield()
            self._had_unread_end = bot.unread() > 0
        try:
            await self._send_start(bot)
        except BotFault as fault:
            self._kill(fault)
            if fault.kind != "crash":
                raise
            await self._start_new()  # it may have left after its last match

    async def _start_new(self) -> None:
        self.is_reused, self._is_new = False, True
        place = self.match.number, self.seat
        bot = await self._pool.start(self._launch, self._params, place, self._deal)
        try:
            await self._send_start(bot)
        except BotFault as fault:
            self._kill(fault)
            raise

    async def _send_start(self, bot: BotProcess) -> None:
        self._bot, self._codec, self.features = bot, bot.codec, bot.codec.features
        try:
            start = bot.codec.start(self._seating)
        except BaseException as error:
            raise self.match.failure(error) from None
        self._start_size = len(start)
        if not bot.codec.start_has_reply:
            return bot.queue(start)
        bot.resume()
        bot.request(start)
        await self._pool.await_reply(bot, TimeLimit.for_start(bot.limits))
        if self._suspends_at_once:
            bot.suspend()

    def ask(self, legal: Sequence[str]) -> str | None:
        """The hot path. All but a prompt, legal answer is left to `wait_for_move`."""
        if self._is_new or type(legal) is Refused:
            return None
        bot = self._bot
        try:
            self._request = request = self._codec.act(self._events, legal)
        except BaseException as error:
            raise self.match.failure(error) from None
        if bot.is_suspended:
            bot.resume()
        answer = bot.ask(request, self._move_us or min(_PROMPT_US, 1000 * self.bank.ms))
        if answer is None:
            return None
        move = answer.move
        try:
            is_legal = move in legal
        except BaseException as error:
            raise self.match.failure(error) from None
        if not is_legal:
            self._rejected = Reply(move, answer.note, answer.eval, answer.evals)
            return None
        if self._suspends_at_once:
            bot.suspend()
        if answer.note:
            self.keep_note(answer.note)
        if answer.eval is not None:
            self._keep_eval(answer.eval)
        self.last_reply = answer
        if self._has_bank:
            self.bank.spend(bot.took_us)
        self._events.clear()
        self.times.append(bot.took_us)
        self.asked_at = bot.asked_at
        return move

    async def wait_for_move(self, legal: Sequence[str]) -> str:
        bot = self._bot
        if isinstance(legal, Refused):
            self._kill(refusal := faults.refused(legal.move, legal.why))
            raise refusal
        if self._is_new and (move := await self._ask_new_process(legal)) is not None:
            return move
        try:
            reply = self._rejected or await self._pool.await_reply(bot, self._time_limit())
            self._rejected = None
            move = self._accept(reply.move, legal)
        except BotFault as fault:
            has_left = fault.kind == "crash" and self._left_after_last_match()
            self._kill(fault)
            if not has_left:
                raise
            await self._start_new()
            return await self.wait_for_move(legal)
        if self._suspends_at_once:
            bot.suspend()
        if reply.note:
            self.keep_note(reply.note)
        self._keep_eval(reply.eval)
        self.last_reply = reply
        self._events.clear()
        self.times.append(bot.took_us)
        self.bank.spend(bot.took_us)
        return move

    async def _ask_new_process(self, legal: Sequence[str]) -> str | None:
        bot, self._is_new = self._bot, False
        bot.resume()
        if self._codec.has_handshake:
            # `start` goes first, so that a timeout shows whether the bot was slow on that.
            await bot.deliver(seconds=1)
            return self.ask(legal)
        try:
            self._request = self._codec.act(self._events, legal)
        except BaseException as error:
            raise self.match.failure(error) from None
        bot.queue(bytes(self._request))
        await bot.deliver(bot.limits.start_ms / 1000)
        bot.tree.sample()  # or the clock would charge the loading of children it had not seen
        bot.new_cpu_us()
        bot.request(b"")
        return None

    def _time_limit(self) -> TimeLimit:
        limit = TimeLimit.for_move(self.bank)
        if self.times or self._codec.start_has_reply:
            return limit
        return limit._replace(first_request=len(self._request), follows_start=self.is_reused)

    def _accept(self, move: object, legal: Sequence[str]) -> str:
        """The move as it is played. Raises `BotFault` unless it is legal."""
        if isinstance(legal, Examples):
            return self._spell(move, legal)
        try:
            if isinstance(move, str) and move in legal:
                return move
            fault = faults.illegal(move, legal, self._codec.how_to_move)
        except BaseException as error:
            raise self.match.failure(error) from None
        raise fault

    def _spell(self, move: object, examples: Examples) -> str:
        """A freeform move as it is stored. The game judges it once all the seats have chosen."""
        try:
            return examples.spell(move)
        except IllegalMove as why:
            raise faults.refused(move if isinstance(move, str) else None, str(why)) from None
        except BaseException as error:  # from the move type's own code
            self.match.failed_on = {self.seat: str(move)}
            raise self.match.failure(error) from None

    def keep_note(self, note: str) -> None:
        # JSON can spell half of a surrogate pair, which UTF-8 cannot store.
        self.notes[len(self.times)] = note[:NOTE_LENGTH].encode(errors="replace").decode()

    def _keep_eval(self, given: object) -> None:
        if (number := as_eval(given)) is not None:
            self.match.evals[self.seat][len(self.match.moves)] = number

    def _left_after_last_match(self) -> bool:
        """Whether a process that has gone never began this match, which is no fault."""
        if not self.is_reused or self.times or self._codec.start_has_reply:
            return False
        if self._bot.unread() >= self._start_size + len(self._request):
            return True
        # It may have taken in this match's messages along with the last one's `end`.
        return self._bot.status == 0 and (self._had_unread_end or sys.platform != "linux")

    def _kill(self, fault: BotFault) -> None:
        self.cpu_us += self._bot.new_cpu_us()
        self._pool.kill(self._bot, fault)

    def check(self) -> None:
        if fault := self._bot.pending_fault:
            self._kill(fault)
            raise fault

    def end(self, places: Sequence[int], scores: Sequence[float]) -> BotProcess:
        bot = self._bot
        try:
            bot.queue(self._codec.end(self._events, places, scores))
        except BaseException as error:
            raise self.match.failure(error) from None
        self.cpu_us += bot.new_cpu_us()
        bot.flush()
        return bot
