"""One bot in every seat, for training data. A second rotation would only copy the first.

In a game with no chance, a match that repeats a stored one is dropped, and another is dealt.
"""

from collections import deque
from collections.abc import Sequence

from tdarena.core.records import Round
from tdarena.formats.planner import Deal, Field, Options, Past, Planner, PlayedDeal

#: After so many repeats in a row, the bot is taken to have no other matches in it.
MOST_REPEATS = 50


class SelfPlay(Planner[Options]):
    format = "self-play"
    may_stop_early = True

    def __init__(self, field: Field, options: Options, past: Past) -> None:
        super().__init__(field, options, past)
        self._lineup = field.bots * sum(map(len, field.teams))
        stored = {outcome.plan.deal: outcome.digest for outcome in past.outcomes()}
        self._digests = set(stored.values())
        #: The gaps between these were repeats, and are not played again.
        self._stored = deque(sorted(stored))
        self._last_stored = self._last_given = max(stored, default=0)
        #: Matches that are stored or under way, and the repeats since the last that was kept.
        self._given = self._repeats = 0

    def next(self) -> Deal | None:
        if self._stored:
            number = self._stored.popleft()
        elif self._given < self.field.deals:
            number = self._last_given = self._last_given + 1
        else:
            return None
        self._given += 1
        return Deal(0, number, [self._lineup], match=number)

    def keeps(self, played: PlayedDeal) -> bool:
        if self.field.has_chance or played.deal.number <= self._last_stored:
            return True
        return all(outcome.digest not in self._digests for outcome in played.outcomes)

    def observe(self, played: PlayedDeal) -> None:
        if not self.keeps(played):
            self._given -= 1
            self._repeats += 1
        elif not self.field.has_chance:
            self._digests.update(outcome.digest for outcome in played.outcomes)
            self._repeats = 0

    @property
    def is_done(self) -> bool:
        return self._repeats >= MOST_REPEATS

    @classmethod
    def count(cls, field: Field, options: Options, drawn: Sequence[Round]) -> int:
        return field.deals
