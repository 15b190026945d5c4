"""A bot as it played in a run, whatever has become of its folder since."""

import contextlib
from collections.abc import Collection
from pathlib import Path

import msgspec

from tdarena.store.run import Entry
from tdarena.submissions.submission import Submission
from tdarena.support.errors import InputError
from tdarena.versions import stored
from tdarena.versions.bot import Bot
from tdarena.versions.version import read_version


def as_it_played(
    entry: Entry, run: Path, foreign: Collection[str]
) -> tuple[Bot | Submission, bool]:
    """The bot, and whether its folder has changed, so that it is the run's copy that plays.

    A run of format 1 kept no versions, so there the caller must check the fingerprint.
    """
    bot = msgspec.convert(entry.described, Bot)
    kept = stored.kept_in_run(run.absolute(), entry.name, entry.fingerprint or "")
    if not kept and entry.entrant and bot.kind != "builtin":
        raise InputError(f"{run} has lost the files of {entry.name}. Restore its versions folder.")
    if not kept or bot.kind == "builtin":
        return Submission(bot.name, Path(bot.submitted_as)) if bot.submitted_as else bot, False
    if not bot.is_trusted or bot.commit or entry.entrant:
        return kept, False
    # In its own folder it still has whatever it reads from around that, which a copy lacks.
    with contextlib.suppress(InputError):
        if read_version(bot, foreign).fingerprint == entry.fingerprint:
            return bot, False
    return kept, True
