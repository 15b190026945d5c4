"""A position as text, and as data for the web viewer."""

from functools import lru_cache

from tdarena.games.pai_sho.board import (
    AXIS,
    DIRECTIONS,
    RED,
    SEATING,
    WHITE,
    XY,
    Point,
    point_at,
    port,
)
from tdarena.games.pai_sho.harmony import TilePair
from tdarena.games.pai_sho.notation import NAME
from tdarena.games.pai_sho.position import Position
from tdarena.games.pai_sho.tiles import KINDS, RED_FLOWERS, SPECIALS, WHITE_FLOWERS

CODES = {
    "jasmine": "Js", "lily": "Li", "jade": "Jd", "rose": "Ro",
    "chrysanthemum": "Ch", "rhododendron": "Rh", "dragon": "Dr", "lotus": "Lo",
    "boat": "Bo", "wheel": "Wh", "knotweed": "Kn", "rock": "Rk",
}  # fmt: skip
_GROUPS = (
    dict.fromkeys(KINDS, "non-flower")
    | dict.fromkeys(WHITE_FLOWERS, "white")
    | dict.fromkeys(RED_FLOWERS, "red")
    | dict.fromkeys(SPECIALS, "special")
)
_COMPASS = {direction: name for name, direction in DIRECTIONS.items()}
_PORTS = frozenset(map(port, _COMPASS))
_ENDINGS = {
    "survivor": "seat {} is the last one left",
    "nobody": "everyone is out",
    "target": "seat {} has reached the target",
    "ring": "seat {} has closed a ring",
    "passes": "everyone has passed",
    "turns": "the turns have run out",
}
_LEGEND = (
    ", ".join(f"{CODES[kind]} {kind}" for kind in KINDS[:6]),
    ", ".join(f"{CODES[kind]} {kind}" for kind in KINDS[6:]),
    "Its seat follows a tile. Empty points: r red, w white, . neutral, + port",
)


def _ground(point: Point) -> str:
    if point not in XY:
        return " "
    return "r" if point in RED else "w" if point in WHITE else "+" if point in _PORTS else "."


_ROWS = ["".join(_ground(point_at(x, y)) for x in AXIS) for y in reversed(AXIS)]


def text(position: Position) -> str:
    lines = [_status(position), " y\\x" + "".join(f"{x:>2}  " for x in AXIS).rstrip()]
    for y in reversed(AXIS):
        cells = "".join(_cell(position, point_at(x, y)) for x in AXIS)
        lines.append(f"{y:>3} {cells}".rstrip())
    lines += _LEGEND
    for seat, final in enumerate(position.final_scores()):
        lines += _seat_lines(position, seat, final)
    return "\n".join(lines)


@lru_cache(maxsize=1)  # a report asks for each seat in turn, and all see the same
def scene(position: Position) -> dict[str, object]:
    """All that a viewer draws. The first four entries never change during a game.

    `ground` has the rows from north to south, marked as in the text's legend, with a space where
    there is no point. A tile is `[x, y, seat, index into kinds]`, a pair is
    `[x1, y1, x2, y2, seat, points]`, and a reserve has a count for each of `kinds`.
    """
    return {
        "ground": _ROWS,
        "kinds": [[kind, CODES[kind], _GROUPS[kind]] for kind in KINDS],
        "ports": [list(XY[port(home)]) for home in SEATING[position.players]],
        "target": position.rules.target,
        "status": _status(position),
        "turn": position.turn,
        "mover": None if position.ending else position.mover,
        "tiles": [
            [*XY[point], position.board[point].seat, KINDS.index(position.board[point].kind)]
            for point in sorted(position.board)
        ],
        "pairs": [[*XY[p.start], *XY[p.end], p.seat, p.points] for p in _in_order(position.pairs)],
        "reserve": [list(held.values()) for held in position.reserve],
        "pot": position.pot,
        "blooming": position.blooming,
        "scores": position.scores,
        "final": position.final_scores(),
        "out": position.view().out,
    }


def _status(position: Position) -> str:
    if ending := position.ending:
        return f"Game over: {_ENDINGS[ending.reason].format(ending.seat)}"
    return f"Turn {position.turn}: seat {position.mover} to move"


def _cell(position: Position, point: Point) -> str:
    tile = position.board.get(point)
    return f"{CODES[tile.kind]}{tile.seat} " if tile else f" {_ground(point)}  "


def _in_order(pairs: list[TilePair]) -> list[TilePair]:
    return sorted(pairs, key=lambda pair: (pair.start, pair.end))


def _seat_lines(position: Position, seat: int, final: int) -> list[str]:
    who = f"seat {seat} ({_COMPASS[SEATING[position.players][seat]]})"
    if seat not in position.playing:
        return [f"{who}: out since turn {position.went_out[seat]}, Pot {position.pot[seat]}"]
    when = "final score" if position.ending else "final score if it ended now"
    blooms = " (lotus blooms)" if seat == position.blooming else ""
    held = [f"{left} {CODES[kind]}" for kind, left in position.reserve[seat].items() if left]
    lines = [
        f"{who}: score {position.scores[seat]}, Pot {position.pot[seat]}{blooms}, {when} {final}",
        f"  reserve {', '.join(held) or 'empty'}",
    ]
    pairs = [
        f"{NAME[pair.start]} to {NAME[pair.end]} ({pair.points:+})"
        for pair in _in_order(position.pairs)
        if pair.seat == seat
    ]
    for first in range(0, len(pairs), 3):
        lines.append(f"  {'' if first else 'pairs':<8}{'  '.join(pairs[first : first + 3])}")
    return lines
