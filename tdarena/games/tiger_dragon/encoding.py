"""Tiger & Dragon for a learner. The layout is in docs/reference/environments.md."""

from array import array

from tdarena.games.tiger_dragon.tiles import (
    DECK,
    FACE,
    HAND_SIZE,
    KINDS,
    NUMBERS,
    REVEALABLE,
    STAR,
    WILDS,
)
from tdarena.games.tiger_dragon.types import TigerDragonRules, TigerDragonView

_TILES = (*NUMBERS, *WILDS)
_STARRED = tuple(tile + STAR for tile in REVEALABLE)
#: They are the same under all rules, so that a network can go from one card to another.
ACTIONS = (
    "pass",
    *(f"{verb} {tile}" for verb in ("attack", "defend", "bury") for tile in _TILES + _STARRED),
    *(f"reveal {tile}" for tile in REVEALABLE),
)

_INDEX = {kind: _TILES.index(FACE[kind]) for kind in KINDS}
#: Tiles are counted in eighths, since there are eight of the commonest.
_ONE = 1 / 8
#: Where each part begins: first those of the table, and then those of each seat.
_HAND, _HOLDS, _BURIED, _UNSEEN, _ATTACK, _IS_ATTACKING, _SEATS = 0, 10, 20, 30, 40, 50, 51
_FACE_UP, _LAST, _REVEALED, _SIZE, _FACE_DOWN, _SCORE = 0, 10, 20, 30, 31, 32
_IS_STARTER, _IS_ATTACKER, _PER_SEAT = 33, 34, 35


def _blank(players: int) -> "array[float]":
    values = array("f", [0]) * (_SEATS + players * _PER_SEAT)
    for tile in DECK:
        values[_UNSEEN + _INDEX[tile]] += _ONE
    return values


_BLANKS = {players: _blank(players) for players in HAND_SIZE}


def encode(
    rules: TigerDragonRules, players: int, seat: int, view: TigerDragonView
) -> "array[float]":
    values, index = _BLANKS[players][:], _INDEX
    for tile in view.hand:
        at = index[tile]
        values[_HAND + at] += _ONE
        values[_HOLDS + at] = 1
        values[_UNSEEN + at] -= _ONE
    for tile in view.buried:
        at = index[tile]
        values[_BURIED + at] += _ONE
        values[_UNSEEN + at] -= _ONE
    attacker = None
    if attack := view.attack:
        values[_ATTACK + index[attack.tile]] = 1
        attacker = attack.seat
    else:  # a hand is even only between its Defend row's tile and its attack
        values[_IS_ATTACKING] = len(view.hand) % 2 == 0
    full_hand = HAND_SIZE[players] + 1
    for other, row in enumerate(view.face_up):
        part = _SEATS + (other - seat) % players * _PER_SEAT
        if row:
            for tile in row:
                at = index[tile]
                values[part + _FACE_UP + at] += _ONE
                values[_UNSEEN + at] -= _ONE
            values[part + _LAST + at] = 1
        if shown := view.revealed[other]:
            values[part + _REVEALED + index[shown]] = 1
            if other != seat:
                values[_UNSEEN + index[shown]] -= _ONE
        values[part + _SIZE] = view.hand_sizes[other] / full_hand
        values[part + _FACE_DOWN] = view.face_down[other] * _ONE
        values[part + _SCORE] = min(1, view.scores[other] / rules.target)
        values[part + _IS_STARTER] = other == view.starter
        values[part + _IS_ATTACKER] = other == attacker
    return values
