"""Asking a critic what a stored move cost.

Each question is a match of its own for the critic: a `start` with new dice, and one `act` with the
seat's view and all that the seat has been told. The move that a critic likes best owes some of its
number to luck, so that number is never used. Another question, with other dice, compares that move
with the one that was played, and its answer may well be below 0.

A critic that gives `evals` is offered just those two moves. One that gives only `eval` plays on
from each of them in every seat, until it has an `eval` for the seat's next turn. The real match
holds the others' secrets, so it plays in a sample that is drawn from the seat's view, or in a new
match with the same moves if the seat was told them all and there is no chance.
"""

import copy
import math
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tdarena.arena.faults import BotFault
from tdarena.arena.player import BotPlayer
from tdarena.arena.pool import PlayerPool
from tdarena.core.evaluations import as_eval, as_evals
from tdarena.core.match import Match, Setup
from tdarena.core.measure import Measure
from tdarena.core.records import MatchRecord, Seat
from tdarena.core.replay import Replay, Step, next_decision
from tdarena.core.seating import Moved, TimeBank
from tdarena.games import Dice, Event
from tdarena.games.freeform import Examples
from tdarena.games.game import can_sample
from tdarena.games.registry import AnyGame
from tdarena.support.text import quoted_lines

#: A chess engine's centipawns are cut to this, or every slow mate would outweigh a lost queen.
DECISIVE_CENTIPAWNS = 1000
#: For a critic that gives only `eval`: the samples of one comparison, in a game with chance.
_SAMPLES = 4
#: A line in which the seat is not asked again after so many turns is judged as it stands.
_LONGEST_LINE = 100
NO_EVALUATION = (
    'It gave no "eval" or "evals". Name a critic that does, such as builtin:search or a UCI engine.'
)


class Question(Struct, frozen=True):
    #: The number of the move.
    move: int
    #: With none, the critic first chooses the move to compare the played one with.
    better: str | None = None
    gives_evals: bool = False
    comparisons: int = 1
    #: The comparisons stop early once their mean is below this.
    least: float | None = None


class Cost(Struct, frozen=True, array_like=True):
    """One comparison. Lines that ended the match have no `eval`, and so are counted apart."""

    by_evals: float
    by_results: float = 0


class Weighing(Struct):
    """The answer to a `Question`. It has no `costs` if the critic would have played the same."""

    better: str = ""
    costs: list[Cost] = []
    gives_evals: bool = False
    #: Whether each move was offered alone, which is the last resort.
    was_offered_alone: bool = False
    #: The size of the largest evaluation that the critic gave.
    largest: float = 0
    #: Why the move could not be weighed.
    problem: str = ""


class _Opinion(NamedTuple):
    move: str
    eval: float | None
    evals: dict[str, float]


class _CannotWeigh(Exception):
    pass


class _Offered(list[str]):
    """Some of the legal moves. A critic that finds the moves for itself may answer with any."""

    def __init__(self, moves: Sequence[str], legal: Sequence[str]) -> None:
        super().__init__(moves)
        self._legal = legal

    def __contains__(self, move: object) -> bool:
        return move in self._legal


class _Turn(NamedTuple):
    """A stored turn, while its replay stands at it."""

    replay: Replay
    step: Step
    #: All that the seat has been told since the start.
    events: list[Event]


class Critic:
    """The pool's one bot, with `params` laid over its own. A failing game raises `GameError`."""

    def __init__(self, setup: Setup, pool: PlayerPool, params: dict[str, Any]) -> None:
        ((name, launch),) = pool.launches.items()
        self._setup, self._pool, self._who = setup, pool, Seat(name, params)
        self._most = DECISIVE_CENTIPAWNS if launch.protocol == "uci" else math.inf
        self._measure = Measure.of(pool.settings)
        self._largest = 0.0

    async def weigh(self, record: MatchRecord, questions: Sequence[Question]) -> list[Weighing]:
        """The questions are in the order of their moves."""
        replay = Replay(self._setup, self._pool.settings.seed, record)
        told: list[list[Event]] = [[] for _ in range(self._setup.players)]
        weighings: list[Weighing] = []
        for step in replay:
            if step.number == (question := questions[len(weighings)]).move:
                turn = _Turn(replay, step, told[step.seat] + step.events)
                weighings.append(await self._answer(turn, question))
                if len(weighings) == len(questions):
                    break
            if step.asked:
                told[step.seat] += step.events
        return weighings

    async def _answer(self, turn: _Turn, question: Question) -> Weighing:
        self._largest, played = 0, turn.step.move or ""
        purpose = "confirm" if question.better else "review"
        dice = Dice(turn.replay.match.seed, purpose, turn.step.number)
        found = Weighing(question.better or "", gives_evals=question.gives_evals)
        try:
            if not found.better:
                match = _at_turn(turn, _luck(dice))
                opinion = await self._ask(match, turn.step.seat, turn.step.legal)
                found.better, found.gives_evals = _best(opinion, played), bool(opinion.evals)
            while found.better != played and len(found.costs) < question.comparisons:
                found.costs.append(await self._compare(turn, found, dice))
                if self._is_settled(found.costs, question.least):
                    break
        except BotFault as fault:
            output = quoted_lines(fault.output.splitlines())
            # A crash's own output says more than our guess at it.
            more = f"Its last output:{output}" if output and fault.kind == "crash" else fault.hint
            return Weighing(problem=f"It {fault.detail}. {more}")
        except _CannotWeigh as why:
            return Weighing(problem=str(why))
        found.largest = self._largest
        return found

    def _is_settled(self, costs: Sequence[Cost], least: float | None) -> bool:
        if costs[1:] == costs[:1] and not self._setup.game.has_chance:
            return True  # the critic uses no dice here
        if least is None or any(cost.by_results for cost in costs):
            return False
        return fmean(cost.by_evals for cost in costs) < least

    async def _compare(self, turn: _Turn, found: Weighing, dice: Dice) -> Cost:
        seat, legal, game = turn.step.seat, turn.step.legal, self._setup.game
        moves = found.better, turn.step.move or ""
        if found.gives_evals:
            # In the game's own order, so that nothing tells the critic which is which.
            offered = _Offered([move for move in legal if move in moves], legal)
            evals = (await self._ask(_at_turn(turn, _luck(dice)), seat, offered)).evals
            if all(move in evals for move in moves):
                return Cost(evals[moves[0]] - evals[moves[1]])
        if not (can_sample(game) or _knows_everything(turn)):
            luck, found.was_offered_alone = _luck(dice), True
            better, played = [await self._eval_alone(turn, move, luck) for move in moves]
            return Cost(better - played)
        by_evals, by_results = [], []
        for _ in range(_SAMPLES if game.has_chance else 1):
            luck = _luck(dice)
            one, other = [await self._play_on(turn, move, luck) for move in moves]
            by_evals.append(one.by_evals - other.by_evals)
            by_results.append(one.by_results - other.by_results)
        return Cost(fmean(by_evals), fmean(by_results))

    async def _eval_alone(self, turn: _Turn, move: str, luck: int) -> float:
        """With no match that is safe to play on in, the move is offered as the only one."""
        if not isinstance(legal := turn.step.legal, Examples):
            offered = _Offered([move], legal)
            opinion = await self._ask(_at_turn(turn, luck), turn.step.seat, offered)
            if opinion.move == move and opinion.eval is not None:
                return opinion.eval
        raise _CannotWeigh(
            f"{self._setup.game.name} has no sample method, so a critic must itself weigh the "
            'moves that it is sent as "legal". Have it give "evals" for each of them.'
        )

    async def _play_on(self, turn: _Turn, first: str, luck: int) -> Cost:
        """How the seat stands at its next turn, or at the end, after the move `first`."""
        replay, own = turn.replay, turn.step.seat
        match, history = _to_play_on(turn, luck)
        turns, move, has_moved = match.turns(every=True), None, False
        for made in history:
            replay.call(turns.send, move)
            move = made
        for _ in range(_LONGEST_LINE):
            if not (decision := replay.call(next_decision, turns, move)):
                break
            seat, legal, forced = decision
            if forced is not None:
                continue
            if seat == own and not has_moved:
                move, has_moved = first, True
                continue
            opinion = await self._ask(match, seat, legal)
            # A bot may have nothing to say of a move that it need not think about.
            if seat == own and opinion.eval is not None:
                return Cost(opinion.eval)
            move = opinion.move
        places, scores = replay.call(match.result)
        ended = replace(replay.outcome, places=tuple(places), scores=tuple(scores), faults=())
        return Cost(0, self._measure.rewards(ended)[own])

    async def _ask(self, match: Match, seat: int, legal: Sequence[str]) -> _Opinion:
        events, seats = match.inboxes[seat][:], range(self._setup.players)
        player = BotPlayer(match, seat, self._pool, self._who)
        await player.start([TimeBank(player.bank.limits) for _ in seats])
        move = await player.answer(legal)
        player.check()
        await self._pool.release([player.end([1] * len(seats), [0] * len(seats))])
        self._pool.take_logs()  # nobody reads them, and they would pile up
        match.inboxes[seat][:] = events
        given = as_evals(player.last_reply.evals) if not isinstance(legal, Examples) else {}
        evals = {key: self._noted(value) for key, value in given.items() if key in legal}
        number = as_eval(player.last_reply.eval)
        return _Opinion(move, evals.get(move) if number is None else self._noted(number), evals)

    def _noted(self, number: float) -> float:
        number = max(-self._most, min(self._most, number))
        self._largest = max(self._largest, abs(number))
        return number


def _best(opinion: _Opinion, played: str) -> str:
    """Among equals, the move that was played, and then the critic's own."""
    if evals := opinion.evals:
        return max(evals, key=lambda move: (evals[move], move == played, move == opinion.move))
    if opinion.eval is None:
        raise _CannotWeigh(NO_EVALUATION)
    return opinion.move


def _luck(dice: Dice) -> int:
    return dice.below(1 << 64)


def _knows_everything(turn: _Turn) -> bool:
    """Whether the seat could work the whole position out from the moves that it was told."""
    match = turn.replay.match
    heard = [event.move for event in turn.events if isinstance(event, Moved)]
    return not match.game.has_chance and heard == match.moves


def _new_match(turn: _Turn, luck: int) -> Match:
    real = turn.replay.match
    setup = copy.copy(real.setup)
    setup.adjudicate = None
    match = turn.replay.call(Match, setup, luck, real.number, real.start)
    match.opening = 0
    return match


def _at_turn(turn: _Turn, luck: int) -> Match:
    """A match that stands at the turn, in which no other seat has been told anything."""
    match = _new_match(turn, luck)
    match.game = turn.replay.match.game
    for seat, inbox in enumerate(match.inboxes):
        inbox[:] = turn.events if seat == turn.step.seat else []
    return match


def _to_play_on(turn: _Turn, luck: int) -> tuple[Match, Sequence[str]]:
    """A match that owes nothing to a secret, and the moves that bring it to the turn."""
    real, seat = turn.replay.match, turn.step.seat
    game = real.setup.game
    if not can_sample(game):
        return _new_match(turn, luck), real.moves

    def sample() -> AnyGame:
        view = msgspec.json.decode(msgspec.json.encode(real.game.view(seat)), type=game.view_type)
        return game.sample(real.rules, real.setup.players, seat, view, Random(luck))

    match = _at_turn(turn, luck)
    match.game = turn.replay.call(sample)
    match.game.news.clear()
    return match, ()
