"""The shortest safe ways for the searcher's tiles, if the rivals' stand still."""

from collections.abc import Iterator
from typing import NamedTuple

from tdarena.builtin.pai_sho.bitboards import ALLOWED, BOARD, FLOWERS, RESERVE, squares
from tdarena.builtin.pai_sho.tactics import US, Tactics

#: No tile is sent on a longer way, in moves.
_LONGEST = 6


class Route(NamedTuple):
    moves: int
    kind: int
    origin: int
    #: Where the first move may end.
    ends: int


class Router:
    def __init__(self, tactics: Tactics) -> None:
        terms = tactics.sketch.terms
        self.kinds, self.reaches = tactics.sketch.kinds, terms.reaches
        self.starts = terms.starts[terms.seat]
        #: By kind, where a tile may rest. A flower that is covered is not taken by a special.
        self.stops = [
            allowed & ~(tactics.perils(US, kind) & ~(tactics.covered[US] * (kind in FLOWERS)))
            for kind, allowed in enumerate(ALLOWED)
        ]

    def ripples(self, kind: int, first: int, empty: int) -> Iterator[int]:
        """The points of `first`, then those that are one move from them, and so on."""
        stops = self.stops[kind] & empty
        for _ in range(_LONGEST):
            if not first:
                return
            yield first
            stops &= ~first
            first = self.reaches[kind].spread(first, empty) & stops

    def route(self, kind: int, goal: int, empty: int, spares: int, may_place: bool) -> Route | None:
        """For one of `spares`, or a tile from the reserve."""
        origins = list(squares(spares & self.kinds[kind]))
        if origins or may_place:
            for moves, points in enumerate(self.ripples(kind, 1 << goal & empty, empty), 1):
                for origin in origins:
                    if ends := self.reaches[kind].of(origin, BOARD ^ empty) & points:
                        return Route(moves, kind, origin, ends)
                if may_place and (ends := self.starts[kind] & points):
                    return Route(moves, kind, RESERVE, ends)
        return None
