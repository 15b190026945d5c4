"""Taking a final's order, and its entrants, from an earlier run."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.config.played import as_it_played
from tdarena.config.tournament import Surroundings
from tdarena.ratings.naming import Naming, names_in
from tdarena.ratings.standings import standings_of
from tdarena.store.run import Run
from tdarena.submissions.submission import Submission
from tdarena.support.errors import InputError
from tdarena.versions.bot import Bot


class Seeding(NamedTuple):
    entrants: list[Bot | Submission]
    warnings: list[str]
    #: Those of everyone in the earlier run.
    fingerprints: dict[str, str]
    #: The house bots among `entrants`, be it by this file or the earlier one.
    house: tuple[str, ...]


def seeded(
    named: list[Bot | Submission], folder: Path, top: int | None, house: Collection[str]
) -> Seeding:
    """The `top` of `named`, in the earlier run's order. With none but house bots, of its own."""
    by_name = {entrant.name: entrant for entrant in named}
    takes_its_own = by_name.keys() <= set(house)
    with Run(folder) as earlier:
        if not earlier.is_finished:
            is_league = earlier.settings.is_league
            cure = "Run its file with --close first." if is_league else "Finish it first."
            raise InputError(f"{folder} is not finished, so its order may change. {cure}")
        naming: Naming = None if takes_its_own else "entrant"
        standings = standings_of([earlier], naming=naming)
        (renamed,) = names_in([earlier], naming, [])
        foreign = Surroundings.of(earlier).foreign(folder)
    entries = {renamed.get(entry.name, entry.name): entry for entry in earlier.entries}
    all_house = {name for name, it in entries.items() if it.owner in earlier.settings.house}
    all_house.update(house)
    own = [name for name, it in entries.items() if takes_its_own and it.status == "playing"]
    present = dict.fromkeys([*by_name, *own])
    order = [row.name for row in sorted(standings.rows, key=lambda row: row.finish or math.inf)]
    contenders = [name for name in order if name not in all_house]
    warnings = [
        f"{name} placed in {folder}, but is not an entrant here, so the next moves up."
        for name in contenders[:top]
        if name not in present
    ]
    if standings.scale.is_against_own_rivals and not standings.has_bracket:
        warnings.append(
            f"The scores in {folder} are against different rivals, and do not all compare. The "
            "seeds follow its standings, group by group."
        )
    if top:
        chosen = [name for name in contenders if name in present][:top]
        chosen += [
            name for name in present if name in house or (name in all_house and name in by_name)
        ]
    else:
        chosen = [name for name in dict.fromkeys([*order, *present]) if name in present]
    for name in (name for name in chosen if name not in by_name):
        bot, has_changed = as_it_played(entries[name], folder, foreign)
        by_name[name] = replace(bot, name=name) if isinstance(bot, Bot) else bot
        if has_changed:
            warnings.append(
                f"{name} has changed since {folder.name}, so the version that qualified plays. To "
                "play the bots as they are now, name them under [bots]."
            )
    fingerprints = {name: it.fingerprint for name, it in entries.items() if it.fingerprint}
    playing_house = tuple(name for name in chosen if name in all_house)
    return Seeding([by_name[name] for name in chosen], warnings, fingerprints, playing_house)
