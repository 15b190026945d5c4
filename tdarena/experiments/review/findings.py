"""From a critic's comparisons to the moves and the habits that a review names.

A comparison is noisy but not biased: between moves that are as good as each other, it is as likely
to be below 0 as above. So nothing is named unless its cost stands clear of that noise.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from tdarena.experiments.review.turns import ReviewedTurn
from tdarena.games.game import ANY_MOVE

#: How often one of the worst moves is compared again, and Student's t for that many, at 95%.
CONFIRMATIONS, _T = 4, 2.353
#: In standard errors. They are high, since every kind of move is tested, and every move.
_HABIT, _HABIT_OF_ONE_MOVE = 3, 3.3


class Weighed(NamedTuple):
    turn: ReviewedTurn
    better: str
    #: 0 if the critic would have played the same.
    cost: float


class KindCost(NamedTuple):
    kind: str
    #: How often the bot chose such a move, and how often the critic would have chosen another.
    moves: int
    disputed: int
    #: For each match that a seat played, with its standard error.
    cost: float
    error: float
    is_habit: bool
    #: The move of this kind that cost most in all, if any cost anything.
    worst: str | None


def confirmed_cost(costs: Sequence[float], least: float) -> float | None:
    """The mean of a move's comparisons, unless it is under `least` or may be only noise."""
    if (mean := fmean(costs)) < least:
        return None
    return mean if mean > _T * stdev(costs) / math.sqrt(len(costs)) else None


def costs_by_kind(weighed: Iterable[Weighed], seats: int) -> list[KindCost]:
    """The costliest first. `seats` counts the bot's seats in all the matches."""
    by_kind = defaultdict(list)
    for each in weighed:
        by_kind[each.turn.kind].append(each)
    kinds = [_kind_cost(kind, own, seats) for kind, own in by_kind.items()]
    return sorted(kinds, key=lambda kind: (-kind.cost, kind.kind))


def _kind_cost(kind: str, weighed: Sequence[Weighed], seats: int) -> KindCost:
    by_move = defaultdict(list)
    for each in weighed:
        by_move[each.turn.played].append(each.cost * len(each.turn.places))
    costs = [cost for own in by_move.values() for cost in own]
    worst = max(by_move, key=lambda move: math.fsum(by_move[move]))
    # One bad move can be lost in the noise of the many good ones of its kind.
    is_clear = _stands_out(costs, _HABIT) or _stands_out(by_move[worst], _HABIT_OF_ONE_MOVE)
    return KindCost(
        kind,
        sum(len(each.turn.places) for each in weighed),
        sum(len(each.turn.places) for each in weighed if each.better != each.turn.played),
        math.fsum(costs) / seats,
        _error(costs) / seats,
        is_clear and kind != ANY_MOVE,
        worst if math.fsum(by_move[worst]) > 0 else None,
    )


def _stands_out(costs: Sequence[float], errors: float) -> bool:
    return math.fsum(costs) > errors * _error(costs)


def _error(costs: Sequence[float]) -> float:
    """The spread that their sum would have if the sign of each were the toss of a coin."""
    return math.hypot(*costs)
