"""Monte Carlo search to the end of the round.

Each playout starts from a guess at the hidden hands, and every seat then follows a fitted policy
that sees only its own hand and the table. The luck of the deal is far larger than the gap between
two moves, so all moves meet the same guesses, and with more effort the hopeless ones are dropped.
"""

import time
from collections.abc import Sequence

import numpy as np

from tdarena.builtin.appraisal import Appraisal
from tdarena.builtin.arrays import Array
from tdarena.builtin.tiger_dragon.greedy import DRAGON, INDEX, ONE, PASS, greedy
from tdarena.builtin.tiger_dragon.guesses import Guesser
from tdarena.builtin.tiger_dragon.playouts import NO_STAR, Rounds
from tdarena.builtin.tiger_dragon.policy import Policy, fitted
from tdarena.games.tiger_dragon import TigerDragonView
from tdarena.games.tiger_dragon.tiles import PARTS, STAR
from tdarena.sdk import Turn

#: Each unit is `_PLAYOUTS_PER_EFFORT` playouts.
EFFORT = 250
_PLAYOUTS_PER_EFFORT = 12
#: The most playouts between two looks at the clock.
_BATCH = 3000
#: With little time, a batch is cut to this many playouts a second. None takes under `_SHORTEST`.
_SLOWEST_PACE, _SHORTEST = 150_000, 0.004
#: A move is dropped when it trails the best by this many standard errors.
_HOPELESS = 2.0

fitted(2, False)  # the tables take some time to make, which is better spent on the start-up clock


def search(turn: Turn[TigerDragonView], effort: int, deadline: float) -> Appraisal:
    if deadline - time.monotonic() < _SHORTEST:
        return Appraisal(_at_once(turn), {})
    guesser, policy = Guesser(turn), fitted(turn.players, turn.rules.partners)
    moves, left = list(turn.legal), effort * _PLAYOUTS_PER_EFFORT
    # For each two moves, the sum of the products of their worths, from which errors are found.
    sums, products, guesses = np.zeros(len(moves)), np.zeros((len(moves), len(moves))), 0
    # A move that is dropped is compared with the best on the guesses that both met.
    stages: list[dict[str, float]] = []
    while True:
        fits = (deadline - time.monotonic()) * _SLOWEST_PACE
        batch = max(1, int(min(left, _BATCH, fits)) // len(moves))
        worths = play_out(turn, policy, guesser, moves, batch)
        left, guesses = left - worths.size, guesses + batch
        sums += worths.sum(axis=1)
        products += np.einsum("ag,bg->ab", worths, worths)
        means = dict(zip(moves, (sums / guesses).tolist(), strict=True))
        best = int(sums.argmax())
        gaps = (sums[best] - sums) / guesses
        squares = (products[best, best] - 2 * products[best] + products.diagonal()) / guesses
        is_close = gaps**2 * guesses <= _HOPELESS**2 * (squares - gaps**2)
        is_close[np.argsort(gaps, kind="stable")[:2]] = True
        if left < len(moves) or deadline - time.monotonic() < _SHORTEST:
            break
        if not is_close.all():
            stages.append(means)
            moves = [move for move, stays in zip(moves, is_close, strict=True) if stays]
            sums, products = sums[is_close], products[is_close][:, is_close]
    move = moves[best]
    found: dict[str, float] = {}
    for stage in [*stages, means]:
        found |= {other: means[move] + worth - stage[move] for other, worth in stage.items()}
    return Appraisal(move, found)


def _at_once(turn: Turn[TigerDragonView]) -> str:
    move = greedy(turn)
    return move if move in turn.legal else turn.legal[0]


def play_out(
    turn: Turn[TigerDragonView],
    policy: Policy,
    guesser: Guesser,
    moves: Sequence[str],
    guesses: int,
) -> Array:
    """The worth of each move in each of some new guesses."""
    view, seat = turn.view, turn.seat
    hands, is_frank = (np.tile(guessed, len(moves)) for guessed in guesser.hands(guesses))
    kinds = [PARTS[move][1] if move != "pass" else "" for move in moves]
    tiles = np.repeat(np.array([INDEX.get(kind, PASS) for kind in kinds], np.int16), guesses)
    if is_reveal := moves[0].startswith("reveal"):
        # The others reveal at once, so they are taken to show their highest number.
        numbers = np.arange(ONE + 1, DRAGON, dtype=np.int16)[:, None]
        stars = ((hands[:, ONE + 1 : DRAGON] > 0) * numbers).max(axis=1)
        stars[seat] = tiles
    else:
        shown = [[INDEX.get(tile or "", NO_STAR)] for tile in view.revealed]
        stars = np.repeat(np.array(shown, np.int16), len(tiles), axis=1)
        if len(view.hand) > 1:
            stars[seat, np.repeat([kind.endswith(STAR) for kind in kinds], guesses)] = NO_STAR
    rounds = Rounds(turn.rules, view, policy, hands, guesser.known, stars, is_frank)
    rounds.play_out(*((view.starter, None) if is_reveal else (seat, tiles)))
    return rounds.worths(seat).reshape(len(moves), guesses)
