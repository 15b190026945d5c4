"""How seats should mix their choices when they choose at once, in many positions together.

Payoffs are by seat, then each seat's choice, then position. Mixes, worths and what is legal are by
seat, choice and position.
"""

import numpy as np

from tdarena.builtin.arrays import Array


def solve(payoffs: Array, legal: Array, steps: int, habits: Array) -> Array:
    """Each seat's mix, by Tammelin's regret matching+ with the seats in turn.

    `habits` is a part of each mix that is fixed. A seat plays its best with the rest, which makes
    the others' mixes a restricted Nash response (Johanson, Zinkevich and Bowling).
    """
    allowed = legal.astype(np.float32)
    floor = allowed * np.float32(1e-6)
    own = allowed / allowed.sum(axis=1, keepdims=True)
    free = 1 - habits.sum(axis=1, keepdims=True)
    mixes = habits + free * own
    regrets, totals = np.zeros_like(own), np.zeros_like(own)
    for step in range(1, steps + 1):
        for seat, regret in enumerate(regrets):
            worth = _worths_to(seat, payoffs, mixes)
            regret += (worth - (worth * own[seat]).sum(axis=0)) * allowed[seat]
            np.maximum(regret, floor[seat], out=regret)
            np.divide(regret, regret.sum(axis=0), out=own[seat])
            mixes[seat] = habits[seat] + free[seat] * own[seat]
        totals += step * step * mixes
    return totals / totals.sum(axis=1, keepdims=True)


def worths(payoffs: Array, mixes: Array) -> Array:
    """What each choice earns against the mixes of the others."""
    return np.array([_worths_to(seat, payoffs, mixes) for seat in range(len(mixes))])


def _worths_to(seat: int, payoffs: Array, mixes: Array) -> Array:
    worth: Array = payoffs[seat]
    for other in reversed(range(len(mixes))):
        if other != seat:
            axes = list(range(worth.ndim))
            kept = [axis for axis in axes if axis != other]
            worth = np.einsum(worth, axes, mixes[other], [other, axes[-1]], kept)
    return worth
