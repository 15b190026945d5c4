"""The roster: who may enter, under which public name, and from which repository."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from tdarena.submissions.file_names import version_of
from tdarena.support import spreadsheet
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import BadCell, Header, quoted, squeezed
from tdarena.support.text import listed, one_line, plain, read_text

MOST_MB = 4
MOST_ROWS = 10_000

#: For each column, its titles from the surest down.
_TITLES = {
    "id": ("id", "(student|user|entrant|participant)(id|no|nr|number)|idnumber|identifier"),
    "name": ("publicname|alias|nickname", "name", "botname|teamname"),
    "git": ("git", "(git|repo|repository|clone)(url)?|url"),
    "real name": ("(real|full|student)name|student",),
}
#: How the rows begin that Canvas's gradebook has under its header.
_GRADEBOOK_ROWS = ("points possible", "manual posting", "muted")
_LOOKS_PERSONAL = re.compile(r"\d{3}|@|\w \w")


class Person(NamedTuple):
    id: str
    #: The only one of these that is published.
    name: str
    git: str
    real_name: str
    #: The `id`, and any others that the roster gives for this entrant, in their usual spelling.
    ids: tuple[str, ...]


class Roster(NamedTuple):
    people: list[Person]
    warnings: list[str]


def usual_id(text: str) -> str:
    """Alike for `007` and `7`, and for Moodle's `Participant 7`."""
    return spreadsheet.label_in(re.sub(r"(?i)^\s*participant\s+(?=\d)", "", text), "id")


def spellings(name: str) -> set[str]:
    """`Ada Lovelace` as course systems write it: with either name first, and perhaps no accents."""
    letters = unicodedata.normalize("NFKD", plain(name))
    words = re.findall(r"[^\W_]+", "".join(filterfalse(unicodedata.combining, letters)))
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def read_roster(path: Path, taken: Collection[str] = ()) -> Roster:
    """`taken` are the names of the tournament file's own bots."""
    if path.is_file() and path.stat().st_size > MOST_MB << 20:
        raise InputError(f"{path} is over {MOST_MB} MB. Keep the columns id, name and git.")
    text = read_text(path)
    header, columns = _find_header(path, text)
    people: dict[str, Person] = {}
    lines: dict[str, int] = {}
    for line, row in _rows(path, text, header):
        try:
            row = spreadsheet.padded(row, header)
            cells = {role: _text_in(row[at]) for role, at in columns.items()}
            person = _person(cells, path)
            if first := lines.get(person.ids[0]):
                raise BadCell(f"the id {quoted(person.id)} is on line {first} too. Remove one.")
            lines[person.ids[0]] = line
            if len(lines) > MOST_ROWS:
                raise BadCell(f"a roster has at most {MOST_ROWS:,} rows. Split the contest.")
            if plain(person.name) in map(plain, taken):
                raise BadCell(f"{quoted(person.name)} is a bot of the tournament file. Rename one.")
            if namesake := people.get(plain(person.name)):
                person = _merged(namesake, person, lines[namesake.ids[0]])
            people[plain(person.name)] = person
        except BadCell as problem:
            raise InputError(f"{path}, line {line}: {problem}") from None
    if not people:
        raise InputError(f"{path}: it lists nobody. Give each entrant a row under the header.")
    return Roster([*people.values()], [*_warnings(path, [*people.values()], "name" in columns)])


def _find_header(path: Path, text: str) -> tuple[Header, dict[str, int]]:
    widest = Header(1, ",", [])
    for header in spreadsheet.possible_headers(text):
        words = [squeezed(title[:100]) for title in header.titles]
        found = {}
        for role, tiers in _TITLES.items():
            fits = (_fitting(tier, words) for tier in tiers)
            found[role] = next(filter(None, fits), [])
        # With one column, a wrong separator would leave `id;` or `id;;` as the title.
        if found["id"] and not re.search("[,;\t|]", header.titles[found["id"][0]]):
            for role in ("id", "name", "git"):
                if len(found[role]) > 1:
                    titles = " and ".join(quoted(header.titles[at]) for at in found[role])
                    problem = f"{titles} could each be the {role}. Rename or remove one."
                    raise InputError(f"{path}, line {header.line}: {problem}")
            return header, {role: options[0] for role, options in found.items() if options}
        widest = max(widest, header, key=lambda line: len(line.titles))
    seen = f" among {listed(list(map(quoted, widest.titles)), 12)}" if widest.titles else ""
    raise InputError(
        f'{path}: there is no column "id"{seen}. A roster has id, and may have name and git.'
    )


def _fitting(pattern: str, words: list[str]) -> list[int]:
    return [at for at, word in enumerate(words) if re.fullmatch(pattern, word)]


def _rows(path: Path, text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    for line, row in spreadsheet.rows_under(header, text, path):
        first = next(filter(None, map(plain, row)), None)
        is_header = [*map(squeezed, row)] == [*map(squeezed, header.titles)]
        if first and not (spreadsheet.NOTE.match(first) or is_header or first in _GRADEBOOK_ROWS):
            yield line, row


def _text_in(cell: str) -> str:
    text = unicodedata.normalize("NFC", spreadsheet.name_in(cell)).replace("\xa0", " ").strip()
    is_null = text in ("-", "–", "—", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")
    return "" if is_null or not plain(text) else re.sub(r'^="(.*)"$', r"\1", text)


def _person(cells: dict[str, str], path: Path) -> Person:
    if not (key := usual_id(cells["id"])):
        raise BadCell("the id is empty. Fill it in, or remove the row.")
    # A spreadsheet may have dressed a number up; leading zeros may be part of it.
    is_dressed = key.isdigit() and not cells["id"].isdigit() and not cells["id"][0].isalpha()
    own = key if is_dressed else cells["id"]
    name = cells.get("name") or own
    if cells.get("name") == "" and _LOOKS_PERSONAL.search(own):
        name = f"entrant-{hashlib.sha256(key.encode()).hexdigest()[:4]}"
    if name != one_line(name, 100) or name.startswith(("#REF!", "#NAME?", "#VALUE!", "#DIV/0!")):
        raise BadCell(f"{quoted(name)} will not do as a name. Write a short one of plain text.")
    git = cells.get("git", "")
    if git != one_line(git) or git.startswith("-"):
        raise BadCell(f"{quoted(git)} is not a git URL. Write the one that git clone takes.")
    if git and not re.match(r"[^/]*:", git):
        git = os.path.abspath(path.parent / os.path.expanduser(git))
    return Person(own, name, git, cells.get("real name", ""), (key,))


def _merged(first: Person, second: Person, line: int) -> Person:
    """Rows for `team_v1` and `team_v2` under one name are one entrant."""
    if version_of(first.id).stem != version_of(second.id).stem or first.git or second.git:
        raise BadCell(f"the name {quoted(second.name)} is on line {line} too. Rename one.")
    return first._replace(ids=(*first.ids, *second.ids))


def _warnings(path: Path, people: list[Person], has_names: bool) -> Iterator[str]:
    if not has_names and any(_LOOKS_PERSONAL.search(person.id) for person in people):
        yield f'{path} has no column "name", so its ids will be published. Add public names.'
    unnamed = (person for person in people if re.fullmatch("entrant-....", person.name))
    made_up = [f"{person.id} as {person.name}" for person in unnamed]
    if has_names and made_up:
        yield f"Some have no name in {path}, and play under one made up: {listed(made_up, 20)}."
