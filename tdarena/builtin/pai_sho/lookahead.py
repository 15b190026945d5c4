"""An alpha-beta search over the promising moves, which takes every rival to be against us.

It first tries many moves, each followed only by the captures that answer it. Each later pass takes
the best quarter of them, or more if those all lose, and looks one quiet move further, until the
effort is spent.
"""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from random import Random

from tdarena.builtin.pai_sho.judgement import DECIDED, Strike, lead, strikes
from tdarena.builtin.pai_sho.move_ordering import MoveOrdering, WaryMoveOrdering, promising
from tdarena.games.pai_sho.board import Point
from tdarena.games.pai_sho.moves import legal_moves
from tdarena.games.pai_sho.notation import Move, Pass, Place, Slide, parse
from tdarena.games.pai_sho.position import Position
from tdarena.games.pai_sho.tiles import paths

#: Sorting a turn's moves takes about as long as judging this many positions.
_SORTING_EFFORT = 12
_REPLIES = 6
_DEEPEST = 20
_STRIKES_TRIED = 3
_LONGEST_EXCHANGE = 4
#: Extra weight for what a move gains at once. Without it, a sure capture is put off for ever.
_IMPATIENCE = 0.1
#: Keeps rounding from lifting a move that was cut off above the one that cut it off.
_HAIR = 1e-6


class _Spent(Exception):
    """The effort or the time is used up."""


class Lookahead:
    def __init__(self, seat: int, effort: int, deadline: float, rng: Random) -> None:
        self.seat = seat
        self.effort = effort
        self.deadline = deadline
        self.rng = rng
        #: Moves with which the next player would win if we did nothing.
        self.dangers: list[str] = []
        self.best = "pass"
        self.values: dict[str, float] = {}

    def choose(self, position: Position, legal: Sequence[str]) -> str:
        self.dangers = self._find_dangers(position)
        blocks = {point for move in self.dangers for point in _route(position, parse(move))}
        moves = promising(WaryMoveOrdering(position, blocks), legal, 1 + self.effort // 4, self.rng)
        if "pass" not in legal:
            moves.pop()
        elif position.passes == len(position.playing) - 1:
            moves.insert(1, moves.pop())  # it ends the game, so it must not go untried
        self.best, width, depth = (moves or legal)[0], len(moves), 0
        with suppress(_Spent):
            while moves and depth < _DEEPEST:
                values = self._sweep(position, moves, width, depth)
                moves.sort(key=lambda move: -values.get(move, -math.inf))
                self.best = moves[0]
                if abs(values[self.best]) >= DECIDED:
                    break
                width, depth = max(4, width // 4), depth + 1
        return self.best

    def _sweep(
        self, position: Position, moves: list[str], width: int, depth: int
    ) -> dict[str, float]:
        """Value the first `width` moves. `best` is kept up, as the effort may run out midway."""
        values: dict[str, float] = {}
        bar = -math.inf
        for move in moves:
            if bar > -DECIDED and len(values) >= width:
                break
            if bar <= -DECIDED and move != "pass":
                self.best = move  # all before it lose, so it is the best hope
            after = position.after(parse(move))
            in_hand = _IMPATIENCE * lead(after, self.seat)
            # The first pass needs exact values, to sort by. Later ones need only the best.
            floor = bar - in_hand if depth else -math.inf
            value = self._value(after, depth, floor, math.inf)
            values[move] = in_hand + value - _HAIR * (value <= floor)
            self.values[move] = value
            if values[move] > bar:
                self.best, bar = move, values[move]
        return values

    def _find_dangers(self, position: Position) -> list[str]:
        rival = min(position.playing, key=lambda seat: seat <= self.seat)
        idle = Position(position.rules, position.view(), rival)
        *moves, _ = promising(MoveOrdering(idle), legal_moves(idle, rival), _REPLIES, self.rng)
        return [move for move in moves if lead(idle.after(parse(move)), self.seat) <= -DECIDED]

    def _spend(self, effort: int) -> None:
        self.effort -= effort
        if self.effort < 0 or time.monotonic() > self.deadline:
            raise _Spent

    def _value(self, position: Position, depth: int, floor: float, ceiling: float) -> float:
        """`depth` counts the quiet moves still to try. Below 0, it counts the strikes made."""
        self._spend(1)
        if position.ending or self.seat not in position.playing:
            return lead(position, self.seat)
        ours = position.mover == self.seat
        moves: list[Move]
        if depth > 0:
            self._spend(_SORTING_EFFORT)
            legal = legal_moves(position, position.mover)
            moves = list(
                map(parse, promising(WaryMoveOrdering(position), legal, _REPLIES, self.rng))
            )
            best = -math.inf if ours else math.inf
        else:
            threats = strikes(position)
            best = lead(position, self.seat) + self._pressure(position, threats)
            moves = list(dict.fromkeys(strike.move for strike in threats[position.mover]))
            del moves[_STRIKES_TRIED if depth > -_LONGEST_EXCHANGE else 0 :]
            if position.passes == len(position.playing) - 1:
                moves.append(Pass())
            if self.dangers and not ours:
                legal = legal_moves(position, position.mover)
                moves[:0] = [parse(move) for move in self.dangers if move in legal]
        for move in moves:
            if ours:
                floor = max(floor, best)
            else:
                ceiling = min(ceiling, best)
            if floor >= ceiling:
                break
            value = self._value(position.after(move), depth - 1, floor, ceiling)
            best = max(best, value) if ours else min(best, value)
        return best

    def _pressure(self, position: Position, threats: list[list[Strike]]) -> float:
        """The worth to us of the strikes of those who are not to move."""
        pressure = 0.0
        for seat in position.playing:
            if seat == position.mover or not threats[seat]:
                continue
            gains: dict[int, float] = {}
            for gain, victim, _ in threats[seat]:
                if self.seat in (seat, position.board[victim].seat):
                    gains.setdefault(victim, gain)
            first, second, *_ = *gains.values(), 0.0, 0.0
            waits = [(each - position.mover) % position.players for each in (seat, self.seat)]
            # A victim that moves first saves one tile.
            worth = first if waits[0] < waits[1] else 0.03 * first + 0.7 * second
            pressure += worth if seat == self.seat else -worth
        return pressure


def _route(position: Position, move: Move) -> list[Point]:
    """The points on which a tile might be in the way of `move`."""
    if isinstance(move, Slide):
        ways = paths(position.like[position.board[move.origin].kind], move.origin)
        return [point for way in ways if move.to in way for point in way[: way.index(move.to) + 1]]
    return [move.at] if isinstance(move, Place) else []
