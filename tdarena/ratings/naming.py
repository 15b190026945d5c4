"""The names that the bots of some runs are rated under."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from tdarena.ratings.counts import Counts
from tdarena.store.run import Entry, Run

#: What a league calls an entrant's current version: `ada`, or `ada.3`. None leaves it to the run.
Naming = Literal["entrant", "version"] | None


def names_in(
    runs: Sequence[Run], naming: Naming, warnings: list[str], board: Sequence[Entry] = ()
) -> list[dict[str, str]]:
    """For each run, the name to rate each bot under. Empty where all keep their own.

    `board` is `on_the_board`, for a single run.
    """
    if len(runs) > 1:
        return _pooled(runs, warnings)
    if naming is None and runs[0].settings.plays_only_latest:
        naming = "entrant"
    return [_by_entrant(board or runs[0].entries) if naming == "entrant" else {}]


def on_the_board(run: Run, counts: Counts) -> list[Entry]:
    """Its entries. Until a new version has played a deal, the one before it keeps its row."""
    if run.is_finished and not run.is_past_season:
        return run.entries
    entries = {entry.name: entry for entry in run.entries}
    played = (it for it in run.entries if it.status == "retired" and counts.deals_of.get(it.name))
    last_played = {entry.owner: entry for entry in played}
    for new in run.entries:
        old = last_played.get(new.owner)
        if old and new.status == "playing" and not counts.deals_of.get(new.name):
            entries[old.name] = replace(old, status="playing", is_current=True)
            entries[new.name] = replace(new, is_current=False)
    return [*entries.values()]


def _by_entrant(entries: Sequence[Entry]) -> dict[str, str]:
    current = {entry.name: entry.entrant for entry in entries if entry.entrant and entry.is_current}
    # An entrant may be called `ada.1`, as one of ada's old versions is.
    taken = set(current.values())
    names = (entry.name for entry in entries)
    others = {name: f"{name} (old)" if name in taken else name for name in names}
    return others | current if current else {}


def _pooled(runs: Sequence[Run], warnings: list[str]) -> list[dict[str, str]]:
    """Two versions never share a row."""
    rated = [[entry for entry in run.entries if entry.is_rated] for run in runs]
    versions = defaultdict(set)
    for entry in (entry for entries in rated for entry in entries):
        versions[entry.name].add(entry.fingerprint)
    split = {name for name, fingerprints in versions.items() if len(fingerprints) > 1}
    warnings += [
        f"{name} differs between the runs, so each version is rated apart."
        for name in sorted(split)
    ]
    return [
        {e.name: f"{e.name}#{e.fingerprint!s:.7}" if e.name in split else e.name for e in entries}
        for entries in rated
    ]
