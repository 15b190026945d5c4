"""The keys `submissions`, `roster` and `deadline`."""

import os
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any

from tdarena.submissions.listing import Intake, Listing
from tdarena.submissions.members import archive_suffix
from tdarena.support.errors import InputError
from tdarena.support.text import listed
from tdarena.support.toml_keys import Place


def intake_of(
    submissions: str | None,
    roster: str | None,
    deadline: Any,
    base: Path,
    taken: Collection[str],
    place: Place,
    *,
    is_league: bool = False,
) -> Intake | None:
    if deadline is not None and not (isinstance(deadline, datetime) and deadline.tzinfo):
        raise InputError(
            f"{place('deadline')} must be a date and time with its offset from UTC, and no "
            "quotes, such as 2027-01-15T23:59:00+01:00."
        )
    source, names = (
        None if path is None else Path(os.path.abspath(base / os.path.expanduser(path)))
        for path in (submissions, roster)
    )
    is_download = source and os.path.isfile(source) and archive_suffix(source.name)
    if source and not (os.path.isdir(source) or is_download):
        raise InputError(
            f"{place('submissions')}: {source} is not a folder, a zip or a tar file. Check it."
        )
    if names and not os.path.isfile(names):
        raise InputError(f"{place('roster')}: {names} is not a file. Check the path.")
    if not (source or names):
        if deadline and not is_league:
            raise InputError(f'{place("deadline")} needs submissions = "…" or roster = "…".')
        return None
    return Intake(source, names, deadline, tuple(taken), goes_by_dates=not is_league)


def current_entries(intake: Intake, fetches: bool) -> Listing:
    """Fetched and listed, with a warning for whoever handed in nothing."""
    failures = intake.fetch() if fetches else []
    listing = intake.listing()
    absent = [
        person.name if person.name == person.id else f"{person.name} ({person.id})"
        for person in listing.absent
    ]
    nothing = [f"Handed in nothing: {listed(absent, len(absent))}."] if absent else []
    return listing._replace(warnings=[*failures, *listing.warnings, *nothing])
