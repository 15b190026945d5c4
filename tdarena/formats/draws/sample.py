"""A balanced sample of all the tables that a field could form.

No table is drawn twice, each bot is at as many tables as any other within one, and pairs meet
about equally often. Tables are filled greedily with the bots that have sat least; single seats
are then handed over until the counts are level; and last, bots swap tables, which keeps the
counts, for as long as that evens out the pairs. All of it is in whole numbers, so that every
machine draws the same sample.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tdarena.formats.draws.apart import count_tables
from tdarena.formats.planner import Field
from tdarena.games import Dice

Ints = NDArray[np.int64]
Seats = tuple[int, ...]

#: The search for swaps ends after this many tries in a row that gain nothing.
_PATIENCE = 150
#: A bot looks for a swap among this many tables at a time.
_WINDOW = 256


def more_tables(
    field: Field,
    size: int,
    kept: Sequence[Sequence[str]],
    wanted: int,
    late: Collection[str],
    dice: Dice,
) -> list[tuple[str, ...]]:
    """The tables to add to `kept`, so that there are `wanted` and the `late` bots catch up."""
    if wanted <= len(kept) and not late:
        return []
    names = sorted(field.bots)
    numbers = {name: number for number, name in enumerate(names)}
    old = [tuple(sorted(numbers[bot] for bot in table if bot in numbers)) for table in kept]
    groups = (sorted(numbers[bot] for bot in group if bot in numbers) for group in field.apart)
    apart = {pair for group in groups for pair in combinations(group, 2)}
    sample = _Sample(len(names), size, old, apart, dice)
    unused = count_tables(field, size) - sum(map(sample.may_meet, sample.used))
    count = max(wanted - len(kept), 0)
    if late:
        count = _to_catch_up(sample.counts, [numbers[bot] for bot in late], size, count, unused)
    if count >= unused:
        tables = dice.shuffled(list(filter(sample.is_free, sample.every)))
    else:
        sample.fill(count)
        sample.level()
        # With bots kept apart, the counts may never come level.
        most = min(unused, 2 * count + len(names)) if apart else unused
        while late and np.ptp(sample.counts) > 1 and len(sample.tables) < most:
            sample.fill(1)
            sample.level()
        sample.mix()
        tables = sample.tables
    return [tuple(names[bot] for bot in table) for table in tables]


def _to_catch_up(counts: Ints, late: list[int], size: int, least: int, most: int) -> int:
    """The fewest new tables, from `least`, that can bring the late bots level with the others."""
    others = np.delete(counts, late)
    behind = int(others.min()) if len(others) else 1
    # Each further late bot needs room to keep clear of the first, or they would mostly meet.
    room = 1 + 1.5 * (len(late) - 1)
    count = max(least, int(behind * room * len(others) / len(counts)))
    while count < most:
        level, spare = divmod(int(counts.sum()) + count * size, len(counts))
        if behind <= level <= count and counts.max() <= level + 1 and sum(counts > level) <= spare:
            break
        count += 1
    return count


class _Sample:
    def __init__(
        self, bots: int, size: int, old: Iterable[Seats], apart: set[tuple[int, int]], dice: Dice
    ) -> None:
        self.size = size
        self.apart = apart
        self.is_apart = np.zeros((bots, bots), bool)
        for a, b in apart:
            self.is_apart[a, b] = self.is_apart[b, a] = True
        self.dice = dice
        self.counts = np.zeros(bots, np.int64)
        #: How often each two bots meet. The diagonal is 0.
        self.pairs = np.zeros((bots, bots), np.int64)
        self.used: set[Seats] = set()
        self.every = combinations(range(bots), size)
        #: The new tables, which alone may be changed.
        self.tables: list[Seats] = []
        for seats in old:
            self._count(seats, 1)

    def may_meet(self, seats: Seats) -> bool:
        return not self.apart or self.apart.isdisjoint(combinations(seats, 2))

    def is_free(self, seats: Seats) -> bool:
        return seats not in self.used and self.may_meet(seats)

    def fill(self, count: int) -> None:
        bots = range(len(self.counts))
        for _ in range(count):
            # Fewest tables first, then fewest meetings with those seated, then by lot.
            cost = (self.counts << 40) + self.dice.shuffled(bots)
            seated: list[int] = []
            for _ in range(self.size - 1):
                seated.append(bot := int(cost.argmin()))
                cost += self.pairs[bot] << 16
                cost[self.is_apart[bot]] |= 1 << 60
                cost[bot] = 1 << 62
            choices = (tuple(sorted([*seated, int(bot)])) for bot in cost.argsort()[: -len(seated)])
            seats = self._first_unused(choices) or self._first_unused(self.every)
            if not seats:  # a table that was passed over has been freed since
                self.every = combinations(bots, self.size)
                seats = self._first_unused(self.every)
            self.tables.append(seats)
            self._count(seats, 1)

    def level(self) -> None:
        """Hand seats from bots with more tables to bots with fewer, while any can be."""
        counts = self.counts
        while True:
            givers = np.argsort(-counts, kind="stable")[: np.sum(counts > counts.min() + 1)]
            if not any(self._hand_over(bot, counts[bot] - 2, set()) for bot in givers.tolist()):
                return

    def mix(self) -> None:
        """Swap bots between tables to even out the pairs."""
        if len(self.tables) < 2:
            return
        grid = np.array(self.tables)
        firsts, seconds = np.nonzero(np.triu(~self.is_apart, 1))
        idle = 0
        while idle < _PATIENCE:
            idle += 1
            met = self.pairs[firsts, seconds]
            least, most = met.min(), met.max()
            if most - least <= 1:
                return
            too_often = self.dice.below(2)
            pair = self._pick(met == (most if too_often else least))
            bot, other = self.dice.shuffled([int(firsts[pair]), int(seconds[pair])])
            homes = np.flatnonzero(grid.ravel() == bot) // self.size
            homes = homes[(grid[homes] == other).any(axis=1) == too_often]
            if len(homes) and self._swap(grid, int(homes[self.dice.below(len(homes))]), bot):
                idle = 0

    def _swap(self, grid: Ints, home: int, bot: int) -> bool:
        """Make the best swap for `bot` that does no harm, and tell whether it did good."""
        rows = (self.dice.below(len(grid)) + np.arange(min(_WINDOW, len(grid)))) % len(grid)
        away, pairs = grid[rows], self.pairs
        mates = grid[home][grid[home] != bot]
        at_home = np.zeros(len(pairs), bool)
        at_home[grid[home]] = True
        shared = at_home[away].sum(axis=1, keepdims=True)
        # Half the change in the sum of the pairs' squared meetings, for each seat of `away`.
        harm = (
            pairs[mates].sum(axis=0)[away]
            - pairs[bot, mates].sum()
            + pairs[bot, away].sum(axis=1, keepdims=True)
            - pairs[bot, away]
            - pairs[away[:, :, None], away[:, None, :]].sum(axis=2)
            + 2 * (self.size - 1 - shared)
        )
        allowed = ~at_home[away] & ~(away == bot).any(axis=1, keepdims=True) & (harm <= 0)
        options = np.flatnonzero(allowed)
        for option in options[np.argsort(harm.ravel()[options], kind="stable")]:
            there, other = int(rows[option // self.size]), int(away.flat[option])
            ours = _replaced(self.tables[home], bot, other)
            theirs = _replaced(self.tables[there], other, bot)
            if self.is_free(ours) and self.is_free(theirs):
                for index, seats in (home, ours), (there, theirs):
                    self._set(index, seats)
                    grid[index] = seats
                return bool(harm.flat[option] < 0)
        return False

    def _hand_over(self, giver: int, floor: int, tried: set[int]) -> bool:
        """Pass a seat of `giver` to a bot with `floor` tables or fewer, if need be in steps."""
        tried.add(giver)
        for taker in np.argsort(self.counts, kind="stable").tolist():
            if taker in tried:
                continue
            for index, seats in enumerate(self.tables):
                if giver not in seats or taker in seats:
                    continue
                if self.is_free(changed := _replaced(seats, giver, taker)):
                    self._set(index, changed)
                    if self.counts[taker] <= floor + 1 or self._hand_over(taker, floor, tried):
                        return True
                    self._set(index, seats)
                    break
        return False

    def _pick(self, among: NDArray[np.bool_]) -> int:
        indices = np.flatnonzero(among)
        return int(indices[self.dice.below(len(indices))])

    def _first_unused(self, choices: Iterable[Seats]) -> Seats:
        return next(filter(self.is_free, choices), ())

    def _set(self, index: int, seats: Seats) -> None:
        self._count(self.tables[index], -1)
        self._count(seats, 1)
        self.tables[index] = seats

    def _count(self, seats: Seats, change: int) -> None:
        for bot in seats:
            self.counts[bot] += change
        for a, b in combinations(seats, 2):
            self.pairs[a, b] = self.pairs[b, a] = self.pairs[a, b] + change
        if change < 0:
            self.used.remove(seats)
        elif len(seats) == self.size:
            self.used.add(seats)


def _replaced(seats: Seats, out: int, into: int) -> Seats:
    return tuple(sorted(into if bot == out else bot for bot in seats))
