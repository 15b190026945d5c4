"""Taking a final's order, and its entrants, from an earlier run."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from tdarena.bots import versions
from tdarena.bots.bot import Bot
from tdarena.bots.submissions import Submission
from tdarena.errors import InputError
from tdarena.results.naming import Naming, names_in
from tdarena.results.standings import standings_of
from tdarena.store.run import Entry, Run


class Seeding(NamedTuple):
    entrants: list[Bot | Submission]
    warnings: list[str]
    fingerprints: dict[str, str]


def seeded(entrants: list[Bot | Submission], folder: Path, top: int | None) -> Seeding:
    """The `top` of `entrants`, or of its own if there are none, in the earlier run's order."""
    with Run(folder) as earlier:
        if not earlier.is_finished:
            raise InputError(f"{folder} is not finished, so its order may change. Finish it first.")
        naming: Naming = "entrant" if entrants else None
        standings = standings_of([earlier], naming=naming)
        (renamed,) = names_in([earlier], naming, [])
        entries = {renamed.get(entry.name, entry.name): entry for entry in earlier.entries}
        entrants = entrants or [
            _as_before(name, it, folder) for name, it in entries.items() if it.status == "playing"
        ]
    order = sorted((row.name for row in standings.rows), key=lambda name: name != standings.winner)
    by_name = {entrant.name: entrant for entrant in entrants}
    ranked = [by_name.pop(name) for name in order if name in by_name]
    present = {entrant.name for entrant in ranked}
    warnings = [
        f"{name} placed in {folder}, but is not an entrant here, so the next moves up."
        for name in order[:top]
        if name not in present
    ]
    fingerprints = {name: it.fingerprint for name, it in entries.items() if it.fingerprint}
    return Seeding(ranked[:top] if top else ranked + list(by_name.values()), warnings, fingerprints)


def _as_before(name: str, entry: Entry, run: Path) -> Bot | Submission:
    bot = msgspec.convert(entry.described, Bot)
    if not (bot.submitted_as or entry.entrant):
        return bot
    if kept := versions.kept_in_run(run, entry.name, entry.fingerprint or ""):
        return msgspec.structs.replace(kept, name=name)
    if not bot.submitted_as:
        raise InputError(f"{run} has lost the files of {entry.name}. Name the bots under [bots].")
    return Submission(name, Path(bot.submitted_as))  # a run of format 1 kept no versions
