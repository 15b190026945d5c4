"""A league's seasons in its store.

The usual tables always hold the latest. When a season ends, its tables get its number after their
names, and its facts are kept in the row of the season that follows. A reader of an earlier season
lays views over the usual tables, as `migration` does.
"""

import json
import re
from collections.abc import Iterator

from tdarena.store import database
from tdarena.store.contest import ContestRecord, Season
from tdarena.support.errors import InputError

_TABLES = ("matches", "superseded", "amendments")
_OWN_FACTS = "name IN ('settings', 'bots') OR name GLOB 'note: *'"


def suffixes(record: ContestRecord) -> Iterator[str]:
    """What follows the names of each season's tables."""
    yield from (f"_{season.number - 1}" for season in record.seasons())
    yield ""


def end_season(record: ContestRecord, following: Season) -> None:
    """Put the latest season's matches away. Call it in a transaction."""
    execute, ended = record.database.execute, following.number - 1
    facts = json.dumps(dict(execute(f"SELECT name, value FROM facts WHERE {_OWN_FACTS}")))
    fields = (getattr(following, field) for field in following.__struct_fields__)
    execute("INSERT INTO seasons VALUES (?,?,?,?,?,?)", (*fields, facts))
    for table in _TABLES:
        query = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL"
        statements = execute(f"{query} ORDER BY type DESC", [table]).fetchall()
        execute(f"ALTER TABLE {table} RENAME TO {table}_{ended}")
        for (statement,) in statements:
            # The old table keeps its index, and so the new one needs another name.
            execute(re.sub(r"(?<=_by_key)\w*", f"_{following.number}", statement))


def show_season(record: ContestRecord, number: int) -> None:
    """From now on this reader sees an earlier season. It is finished once the league is closed."""
    if not 1 <= number <= len(record.seasons()):
        latest = 1 + len(record.seasons())
        record.database.close()
        has = "only one season" if latest == 1 else f"seasons 1 to {latest}"
        raise InputError(f"--season: {record.folder} has {has}.")
    execute = record.database.execute
    with database.explained(record.folder / database.FILE):
        for table in _TABLES:
            execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table}_{number}")
        ((count,),) = execute("SELECT count(*) FROM matches")
        progress = {"planned": count, "finished_with": count if record.is_closed else None}
        execute(f"CREATE TEMP TABLE facts AS SELECT * FROM main.facts WHERE NOT ({_OWN_FACTS})")
        execute("UPDATE facts SET value = ? WHERE name = 'progress'", [json.dumps(progress)])
        kept = "SELECT key, value FROM seasons, json_each(facts_before) WHERE number = ?"
        execute(f"INSERT INTO facts {kept}", [number + 1])
