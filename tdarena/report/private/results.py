"""One entrant's matches: the list of them all, and the few that it would learn most from."""

import csv
import heapq
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tdarena.core.records import Outcome
from tdarena.support.spreadsheet import spreadsheet_safe

_HEADER = ("match", "version", "seat", "rivals", "place", "score", "fault")
#: Rows are written in batches, since there may be more entrants than a process can open files.
_ROWS_HELD = 1000


class BadMatch(NamedTuple):
    #: Greater for a match that its author would rather see.
    badness: tuple[float, ...]
    number: int
    deal: int
    seat: int

    @property
    def stem(self) -> str:
        return f"{self.number}-seat-{self.seat}"


class OwnResults:
    def __init__(
        self,
        scratch: Path,
        most: int,
        ratings: Mapping[str, float],
        current: str | None,
        is_by_score: bool,
    ) -> None:
        """`current` is the version whose matches come first, if it has several."""
        self._path, self._most, self._ratings, self._current = scratch, most, ratings, current
        self._is_by_score = is_by_score
        self._rows: list[tuple[object, ...]] = [_HEADER]
        self._faults: list[BadMatch] = []
        self._losses: list[BadMatch] = []

    def add(self, outcome: Outcome, seat: int, *, may_be_shown: bool) -> None:
        plan, place = outcome.plan, outcome.places[seat]
        bot = plan.bots[seat]
        seats = zip(plan.bots, outcome.places, strict=True)
        rivals = [(name, at) for name, at in seats if name != bot]
        fault = next((fault.kind for fault in outcome.faults if fault.seat == seat), "")
        names = (bot, "; ".join(dict.fromkeys(name for name, _ in rivals)))
        version, against = map(spreadsheet_safe, names)
        self._rows.append((plan.number, version, seat, against, place, outcome.scores[seat], fault))
        if len(self._rows) >= _ROWS_HELD:
            self._flush()
        ahead = [name for name, at in rivals if at < place]
        if may_be_shown and (fault or ahead):
            weakest = min((self._ratings.get(name, 0) for name in ahead), default=0)
            loss = -outcome.scores[seat] if self._is_by_score else len(ahead)
            badness = bot == self._current, loss, -weakest, -plan.number
            worst = self._faults if fault else self._losses
            heapq.heappush(worst, BadMatch(badness, plan.number, plan.deal, seat))
            if len(worst) > self._most:
                heapq.heappop(worst)

    def as_csv(self) -> bytes:
        self._flush()
        return self._path.read_bytes()

    def _flush(self) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(self._rows)
        self._rows = []

    def worst(self) -> list[BadMatch]:
        """Its faults, which leave half the room to its worst results behind the weakest rivals."""
        faults, losses = (sorted(heap, reverse=True) for heap in (self._faults, self._losses))
        room = self._most - min(len(losses), self._most // 2)
        queue = [*faults[:room], *losses, *faults[room:]]
        return sorted(queue, key=lambda match: not match.badness[0])[: self._most]
