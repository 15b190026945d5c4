"""Moves and their spellings. Each is spelled once, when it is first needed."""

from functools import cache

from msgspec import Struct

from tdarena.games.pai_sho.board import DIRECTIONS, XY, Point, point_at
from tdarena.games.pai_sho.tiles import starting_points

NAME = {point: f"{x},{y}" for point, (x, y) in XY.items()}
#: How many places a wheel moves a tile along `AROUND`.
SPINS = {"cw": 1, "ccw": -1}
LONGEST_PUSH = 5


class Move(Struct, frozen=True, gc=False):
    pass


class Place(Move, frozen=True):
    kind: str
    at: Point


class Slide(Move, frozen=True):
    """Spelled `move`."""

    origin: Point
    to: Point


class Push(Move, frozen=True):
    boat: Point
    direction: int
    steps: int


class Rotate(Move, frozen=True):
    wheel: Point
    spin: int


class Kill(Move, frozen=True):
    knotweed: Point


class Pass(Move, frozen=True):
    pass


class Resign(Move, frozen=True):
    pass


@cache
def placings(kind: str, like: str, home: int) -> tuple[tuple[Point, str], ...]:
    """The starting points of `kind`, which starts as `like` does, each with its move."""
    return tuple((point, f"place {kind} {NAME[point]}") for point in starting_points(like, home))


@cache
def slides(origin: Point) -> dict[Point, str]:
    """The moves from `origin`, by where they end: along its row and column, or round a corner."""
    x0, y0 = XY[origin]
    return {
        point: f"move {NAME[origin]} {NAME[point]}"
        for point, (x, y) in XY.items()
        if x == x0 or y == y0 or max(abs(x - x0), abs(y - y0)) <= 2
    }


@cache
def pushes(boat: Point, direction: str) -> tuple[str, ...]:
    """The pushes one way, the shortest first."""
    return tuple(f"push {NAME[boat]} {direction} {steps + 1}" for steps in range(LONGEST_PUSH))


@cache
def turning(wheel: Point, spin: str) -> str:
    return f"turn {NAME[wheel]} {spin}"


@cache
def killing(knotweed: Point) -> str:
    return f"kill {NAME[knotweed]}"


@cache
def parse(move: str) -> Move:
    """The meaning of a move that was spelled here."""
    match move.split():
        case "place", kind, at:
            return Place(kind, _point(at))
        case "move", origin, to:
            return Slide(_point(origin), _point(to))
        case "push", boat, direction, steps:
            return Push(_point(boat), DIRECTIONS[direction], int(steps))
        case "turn", wheel, spin:
            return Rotate(_point(wheel), SPINS[spin])
        case "kill", knotweed:
            return Kill(_point(knotweed))
    return {"pass": Pass(), "resign": Resign()}[move]


def _point(name: str) -> Point:
    return point_at(*map(int, name.split(",")))
