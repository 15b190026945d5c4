"""A position cut down to what a search of captures needs, and what it is worth.

It is quick to copy and to judge. It follows harmonies only between neighbours, and knows nothing of
pushes, turns or endings: the search tries its own first move on the real rules for those.
"""

from operator import mul

from tdarena.builtin.pai_sho.bitboards import (
    ACCORDS,
    BESIDE,
    DRAGON,
    KIND,
    LOTUS,
    OWN_COLOUR,
    RESERVE,
    SQUARE,
    WHEEL,
    Action,
    ponds_of,
    reaches,
    squares,
    starts,
)
from tdarena.games.pai_sho.position import Position
from tdarena.games.pai_sho.tiles import CAPTURE, KINDS

#: What a tile is good for, in points, besides keeping out of the Pot.
_USES = {
    "lily": 0.5, "jade": 0.5, "chrysanthemum": 1, "rhododendron": 1,
    "dragon": 4, "lotus": 3, "boat": 1, "wheel": 0.5, "knotweed": 1,
}  # fmt: skip
#: In the reserve a tile is safe, and can strike almost anywhere.
_IN_HAND = {"dragon": 1.5, "lotus": 1, "boat": 1.5, "wheel": 1.5, "knotweed": 2.5, "rock": 2}
#: The final score counts for more and more over this many last turns.
_CLOSING_TURNS = 16
#: What being all but at the target is worth, besides the points.
_NEAR_TARGET = 16
GOES_TOO = [[CAPTURE[mover][other].mover_goes for other in KINDS] for mover in KINDS]


class Terms:
    """What holds throughout the search of one turn."""

    def __init__(self, position: Position) -> None:
        rules = position.rules
        self.seat, self.target = position.mover, rules.target
        self.reaches = reaches(rules.chrysanthemum)
        self.starts = starts(rules.chrysanthemum, position.players)
        self.turns_left = rules.max_turns - position.turns[self.seat]
        #: It falls from 1 to 0 as the last turn nears.
        self.leisure = leisure = min(1, (self.turns_left - 1) / _CLOSING_TURNS)
        tile = (3 + min(rules.pot_bonus, 25) / 5) * min(1, 0.2 + 3 * leisure)
        #: By kind: what the loss of a tile costs, and what placing it does.
        self.values = [tile + leisure * _USES.get(name, 0) for name in KINDS]
        self.in_hand = [leisure * _IN_HAND.get(name, 0) for name in KINDS]
        self.bloom = min(rules.pot_bonus, 50) * (1 - 0.6 * leisure) + 1
        self.pond = 1 - 0.8 * leisure
        #: A gain that is less than this is only an exchange.
        self.real_gain = 0.6 * tile


class Sketch:
    __slots__ = ("kinds", "material", "own", "pot", "reserve", "rivals", "scores", "terms", "tiles")

    def __init__(self, terms: Terms, position: Position) -> None:
        self.terms, seats = terms, range(position.players)
        self.rivals = [seat for seat in position.playing if seat != terms.seat]
        #: By seat: the kind on each of its squares, and those squares.
        self.tiles: list[dict[int, int]] = [{} for _ in seats]
        self.own = [0 for _ in seats]
        self.kinds = [0] * len(KINDS)
        self.reserve = [list(held.values()) for held in position.reserve]
        self.pot = position.pot[:]
        self.material = [
            sum(map(mul, held, terms.values)) + sum(map(mul, held, terms.in_hand))
            for held in self.reserve
        ]
        for point, tile in position.board.items():
            square, kind = SQUARE[point], KIND[tile.kind]
            self.tiles[tile.seat][square] = kind
            self.own[tile.seat] |= 1 << square
            self.kinds[kind] |= 1 << square
            self.material[tile.seat] += terms.values[kind]
        #: Without the harmonies of lotuses, which come and go with the Pot.
        self.scores = position.scores[:]
        if position.blooming is not None:
            self.scores[position.blooming] -= self._lotus_harmonies(position.blooming)

    def after(self, seat: int, action: Action) -> "Sketch":
        kind, origin, to = action
        after = object.__new__(Sketch)
        after.terms, after.rivals, after.reserve = self.terms, self.rivals, self.reserve
        after.tiles, after.own, after.kinds = self.tiles[:], self.own[:], self.kinds[:]
        after.pot, after.material, after.scores = self.pot[:], self.material[:], self.scores[:]
        after.tiles[seat] = self.tiles[seat].copy()
        if origin == to:
            for square in squares(BESIDE[to] & sum(self.own)):
                after._send_to_pot(square)
            return after
        if origin == RESERVE:
            after.reserve = self.reserve[:]
            after.reserve[seat] = self.reserve[seat][:]
            after.reserve[seat][kind] -= 1
            after.material[seat] -= self.terms.in_hand[kind]
        else:
            after._flip(seat, kind, origin, -1)
        goes_too = sum(self.own) >> to & 1 and GOES_TOO[kind][after._send_to_pot(to)]
        after._flip(seat, kind, to, 1)
        if goes_too:
            after._send_to_pot(to)
        return after

    def _flip(self, seat: int, kind: int, square: int, sign: int) -> None:
        """Put a tile down, with a `sign` of 1, or lift it."""
        self.own[seat] ^= 1 << square
        self.kinds[kind] ^= 1 << square
        if sign > 0:
            self.tiles[seat][square] = kind
        else:
            del self.tiles[seat][square]
        if kind <= DRAGON:
            self.scores[seat] += sign * self.harmony(seat, kind, square, self.own[seat])

    def _send_to_pot(self, square: int) -> int:
        seat = 0
        while square not in self.tiles[seat]:
            seat += 1
        kind = self.tiles[seat][square]
        self.tiles[seat] = self.tiles[seat].copy()
        self._flip(seat, kind, square, -1)
        self.pot[seat] += 1
        self.material[seat] -= self.terms.values[kind]
        return kind

    def harmony(self, seat: int, kind: int, square: int, partners: int) -> int:
        """What a tile would score with its neighbours among `partners`, which are the seat's."""
        points = 0
        if near := BESIDE[square] & partners:
            is_at_home = OWN_COLOUR[kind] >> square & 1
            for neighbour in squares(near):
                other = self.tiles[seat][neighbour]
                points += ACCORDS[kind][other] << (is_at_home & OWN_COLOUR[other] >> neighbour)
        return points

    def flowers(self) -> int:
        return sum(self.kinds[:DRAGON])

    def blooming(self) -> int | None:
        pot, fewest, is_alone = self.pot, self.terms.seat, True
        for seat in self.rivals:
            if pot[seat] <= pot[fewest]:
                fewest, is_alone = seat, pot[seat] < pot[fewest]
        return fewest if is_alone else None

    def _lotus_harmonies(self, seat: int) -> int:
        own = self.own[seat]
        if not (lotuses := self.kinds[LOTUS] & own):
            return 0
        flowers = self.flowers() & own
        return sum([(BESIDE[square] & flowers).bit_count() for square in squares(lotuses)])

    def lead(self) -> float:
        """How far the searcher is ahead, in points, with no thought of what is threatened."""
        blooming = self.blooming()
        theirs = [self._standing(seat, seat == blooming) for seat in self.rivals]
        mine = self._standing(self.terms.seat, self.terms.seat == blooming)
        return mine - (max(theirs) + sum(theirs) / len(theirs)) / 2

    def _standing(self, seat: int, is_blooming: bool) -> float:
        terms, own, score = self.terms, self.own[seat], self.scores[seat]
        standing, extras = self.material[seat], -(self.kinds[WHEEL] & own).bit_count()
        if lotuses := self.kinds[LOTUS] & own:
            extras += (ponds_of(lotuses) & own & ~lotuses).bit_count()
        if is_blooming:
            standing += terms.bloom
            score += self._lotus_harmonies(seat)
        if score > 0:
            standing += _NEAR_TARGET * terms.leisure * min(score / terms.target, 1.2) ** 3
        return standing + score + terms.pond * extras
