"""What every request of one server shares."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tdarena.config.server import ServerKeys
from tdarena.runner.watcher import Watcher
from tdarena.server.address import Address
from tdarena.server.children import Children
from tdarena.server.keepers import SparKeeper, TaskKeeper
from tdarena.server.match_index import MatchIndex
from tdarena.server.published import Published
from tdarena.server.rates import Rates
from tdarena.server.replayer import Replayer
from tdarena.server.server_file import ServerFile
from tdarena.store import database
from tdarena.store.contest import ContestRecord
from tdarena.store.contest_writer import RecordWriter, writing_record


@dataclass
class Service:
    #: The tournament file, and the run's folder.
    file: Path
    folder: Path
    keys: ServerKeys
    address: Address
    server_file: ServerFile
    published: Published
    children: Children
    league: TaskKeeper
    publishing: TaskKeeper
    sparring: SparKeeper
    matches: MatchIndex
    replayer: Replayer
    watcher: Watcher
    rates: Rates = field(default_factory=Rates)
    _reader: sqlite3.Connection | None = None
    _writing: threading.Lock = field(default_factory=threading.Lock)

    @property
    def incoming(self) -> Path:
        """Where an upload lies until it is whole."""
        return self.folder / "incoming"

    @contextlib.contextmanager
    def reading(self) -> Iterator[ContestRecord]:
        """For the event loop, which must not await in the block.

        It keeps its connection, since to open one costs more than most pages do.
        """
        path = self.folder / database.FILE
        connection = self._reader = self._reader or database.open_to_read(path)
        with database.explained(path):
            try:
                if not connection.in_transaction:
                    connection.execute("BEGIN")
                yield ContestRecord(connection, self.folder)
            finally:
                connection.rollback()

    def stop_reading(self) -> None:
        if self._reader:
            self._reader.close()

    @contextlib.contextmanager
    def writing(self) -> Iterator[RecordWriter]:
        """Writers queue here, since SQLite would have them sleep and try again."""
        with self._writing, writing_record(self.folder) as record:
            yield record

    def link(self, invitation: str) -> str:
        return f"{self.address.url}/join/{invitation}"

    def sign_in_link(self, token: str) -> str:
        """A browser never sends what follows the #, so no proxy can log it."""
        return f"{self.address.url}/sign-in#{token}"
