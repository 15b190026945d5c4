"""Noticing that an entrant's files have changed, and that they are at rest again."""

import fcntl
import os
import signal
import sys
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from tdarena.submissions.submission import Submission
from tdarena.versions import sources
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import Stamp


class EntrantState(NamedTuple):
    """An entrant at one moment. It is cheap to take, and only says when to read the content."""

    described: Bot | Submission
    files: dict[str, Stamp]

    @classmethod
    def of(cls, described: Bot | Submission, foreign: Collection[str]) -> "EntrantState":
        if isinstance(described, Submission):
            listing = sources.FileListing("/")
            for path in described.paths:
                listing.add(str(path.absolute()))
        elif described.snapshot or described.kind == "builtin":
            return cls(described, {})
        else:
            listing = sources.list_files(described, foreign)
        files = listing.files.items()
        return cls(described, {os.path.join(listing.folder, name): stamp for name, stamp in files})

    def being_written(self) -> str | None:
        """One of its files that some program has open for writing."""
        return next(filter(_is_open_for_writing, self.files), None)


EntrantStates = dict[str, EntrantState]


def states_of(entrants: Iterable[Bot | Submission], foreign: Collection[str]) -> EntrantStates:
    return {described.name: EntrantState.of(described, foreign) for described in entrants}


def due(
    taken: EntrantStates, before: EntrantStates, now: EntrantStates, warn: Callable[[str], None]
) -> EntrantStates:
    """Those that are not as they were `taken`, and were the same `before`."""
    news = {}
    for name, state in now.items():
        if state != taken.get(name) and state == before.get(name):
            if path := state.being_written():
                warn(f"{name} is not taken in while {path} is still being written.")
            else:
                news[name] = state
    return news


def _is_open_for_writing(path: str) -> bool:
    """Linux refuses a read lease on such a file. It tells only root and the file's owner."""
    if sys.platform != "linux":
        return False
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        # A writer that comes while we hold the lease sets off a signal, by default a fatal one.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False
