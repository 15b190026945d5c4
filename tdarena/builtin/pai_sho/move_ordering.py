"""Cheap guesses at what each move gains, to choose the few that are worth trying."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from tdarena.builtin.pai_sho.judgement import COST, HARMONY, capture_gain, pull
from tdarena.games.pai_sho.board import DIRECTIONS, Point
from tdarena.games.pai_sho.harmony import pairs_from
from tdarena.games.pai_sho.notation import Kill, Move, Place, Slide, parse
from tdarena.games.pai_sho.position import Position, pond
from tdarena.games.pai_sho.tiles import FLOWERS, NON_FLOWERS, Tile

#: Taken off for each better move of the same tile, so that the shortlist is varied.
_SAMENESS = 0.5
_NOISE = 0.1
#: Pushes and turns are not worked out. They are guessed to change nothing.
_UNKNOWN = 0.0


class MoveOrdering:
    """Guesses for the mover, from the worth of a point to a tile. They ignore every reply."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.seat = position.mover
        self.board = position.board.copy()
        self.own = {
            point: tile.kind for point, tile in self.board.items() if tile.seat == self.seat
        }
        self.lotuses = [point for point, kind in self.own.items() if kind == "lotus"]
        self.ponds = Counter(point for lotus in self.lotuses for point in pond(lotus))
        self.beside_tiles = {point + way for point in self.board for way in DIRECTIONS.values()}
        self.present = {point: self.worth(kind, point, point) for point, kind in self.own.items()}

    def guess(self, move: Move) -> tuple[object, float]:
        """The tile that acts, as its point or its kind, and the gain."""
        if type(move) is Place:
            return move.kind, self.worth(move.kind, move.at, None)
        if type(move) is Slide:
            kind = self.own[move.origin]
            gain = self.worth(kind, move.to, move.origin) - self.present[move.origin]
            if captured := self.board.get(move.to):
                gain += 2 * capture_gain(kind, captured.kind)
            return move.origin, gain
        if type(move) is Kill:
            killed = filter(None, (self.board.get(move.knotweed + w) for w in DIRECTIONS.values()))
            return None, sum(COST[t.kind] * (-2 if t.seat == self.seat else 2) for t in killed)
        return None, _UNKNOWN

    def worth(self, kind: str, point: Point, origin: Point | None) -> float:
        """What a tile from `origin`, or from the reserve, would earn on `point`."""
        worth: float
        if kind == "lotus":
            left = pond(origin) if origin is not None else frozenset()
            worth = sum(
                self.own[near] != "lotus" and self.ponds.get(near, 0) == (near in left)
                for near in pond(point).intersection(self.own)
            )
        else:
            worth = (point in self.ponds) - (kind == "wheel")
        if kind in FLOWERS:
            worth += pull(point, self.lotuses)
        if kind not in NON_FLOWERS and point in self.beside_tiles:
            worth += HARMONY * self._harmony(kind, point, origin)
        return worth

    def _harmony(self, kind: str, point: Point, origin: Point | None) -> int:
        board, blooming = self.board.copy(), self.position.blooming == self.seat
        board[point] = Tile(self.seat, kind) if origin is None else board.pop(origin)
        return sum(
            pair.points
            for way in DIRECTIONS.values()
            if point + way in board
            for pair in pairs_from(board, point, way, blooming)
        )


def promising(ordering: MoveOrdering, legal: Sequence[str], count: int, rng: Random) -> list[str]:
    """The `count` moves that look best, in that order, and then `pass`, which can end the game."""
    by_tile: dict[object, list[tuple[float, str]]] = {}
    for move in legal:
        if move != "pass" and move != "resign":
            tile, gain = ordering.guess(parse(move))
            by_tile.setdefault(tile, []).append((gain + _NOISE * rng.random(), move))
    ranked = [
        (gain - _SAMENESS * rank, move)
        for moves in by_tile.values()
        for rank, (gain, move) in enumerate(sorted(moves, reverse=True)[:count])
    ]
    return [move for _, move in sorted(ranked, reverse=True)[:count]] + ["pass"]
