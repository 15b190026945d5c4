"""Harmonies, disharmonies and the ring."""

from collections.abc import Sequence

from msgspec import Struct

from tdarena.games.pai_sho.board import EAST, NORTH, XY, Point
from tdarena.games.pai_sho.tiles import FLOWERS, KINDS, OWN_COLOUR, Board, apart

_DRAGONS_FRIENDS = ("lily", "rose")


class TilePair(Struct, frozen=True, gc=False):
    """A harmony or, with negative `points`, a disharmony. `end` is east or north of `start`."""

    seat: int
    start: Point
    end: Point
    points: int


def _accord(kind: str, other: str, blooming: bool) -> int:
    """1 for kinds in harmony, -1 for kinds in disharmony, else 0."""
    if kind not in FLOWERS:
        kind, other = other, kind
    if kind not in FLOWERS:
        return 0
    if other in FLOWERS:
        return {1: 1, 3: -1}.get(apart(kind, other), 0)
    return int((other == "dragon" and kind in _DRAGONS_FRIENDS) or (other == "lotus" and blooming))


def _is_neutral(flower: str, to: str) -> bool:
    if to in FLOWERS:
        return apart(flower, to) == 2
    return to == "dragon" and flower not in _DRAGONS_FRIENDS


#: By whether the owner's lotus blooms, and then by the two kinds.
ACCORD = {
    blooming: {kind: {other: _accord(kind, other, blooming) for other in KINDS} for kind in KINDS}
    for blooming in (False, True)
}
NEUTRAL_TO = {
    kind: frozenset(flower for flower in FLOWERS if _is_neutral(flower, kind)) for kind in KINDS
}
_PAIRING = frozenset(kind for kind in KINDS if any(ACCORD[True][kind].values()))


def pairs_on(board: Board, blooming: int | None) -> list[TilePair]:
    """Every player's harmonies and disharmonies, when the lotus of seat `blooming` blooms."""
    pairs = []
    for start, tile in board.items():
        if tile.kind in _PAIRING:
            for direction in (EAST, NORTH):
                if start + direction in board:
                    pairs += pairs_from(board, start, direction, tile.seat == blooming)
    return pairs


def pairs_from(board: Board, start: Point, direction: int, blooming: bool) -> list[TilePair]:
    """The pairs that the tile on `start` makes with tiles in one direction."""
    tile = board[start]
    accord = ACCORD[blooming][tile.kind]
    pairs = []
    # The flowers passed so far that are not neutral to `tile`, and so must be to the far end.
    between: set[str] = set()
    end = start + direction
    while end in board:
        other = board[end]
        if other.seat == tile.seat and accord[other.kind] and between <= NEUTRAL_TO[other.kind]:
            doubled = start in OWN_COLOUR.get(tile.kind, ()) and end in OWN_COLOUR.get(
                other.kind, ()
            )
            points = accord[other.kind] * (2 if doubled else 1)
            pairs.append(TilePair(tile.seat, start, end, points))
        if other.kind not in FLOWERS:
            break
        if other.kind not in NEUTRAL_TO[tile.kind]:
            between.add(other.kind)
        end += direction
    return pairs


def has_ring(pairs: Sequence[TilePair], seat: int) -> bool:
    """Whether harmonies of `seat` make a closed chain around the centre that does not touch it.

    Cut the board from the centre to the east edge, just north of the middle row, and count a lap
    for each crossing of the cut. A ring reaches one tile by two ways whose laps differ.
    """
    links: dict[Point, list[tuple[Point, int]]] = {}
    crossings = []
    for pair in pairs:
        if pair.seat == seat and pair.points > 0:
            (x1, y1), (x2, y2) = XY[pair.start], XY[pair.end]
            if x1 <= 0 <= x2 and y1 <= 0 <= y2:
                continue
            lap = int(x1 > 0 and y1 <= 0 < y2)
            links.setdefault(pair.start, []).append((pair.end, lap))
            links.setdefault(pair.end, []).append((pair.start, -lap))
            if lap:
                crossings.append(pair.start)
    for first in crossings:
        laps, reached = {first: 0}, [first]
        for point in reached:
            for other, lap in links[point]:
                if other not in laps:
                    laps[other] = laps[point] + lap
                    reached.append(other)
                elif laps[other] != laps[point] + lap:
                    return True
    return False
