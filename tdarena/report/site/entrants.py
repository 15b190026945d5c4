"""Which bots get a page and what they are called there; in a league, each entrant's versions."""

import itertools
import math
from collections import defaultdict
from typing import NamedTuple

from tdarena.ratings.scales import Scale
from tdarena.ratings.standings import Row, Standings
from tdarena.report.site.axis import Axis
from tdarena.report.site.pages import bot_page
from tdarena.store.run import Entry, Run

_GONE = ("retired", "withdrawn", "disqualified")


class RatedVersion(NamedTuple):
    entry: Entry
    row: Row | None


class VersionHistory(NamedTuple):
    entrant: str
    #: The oldest first.
    versions: list[RatedVersion]

    @property
    def current(self) -> RatedVersion:
        """The last that could play, or else the last."""
        current = (version for version in self.versions if version.entry.is_current)
        return next(current, self.versions[-1])

    @property
    def has_withdrawn(self) -> bool:
        return all(version.entry.status in _GONE for version in self.versions)

    @property
    def plotted(self) -> list[Row]:
        """Those whose ratings compare with that of the last rated one."""
        rows = [version.row for version in self.versions if version.row]
        return [row for row in rows if row.group == rows[-1].group]

    @property
    def rated_before(self) -> dict[str, Row]:
        """For each rated version but the first, by its name, the last rated one before it."""
        rows = [version.row for version in self.versions if version.row]
        return {row.name: before for before, row in itertools.pairwise(rows)}


class Entrants:
    def __init__(self, run: Run, standings: Standings) -> None:
        rows = {row.name: row for row in (*standings.rows, *standings.retired)}
        versions = defaultdict(list)
        for entry in standings.entries:
            if entry.entrant:
                versions[entry.entrant].append(RatedVersion(entry, rows.get(entry.name)))
        #: Empty unless it is a league.
        self.histories = {name: VersionHistory(name, own) for name, own in versions.items()}
        ranked = dict.fromkeys(row.entrant for row in standings.rows if row.entrant)
        self.plotted = [self.histories[name] for name in ranked]
        self.shows_one_version = run.settings.plays_only_latest
        currents = {name: history.current.entry for name, history in self.histories.items()}
        #: For each bot, the one whose page tells of it.
        self._shown_by = {entry.name: entry for entry in standings.entries}
        for entry in standings.entries:
            is_on_board = entry.status == "playing" and (
                entry.is_current or not self.shows_one_version
            )
            if entry.entrant and not is_on_board:
                self._shown_by[entry.name] = currents[entry.entrant]
        self.with_pages = [entry for entry in standings.entries if self.has_page(entry.name)]
        self._pages = {
            name: bot_page(self.label(shown.name)) for name, shown in self._shown_by.items()
        }

    def label(self, name: str) -> str:
        """What the standings call a bot."""
        is_entrant = self.shows_one_version and self.has_page(name)
        return self._shown_by[name].owner if is_entrant else name

    def has_page(self, name: str) -> bool:
        return self._shown_by[name].name == name

    def page(self, name: str) -> str:
        return self._pages[name]

    def owner(self, name: str) -> str:
        return self._shown_by[name].owner

    def unplayable_versions(self, shown: Entry) -> list[str]:
        """The other versions that a bot's page tells of, and that could not play. Newest first."""
        history = self.histories.get(shown.owner)
        entries = [version.entry for version in reversed(history.versions)] if history else []
        names = [entry.name for entry in entries if entry.reason]
        return [name for name in names if name != shown.name == self._shown_by[name].name]


def rating_axis(histories: list[VersionHistory], ticks: int, scale: Scale) -> Axis:
    """Old versions' intervals may run off it, or one that played little would flatten the rest."""
    values: list[float | None] = []
    for rows in (history.plotted for history in histories):
        values += [*(row.rating.value for row in rows), *rows[-1].rating]
    return Axis(values, ticks=ticks, least_margin=scale.small_gap)


def numbered(count: int, most: int) -> range:
    """Which of `count` points get a label: evenly spaced, and the last among them."""
    return range(count - 1, -1, -math.ceil(count / most))
