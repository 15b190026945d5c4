"""How near a rival is to ending the game, and the moves that might stop it."""

from collections.abc import Iterator

from tdarena.builtin.pai_sho.bitboards import KIND, POINT, RESERVE, SQUARE, spelled, squares
from tdarena.builtin.pai_sho.plans import RING
from tdarena.games.pai_sho.board import AROUND, DIRECTIONS, XY, Point
from tdarena.games.pai_sho.moves import legal_moves
from tdarena.games.pai_sho.notation import Move, Pass, Place, Resign, Slide, parse
from tdarena.games.pai_sho.position import Position
from tdarena.games.pai_sho.tiles import NON_FLOWERS, paths

#: What a rival's ring costs us, in points, by how many of its eight harmonies are made.
_RING_FEARS = 0, 0, 1, 3, 6, 10, 15, 15, 15
#: One move seldom scores more.
_BEST_MOVE = 8


def ring_fear(position: Position, seat: int) -> float:
    """For `seat`, of a rival that has the eight points around the centre to itself."""
    owners = {tile.seat for point in AROUND if (tile := position.board.get(point))}
    if len(owners) != 1 or seat in owners:
        return 0
    links = sum(p.points > 0 and p.start in AROUND and p.end in AROUND for p in position.pairs)
    return _RING_FEARS[min(links, len(AROUND))]


def finishes(position: Position, rival: int) -> Iterator[tuple[Move, Position]]:
    """The moves with which `rival` could end the game at once, each with the position it leaves."""
    if position.passes == len(position.playing) - 1 and position.mover == rival:
        yield Pass(), position.after(Pass())
    needed = position.rules.target - position.scores[rival]
    may_ring = _may_ring(position, rival)
    if needed > _BEST_MOVE and not may_ring:
        return
    if position.mover != rival:
        position = Position(position.rules, position.view(), rival)
    board = position.board
    near: dict[Point, int] = {}
    for point, tile in board.items():
        if tile.kind not in NON_FLOWERS:
            for way in DIRECTIONS.values():
                near[point + way] = near.get(point + way, 0) + 1
    # A neighbour brings two points or so. A tile that closes a ring has two neighbours.
    least = min((needed + 1) // 2 - (needed > 4), 2 if may_ring else 4)
    for move in map(parse, legal_moves(position, rival)):
        if type(move) is Place:
            if move.kind in NON_FLOWERS or near.get(move.at, 0) < least:
                continue
        elif type(move) is Slide:
            is_idle = board[move.origin].kind in NON_FLOWERS or near.get(move.to, 0) < least
            if is_idle and move.to not in board:
                continue
        elif type(move) in (Pass, Resign):
            continue
        after = position.after(move)
        if after.ending and after.ending.seat == rival:
            yield move, after


def _may_ring(position: Position, seat: int) -> bool:
    """A ring crosses all four arms of the axes, and one tile can make only two of the crossings."""
    arms, links = set(), 0
    for pair in position.pairs:
        if pair.seat == seat and pair.points > 0:
            (x1, y1), (x2, y2) = XY[pair.start], XY[pair.end]
            is_across, is_along = x1 <= 0 <= x2, y1 <= 0 <= y2
            links += 1
            if is_across != is_along:
                arms.add((is_across, (y1 if is_across else x1) > 0))
    return len(arms) >= 3 or (len(arms) == 2 and links >= 2 and _is_centre_beset(position))


def _is_centre_beset(position: Position) -> bool:
    """Whether each arm of the axes has a tile that could be part of a harmony."""
    arms = {
        (x == 0, x + y > 0)
        for point, tile in position.board.items()
        for x, y in [XY[point]]
        if (x == 0) != (y == 0) and tile.kind not in NON_FLOWERS
    }
    return len(arms) == 4


def blocks(position: Position, finishing: list[Move]) -> list[str]:
    """Placings in the way of these moves, and on a ring that a rival is making."""
    points = [point for move in finishing[:3] for point in _route(position, move)]
    if ring_fear(position, position.mover):
        points += [POINT[square] for square in squares(RING)]
    kinds = [
        kind for kind in ("rock", "boat", "knotweed") if position.reserve[position.mover][kind]
    ]
    return [
        spelled((KIND[kind], RESERVE, SQUARE[point]))
        for point in dict.fromkeys(points)
        for kind in kinds[:2]
        if point not in position.board
    ]


def _route(position: Position, move: Move) -> list[Point]:
    """The points on which a tile might be in the way of `move`, from its end back."""
    if isinstance(move, Slide):
        ways = paths(position.like[position.board[move.origin].kind], move.origin)
        return [point for way in ways if move.to in way for point in way[way.index(move.to) :: -1]]
    return [move.at] if isinstance(move, Place) else []
