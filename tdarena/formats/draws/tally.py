"""What a test's deals add up to, beside its verdict: results, and time."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tdarena.core.records import Effort, Outcome

_WIN, _DRAW, _LOSS = 2, 1, 0


class Tally:
    """The candidate wins a match if it is first alone, and draws if it shares first place."""

    def __init__(self, candidate: str) -> None:
        self._candidate = candidate
        self._results: Counter[int] = Counter()
        #: At two sides, how many pairs of matches gave it 0, a half, 1, 1.5 and 2 points.
        self.pentanomial = [0] * 5
        #: By bot, over all of its seats.
        self.efforts: defaultdict[str, Effort] = defaultdict(Effort)

    @property
    def wins_draws_losses(self) -> tuple[int, int, int]:
        return self._results[_WIN], self._results[_DRAW], self._results[_LOSS]

    def add(self, table: Sequence[Outcome]) -> None:
        """One table's matches on one deal."""
        for outcome in table:
            for bot, effort in zip(outcome.plan.bots, outcome.efforts, strict=False):
                before = self.efforts[bot]
                self.efforts[bot] = Effort(
                    before.asked + effort.asked,
                    before.total_us + effort.total_us,
                    max(before.slowest_us, effort.slowest_us),
                )
        results = [self._result(it) for it in table if self._candidate in it.plan.bots]
        self._results.update(results)
        if len(results) == 2:
            self.pentanomial[sum(results)] += 1

    def _result(self, outcome: Outcome) -> int:
        seats, best = zip(outcome.plan.bots, outcome.places, strict=True), min(outcome.places)
        firsts = {bot for bot, place in seats if place == best}
        return _LOSS if self._candidate not in firsts else _WIN if len(firsts) == 1 else _DRAW
