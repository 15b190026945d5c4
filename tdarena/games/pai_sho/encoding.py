"""Pai Sho for a learner. The layout is in docs/reference/environments.md."""

from array import array
from collections.abc import Iterator
from functools import cache

from tdarena.games.pai_sho import notation
from tdarena.games.pai_sho.board import (
    AXIS,
    DIRECTIONS,
    POINTS,
    RADIUS,
    RED,
    SEATING,
    WHITE,
    XY,
    half,
    line,
)
from tdarena.games.pai_sho.tiles import FULL_SET, KINDS, acting_as
from tdarena.games.pai_sho.types import PaiShoRules, PaiShoView

_SIDE = len(AXIS)
_PLANE = _SIDE * _SIDE
_KIND = {kind: index for index, kind in enumerate(KINDS)}
_TILES = sum(FULL_SET.values())


def actions(rules: PaiShoRules, players: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_moves(rules, players)))


def _moves(rules: PaiShoRules, players: int) -> Iterator[str]:
    yield from ("pass", "resign")
    for kind, like in acting_as(rules.chrysanthemum).items():
        for home in SEATING[players]:
            yield from (move for _, move in notation.placings(kind, like, home))
    for origin in POINTS:
        yield from (move for to, move in notation.slides(origin).items() if to != origin)
        for name, direction in DIRECTIONS.items():
            room = len(line(origin, direction)[1:])  # the pushed tile takes the first point
            yield from notation.pushes(origin, name)[:room]
        yield from (notation.turning(origin, spin) for spin in notation.SPINS)
        yield notation.killing(origin)


def _cell(x: int, y: int) -> int:
    return (y + RADIUS) * _SIDE + x + RADIUS


@cache
def _empty_board(players: int, seat: int) -> "array[float]":
    """The planes of the tiles, and after them those that never change."""
    values = array("f", [0]) * (players * len(KINDS) * _PLANE)
    for points in (POINTS, RED, WHITE, half(SEATING[players][seat])):
        plane = array("f", [0]) * _PLANE
        for point in points:
            plane[_cell(*XY[point])] = 1
        values += plane
    return values


def encode(rules: PaiShoRules, players: int, seat: int, view: PaiShoView) -> "array[float]":
    values = _empty_board(players, seat)[:]
    for placed in view.board:
        plane = (placed.seat - seat) % players * len(KINDS) + _KIND[placed.tile]
        values[plane * _PLANE + _cell(*placed.at)] = 1
    for other in [*range(seat, players), *range(seat)]:
        values.extend(view.reserve[other][kind] / FULL_SET[kind] for kind in KINDS)
        score = max(-1, min(1, view.scores[other] / rules.target))
        turns = view.turns[other] / rules.max_turns
        values.extend((view.pot[other] / _TILES, score, turns, other in view.out))
    values.append(view.passes / players)
    return values
