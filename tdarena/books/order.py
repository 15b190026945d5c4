"""Which start each deal begins at.

The seed shuffles the book, and deal N takes the Nth start of that order, going round again at its
end. A table's deals need not have consecutive numbers, so one that has met that start takes the
next that it has not. Once it has met them all, it begins afresh.
"""

import functools
from collections import defaultdict
from collections.abc import Iterable

from tdarena.games import Dice

_SHUFFLE_ROUNDS = 24


class StartOrder:
    """It is told of the deals in the order in which they are planned."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        dice = Dice(seed, "book")
        self._pivots = [dice.below(size) for _ in range(_SHUFFLE_ROUNDS)]
        self.at = functools.lru_cache(1 << 14)(self._at)
        self._met: dict[frozenset[str], set[int]] = defaultdict(set)
        #: The latest deal, and its start.
        self._latest = (0, 0)

    def _at(self, index: int) -> int:
        """The number of the start at that index of the order, with no list of them all.

        This is the swap-or-not shuffle of Hoang, Morris and Rogaway.
        """
        for round, pivot in enumerate(self._pivots):
            partner = (pivot - index) % self._size
            if Dice(self._seed, "book", round, max(index, partner)).below(2):
                index = partner
        return index + 1

    def choose(self, deal: int, table: Iterable[str]) -> int:
        """Tables that are compared on one deal, as against a rival, come together and share it."""
        if deal == self._latest[0]:
            return self._latest[1]
        met, index = self._met[frozenset(table)], deal - 1
        while (number := self.at(index % self._size)) in met:
            index += 1
        return number

    def note(self, deal: int, table: Iterable[str], number: int) -> None:
        """That the table meets this start."""
        self._latest = deal, number
        met = self._met[frozenset(table)]
        met.add(number)
        if len(met) >= self._size:
            met.clear()
