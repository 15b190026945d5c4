"""Writing a run's matches. Only one runner does at a time."""

import contextlib
import itertools
import os
import sqlite3
import time
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

import tdarena
from tdarena.core.records import Lineup, MatchRecord, Outcome, Round, SeatParams, Start
from tdarena.core.settings import Settings, seed_hash
from tdarena.store import database
from tdarena.store.amendments import COUNT, Amendment, seal_of_amendment
from tdarena.store.run import NOTE, OUTCOME, SEATS_BOT, Entry, Progress, Run, seal_of
from tdarena.support.errors import InputError, MachineError
from tdarena.support.files import try_lock
from tdarena.support.text import command_line

LOCK = "runner.lock"
#: The longest that a stored match stays in SQLite's log alone, and so outside the store's file.
_CHECKPOINT_SECONDS = 0.5
_KEY = "deal = ? AND bots = ? AND params = ?"
_encode = msgspec.json.Encoder().encode
_encode_sorted = msgspec.json.Encoder(order="deterministic").encode


def _json(value: object) -> str:
    return _encode(value).decode()


def _key(deal: int, bots: Lineup, params: SeatParams) -> tuple[int, str, str]:
    return deal, _json(bots), _encode_sorted(params).decode()


class AlreadyRunning(InputError):
    pass


@contextlib.contextmanager
def sole_runner(folder: Path) -> Iterator[None]:
    """Hold a run's folder, making it if need be. The system lets go however we end."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = try_lock(folder / LOCK)
    except (FileExistsError, NotADirectoryError, PermissionError, FileNotFoundError) as error:
        raise InputError(
            f"{folder} cannot be a run's folder ({error.strerror}). Name another with --out."
        ) from None
    if lock is None:
        raise AlreadyRunning(
            f"Another tdarena is already running in {folder}. Wait for it, stop it, or play "
            "into another folder with --out. To see how it stands: "
            f"{command_line('tdarena', 'standings', folder)}"
        )
    with lock:
        yield


class RunWriter(Run):
    #: How many matches have been stored since it was opened.
    added = 0

    @classmethod
    def create(cls, folder: Path, settings: Settings) -> "RunWriter":
        facts = {
            "settings": settings,
            "bots": [],
            "progress": Progress(),
            "seed_hash": seed_hash(settings.seed),
            "created_by": tdarena.__version__,
        }
        database.create(folder / database.FILE, {key: _json(it) for key, it in facts.items()})
        return cls(folder)

    def _connect(self) -> sqlite3.Connection:
        connection = database.open_to_write(self.path)
        self._file = self.path.stat()
        self._checkpointed_at, self._checkpointed_changes = 0.0, 0
        return connection

    def _read_entries(self) -> list[Entry]:
        """A runner keeps a disqualified bot's own status, which returns if that is undone."""
        return self.fact("bots", list[Entry])

    def refresh(self) -> None:
        """After the contest's record has changed."""
        self._read_facts()

    def check_in_place(self) -> None:
        """Raise `MachineError` if the run's folder is no longer where it was opened."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(self._file, self.path.stat()):
                return
        raise MachineError(
            f"{self.folder} was moved or deleted during the run, so the run has stopped. If it was "
            "moved, what was finished is in it: move it back or name it with --out, and run the "
            "same command again."
        )

    def checkpoint(self) -> None:
        """Call often. It moves recent matches from SQLite's log into the store's own file."""
        changes, now = self._database.total_changes, time.monotonic()
        is_due = now - self._checkpointed_at > _CHECKPOINT_SECONDS
        if is_due and changes != self._checkpointed_changes:
            ((_, logged, moved),) = self._rows("PRAGMA wal_checkpoint(PASSIVE)")
            self._checkpointed_at = now
            if moved == logged:  # else a reader is in the way
                self._checkpointed_changes = changes

    def close(self) -> None:
        database.close_writer(self._database, self.path)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with database.explained(self.path), self._database:
            self._database.execute("BEGIN IMMEDIATE")  # others may be writing the contest's record
            yield self._database

    def _set_facts(self, **facts: object) -> None:
        rows = [(name, _json(value)) for name, value in facts.items()]
        self._database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)

    def begin(
        self, settings: Settings, entries: list[Entry], planned: int, redo: Sequence[str] = ()
    ) -> None:
        """Take the settings and entrants as they are now, and set aside the matches to `redo`."""
        progress = Progress(planned)
        with self.transaction():
            if not self.has_begun:
                self._database.execute("DELETE FROM rounds")
                if settings != self.settings:
                    self._database.execute("DELETE FROM facts WHERE name GLOB ?", [f"{NOTE}*"])
                self._set_facts(seed_hash=seed_hash(settings.seed))
            for name in redo:
                self._supersede(name)
            self._set_facts(settings=settings, bots=entries, progress=progress)
        self.settings, self.entries, self.progress = settings, entries, progress

    def _supersede(self, name: str) -> None:
        execute = self._database.execute
        (first,) = execute(f"SELECT min(round) FROM matches WHERE {SEATS_BOT}", [name]).fetchone()
        if first is None:
            return
        # Later rounds were drawn from results that no longer stand.
        self._set_aside(f"{SEATS_BOT} OR round > ?", [name, first])
        execute("DELETE FROM rounds WHERE number > ?", [first])

    def _set_aside(self, stale: str, values: Sequence[object]) -> None:
        fingerprints = _json({entry.name: entry.fingerprint for entry in self.entries})
        self._database.execute(
            f"""INSERT INTO superseded
                SELECT number, deal, bots, ?, {OUTCOME}, packed, params, start
                FROM matches LEFT JOIN transcripts USING (number) WHERE {stale}""",
            [fingerprints, *values],
        )
        numbers = f"SELECT number FROM matches WHERE {stale}"
        self._database.execute(f"DELETE FROM transcripts WHERE number IN ({numbers})", values)
        self._database.execute(f"DELETE FROM matches WHERE {stale}", values)

    def amend(
        self,
        amendment: Amendment,
        record: MatchRecord | None = None,
        stale_notes: Sequence[str] = (),
    ) -> None:
        """Set its matches aside, for any new `record`. A run of rounds is then unfinished."""
        with self.transaction():
            self._read_facts()
            # A league plays on during an appeal, and may have had a new season or new names.
            if any(self.record(old.plan.number).outcome != old for old in amendment.old):
                raise InputError(f"{self.folder} changed meanwhile. Give the command again.")
            self._set_aside(
                "number IN (SELECT value FROM json_each(?))", [_json(amendment.matches)]
            )
            self._insert([record] if record else [])
            for name in stale_notes:
                self._database.execute("DELETE FROM facts WHERE name = ?", [NOTE + name])
            number = 1 + (self.note(COUNT, int) or 0)
            text = _json(amendment)
            seal = seal_of_amendment(number, text, self.settings.seed)
            self._database.execute("INSERT INTO amendments VALUES (?,?,?)", (number, text, seal))
            if amendment.kind == "redraw":
                self._database.execute("DELETE FROM rounds WHERE number > ?", [amendment.subject])
            count = self.count() if self.is_finished and not amendment.old[0].plan.round else None
            progress = replace(self.progress, finished_with=count)
            self._set_facts(progress=progress, **{NOTE + COUNT: number})
        self.progress = progress

    def discard_rounds_after(self, number: int) -> None:
        if later := list(self._outcomes("WHERE round > ? ORDER BY number", number)):
            return self.amend(Amendment("redraw", number, "Another bot now goes through.", later))
        with self.transaction() as store:
            store.execute("DELETE FROM rounds WHERE number > ?", [number])

    def finish(self) -> None:
        with self.transaction():
            count = self.count()
            self.progress = replace(self.progress, planned=count, finished_with=count)
            self._set_facts(progress=self.progress)

    def add(self, records: Sequence[MatchRecord]) -> None:
        with self.transaction():
            self._insert(records)
        self.added += len(records)

    def _insert(self, records: Sequence[MatchRecord]) -> None:
        rows, transcripts = [], []
        for record in records:
            outcome = record.outcome
            plan = outcome.plan
            deal, bots, params = _key(plan.deal, plan.bots, plan.params)
            rows.append(
                (
                    plan.number,
                    plan.round,
                    deal,
                    bots,
                    plan.rotations,
                    _json(outcome.places),
                    _json(outcome.scores),
                    _json(outcome.faults),
                    _json(outcome.efforts),
                    b64encode(outcome.digest).decode(),
                    outcome.capped,
                    params,
                    outcome.ending,
                    self._id_of(plan.start) if plan.start else None,
                )
            )
            seal = seal_of(record, self.settings.seed)
            transcripts.append((plan.number, record.transcript, seal))
        self._database.executemany(f"INSERT INTO matches VALUES ({'?,' * 13}?)", rows)
        self._database.executemany("INSERT OR REPLACE INTO transcripts VALUES (?,?,?)", transcripts)

    def _id_of(self, start: Start) -> int:
        """A start is stored once, with the first match that begins at it."""
        text = _json(start)
        self._database.execute("INSERT OR IGNORE INTO starts (start) VALUES (?)", [text])
        return int(next(self._rows("SELECT id FROM starts WHERE start = ?", text))[0])

    def save_round(self, drawn: Round) -> None:
        with self.transaction() as store:
            store.execute(
                "INSERT OR REPLACE INTO rounds VALUES (?,?)", (drawn.number, _json(drawn))
            )

    def save_note(self, name: str, value: object) -> None:
        with self.transaction():
            self._set_facts(**{NOTE + name: value})

    def save_entries(self, entries: list[Entry]) -> None:
        with self.transaction():
            self._set_facts(bots=entries)
        self.entries = entries

    @property
    def changes(self) -> int:
        """Grows with every write, be it ours or another's."""
        ((others,),) = self._rows("PRAGMA data_version")
        return self._database.total_changes + int(others)

    def last_deal(self) -> int:
        """The highest deal that has ever been stored."""
        tables = ("matches", "superseded")
        return max(next(self._rows(f"SELECT max(deal) FROM {table}"))[0] or 0 for table in tables)

    def outcome_of(self, deal: int, bots: Lineup, params: SeatParams) -> Outcome | None:
        found = list(self._outcomes(f"WHERE {_KEY}", *_key(deal, bots, params)))
        return found[0] if found else None

    def former_number(self, deal: int, bots: Lineup, params: SeatParams) -> int | None:
        """The number that a match had before it was set aside to be played again."""
        query = f"SELECT max(number) FROM superseded WHERE {_KEY}"
        number: int | None = next(self._rows(query, *_key(deal, bots, params)))[0]
        return number

    def next_number(self) -> int:
        """Above that of every match that has ever been stored."""
        highest = (f"(SELECT ifnull(max(number), 0) FROM {it})" for it in ("matches", "superseded"))
        ((last,),) = self._rows(f"SELECT max({', '.join(highest)})")
        return max(int(last) + 1, self._first_number)

    @property
    def _first_number(self) -> int:
        return max((season.first_match for season in self.contest.seasons()), default=1)

    def free_numbers(self) -> Iterator[int]:
        """The numbers that no match has ever had, from the lowest.

        The gaps are matches that were under way when the run stopped. A resume meets those in
        the same order, so each gets the number that it would have had.
        """
        query = "SELECT max(number), (SELECT count(*) FROM superseded) FROM matches"
        highest, superseded = next(self._rows(query))
        first = self._first_number
        if not superseded and highest == first - 1 + self.count():
            return itertools.count(highest + 1)
        query = "SELECT number FROM matches UNION SELECT number FROM superseded ORDER BY number"
        gaps, expected = [], first
        for (number,) in self._rows(query):
            if number > expected:
                gaps.append(range(expected, number))
            expected = number + 1
        return itertools.chain(*gaps, itertools.count(expected))
