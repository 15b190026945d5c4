"""Opening a run's SQLite file, and saying plainly when that cannot be done."""

import contextlib
import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tdarena.store import migration
from tdarena.store.file_system import file_system_of, is_network
from tdarena.store.migration import FORMAT_VERSION
from tdarena.support.errors import InputError, MachineError
from tdarena.support.files import replacing

FILE = "run.sqlite"
_APPLICATION_ID = 0x74644172  # "tdAr"
#: How long a runner waits for readers to let go of a finished store.
_READER_SECONDS = 0.2
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")

#: `migration` adds what has come since.
_FIRST_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE rounds (number INTEGER PRIMARY KEY, drawn TEXT NOT NULL);
CREATE TABLE matches (
    number INTEGER PRIMARY KEY, round INTEGER NOT NULL, deal INTEGER NOT NULL,
    bots TEXT NOT NULL, rotations INTEGER NOT NULL, places TEXT NOT NULL, scores TEXT NOT NULL,
    faults TEXT NOT NULL, efforts TEXT NOT NULL, digest TEXT NOT NULL, capped INTEGER NOT NULL
);
CREATE TABLE transcripts (number INTEGER PRIMARY KEY, packed BLOB NOT NULL, seal BLOB NOT NULL);
CREATE TABLE superseded (
    number INTEGER NOT NULL, deal INTEGER NOT NULL, bots TEXT NOT NULL,
    fingerprints TEXT NOT NULL, outcome TEXT NOT NULL, packed BLOB
);
CREATE INDEX superseded_by_key ON superseded (deal, bots);
"""


class Damaged(InputError):
    def __init__(self, path: Path, why: object) -> None:
        super().__init__(
            f"{path} is damaged ({why}), and has been left as it is. Restore it from a backup, or "
            "start afresh with another --out."
        )


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors, and rows that do not decode, into ours."""
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(path, error) from None
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "SQLITE_ERROR").startswith(_DAMAGE):
            raise Damaged(path, error) from None
        cure = "Check the disk's free space and permissions"
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            cure = "End the other command that has it open"
        raise MachineError(
            f"{path}: {error}. {cure}, then run the same command again: what was stored is kept."
        ) from None


def create(path: Path, facts: dict[str, str]) -> None:
    """Make a store that appears whole or not at all."""
    for stale in (Path(f"{path}-wal"), Path(f"{path}-shm")):
        stale.unlink(missing_ok=True)
    with (
        replacing(path, sole_writer=True) as partial,
        explained(path),
        contextlib.closing(sqlite3.connect(partial)) as database,
        database,
    ):
        _begin(database, facts)


def temporary(facts: dict[str, str]) -> sqlite3.Connection:
    """A store with no name, which the system deletes however this process ends."""
    database = sqlite3.connect("")
    _begin(database, facts)
    return database


def _begin(database: sqlite3.Connection, facts: dict[str, str]) -> None:
    database.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_FIRST_SCHEMA}")
    migration.complete_schema(database)
    database.executemany("INSERT INTO facts VALUES (?, ?)", facts.items())


def open_to_read(path: Path) -> sqlite3.Connection:
    # With no log beside it and no right to make one, the file is all there is.
    is_frozen = not os.access(path.parent, os.W_OK) and not _has_log(path)
    mode = "immutable=1" if is_frozen else "mode=ro"
    if os.path.exists(f"{path}-journal"):
        mode = "mode=rw"  # to undo half a write, if a runner was killed in one
    uri = f"{path.absolute().as_uri()}?{mode}"
    with explained(path):
        database = sqlite3.connect(uri, uri=True, timeout=30)
        try:
            database.execute("BEGIN")  # one snapshot, however the run goes on meanwhile
            if (stored_format := _checked_format(database, path)) < FORMAT_VERSION:
                migration.overlay(database, stored_format)
        except BaseException:
            database.close()
            raise
    return database


def open_to_write(path: Path, *, checks: bool = True) -> sqlite3.Connection:
    """`checks`: read the whole file for damage first. End it with `close_writer`."""
    with contextlib.closing(open_to_read(path)) as reader, explained(path):
        if checks and (verdict := reader.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise Damaged(path, verdict.splitlines()[-1])
    with explained(path), _changing_journal(path):
        # The write-ahead log needs memory that every reader shares, which two machines cannot.
        is_remote = is_network(file_system_of(path))
        database = sqlite3.connect(path, timeout=30) if is_remote else _in_wal_mode(path)
        try:
            if is_remote:
                database.execute("PRAGMA journal_mode = DELETE")
            else:
                # A power cut may lose the last commits, which are played again, but never the file.
                database.execute("PRAGMA synchronous = NORMAL")
            if (stored_format := _checked_format(database, path)) < FORMAT_VERSION:
                migration.upgrade(database, stored_format)
        except BaseException:
            database.close()
            raise
    return database


def close_writer(database: sqlite3.Connection, path: Path) -> None:
    """The last to close leaves one plain file, which can be copied or read on a read-only disk."""
    with contextlib.closing(database), _changing_journal(path), contextlib.suppress(sqlite3.Error):
        database.execute("PRAGMA busy_timeout = 0")
        database.execute("PRAGMA journal_mode = DELETE")


@contextlib.contextmanager
def _changing_journal(path: Path) -> Iterator[None]:
    """Writers open and close in turn, so that none replaces the file under another."""
    with contextlib.ExitStack() as stack:
        # A folder that has gone, or is on a network, cannot be locked. Nor is its file replaced.
        with contextlib.suppress(OSError):
            stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def _in_wal_mode(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=_READER_SECONDS)
    try:
        database.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        with contextlib.closing(database):
            if error.sqlite_errorname != "SQLITE_BUSY" or _has_log(path):
                raise
            _replace_with_copy(path, database)
        database = sqlite3.connect(path)
    database.execute("PRAGMA busy_timeout = 30000")
    return database


def _replace_with_copy(path: Path, original: sqlite3.Connection) -> None:
    """A reader, such as an export in a pager, can hold the file for hours. It keeps the old one."""
    with (
        replacing(path, sole_writer=True) as partial,
        contextlib.closing(sqlite3.connect(partial)) as copy,
    ):
        shutil.copymode(path, partial)
        original.backup(copy)
        copy.execute("PRAGMA journal_mode = WAL")


def _has_log(path: Path) -> bool:
    return os.path.exists(f"{path}-wal")


def _checked_format(database: sqlite3.Connection, path: Path) -> int:
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if application != _APPLICATION_ID or version < 1:
        raise Damaged(path, "it is not a tdarena store")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was written by a newer tdarena (store format {version}; this one reads up to "
            f"{FORMAT_VERSION}), and has been left as it is. Upgrade tdarena to open it."
        )
    # SQLite reads what is missing of a last page as zeros. With a log, the page may be in that.
    (page,) = database.execute("PRAGMA page_size").fetchone()
    if path.stat().st_size % page and not _has_log(path):
        raise Damaged(path, "its end is cut off")
    return int(version)
