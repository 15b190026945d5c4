"""Stores of format 1, as format 2 has them.

A runner upgrades the file, in one transaction. A reader must leave it alone, so it lays temporary
tables and views over the old ones instead: SQLite looks a name up among those first.
"""

import json
import sqlite3

#: Tables that format 2 added, by their columns.
NEW_TABLES = {
    "amendments": "number INTEGER PRIMARY KEY, amendment TEXT NOT NULL, seal BLOB NOT NULL"
}
#: In format 1 these were settings of every run. Each is now an option of its own format.
_OPTIONS = ("tables", "rounds", "challengers")


def upgrade(database: sqlite3.Connection) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        for table in ("matches", "superseded"):
            database.execute(f"ALTER TABLE {table} ADD COLUMN params TEXT NOT NULL DEFAULT '[]'")
        database.execute("DROP INDEX matches_by_key")
        database.execute("CREATE UNIQUE INDEX matches_by_key ON matches (deal, bots, params)")
        for name, columns in NEW_TABLES.items():
            database.execute(f"CREATE TABLE {name} ({columns})")
        _move_options(database)
        database.execute("PRAGMA user_version = 2")


def overlay(database: sqlite3.Connection) -> None:
    for table in ("matches", "superseded"):
        database.execute(f"CREATE TEMP VIEW {table} AS SELECT *, '[]' AS params FROM main.{table}")
    for name, columns in NEW_TABLES.items():
        database.execute(f"CREATE TEMP TABLE {name} ({columns})")
    database.execute("CREATE TEMP TABLE facts AS SELECT * FROM main.facts")
    _move_options(database)


def _move_options(database: sqlite3.Connection) -> None:
    for (text,) in database.execute("SELECT value FROM facts WHERE name = 'settings'").fetchall():
        try:
            settings = dict(json.loads(text))
        except (ValueError, TypeError):
            return  # whoever reads the settings will say that they are damaged
        options = {key: value for key in _OPTIONS if (value := settings.pop(key, None))}
        upgraded = json.dumps({**settings, "options": options}, separators=(",", ":"))
        database.execute("UPDATE facts SET value = ? WHERE name = 'settings'", [upgraded])
