"""Changing a contest's record. Any process may, while the runner plays on."""

import contextlib
import os
import secrets
import shutil
import sqlite3
import time
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from tdarena.core.settings import MOST_RATED, Settings
from tdarena.store import database
from tdarena.store.contest import (
    JOINED,
    Closing,
    ContestRecord,
    Entrant,
    HandIn,
    Ruling,
    RulingKind,
)
from tdarena.store.register import as_recorded, is_version_name
from tdarena.store.run import Entry, store_in
from tdarena.support.errors import InputError, MachineError
from tdarena.support.files import sync
from tdarena.support.text import listed, one_line, plain, printable
from tdarena.support.times import in_utc

T = TypeVar("T")
LONGEST_NAME = 60
LONGEST_REASON = 1000
#: Of a hand-in's log, in characters. Its start and its end are kept.
_LONGEST_LOG = 1 << 16
_UNDONE = {
    "freeze": "{folder} is not frozen",
    "extend": "{name} has no extension",
    "pin": "{name} has no pin",
    "disqualify": "{name} is not disqualified",
}


class NameTaken(InputError):
    pass


@contextlib.contextmanager
def reading_record(folder: Path) -> Iterator[ContestRecord]:
    """As `Run(folder).contest`, but it costs less."""
    path = store_in(folder)
    with contextlib.closing(database.open_to_read(path)) as connection:
        yield ContestRecord(connection, path.parent)


@contextlib.contextmanager
def writing_record(folder: Path) -> Iterator["RecordWriter"]:
    """One transaction, which is on the disk when the block ends. The runner waits meanwhile."""
    path = store_in(folder)
    connection = database.open_to_write(path, checks=False)
    record = RecordWriter(connection, path.parent)
    try:
        with database.explained(path):
            connection.execute("PRAGMA synchronous = FULL")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield record
                record.conclude()
    except Exception:
        for made in record.new_folders:
            shutil.rmtree(made, ignore_errors=True)
        raise
    finally:
        database.close_writer(connection, path)


def new_receipt() -> str:
    return secrets.token_hex(10)


def public_reason(text: str, *, is_needed: bool, flag: str = "--reason") -> str:
    """As one line. Raises `InputError` if it will not do."""
    reason = " ".join(printable(text.replace("\r", " ")).split())
    if len(reason) > LONGEST_REASON or (is_needed and not reason):
        raise InputError(
            f"Say why with {flag}, in at most {LONGEST_REASON:,} characters, to be public."
        )
    return reason


class RecordWriter(ContestRecord):
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        super().__init__(connection, folder)
        #: Made for hand-ins, and to be deleted if the transaction fails.
        self.new_folders: list[Path] = []
        self._is_changed = self._affects_versions = False

    @cached_property
    def settings(self) -> Settings:
        return self._needed("settings", Settings)

    @cached_property
    def entries(self) -> list[Entry]:
        """A league's get their statuses as the transaction ends."""
        return self._needed("bots", list[Entry])

    def _needed(self, name: str, kind: type[T]) -> T:
        if (value := self._fact(name, kind)) is None:
            raise database.Damaged(self.folder / database.FILE, f"it has no {name}")
        return value

    def set_fact(self, name: str, value: object) -> None:
        text = msgspec.json.encode(value).decode()
        self.database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, text))

    def insert(self, table: str, row: msgspec.Struct, **more: object) -> None:
        values = asdict(row) | more
        marks = ", ".join("?" * len(values))
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        self.database.execute(query, [*values.values()])
        self._is_changed = True

    def _update(self, table: str, key: str, value: object, **changes: object) -> None:
        columns = ", ".join(f"{column} = ?" for column in changes)
        query = f"UPDATE {table} SET {columns} WHERE {key} = ?"
        self.database.execute(query, [*changes.values(), value])
        self.review_versions()

    def review_versions(self) -> None:
        """Have the versions' statuses worked out anew, as the transaction ends."""
        self._is_changed = self._affects_versions = True

    def conclude(self) -> None:
        if self._affects_versions and self.settings.is_league:
            shows_all = not self.settings.plays_only_latest
            entries = as_recorded(self.entries, self, shows_all=shows_all, most_rated=MOST_RATED)
            self.set_fact("bots", entries)
        if self._is_changed:
            self.set_fact("revision", self.revision + 1)

    def change_state(self, **changes: Any) -> None:
        if (state := replace(self.state, **changes)) != self.state:
            self.set_fact("contest", state)
            self.review_versions()

    def _check_is_open(self) -> None:
        if not self.settings.is_league:
            raise InputError(
                f"{self.folder} is no league, so it takes no hand-ins. Of the rulings it has only "
                "contest disqualify."
            )
        if self.is_closed:
            raise InputError(
                f"{self.folder} is closed. Only contest disqualify and amend can change it now."
            )

    def enrol(self, name: str) -> Entrant:
        """Add an entrant that names itself. Raises `NameTaken`, or `InputError` for a bad name."""
        self._check_is_open()
        name = " ".join(unicodedata.normalize("NFC", name).split())
        if not plain(name) or name != one_line(name, LONGEST_NAME):
            raise InputError(f"A name is plain text of 1 to {LONGEST_NAME} characters.")
        taken = [word for entrant in self.entrants() for word in (entrant.name, entrant.id)]
        if plain(name) in map(plain, (*taken, *self.settings.house)):
            raise NameTaken(f'The name "{name}" is taken. Choose another.')
        for other in taken:
            if is_version_name(name, other) or is_version_name(other, name):
                raise NameTaken(
                    f'"{name}" could be mistaken for another entrant\'s name, since a dot and a '
                    "number mean a version. Choose another."
                )
        self.insert("entrants", entrant := Entrant(f"e{secrets.token_hex(5)}", name, mark=JOINED))
        return entrant

    def save_entrant(self, entrant: Entrant) -> None:
        """Be it new or not. To change the name of one that has versions, see `runner.renaming`."""
        if self.database.execute("SELECT 1 FROM entrants WHERE id = ?", [entrant.id]).fetchall():
            self._update("entrants", "id", entrant.id, **asdict(entrant))
        else:
            self.insert("entrants", entrant)

    def add_hand_in(self, hand_in: HandIn, log: str = "") -> HandIn:
        """Gives it as it stands, which may be held."""
        self.entrant_with_id(hand_in.entrant)
        self.insert("hand_ins", hand_in, log=printable(log))
        return self.hand_in(hand_in.receipt) or hand_in

    def add_upload(
        self, entrant: str, file: Path, filename: str, sha256: str, time: float
    ) -> HandIn:
        """Move a whole `file` into the run's folder. `time` is when its last byte came."""
        name = filename.replace("\\", "/").rpartition("/")[2]
        if not name.strip(". ") or name != one_line(name) or len(name.encode()) > 200:
            raise InputError("Give the file a short name of plain text, such as bot.zip.")
        folder = self.folder_of(receipt := new_receipt())
        self.new_folders.append(folder)
        try:
            folder.mkdir(parents=True)
            os.rename(file, folder / name)
            for path in (folder / name, folder, folder.parent, self.folder):
                sync(path)
        except OSError as error:
            raise MachineError.of(error) from None
        return self.add_hand_in(HandIn(receipt, entrant, time, "upload", name, sha256))

    def go_back(self, entrant: str, version: int) -> HandIn:
        """Hand an earlier version in again."""
        fingerprint = self._accepted_as(self.entrant_with_id(entrant), version).fingerprint
        receipt, origin = new_receipt(), f"version {version}"
        return self.add_hand_in(
            HandIn(receipt, entrant, time.time(), "return", origin, fingerprint=fingerprint)
        )

    def _accepted_as(self, entrant: Entrant, version: int | None) -> HandIn:
        accepted = {it.version: it for it in self.hand_ins(entrant.id) if it.version}
        if version is None or version not in accepted:
            numbers = (
                f"Choose from: {listed(sorted(accepted), 20)}." if accepted else "It has none."
            )
            raise InputError(f"{entrant.name} has no version {version} that can play. {numbers}")
        return accepted[version]

    def give_verdict(self, receipt: str, entry: Entry, refusal: str, log: str) -> None:
        """`entry` is the hand-in's version. With no `refusal`, the hand-in is accepted."""
        if len(log) > _LONGEST_LOG:
            log = f"{log[: _LONGEST_LOG // 2]}\n[…]\n{log[-_LONGEST_LOG // 2 :]}"
        self._update(
            "hand_ins",
            "receipt",
            receipt,
            state="refused" if refusal else "accepted",
            fingerprint=entry.fingerprint or "",
            version=None if refusal else entry.version,
            reason=printable(refusal),
            judged=time.time(),
            log=printable(log),
        )
        self.entries = [*({it.name: it for it in self.entries} | {entry.name: entry}).values()]

    def forget(self, receipt: str) -> None:
        """Drop one of the organiser's own bots that waits, and that stopped the call."""
        query = "DELETE FROM hand_ins WHERE receipt = ? AND state = 'waiting'"
        self.database.execute(query, [receipt])

    def _subject(self, kind: RulingKind, entrant: str | None) -> Entrant | None:
        """The entrant that a ruling is about, if the run can have such a ruling."""
        if kind != "disqualify":
            self._check_is_open()
        elif not self.settings.is_contest:
            raise InputError(f"{self.folder} is no tournament between bots, and has no entrants.")
        return None if kind == "freeze" else self.entrant(entrant or "")

    def rule(
        self,
        kind: RulingKind,
        entrant: str | None = None,
        reason: str = "",
        until: float | None = None,
        version: int | None = None,
    ) -> Ruling:
        """`entrant` is an id or a name. An extension needs `until`, and a pin `version`."""
        subject = self._subject(kind, entrant)
        reason = public_reason(reason, is_needed=kind == "disqualify")
        id = subject.id if subject else None
        if kind in ("freeze", "disqualify") and self.holds().ruling(kind, id):
            what = f"{subject.name} is disqualified" if subject else f"{self.folder} is frozen"
            raise InputError(f"{what} already. To lift that, add --undo.")
        if kind == "extend":
            self._check_extends(until)
        if kind == "pin" and subject:
            self._accepted_as(subject, version)
        self.insert("rulings", ruling := Ruling(kind, id, reason, time.time(), until, version))
        self.review_versions()
        return ruling

    def _check_extends(self, until: float | None) -> None:
        if until is None:
            raise InputError("Say until when, with --until TIME.")
        freeze = self.holds().ruling("freeze")
        end = min(filter(None, (self.deadline, freeze.time if freeze else None)), default=None)
        if end and until < end:
            raise InputError(
                f"Everyone has until {in_utc(end)}, so {in_utc(until)} is no extension. Give a "
                "later time."
            )

    def undo(self, kind: RulingKind, entrant: str | None = None, reason: str = "") -> Ruling:
        """Undo the latest such ruling that stands. It stays in the record."""
        subject = self._subject(kind, entrant)
        id = subject.id if subject else None
        if not (ruling := self.holds().ruling(kind, id)):
            what = _UNDONE[kind].format(folder=self.folder, name=subject and subject.name)
            raise InputError(f"{what}, so there is nothing to undo.")
        reason = public_reason(reason, is_needed=False)
        ruling = replace(ruling, undone=time.time(), undo_reason=reason)
        self.lift(ruling)
        return ruling

    def lift(self, undone: Ruling) -> None:
        """Put it in the place of the latest ruling of its kind that stands."""
        query = "SELECT max(rowid) FROM rulings WHERE kind = ? AND entrant IS ? AND undone IS NULL"
        ((row,),) = self.database.execute(query, (undone.kind, undone.entrant))
        self._update("rulings", "rowid", row, **asdict(undone))

    def ask_to_close(self, matches: int = 0) -> None:
        """Later hand-ins are held. A league that is watching judges the rest, plays, and closes."""
        self._check_is_open()
        asked = self.closing
        self.change_state(closing=Closing(asked.time if asked else time.time(), matches))
