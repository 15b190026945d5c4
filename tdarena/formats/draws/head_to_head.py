"""Running sums of who beat whom, so that planning never reads a match twice.

They are whole numbers, and so the same however the matches were split into batches.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, groupby
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from tdarena.core.measure import Measure
from tdarena.core.records import Outcome
from tdarena.formats.draws.table_scores import TableScoreSums
from tdarena.formats.planner import Field

if TYPE_CHECKING:
    from tdarena.stats.comparisons import Tally
    from tdarena.stats.matchmaking import Belief


class HeadToHead(Struct):
    note: ClassVar[str] = "league sums"

    #: All deals up to this number are counted; so many of them were whole.
    last_deal: int = 0
    whole_deals: int = 0
    #: Each bot's deals, in the order in which the bots first played.
    deals: dict[str, int] = {}
    #: For a bot and each that is later in the alphabet: their comparisons, and its half points.
    pairs: dict[str, dict[str, tuple[int, int]]] = {}
    #: In place of `pairs`, in a league by score.
    scores: TableScoreSums | None = None
    #: The bots whose deals a ruling has taken out of the ratings.
    left_out: frozenset[str] = frozenset()

    @classmethod
    def resumed(cls, saved: HeadToHead | None, measure: Measure) -> HeadToHead:
        """The `saved` sums, unless they are by the other measure."""
        if saved and (saved.scores is not None) == measure.is_by_score:
            return saved
        return cls(scores=TableScoreSums() if measure.is_by_score else None)

    def add(self, outcomes: Iterable[Outcome], field: Field, last: int) -> int:
        """Count the deals up to `last`, given their outcomes by deal. Gives how many that were."""
        alike: Counter[tuple[tuple[str, ...], tuple[int, ...]]] = Counter()
        matches = 0
        for _, group in groupby(outcomes, lambda outcome: outcome.plan.deal):
            deal = list(group)
            matches += len(deal)
            if len(deal) == deal[0].plan.rotations and self.left_out.isdisjoint(deal[0].plan.bots):
                self.whole_deals += 1
                for bot in dict.fromkeys(deal[0].plan.bots):
                    self.deals[bot] = self.deals.get(bot, 0) + 1
                if self.scores:
                    self.scores.add(deal, field.measure)
                else:
                    alike.update([(outcome.plan.bots, outcome.places) for outcome in deal])
        for (bots, places), times in alike.items():
            sides = sorted([(bots[team[0]], places[team[0]]) for team in field.teams])
            for (first, ours), (second, theirs) in combinations(sides, 2):
                if first != second:
                    rivals = self.pairs.setdefault(first, {})
                    met, halves = rivals.get(second, (0, 0))
                    won = (ours < theirs) + (ours <= theirs)
                    rivals[second] = met + times, halves + times * won
        self.last_deal = last
        return matches

    def belief(self, names: Sequence[str], field: Field, weight: float) -> Belief:
        """Of the field's bots, which come first in `names`. A deal gives a pair `weight`."""
        from tdarena.stats.matchmaking import belief_by_place

        if self.scores:
            return self.scores.belief(names, len(field.bots), field.measure, weight)
        return belief_by_place(self.tally(names, len(field.teams)), len(names), len(field.bots))

    def tally(self, names: Sequence[str], sides: int) -> Tally:
        """Of the comparisons among `names`, which are numbered in that order."""
        import numpy as np

        from tdarena.stats.comparisons import Tally

        numbers = {name: number for number, name in enumerate(names)}
        rows = [
            (number, numbers[rival], *sums)
            for name, number in numbers.items()
            for rival, sums in self.pairs.get(name, {}).items()
            if rival in numbers
        ]
        table = np.array(rows, dtype=np.int64).reshape(-1, 4)
        a, b, met, halves = table[np.lexsort((table[:, 1], table[:, 0]))].T
        return Tally.of_pairs(a, b, met / (sides - 1), halves / 2 / (sides - 1))
