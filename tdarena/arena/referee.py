"""Refereeing a match: asking the players for the moves that `Match` needs.

No signal raises an exception on the referee's thread, so whatever comes out of a game's code here
is the game's failure, even `SystemExit` or `KeyboardInterrupt`.
"""

from collections.abc import Callable, Sequence
from time import monotonic_ns, time
from typing import TypeVar

import trio

from tdarena.arena.clock import MS
from tdarena.arena.faults import BotFault
from tdarena.arena.player import BotPlayer, Player
from tdarena.arena.pool import PlayerPool
from tdarena.core.match import Match, Setup, deal_seed, game_failed
from tdarena.core.records import (
    AFTER_PLAY,
    AT_START,
    Effort,
    Fault,
    MatchPlan,
    MatchRecord,
    Outcome,
    Start,
    Transcript,
)

#: Instant bots never make us wait, but the worker's other tasks need their turn.
_CHECKPOINT_NS = 20 * MS

M = TypeVar("M", bound=Match)


class Referee:
    """Plays one match at a time. Its methods raise `GameError` if the game fails."""

    def __init__(
        self, setup: Setup, pool: PlayerPool, on_fault: Callable[[Fault], None] | None = None
    ) -> None:
        self._setup = setup
        self._pool = pool
        self._on_fault = on_fault
        self._checkpoint_due = 0

    async def play(self, plan: MatchPlan) -> MatchRecord:
        """Play a match among the pool's bots."""
        seed = deal_seed(self._pool.settings.seed, plan.deal)
        match = self.deal(plan.number, seed, Match, plan.start)
        seats = range(self._setup.players)
        players = [BotPlayer(match, seat, self._pool, plan.seat(seat), plan.deal) for seat in seats]
        return await self.conduct(plan, match, players)

    def deal(self, number: int, seed: int, kind: type[M], start: Start | None = None) -> M:
        try:
            return kind(self._setup, seed, number, start)
        except BaseException as error:
            raise game_failed(self._setup.game, f"match {number}, at its start", error) from None

    async def conduct(
        self, plan: MatchPlan, match: Match, players: Sequence[Player]
    ) -> MatchRecord:
        """Play a match that has been dealt, among any players."""
        self._faults: list[Fault] = []
        match.bots = plan.bots
        banks = [player.bank for player in players]
        for player in players:
            try:
                await player.start(banks)
            except BotFault as fault:
                self._record_fault(player, fault, AT_START)
                match.faulted.add(player.seat)
        await self._ask_for_moves(match, players)
        return await self._finish(plan, match, players)

    async def _ask_for_moves(self, match: Match, players: Sequence[Player]) -> None:
        """The hot loop."""
        next_turn = match.turns().send
        move = None
        while True:
            try:
                seat, legal, _ = next_turn(move)
            except StopIteration:
                return
            except BaseException as error:
                raise match.failure(error) from None
            player = players[seat]
            move = player.ask(legal)
            if move is None:
                try:
                    move = await player.wait_for_move(legal)
                except BotFault as fault:
                    self._record_fault(player, fault, len(match.moves) + 1)
                if monotonic_ns() > self._checkpoint_due:
                    await self._checkpoint()
            elif player.asked_at > self._checkpoint_due:
                await self._checkpoint()

    async def _checkpoint(self) -> None:
        await trio.lowlevel.checkpoint()
        self._checkpoint_due = monotonic_ns() + _CHECKPOINT_NS

    def _record_fault(self, player: Player, found: BotFault, move: int) -> None:
        fault = Fault(
            player.seat,
            found.kind,
            move,
            found.detail,
            found.hint,
            found.output,
            found.took_ms,
            found.spent,
        )
        self._faults.append(fault)
        if fault.is_loss_on_time:
            player.match.timed_out.add(player.seat)
        if self._on_fault:
            self._on_fault(fault)

    async def _finish(
        self, plan: MatchPlan, match: Match, players: Sequence[Player]
    ) -> MatchRecord:
        playing = []
        for player in players:
            try:
                if player.seat not in match.faulted:
                    player.check()
                    playing.append(player)
            except BotFault as fault:
                self._record_fault(player, fault, AFTER_PLAY)
                match.faulted.add(player.seat)
        try:
            places, scores = match.result()
            ending = match.ending()
        except BaseException as error:
            raise match.failure(error) from None
        await self._pool.release([bot for player in playing if (bot := player.end(places, scores))])
        if monotonic_ns() > self._checkpoint_due:
            await self._checkpoint()
        transcript = Transcript(match.seats, match.moves, [], [], {}, match.evals, int(time()))
        transcript.always_asked = tuple(sorted(match.always_asked))
        efforts = []
        for player in players:
            times = player.times
            transcript.times.append(times)
            transcript.notes.append(player.notes)
            if player.features:
                transcript.features[player.seat] = player.features
            efforts.append(Effort(len(times), sum(times), max(times, default=0), player.cpu_us))
        outcome = Outcome(
            plan,
            tuple(places),
            tuple(scores),
            tuple(self._faults),
            tuple(efforts),
            transcript.digest(match.start),
            match.capped,
            ending,
        )
        return MatchRecord(outcome, transcript.pack())
