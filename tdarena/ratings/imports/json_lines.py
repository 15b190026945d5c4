"""Results as JSON lines, turned into the rows of a table whose titles are their keys.

An object whose bots are a list has a row for each seat. Any other is one row.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from tdarena.ratings.imports.columns import Columns, Rows
from tdarena.ratings.imports.roles import find_roles, with_score
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import Header, quoted, spreadsheet_safe

_NOTES = re.compile(r"^(#|//|```).*", re.MULTILINE)
#: The keys are those of this many first lines.
_HEAD = 100
#: Each line is one match, and each item of its lists one seat.
_COUNTED = ("match", "seat")


def is_json(text: str) -> bool:
    return bool(re.match(r'(\[\s*)?\{\s*"', _NOTES.sub("", text[:10_000]).lstrip()))


def json_columns(path: Path, text: str, given: Mapping[str, str], with_scores: bool) -> Columns:
    head = [found for _, found in islice(_objects(path, text), _HEAD)]
    keys = list(dict.fromkeys(key for found in head for key in found))
    lists = [key for key in keys if any(isinstance(found.get(key), list) for found in head)]
    has_seats = False
    if lists:
        titles = [*_COUNTED, *(key for key in keys if key not in _COUNTED)]
        try:
            roles = find_roles(path, [Header(1, ",", titles)], given)
            has_seats = "bot" in roles.at and titles[roles.at["bot"]] in lists
        except InputError:
            if len(lists) > 1:
                raise
    if not has_seats:
        roles = find_roles(path, [Header(1, ",", keys)], given)
        roles = with_score(path, roles, given) if with_scores else roles
        rows = ((line, [_cell(it.get(key)) for key in keys]) for line, it in _objects(path, text))
        return Columns(path, roles, rows)
    roles = with_score(path, roles, given) if with_scores else roles
    roles = roles._replace(stages=(), unlisted=_COUNTED)
    used = {at: titles[at] for at in roles.at.values() if at >= len(_COUNTED)}
    return Columns(path, roles, _seat_rows(path, text, titles, used, titles[roles.at["bot"]]))


def _objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(re.finditer(r"^.*$", text, re.MULTILINE), 1):
        if line[0].strip() and not _NOTES.match(line[0]):
            try:
                found = json.loads(line[0])
            except (ValueError, RecursionError):
                found = None
            if not isinstance(found, dict):
                raise InputError(
                    f"{path}, line {number}: this is not one whole JSON object. Give each match a "
                    "line of its own. If the file is one list, jq -c '.[]' does that."
                )
            yield number, found


def _seat_rows(path: Path, text: str, titles: list[str], used: dict[int, str], bots: str) -> Rows:
    for line, found in _objects(path, text):
        if not isinstance(found.get(bots), list):
            raise InputError(f"{path}, line {line}: {quoted(bots)} is no list of names. Mend it.")
        rows = [
            [str(line), str(seat), *[""] * (len(titles) - 2)] for seat in range(len(found[bots]))
        ]
        for at, key in used.items():
            if len(values := _by_seat(key, found.get(key), len(rows))) != len(rows):
                raise InputError(
                    f"{path}, line {line}: {quoted(key)} has {len(values):,} items, and "
                    f"{quoted(bots)} has {len(rows):,}. Give one for each seat."
                )
            for row, value in zip(rows, values, strict=True):
                row[at] = _cell(value)
        yield from ((line, row) for row in rows)


def _by_seat(key: str, value: Any, seats: int) -> list[Any]:
    if not isinstance(value, list):
        return [value] * seats
    if key == "faults" and all(isinstance(fault, dict) for fault in value):  # as we export them
        faulted = [fault.get("seat") for fault in value]
        return [seat in faulted for seat in range(seats)]
    return value


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return spreadsheet_safe(value) if value.startswith("'") else value
    return "" if value is None else json.dumps(value)
