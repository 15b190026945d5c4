"""What a bot thinks of a position: a number in its own units, 0 level and more better for it."""

import math

Eval = int | float
#: Larger ones, such as the infinity of a won search, are cut to this.
MOST_EVAL = 1_000_000_000
#: A chess engine's "mate in N" is this less N, in centipawns.
MATE = 100_000
_LONGEST_MATE = 999


def as_eval(value: object) -> Eval | None:
    """None for anything but a number."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if -MOST_EVAL <= value <= MOST_EVAL:
        return int(value) if value == int(value) else value
    if isinstance(value, float) and math.isnan(value):
        return None
    return MOST_EVAL if value > 0 else -MOST_EVAL


def as_evals(value: object) -> dict[str, Eval]:
    """The moves of a reply's `evals` that have a number."""
    pairs = value.items() if isinstance(value, dict) else ()
    return {move: number for move, given in pairs if (number := as_eval(given)) is not None}


def mate_in(moves: int) -> int:
    """As centipawns. `moves` is not above 0 for the side that is mated."""
    return (MATE - min(abs(moves), _LONGEST_MATE)) * (1 if moves > 0 else -1)


def moves_to_mate(centipawns: Eval) -> int | None:
    """The inverse of `mate_in`, and None for any other number."""
    moves = MATE - abs(centipawns)
    if not (isinstance(moves, int) and 0 <= moves <= _LONGEST_MATE):
        return None
    return moves if centipawns > 0 else -moves
