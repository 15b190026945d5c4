"""Refereeing a match: asking the bots for the moves that `Match` needs."""

import os
import sys
from collections.abc import Sequence
from time import monotonic_ns

import msgspec
import trio

from tdarena.arena import faults
from tdarena.arena.clock import MS
from tdarena.arena.faults import BotFault
from tdarena.arena.process import BotProcess
from tdarena.arena.roster import Roster
from tdarena.arena.waiting import Allowance, await_reply
from tdarena.match import Match, Setup, bot_seed, deal_seed, game_failed
from tdarena.protocols.messages import NOTE_LENGTH, Act, Answer, End
from tdarena.records import (
    AFTER_PLAY,
    AT_START,
    Effort,
    Fault,
    MatchPlan,
    MatchRecord,
    Outcome,
    Transcript,
)

#: Instant bots never make us wait, but the worker's other tasks need their turn.
_CHECKPOINT_NS = 20 * MS
_NEWLINE = ord("\n")
_encode = msgspec.json.Encoder().encode
_encode_into = msgspec.json.Encoder().encode_into


class _Seat:
    """A seat's process, bank and times in one match."""

    bot: BotProcess

    def __init__(self, number: int, start: bytes, bank_ms: int) -> None:
        self.number = number
        self.start = start
        self.bank_ms = bank_ms
        self.bank_us = bank_ms * 1000
        self.times: list[int] = []
        self.notes: dict[int, str] = {}
        self.cpu_us = 0
        #: The id of a reused process's last message before this match, else None.
        self.reused_at: int | None = None
        self.had_unread_end = False


class Referee:
    def __init__(self, setup: Setup, roster: Roster) -> None:
        self._setup = setup
        self._roster = roster
        self._settings = roster.settings
        self._checkpoint_due = 0
        #: The rotations of a deal come together, and share its seeds.
        self._seeds: tuple[int, int, list[int]] = (0, 0, [])

    async def play(self, plan: MatchPlan) -> MatchRecord:
        """Play one match. Raises `GameError` if the game fails."""
        setup = self._setup
        if self._seeds[0] != plan.deal:
            seed = deal_seed(self._settings.seed, plan.deal)
            self._seeds = plan.deal, seed, [bot_seed(seed, seat) for seat in range(setup.players)]
        try:
            self._match = Match(setup, self._seeds[1])
        except Exception as error:
            raise game_failed(setup.game, f"match {plan.number}, at its start", error) from None
        self._plan = plan
        self._faults: list[Fault] = []
        seats = [await self._take_seat(number) for number in range(setup.players)]
        await self._ask_for_moves(seats)
        return await self._finish(seats)

    async def _take_seat(self, number: int) -> _Seat:
        plan = self._plan
        start = self._setup.start(plan.number, number, self._seeds[2][number])
        seat = _Seat(number, _encode(start) + b"\n", self._settings.limits.bank_ms)
        name, place = plan.bots[number], (plan.number, number)
        if bot := self._roster.reuse(name, place):
            seat.reused_at = bot.last_id
            if bot.unread():
                os.sched_yield()
                seat.had_unread_end = bot.unread() > 0
        try:
            seat.bot = bot or await self._roster.start(name, place)
            seat.bot.outbox += seat.start
        except BotFault as failure:
            self._record_fault(seat, failure, move=AT_START)
            self._match.faulted.add(number)
        return seat

    async def _ask_for_moves(self, seats: list[_Seat]) -> None:
        """The hot loop. All but a prompt, legal answer is left to `_wait_for_answer`."""
        match = self._match
        next_turn, view, inboxes = match.turns().send, match.game.view, match.inboxes
        move_ms = self._settings.limits.move_ms
        move_us = move_ms * 1000
        is_confined = self._roster.sandbox is not None
        line = bytearray()  # kept, since growing a new one for each move costs as much as encoding
        move = None
        while True:
            try:
                number, legal, _ = next_turn(move)
                seat, events = seats[number], inboxes[number]
                bot, bank_ms = seat.bot, seat.bank_ms
                bot.last_id = asked = bot.last_id + 1
                act = Act(asked, view(number), events, legal, move_ms + bank_ms, bank_ms)
                _encode_into(act, line)
                line.append(_NEWLINE)
            except StopIteration:
                return
            except Exception as error:
                raise self._game_failed(error) from None
            if is_confined:
                bot.resume()
            answer = bot.ask(line, move_us)
            if answer is None or answer.move not in legal:
                answer = await self._wait_for_answer(seat, act, answer)
                if answer is None:
                    move = None
                    continue
                bot = seat.bot
            if is_confined:
                bot.suspend()
            move = answer.move
            events.clear()
            if answer.note:
                seat.notes[len(seat.times)] = answer.note[:NOTE_LENGTH]
            seat.times.append(bot.took_us)
            if bot.asked_at > self._checkpoint_due:
                await self._checkpoint()

    async def _checkpoint(self) -> None:
        await trio.lowlevel.checkpoint()
        self._checkpoint_due = monotonic_ns() + _CHECKPOINT_NS

    async def _wait_for_answer(self, seat: _Seat, act: Act, wrong: Answer | None) -> Answer | None:
        """A legal answer, or None after the seat's fault has been dealt with."""
        try:
            if wrong:
                raise faults.illegal(wrong.move, act.legal)
            return await self._legal_answer(seat, act.legal)
        except BotFault as failure:
            left_between_matches = failure.kind == "crash" and self._never_began(seat, act)
            self._dismiss(seat, failure)
            if not left_between_matches:
                self._record_fault(seat, failure, move=len(self._match.moves) + 1)
                return None
        try:
            seat.bot = bot = await self._roster.start(seat.bot.launch.name, seat.bot.place)
        except BotFault as failure:
            self._record_fault(seat, failure, move=len(self._match.moves) + 1)
            return None
        seat.reused_at = None
        bot.last_id = act.id = 1
        answer = bot.ask(seat.start + _encode(act) + b"\n", self._settings.limits.move_ms * 1000)
        if answer and answer.move in act.legal:
            return answer
        return await self._wait_for_answer(seat, act, answer)

    @staticmethod
    def _never_began(seat: _Seat, act: Act) -> bool:
        """Whether a process that has gone left after its last match, which is no fault."""
        if seat.reused_at != act.id - 1:
            return False
        if seat.bot.unread() >= len(seat.start) + len(_encode(act)):
            return True
        # It may have taken in this match's messages along with the last one's `end`.
        return seat.bot.status == 0 and (seat.had_unread_end or sys.platform != "linux")

    async def _legal_answer(self, seat: _Seat, legal: Sequence[str]) -> Answer:
        limits, bot = self._settings.limits, seat.bot
        allowance = Allowance.for_move(limits, seat.bank_ms, self._roster.crowding)
        reply = await await_reply(bot, allowance, self._roster.bystanders)
        move, note = reply.get("move"), reply.get("note")
        if not isinstance(move, str) or move not in legal:
            raise faults.illegal(move, legal)
        seat.bank_us = limits.bank_after(seat.bank_us, bot.took_us)
        seat.bank_ms = seat.bank_us // 1000
        # JSON can spell half of a surrogate pair, which UTF-8 cannot store.
        kept = note[:NOTE_LENGTH].encode(errors="replace").decode() if type(note) is str else None
        return Answer(bot.last_id, move, kept)

    def _dismiss(self, seat: _Seat, failure: BotFault) -> None:
        seat.cpu_us += seat.bot.new_cpu_us()
        self._roster.dismiss(seat.bot, failure)

    def _record_fault(self, seat: _Seat, failure: BotFault, *, move: int) -> None:
        self._faults.append(
            Fault(
                seat.number,
                failure.kind,
                move,
                failure.detail,
                failure.hint,
                failure.output,
                failure.took_ms,
            )
        )

    def _game_failed(self, error: Exception) -> Exception:
        where = f"match {self._plan.number}, move {len(self._match.moves) + 1}"
        return game_failed(self._setup.game, where, error)

    async def _finish(self, seats: list[_Seat]) -> MatchRecord:
        match = self._match
        for seat in seats:
            if seat.number not in match.faulted and (pending_fault := seat.bot.pending_fault):
                self._dismiss(seat, pending_fault)
                self._record_fault(seat, pending_fault, move=AFTER_PLAY)
                match.faulted.add(seat.number)
        playing = [seat for seat in seats if seat.number not in match.faulted]
        try:
            places, scores = match.result()
            for seat in playing:
                seat.bot.outbox += _encode(End(match.inboxes[seat.number], places, scores)) + b"\n"
        except Exception as error:
            raise self._game_failed(error) from None
        for seat in playing:
            seat.cpu_us += seat.bot.new_cpu_us()
            seat.bot.flush()
        await self._roster.release([seat.bot for seat in playing])
        if monotonic_ns() > self._checkpoint_due:
            await self._checkpoint()
        times = [seat.times for seat in seats]
        transcript = Transcript(match.seats, match.moves, times, [seat.notes for seat in seats])
        efforts = tuple(
            Effort(len(seat.times), sum(seat.times), max(seat.times, default=0), seat.cpu_us)
            for seat in seats
        )
        outcome = Outcome(
            self._plan,
            tuple(places),
            tuple(scores),
            tuple(self._faults),
            efforts,
            transcript.digest(),
            match.capped,
        )
        return MatchRecord(outcome, transcript.pack())
