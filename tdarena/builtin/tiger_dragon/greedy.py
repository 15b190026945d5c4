"""`greedy`, which plays by rules of thumb.

Here a tile is its index in `FACES`, and a set of tiles is a count for each.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from tdarena.games.tiger_dragon import TigerDragonView, scoring
from tdarena.games.tiger_dragon.tiles import FACE, NUMBERS, STAR, WILDS, answers, unseen
from tdarena.sdk import Turn

FACES = (*NUMBERS, *WILDS)
INDEX = {kind: FACES.index(face) for kind, face in FACE.items()}
TILES = range(len(FACES))
ONE, DRAGON = INDEX["1"], INDEX["dragon"]
#: Stands for the tile of a seat that plays none.
PASS = -1
#: For each attack, the tiles that answer it, with a wild last.
ANSWERS = [[tile for tile in TILES if answers(FACES[tile], attack)] for attack in FACES]
#: What going out is worth besides its points, since nobody else then scores.
_GOING_OUT = 3


def count(tiles: Iterable[str]) -> list[int]:
    counts = [0] * len(FACES)
    for tile in tiles:
        counts[INDEX[tile]] += 1
    return counts


@cache
def finish_points(card: str, star: int | None) -> list[list[int]]:
    """Points before any bonus, by last attack and final tile, if the `star` is kept to the end."""
    finals = [face + STAR * (tile == star) for tile, face in enumerate(FACES)]
    return [[scoring.points(card, final, last, 0) for final in finals] for last in FACES]


class _RulesOfThumb:
    """What to do with `hand`, when rivals hold a `share` of the tiles that are `out`."""

    def __init__(
        self, hand: Sequence[int], out: Sequence[int], share: float, points: list[list[int]]
    ) -> None:
        self.hand, self.share, self.points = hand, share, points
        self.tiles = [tile for tile in TILES for _ in range(hand[tile])]
        #: How many of the tiles that are out answer each of ours.
        self.exposure = {tile: sum([out[each] for each in ANSWERS[tile]]) for tile in self.tiles}

    def attack(self) -> int:
        """The longest set, whose other tiles can win the lead back; of equals, the safest."""
        if len(self.tiles) == 2:
            return self._best_ending(*self.tiles)[1]
        hand, exposure = self.hand, self.exposure
        return max(exposure, key=lambda t: (ONE < t < DRAGON, t == ONE, hand[t], -exposure[t]))

    def bury(self) -> int:
        """The tile that would make the worst attack or, near the end, the worst ending."""
        if len(self.tiles) == 3:
            a, b, c = self.tiles
            rests = {a: (b, c), b: (a, c), c: (a, b)}
            return max(rests, key=lambda tile: self._best_ending(*rests[tile])[0])
        return max(self.exposure, key=self._spareness)

    def defence(self, attack: int) -> int:
        held = [tile for tile in ANSWERS[attack] if self.hand[tile]]
        return max(held, key=self._spareness, default=PASS)

    def _spareness(self, tile: int) -> tuple[bool, bool, int]:
        # The 1 is kept longest, as a finish on it is worth ten.
        return tile != ONE, tile < DRAGON, self.exposure[tile]

    def _best_ending(self, a: int, b: int) -> tuple[float, int]:
        """The worth of the last two tiles, and which of them to attack with."""
        return max((self._ending(a, b), a), (self._ending(b, a), b))

    def _ending(self, attack: int, final: int) -> float:
        unanswered = (1 - self.share) ** self.exposure[attack]
        second_chance = min(0.8, 0.08 * self.exposure[final])
        chance = unanswered + (1 - unanswered) * second_chance
        return chance * (self.points[attack][final] + _GOING_OUT)


def greedy(turn: Turn[TigerDragonView]) -> str:
    view, seat = turn.view, turn.seat
    side = next(team for team in turn.teams if seat in team)
    verb = turn.legal[0].partition(" ")[0]
    if verb == "reveal":
        return turn.legal[-1]  # the commonest tile is the likeliest to be a way out
    if view.attack and view.attack.seat in side and len(view.hand) > 1:
        return "pass"  # let the partner bury a tile
    out = count(unseen(view, seat))
    rivals_hold = sum(size for other, size in enumerate(view.hand_sizes) if other not in side)
    points = finish_points(turn.rules.card, INDEX.get(view.revealed[seat] or ""))
    policy = _RulesOfThumb(count(view.hand), out, min(1, rivals_hold / sum(out)), points)
    if view.attack:
        tile = policy.defence(INDEX[view.attack.tile])
    else:
        tile = policy.attack() if verb == "attack" else policy.bury()
    if tile == PASS:
        return "pass"
    move = f"{verb} {FACES[tile]}"
    return move if move in turn.legal else move + STAR
