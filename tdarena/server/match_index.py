"""Which matches each version has played. The store could tell only by reading them all."""

import bisect
import contextlib
import threading
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from tdarena.core.records import Outcome
from tdarena.store import database
from tdarena.store.contest import ContestRecord
from tdarena.store.contest_writer import reading_record
from tdarena.store.run import OUTCOME
from tdarena.store.seasons import suffixes
from tdarena.support.errors import ArenaError

_LOOK_SECONDS = 0.5
#: So many are read at a time, to leave the interpreter to the requests in between.
_STRETCH = 10_000
#: Each gives, for a bot's name, the numbers of some matches as JSON.
_PLAYED = """
    SELECT seat.value, json_group_array(DISTINCT number) FROM ({}), json_each(bots) AS seat
    GROUP BY 1"""
_FAULTED = """
    SELECT json_extract(bots, '$[' || json_extract(fault.value, '$[0]') || ']'),
        json_group_array(DISTINCT number)
    FROM ({}), json_each(faults) AS fault WHERE faults != '[]' GROUP BY 1"""
_decode_numbers = msgspec.json.Decoder(list[int]).decode
_decode_outcome = msgspec.json.Decoder(Outcome).decode


def _matches_numbered(record: ContestRecord) -> str:
    """A query for the matches, of any season, whose numbers are given as JSON."""
    return " UNION ALL ".join(
        f"SELECT * FROM matches{suffix} WHERE number IN (SELECT value FROM json_each(?1))"
        for suffix in suffixes(record)
    )


class OwnSeat(NamedTuple):
    outcome: Outcome
    seat: int


class _Numbers:
    """By a bot's name, and in order."""

    def __init__(self) -> None:
        self._of: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))

    def add(self, bot: str, numbers: list[int]) -> None:
        own = self._of[bot]
        numbers.sort()
        late = bisect.bisect(numbers, own[-1]) if own else 0
        for number in numbers[:late]:
            bisect.insort(own, number)
        own.extend(numbers[late:])

    def latest(self, bots: Iterable[str], before: int, most: int) -> list[int]:
        found: set[int] = set()
        for own in filter(None, map(self._of.get, bots)):
            end = bisect.bisect_left(own, before)
            found.update(own[max(0, end - most) : end])
        return sorted(found, reverse=True)[:most]


class MatchIndex:
    """One thread keeps it, and any may read it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._begin({}, 0)

    def _begin(self, names: dict[str, str], amendments: int) -> None:
        self._names, self._amendments = names, amendments
        self._played, self._faulted = _Numbers(), _Numbers()
        self._highest = 0
        #: Matches are not stored in the order of their numbers.
        self._gaps: set[int] = set()
        #: Whether it has yet to read the matches that were there when it began.
        self.is_behind = True

    def keep(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            with contextlib.suppress(ArenaError):  # the league's keeper tells of it
                if self.read_more():
                    continue
            stopping.wait(_LOOK_SECONDS)

    def read_more(self) -> bool:
        """Gives whether there is still more."""
        with reading_record(self._folder) as record, database.explained(self._folder):
            execute, names = record.database.execute, record.names()
            ((amendments,),) = execute("SELECT count(*) FROM amendments")
            lasts = (f"SELECT max(number) FROM matches{suffix}" for suffix in suffixes(record))
            highest = max(execute(query).fetchone()[0] or 0 for query in lasts)
            is_renamed = any(names.get(id) != name for id, name in self._names.items())
            if is_renamed or amendments != self._amendments:
                self._begin(names, amendments)
            self._names, last = names, min(highest, self._highest + _STRETCH)
            wanted = [*range(self._highest + 1, last + 1), *(self._gaps if last == highest else ())]
            rows, values = _matches_numbered(record), [msgspec.json.encode(wanted).decode()]
            played, faulted = (
                [(bot, _decode_numbers(text)) for bot, text in execute(query, values)]
                for query in (_PLAYED.format(rows), _FAULTED.format(rows))
            )
        self._gaps.update(wanted)
        for bot, numbers in played:
            self._played.add(bot, numbers)
            self._gaps.difference_update(numbers)
        for bot, numbers in faulted:
            self._faulted.add(bot, numbers)
        self._highest = max(self._highest, last)
        self.is_behind &= last < highest
        return last < highest

    def seats_of(
        self,
        record: ContestRecord,
        bots: Collection[str],
        most: int,
        before: int = 1 << 62,
        *,
        only_faults: bool = False,
    ) -> list[OwnSeat]:
        """These bots' seats in their `most` latest matches, of every season."""
        numbers = (self._faulted if only_faults else self._played).latest(bots, before, most)
        query = f"SELECT {OUTCOME} FROM ({_matches_numbered(record)}) ORDER BY number DESC"
        rows = record.database.execute(query, [msgspec.json.encode(numbers).decode()])
        return [
            OwnSeat(outcome, seat)
            for outcome in (_decode_outcome(text) for (text,) in rows)
            for seat, bot in enumerate(outcome.plan.bots)
            if bot in bots
        ]
