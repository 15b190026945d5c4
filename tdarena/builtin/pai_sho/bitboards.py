"""Sets of points as the bits of an integer, so that one operation acts on the whole board.

A *square* is a point's bit number. Each row has a spare bit, so that no step wraps round the edge.
A kind is its index in `KINDS`.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from tdarena.games.pai_sho import tiles
from tdarena.games.pai_sho.board import RADIUS, SEATING, XY, Point
from tdarena.games.pai_sho.harmony import ACCORD
from tdarena.games.pai_sho.notation import NAME
from tdarena.games.pai_sho.position import pond
from tdarena.games.pai_sho.tiles import KINDS

ROW = 2 * RADIUS + 2
SQUARE = {point: x + RADIUS + ROW * (y + RADIUS) for point, (x, y) in XY.items()}
POINT = {square: point for point, square in SQUARE.items()}
KIND = {name: kind for kind, name in enumerate(KINDS)}
FLOWERS = range(len(tiles.FLOWERS))
DRAGON, LOTUS, BOAT, WHEEL, KNOTWEED, ROCK = range(len(FLOWERS), len(KINDS))
#: Where a tile comes from when it is placed.
RESERVE = -1

#: A kind, and the squares that it goes from and to. A knotweed that stays where it is kills.
Action = tuple[int, int, int]


def bits(points: Iterable[Point]) -> int:
    return sum(1 << square for square in {SQUARE[point] for point in points})


def squares(board: int) -> Iterator[int]:
    while board:
        square = board.bit_length() - 1
        board ^= 1 << square
        yield square


def beside(board: int) -> int:
    return (board << 1 | board >> 1 | board << ROW | board >> ROW) & BOARD


def spelled(action: Action) -> str:
    kind, origin, to = action
    if origin == RESERVE:
        return f"place {KINDS[kind]} {NAME[POINT[to]]}"
    if origin == to:
        return f"kill {NAME[POINT[to]]}"
    return f"move {NAME[POINT[origin]]} {NAME[POINT[to]]}"


BOARD = bits(XY)
BESIDE = {square: beside(1 << square) for square in POINT}
#: By kind: where it may stand, where its harmonies count double, and the kinds in harmony with it.
ALLOWED = [BOARD & ~bits(tiles.BARRED[name]) for name in KINDS]
OWN_COLOUR = [bits(tiles.OWN_COLOUR.get(name, ())) for name in KINDS]
ACCORDS = [[ACCORD[False][name][other] for other in KINDS] for name in KINDS]
FRIENDS = [[other for other, accord in enumerate(row) if accord > 0] for row in ACCORDS]


@lru_cache(maxsize=1024)
def ponds_of(lotuses: int) -> int:
    if not lotuses:
        return 0
    if others := lotuses & lotuses - 1:
        return ponds_of(others) | ponds_of(lotuses ^ others)
    return bits(pond(POINT[lotuses.bit_length() - 1]))


class Reach(dict[int, int]):
    """Where one tile bears, as far as the first tiles in its way, by what is in its `sight`."""

    __slots__ = ("paths", "sight")

    def __init__(self, like: str, square: int) -> None:
        self.paths = [[1 << SQUARE[p] for p in path] for path in tiles.paths(like, POINT[square])]
        self.sight = sum({bit for path in self.paths for bit in path})

    def __missing__(self, blockers: int) -> int:
        if len(self) > 64:
            self.clear()
        found = 0
        for path in self.paths:
            for bit in path:
                found |= bit
                if bit & blockers:
                    break
        self[blockers] = found
        return found


class Reaches(dict[int, Reach]):
    """Those of one kind of tile, by square."""

    def __init__(self, like: str) -> None:
        self.like = like
        #: How far it goes in a straight line.
        self.stride = max(map(len, tiles.paths(like, 0)), default=0)

    def __missing__(self, square: int) -> Reach:
        self[square] = reach = Reach(self.like, square)
        return reach

    def of(self, square: int, blockers: int) -> int:
        reach = self[square]
        return reach[blockers & reach.sight]

    def spread(self, origins: int, empty: int) -> int:
        """The empty points that are one move from any of `origins`."""
        if self.like != "lily":
            return _slide(origins, empty, 1, self.stride) | _slide(origins, empty, ROW, self.stride)
        found = 0
        for first, second in (1, ROW), (ROW, 1):
            corners = _slide(origins, empty, first, 2)
            found |= corners | _slide(corners, empty, second, 2)
        return found


def _slide(origins: int, empty: int, step: int, most: int) -> int:
    found, up, down = 0, origins, origins
    for _ in range(most):
        up, down = up << step & empty, down >> step & empty
        found |= up | down
    return found


_reaches = cache(Reaches)


@cache
def reaches(chrysanthemum: str) -> list[Reaches]:
    """By kind."""
    return [_reaches(like) for like in tiles.acting_as(chrysanthemum).values()]


@cache
def starts(chrysanthemum: str, players: int) -> list[list[int]]:
    """Where a tile may be placed, by seat and kind."""
    likes = tiles.acting_as(chrysanthemum).values()
    return [
        [bits(tiles.starting_points(like, home)) for like in likes] for home in SEATING[players]
    ]
