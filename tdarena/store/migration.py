"""Stores of earlier formats, as today's format has them.

A runner upgrades the file, in one transaction. A reader must leave it alone, so it lays temporary
tables and views over the old ones instead: SQLite looks a name up among those first.

To add a table or a column, list it here, and new stores have it too. To change a fact, such as
the settings, edit the step that leads to the newest format. A field whose default is true of old
runs needs nothing.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

FORMAT_VERSION = 3


class _Column(NamedTuple):
    table: str
    name: str
    type: str
    #: In SQL, its value in the rows that were stored without it.
    default: str


#: What has been added since format 1.
_TABLES = {
    "amendments": "number INTEGER PRIMARY KEY, amendment TEXT NOT NULL, seal BLOB NOT NULL",
    "starts": "id INTEGER PRIMARY KEY, start TEXT NOT NULL UNIQUE",
    "entrants": """
        id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, roster_id TEXT NOT NULL, mark TEXT NOT NULL,
        has_withdrawn INTEGER NOT NULL""",
    # The second key is there for its index.
    "hand_ins": """
        number INTEGER PRIMARY KEY, receipt TEXT NOT NULL UNIQUE, entrant TEXT NOT NULL,
        time REAL NOT NULL, way TEXT NOT NULL, origin TEXT NOT NULL, sha256 TEXT NOT NULL,
        fingerprint TEXT NOT NULL, state TEXT NOT NULL, version INTEGER, reason TEXT NOT NULL,
        judged REAL, log TEXT NOT NULL DEFAULT '', UNIQUE (entrant, receipt)""",
    "rulings": """
        number INTEGER PRIMARY KEY, kind TEXT NOT NULL, entrant TEXT, reason TEXT NOT NULL,
        time REAL NOT NULL, until REAL, version INTEGER, undone REAL, undo_reason TEXT NOT NULL""",
    "seasons": """
        number INTEGER PRIMARY KEY, note TEXT NOT NULL, time REAL NOT NULL,
        first_match INTEGER NOT NULL, first_deal INTEGER NOT NULL, facts_before TEXT NOT NULL""",
    # These are the server's, and private.
    "tokens": """
        number INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, entrant TEXT NOT NULL,
        member TEXT NOT NULL, time REAL NOT NULL, revoked REAL""",
    "team_invitations": "entrant TEXT PRIMARY KEY, hash BLOB NOT NULL UNIQUE",
    "spars": """
        id TEXT NOT NULL UNIQUE, entrant TEXT NOT NULL, version INTEGER NOT NULL,
        rival TEXT NOT NULL, rivals_version INTEGER NOT NULL, time REAL NOT NULL, result TEXT,
        played REAL, UNIQUE (entrant, time, id), UNIQUE (played, id)""",
    "notes": "number INTEGER PRIMARY KEY, text TEXT NOT NULL, time REAL NOT NULL",
}
_COLUMNS = [
    _Column("matches", "params", "TEXT NOT NULL", "'[]'"),
    _Column("matches", "ending", "TEXT NOT NULL", "''"),
    _Column("matches", "start", "INTEGER", "NULL"),
    _Column("superseded", "params", "TEXT NOT NULL", "'[]'"),
    _Column("superseded", "start", "INTEGER", "NULL"),
]


def _from_format_1(settings: dict[str, Any], bots: list[dict[str, Any]]) -> None:
    # These were settings of every run. Each is now an option of its own format.
    moved = ("tables", "rounds", "challengers")
    settings["options"] = {key: value for key in moved if (value := settings.pop(key, None))}
    settings["fingerprints"] = 1


def _from_format_2(settings: dict[str, Any], bots: list[dict[str, Any]]) -> None:
    settings.setdefault("fingerprints", 2)
    settings["shares_deals"], settings["has_chess_customs"] = True, False
    if settings["format"] == "regress" and not settings["options"]:
        # It was begun in format 1, which kept no question, and listed the baseline first.
        names = [bot["name"] for bot in bots] or [""]
        settings["options"] = {"candidate": names[-1], "baseline": names[0], "question": None}


_STEPS = {1: _from_format_1, 2: _from_format_2}


def upgrade(database: sqlite3.Connection, stored_format: int) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        if stored_format == 1:
            database.execute("DROP INDEX matches_by_key")  # it lacks the params
        complete_schema(database)
        _update_facts(database, stored_format)


def complete_schema(database: sqlite3.Connection) -> None:
    """Add whatever it lacks of today's format."""
    for name, columns in _TABLES.items():
        database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
    for table, name, kind, default in _missing_columns(database):
        database.execute(f"ALTER TABLE {table} ADD COLUMN {name} {kind} DEFAULT {default}")
    key = "matches_by_key ON matches (deal, bots, params)"
    database.execute(f"CREATE UNIQUE INDEX IF NOT EXISTS {key}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def overlay(database: sqlite3.Connection, stored_format: int) -> None:
    for name, columns in _TABLES.items():
        if not _columns_of(database, name):
            database.execute(f"CREATE TEMP TABLE {name} ({columns})")
    missing = list(_missing_columns(database))
    for table in {column.table for column in missing}:
        added = ", ".join(f"{new.default} AS {new.name}" for new in missing if new.table == table)
        database.execute(f"CREATE TEMP VIEW {table} AS SELECT *, {added} FROM main.{table}")
    database.execute("CREATE TEMP TABLE facts AS SELECT * FROM main.facts")
    _update_facts(database, stored_format)


def _columns_of(database: sqlite3.Connection, table: str) -> set[str]:
    return {name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")}


def _missing_columns(database: sqlite3.Connection) -> Iterator[_Column]:
    return (new for new in _COLUMNS if new.name not in _columns_of(database, new.table))


def _update_facts(database: sqlite3.Connection, stored_format: int) -> None:
    texts = dict(database.execute("SELECT name, value FROM facts"))
    try:
        facts = {name: json.loads(texts[name]) for name in ("settings", "bots")}
        for step in range(stored_format, FORMAT_VERSION):
            _STEPS[step](**facts)
        _begin_record(database, **facts)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise sqlite3.DatabaseError("its settings or its bots cannot be read") from error
    rows = [(json.dumps(value, separators=(",", ":")), name) for name, value in facts.items()]
    database.executemany("UPDATE facts SET value = ? WHERE name = ?", rows)


def _begin_record(
    database: sqlite3.Connection, settings: dict[str, Any], bots: list[dict[str, Any]]
) -> None:
    """Before format 3 an entrant was only a name, and a hand-in only the version that it became."""
    own_bots = defaultdict(list)
    for bot in bots:
        own_bots[bot.get("entrant") or bot["name"]].append(bot)
    for name, own in own_bots.items():
        has_withdrawn = all(bot["status"] in ("retired", "withdrawn") for bot in own)
        database.execute("INSERT INTO entrants VALUES (?1, ?1, '', '', ?2)", (name, has_withdrawn))
    if settings["format"] != "league" or not bots:
        return
    in_order = sorted(bots, key=lambda bot: (bot["status"] == "unplayable", bot["is_current"]))
    for number, bot in enumerate(in_order, 1):
        verdict = ("refused", None) if bot["reason"] else ("accepted", bot["version"])
        database.execute(
            "INSERT INTO hand_ins VALUES (?1, ?1, ?2, 0, 'found', '', '', ?3, ?4, ?5, ?6, 0, '')",
            (number, bot["entrant"], bot["fingerprint"] or "", *verdict, bot["reason"]),
        )
    database.execute("INSERT INTO facts VALUES ('contest', ?)", [json.dumps({"began": 0})])
