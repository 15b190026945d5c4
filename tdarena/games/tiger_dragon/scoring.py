"""What a finish is worth under each scoring card."""

from typing import NamedTuple

from tdarena.games.tiger_dragon.tiles import FACE, STAR, WILDS

#: Points for a finish on each of 2 to 8.
POINTS = {
    "dojo": (2, 2, 3, 3, 3, 4, 4),
    "storm": (2, 5, 2, 2, 5, 2, 2),
    "volcano": (4, 4, 3, 3, 3, 2, 2),
    "swamp": (2, 2, 5, 2, 2, 2, 5),
    "forest": (2, 3, 4, 4, 4, 3, 2),
    "cliff": (3, 3, 3, 3, 3, 3, 3),
    "coast": (3, 4, 3, 4, 3, 4, 3),
    "fog": (2, 3, 4, 5, 6, 7, 8),
    "field": (4, 3, 4, 3, 4, 3, 4),
    "cave": (2, 2, 2, 2, 2, 2, 2),
}


class RoundEnd(NamedTuple):
    """Who went out in a round, and on what. `bonus` is part of `points`."""

    round: int
    seat: int
    tile: str
    points: int
    bonus: int


def bonus(card: str, seat: int, face_down: list[int]) -> int:
    """The bonus that is at stake for `seat`, given every seat's count of face-down tiles."""
    if len(face_down) == 2:
        return 0
    return sum(face_down) if card == "cave" else face_down[seat]


def points(card: str, final: str, last_attack: str, bonus: int) -> int:
    """The score for going out on `final`, which is spelled as it was held."""
    face = FACE[final]
    if face in WILDS:
        return 1
    if face == "1":
        return 10 + bonus
    if card == "market":
        if last_attack == face or last_attack in WILDS:
            return 1
        return abs(int(last_attack) - int(face)) + bonus
    if final.endswith(STAR):
        return 6 + bonus
    return POINTS[card][int(face) - 2] + bonus
