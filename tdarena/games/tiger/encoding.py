"""Tiger for a learner. The layout is in docs/reference/environments.md."""

from collections.abc import Iterable
from typing import get_args

from tdarena.games.tiger import board
from tdarena.games.tiger.board import BANDS, COLOURS, FULL_HAND
from tdarena.games.tiger.moves import BAITS, BIDS, CARDS, GIFTS, MARKER_BAITS, SNEAKS
from tdarena.games.tiger.types import Phase, Pile, TigerRules, TigerView

_ACTIONS = {
    "classic": (*CARDS, *GIFTS, *SNEAKS, *BAITS, "pass"),
    "retire": (*CARDS, "retire", *BIDS, *MARKER_BAITS),
}
_PHASES = get_args(Phase)
#: Treasure that is counted as a half. A pile has no limit, so a count n becomes n / (n + this).
_HALF = 4


def actions(rules: TigerRules) -> tuple[str, ...]:
    return _ACTIONS[rules.variant]


def encode(rules: TigerRules, players: int, seat: int, view: TigerView) -> list[float]:
    arm = rules.arm
    values = _one_of(seat, range(players)) + _one_of(view.phase, _PHASES)
    values += _one_of((view.turn - 1) % board.HAND_SIZE, range(board.HAND_SIZE))
    values += min(1, view.turn / board.LAST_TURN), view.speed / (2 * arm)
    for tower in COLOURS:
        steps, held = board.distance(view.tiger, tower, arm), view.towers[tower]
        values += steps / (2 * arm), steps <= view.speed
        values += [_amount(held)] if isinstance(held, int) else _amounts(held)
    values += _amounts(view.bank) if view.bank else _one_of(board.band_of(view.speed), BANDS)
    for other in [*range(seat, players), *range(seat)]:
        values += [view.cards[other][card] / most for card, most in FULL_HAND.items()]
        values += _one_of(view.at[other], FULL_HAND)
        values.append(_amount(view.claimed[other]))
        if view.supply:
            values += *_amounts(view.supply[other]), view.thief == other
        elif view.bids:
            values += _one_of(view.bids[other], BANDS)
            values += other in (view.retired or ()), view.marker == other
    return values


def _one_of(chosen: object, choices: Iterable[object]) -> list[float]:
    return [choice == chosen for choice in choices]


def _amount(count: int) -> float:
    return count / (count + _HALF)


def _amounts(pile: Pile) -> list[float]:
    return [_amount(pile[colour]) for colour in COLOURS]
