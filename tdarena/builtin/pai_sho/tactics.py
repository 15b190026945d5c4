"""What bears on what, and the moves that capture, flee and threaten.

There are two sides: the searcher, and all its rivals together.
"""

from typing import NamedTuple

from tdarena.builtin.pai_sho.bitboards import (
    ALLOWED,
    BESIDE,
    BOARD,
    BOAT,
    DRAGON,
    FLOWERS,
    FRIENDS,
    KNOTWEED,
    LOTUS,
    RESERVE,
    ROCK,
    WHEEL,
    Action,
    beside,
    squares,
)
from tdarena.builtin.pai_sho.sketch import GOES_TOO, Sketch

US, THEM = 0, 1
_SPECIALS = DRAGON, LOTUS


class Strike(NamedTuple):
    """A capture or a kill, with what it gains once it has been avenged."""

    gain: float
    victim: int
    seat: int
    action: Action


class Threat(NamedTuple):
    """A move to where a tile bears on one victim, or on several."""

    promise: float
    victims: int
    seat: int
    action: Action


class Tactics:
    __slots__ = ("bearings", "covered", "empty", "guarded", "seats", "sides", "sketch", "taken")

    def __init__(self, sketch: Sketch) -> None:
        self.sketch, terms = sketch, sketch.terms
        self.seats = [terms.seat], sketch.rivals
        self.taken = taken = sum(sketch.own)
        self.empty = BOARD ^ taken
        self.sides = sketch.own[terms.seat], taken ^ sketch.own[terms.seat]
        #: By side: the seat, kind and square of each tile, and the points that it bears on.
        self.bearings: list[list[tuple[int, int, int, int]]] = []
        #: By side: where it would take a special, and where it would take any tile for nothing.
        self.covered: list[int] = []
        self.guarded: list[int] = []
        reaches = terms.reaches
        for seats in self.seats:
            bearings, covered, guarded = [], 0, 0
            for seat in seats:
                for square, kind in sketch.tiles[seat].items():
                    if kind == KNOTWEED:
                        points = BESIDE[square]
                        guarded |= points
                    else:
                        reach = reaches[kind][square]
                        points = reach[(sketch.own[seat] if kind == BOAT else taken) & reach.sight]
                        if kind < DRAGON:
                            points &= ALLOWED[kind]
                        elif kind < BOAT:
                            guarded |= points
                    covered |= points
                    bearings.append((seat, kind, square, points))
            self.bearings.append(bearings)
            self.covered.append(covered)
            self.guarded.append(guarded)

    def owner(self, side: int, square: int) -> tuple[int, int]:
        """The seat and kind of one of the side's tiles."""
        tiles = self.sketch.tiles
        for seat in self.seats[side]:
            if square in tiles[seat]:
                break
        return seat, tiles[seat][square]

    def perils(self, side: int, kind: int) -> int:
        """Where the other side would take such a tile for nothing."""
        return self.covered[1 - side] if kind in _SPECIALS else self.guarded[1 - side]

    def strikes(self, side: int) -> list[Strike]:
        """The best first."""
        found, enemies, values = [], self.sides[1 - side], self.sketch.terms.values
        for seat, kind, origin, points in self.bearings[side]:
            if not (hits := points & enemies):
                continue
            if kind == KNOTWEED:
                own = sum(
                    values[self.owner(side, s)[1]] for s in squares(points & self.sides[side])
                )
                for victim in squares(hits):
                    gain = values[self.owner(1 - side, victim)[1]] - own
                    found.append(Strike(gain, victim, seat, (kind, origin, origin)))
                continue
            for victim in squares(hits):
                other = self.owner(1 - side, victim)[1]
                if kind < DRAGON and other < DRAGON and abs(kind - other) != len(FLOWERS) // 2:
                    continue
                is_lost = GOES_TOO[kind][other] or self.perils(side, kind) >> victim & 1
                gain = values[other] - is_lost * values[kind]
                found.append(Strike(gain, victim, seat, (kind, origin, victim)))
        found.sort(reverse=True)
        return found

    def refuges(self, side: int, victim: int, attack: Action | None = None) -> int:
        """Where a tile can flee to."""
        seat, kind = self.owner(side, victim)
        sketch, reaches = self.sketch, self.sketch.terms.reaches
        blockers = sketch.own[seat] if kind == BOAT else self.taken
        found = reaches[kind].of(victim, blockers) & ALLOWED[kind] & self.empty
        if attack:  # the attacker bears on the points behind its victim too
            found &= ~reaches[attack[0]].of(attack[1], self.taken ^ 1 << victim)
        return found & ~self.perils(side, kind)

    def escapes(self, side: int, victim: int, attack: Action | None, most: int) -> list[Action]:
        _, kind = self.owner(side, victim)
        if not (refuges := self.refuges(side, victim, attack)):
            return []
        friends = sum([self.sketch.kinds[other] for other in FRIENDS[kind]]) & self.sides[side]
        wishes = beside(friends), self.covered[side], ~self.covered[1 - side]
        return [(kind, victim, to) for to in _picks(refuges, wishes, most)]

    def guards(self, side: int, victim: int) -> list[Action]:
        """A placing that would avenge `victim` on a special."""
        seat, _ = self.owner(side, victim)
        terms = self.sketch.terms
        for kind in BOAT, WHEEL:
            if self.sketch.reserve[seat][kind]:
                posts = terms.reaches[kind].of(victim, self.taken) & terms.starts[seat][kind]
                if posts := posts & self.empty & ~self.guarded[1 - side]:
                    return [(kind, RESERVE, posts.bit_length() - 1)]
        return []

    def threats(self, side: int, each: int) -> list[Threat]:
        """The best first, with up to `each` for any one tile."""
        sketch, enemies = self.sketch, self.sides[1 - side]
        kinds, reaches = sketch.kinds, sketch.terms.reaches
        loose = enemies & ~self.covered[1 - side]
        specials = enemies & (kinds[DRAGON] | kinds[LOTUS])
        slow = kinds[KNOTWEED] | kinds[ROCK] | kinds[LOTUS]
        # A special does not take what is covered, for it would be lost in turn.
        unsafe = self.guarded[1 - side] & ~self.covered[side] | beside(kinds[KNOTWEED] & enemies)
        found = []
        for kind, prey, posts in (
            (DRAGON, loose, ~self.covered[1 - side]),
            (LOTUS, loose, ~self.covered[1 - side]),
            (BOAT, specials, ~unsafe),
            (WHEEL, specials, ~unsafe),
            (KNOTWEED, enemies, ~unsafe & ~beside(self.sides[side])),
        ):
            if not prey or not (sources := self._sources(side, kind, posts & self.empty)):
                continue
            once = twice = on_slow = 0
            lines = []
            for victim in squares(prey):
                line = BESIDE[victim] if kind == KNOTWEED else reaches[kind].of(victim, self.taken)
                twice, once = twice | once & line, once | line
                on_slow |= line * (slow >> victim & 1)
                lines.append((victim, line))
            wishes = twice, on_slow, ~self.covered[1 - side], self.covered[side]
            for seat, origin, points in sources:
                for to in _picks(points & once, wishes, each):
                    victims = sum([1 << victim for victim, line in lines if line >> to & 1])
                    promise = 4.0 * (twice >> to & 1) + 2 * (on_slow >> to & 1)
                    promise += 0.5 * (origin != RESERVE) - 1.5 * (self.covered[1 - side] >> to & 1)
                    found.append(Threat(promise, victims, seat, (kind, origin, to)))
        found.sort(reverse=True)
        return found

    def _sources(self, side: int, kind: int, posts: int) -> list[tuple[int, int, int]]:
        """The seat and origin of each such tile that can come to some of `posts`, with those."""
        sketch = self.sketch
        found = [
            (seat, RESERVE, sketch.terms.starts[seat][kind] & posts)
            for seat in self.seats[side]
            if sketch.reserve[seat][kind]
        ]
        if kind != KNOTWEED and sketch.kinds[kind] & self.sides[side]:
            for seat, each, origin, points in self.bearings[side]:
                if each == kind:
                    found.append((seat, origin, points & posts))
        return found


def _picks(choices: int, wishes: tuple[int, ...], most: int) -> list[int]:
    """Squares of `choices` that meet the most wishes, the first of which count for most."""
    picks: list[int] = []
    while choices and len(picks) < most:
        best = choices
        for wish in wishes:
            best = best & wish or best
        # The highest and the lowest by turns, which tend to lie far apart.
        picks.append((best & -best if len(picks) % 2 else best).bit_length() - 1)
        choices ^= 1 << picks[-1]
    return picks
