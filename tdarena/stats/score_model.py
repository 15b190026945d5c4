"""A seat's score = μ + a(its bot) + the mean of b over its rivals, for least squares.

b is what a bot concedes. In a zero-sum game it is -a. A seat's rivals are the seats of the other
sides. Unless the game is zero-sum, those that its own bot holds are left out, or a gauntlet would
seem to tell a from b by the seats that a bot has twice.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tdarena.stats.comparisons import Floats, Ints, Vectors
from tdarena.stats.score_sheet import Seating
from tdarena.support.errors import InputError

#: Each seat has a row as wide as the largest match. So many cells take about 2 GB in all.
_MOST_CELLS = 30_000_000
_ROWS_AT_ONCE = 1024


class Seats:
    """A row for each seat of some seatings, in their order."""

    def __init__(self, seatings: Sequence[Seating], names: Sequence[str]) -> None:
        numbers = {name: number for number, name in enumerate(names)}
        self.sizes: Ints = np.array([len(seating.bots) for seating in seatings], np.int64)
        if (seats := self.sizes.sum()) * (widest := self.sizes.max(initial=1)) > _MOST_CELLS:
            raise InputError(
                f"The results have {seats:,} seats in distinct lineups, and a match of {widest:,}. "
                f"By score, the product of the two is limited to {_MOST_CELLS:,}. Rate them in "
                "parts, or add --rate-by place."
            )
        #: The first row of each seating.
        self.starts: Ints = self.sizes.cumsum() - self.sizes
        self.bots: Ints = np.array([numbers[bot] for it in seatings for bot in it.bots], np.int64)
        sides = np.array([side for it in seatings for side in it.sides or range(len(it.bots))])
        first, size = self.starts.repeat(self.sizes), self.sizes.repeat(self.sizes)
        offsets = np.arange(widest)
        # A smaller seating is padded with the seat itself, which is no rival.
        own = np.arange(len(self.bots))[:, None]
        rows = np.where(offsets < size[:, None], first[:, None] + offsets, own)
        is_opposed = sides[rows] != sides[own]
        #: The bots in the seats of each seat's other sides.
        self.opposed = _evenly(self.bots[rows], is_opposed)
        #: The same, but for its own bot.
        self.rivals = _evenly(self.bots[rows], is_opposed & (self.bots[rows] != self.bots[own]))


def _evenly(bots: Ints, is_chosen: NDArray[np.bool_]) -> Vectors:
    """With shares that add up to 1 in each row; or to 0, if none is chosen."""
    return Vectors(bots, is_chosen / np.maximum(1, is_chosen.sum(axis=1, keepdims=True)))


class Model:
    """Its parameters are each bot's a, then each bot's b; or in a zero-sum game each a, then μ.

    Where there is a b, the a's take in μ.
    """

    def __init__(self, bots: int, is_zero_sum: bool) -> None:
        self._bots = bots
        self._is_zero_sum = is_zero_sum
        self.size = bots + 1 if is_zero_sum else 2 * bots

    def rows(self, bots: Ints, rivals: Vectors) -> Vectors:
        """What is multiplied by the parameters to give the scores of some seats."""
        own, one = bots[:, None], np.ones((len(bots), 1))
        if self._is_zero_sum:
            columns = [own, rivals.bots, np.full_like(own, self._bots)]
            return Vectors(np.hstack(columns), np.hstack([one, -rivals.shares, one]))
        return Vectors(np.hstack([own, rivals.bots + self._bots]), np.hstack([one, rivals.shares]))

    def squares(self, x: Vectors, weights: Floats) -> Floats:
        """Σ weight · xxᵀ over some `rows`."""
        matrix = np.zeros((self.size, self.size))
        if x.bots.shape[1] * 8 < self.size:
            return x.add_squares(matrix, weights)
        # Rows this full are multiplied faster with their zeros written out.
        for first in range(0, len(weights), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            full = np.zeros((len(weights[part]), self.size))
            np.add.at(full, (np.arange(len(full))[:, None], x.bots[part]), x.shares[part])
            matrix += full.T @ (full * weights[part, None])
        return matrix

    def against(self, mixes: Floats) -> Floats:
        """The same for each bot, against the rivals whose shares are its row of `mixes`."""
        own = np.eye(self._bots)
        if self._is_zero_sum:
            return np.hstack([own - mixes, np.ones((self._bots, 1))])
        return np.hstack([own, mixes])

    def against_the_field(self) -> Floats:
        return self.against((1 - np.eye(self._bots)) / max(1, self._bots - 1))
