"""How a rival who does not mix its cards is likely to choose."""

import numpy as np

from tdarena.builtin.arrays import Array
from tdarena.builtin.tiger.equilibrium import worths
from tdarena.builtin.tiger.tables import HIDE, Tables

#: How often a rival is taken to be naive, and to play the best answer to naive play.
_NAIVE, _ANSWERING = 0.05, 0.7
#: How often a naive player takes any card, and not the richest safe one. Each is as likely.
_SLIPS = 0.15, 0.35, 0.8
#: An answer that is this much worse than the best is chosen e times less often.
_BLUR = 0.04


def habits(tables: Tables, payoffs: Array, searcher: int) -> Array:
    """The part of each rival's mix that is taken to be fixed, by seat, choice and table."""
    legal = tables.legal()
    merits = np.ones(legal.shape, np.int16)
    merits[:, :HIDE] = (tables.loot() + 3) * (tables.distances() > tables.speed)
    merits[:, HIDE] = 2
    merits = (merits + 1) * legal
    greedy, careless = _mix(merits == merits.max(axis=1, keepdims=True)), _mix(legal)
    fixed: Array = np.zeros_like(greedy)
    for slips in _SLIPS:
        naive = greedy + slips * (careless - greedy)
        earned = worths(payoffs, naive) * legal
        answers = _mix(np.exp((earned - earned.max(axis=1, keepdims=True)) / _BLUR) * legal)
        fixed += (_NAIVE * naive + _ANSWERING * answers) / len(_SLIPS)
    fixed[searcher] = 0
    return fixed


def _mix(odds: Array) -> Array:
    return odds / odds.sum(axis=1, keepdims=True, dtype=np.float32)
