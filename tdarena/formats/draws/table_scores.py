"""Running sums of each table's scores, for a league by score.

They are added to a deal at a time, and so are the same however the deals were split into batches.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from tdarena.core.measure import Measure, Seen
from tdarena.core.records import Outcome
from tdarena.stats.score_sheet import TableScores

if TYPE_CHECKING:
    from tdarena.stats.matchmaking import Belief


class TableScoreSums(Struct):
    #: By the bots' names, with a line for each.
    tables: dict[str, TableScores] = {}
    #: What the measure has seen, if anything.
    clean: Seen | None = None
    faulty: Seen | None = None

    def add(self, deal: Sequence[Outcome], measure: Measure) -> None:
        measure = self._informing(measure).knowing(deal)
        self.clean = None if measure.clean.is_empty else measure.clean
        self.faulty = None if measure.faulty.is_empty else measure.faulty
        worths = defaultdict(list)
        for outcome in deal:
            for bot, worth in zip(outcome.plan.bots, measure.worth(outcome), strict=True):
                worths[bot].append(worth)
        bots = tuple(sorted(worths))
        none_yet = TableScores(bots, 0, [0.0] * len(bots), [0.0] * len(bots))
        sums = self.tables.setdefault("\n".join(bots), none_yet)
        sums.deals += 1
        for index, mean in enumerate(fmean(worths[bot]) for bot in bots):
            sums.totals[index] += mean
            sums.squares[index] += mean * mean

    def belief(self, names: Sequence[str], playing: int, measure: Measure, weight: float) -> Belief:
        """From the tables among `names`."""
        from tdarena.stats.score_belief import belief_by_score

        known = set(names)
        tables = [sums for sums in self.tables.values() if known.issuperset(sums.bots)]
        is_zero_sum = self._informing(measure).fixed_sum is not None
        return belief_by_score(tables, names, playing, is_zero_sum, weight)

    def _informing(self, measure: Measure) -> Measure:
        return replace(measure, clean=self.clean or Seen(), faulty=self.faulty or Seen())
