"""What a position is worth to `greedy`, in points of the final score."""

from tdarena.games.pai_sho.board import CENTRE, Point, distance
from tdarena.games.pai_sho.position import Position
from tdarena.games.pai_sho.tiles import CAPTURE, FLOWERS, KINDS

_WIN = 100_000.0
#: What the loss of a tile costs, beside the Pot bonus that it may lose.
COST = dict.fromkeys(KINDS, 5.0) | {"dragon": 8.0, "lotus": 7.0, "knotweed": 6.0}
#: A harmony counts for more than its final point, as it also brings the target nearer.
HARMONY = 2.0
_USEFUL = {kind: cost - COST["rock"] for kind, cost in COST.items() if cost > COST["rock"]}


def pull(point: Point, lotuses: list[Point]) -> float:
    """Something for a flower in play, and more near a lotus, so that flowers gather.

    A flower on the centre keeps the next ones from starting, so it is worth less there.
    """
    steps = min([distance(point, lotus) for lotus in lotuses], default=8)
    return 2.2 - 0.12 * max(steps, 2) - 1.5 * (point == CENTRE)


def lead(position: Position, seat: int) -> float:
    """How far `seat` is ahead of its best rival, with no thought of what is threatened."""
    if position.ending:
        places, scores = position.result()
        margin = scores[seat] - max(score for other, score in enumerate(scores) if other != seat)
        if places[seat] > 1:
            return margin - _WIN * (places[seat] - 1)
        return margin + _WIN * (places.count(1) == 1)
    if seat not in position.playing:
        return -_WIN * position.players
    standings = _standings(position)
    theirs = [standings[other] for other in position.playing if other != seat]
    return standings[seat] - (max(theirs) + sum(theirs) / len(theirs)) / 2


def _standings(position: Position) -> list[float]:
    standings = [
        final + (HARMONY - 1) * score - COST["rock"] * pot
        for final, score, pot in zip(
            position.final_scores(), position.scores, position.pot, strict=True
        )
    ]
    lotuses: list[list[Point]] = [[] for _ in standings]
    for point, tile in position.board.items():
        if tile.kind in _USEFUL:
            standings[tile.seat] += _USEFUL[tile.kind]
            if tile.kind == "lotus":
                lotuses[tile.seat].append(point)
    for point, tile in position.board.items():
        if tile.kind in FLOWERS:
            standings[tile.seat] += pull(point, lotuses[tile.seat])
    for seat, held in enumerate(position.reserve):
        for kind, worth in _USEFUL.items():
            standings[seat] += worth * held[kind]
    return standings


def capture_gain(mover: str, captured: str) -> float:
    allowed, mover_goes = CAPTURE[mover][captured]
    return allowed * (COST[captured] - mover_goes * COST[mover])
