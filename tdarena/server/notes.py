"""The organiser's notes to all entrants."""

import sqlite3
import time
from typing import NamedTuple

from tdarena.server import bounds
from tdarena.server.errors import HttpError


class Note(NamedTuple):
    number: int
    text: str
    time: float


def notes(database: sqlite3.Connection) -> list[Note]:
    """The latest first."""
    rows = database.execute("SELECT number, text, time FROM notes ORDER BY number DESC")
    return [Note(*row) for row in rows]


def post_note(database: sqlite3.Connection, text: str) -> None:
    text = text.replace("\r\n", "\n").strip()
    if not 0 < len(text) <= bounds.NOTE_LENGTH:
        raise HttpError(400, f"Write a note of 1 to {bounds.NOTE_LENGTH:,} characters.")
    database.execute("INSERT INTO notes (text, time) VALUES (?,?)", (text, time.time()))


def remove_note(database: sqlite3.Connection, number: int) -> None:
    database.execute("DELETE FROM notes WHERE number = ?", [number])
