"""What the standings tell of a contest's record. It has public names, and no ids."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.store.contest import ContestRecord, Ruling, Season
from tdarena.store.run import Run


class Notice(NamedTuple):
    name: str
    reason: str


class Notices(NamedTuple):
    #: The entrants whose last hand-in is held.
    held: Sequence[Notice] = ()
    disqualified: Sequence[Notice] = ()
    rulings: Sequence[Ruling] = ()
    #: How the season began, unless it is the first.
    season: Season | None = None

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "Notices":
        records = [run.contest for run in runs]
        bans = (ban for record in records for ban in record.disqualified().items())
        latest = (run.contest for run in runs if not run.is_past_season)
        held = (held for record in latest for held in record.held().items())
        seasons = {season.number: season for season in records[0].seasons()}
        return cls(
            [Notice(name, hand_in.reason) for name, hand_in in held],
            [Notice(name, ruling.reason) for name, ruling in bans],
            [ruling for record in records for ruling in by_name(record, record.rulings())],
            None if runs[1:] else seasons.get(runs[0].settings.season),
        )


def by_name(record: ContestRecord, rulings: Sequence[Ruling]) -> list[Ruling]:
    """With each entrant's name in place of its id."""
    names = record.names() if rulings else {}
    return [replace(ruling, entrant=names.get(ruling.entrant or "")) for ruling in rulings]
