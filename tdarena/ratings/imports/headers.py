"""Whether a table of results has a header, and its columns by number if it has none."""

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tdarena.ratings.imports.roles import Roles, UnknownHeader, find_roles
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import NOTE, Header, possible_headers, value_in
from tdarena.support.text import command_line, counted

_NAMES = ("bot", "bot1", "bot2", "winner", "loser")
_OUTCOMES = ("place", "score", "score1", "score2", "result", "count")
#: A number, a date or a score.
_FIGURE = re.compile(r"[-+]?[\d½][\d½ .,:/-]*|draw|tie")
_BY_NUMBER = (
    "Add one, or give the columns by number, from 1. For a row such as 2027-01-01,ann,bob,0 that "
    "is --column bot1=2 --column bot2=3, and --column score1=4 if 1 means that the first won."
)


def roles_in_text(path: Path, text: str, given: Mapping[str, str]) -> Roles:
    lines = list(possible_headers(text))
    numbers = [title for title in given.values() if title]
    if numbers and all(map(_is_number, numbers)) and not any(map(_is_numbered, lines)):
        return _by_number(path, lines, given)
    try:
        roles = find_roles(path, lines, given)
    except UnknownHeader as error:
        if not given and _is_data(error.header, lines):
            raise _no_header(path, error.header, _BY_NUMBER) from None
        raise
    named = {role: roles.at[role] for role in roles.given if role in roles.at}
    names = [at for role, at in named.items() if role in _NAMES]
    if _is_data(roles.header, lines, [at for it, at in named.items() if it in _OUTCOMES], names):
        words = [word for role, at in roles.at.items() for word in ("--column", f"{role}={at + 1}")]
        raise _no_header(path, roles.header, f"Give the columns by number: {command_line(*words)}")
    return roles


def _no_header(path: Path, first: Header, cure: str) -> InputError:
    return InputError(f"{path}: it has no header, since line {first.line} is a result. {cure}")


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 6


def _is_numbered(line: Header) -> bool:
    """As a data frame with no names for its columns is saved."""
    titles = line.titles[1:] if line.titles[:1] == [""] else line.titles
    return len(titles) > 1 and titles == [str(number) for number in range(len(titles))]


def _is_data(
    line: Header,
    lines: Sequence[Header],
    outcomes: Collection[int] | None = None,
    names: Collection[int] | None = None,
) -> bool:
    """Whether it has a figure among its `outcomes`, or `names` that later rows have too."""
    every, cells = range(len(line.titles)), list(map(value_in, line.titles))
    if _is_numbered(line):
        return False
    if any(_FIGURE.fullmatch(cells[at]) for at in (every if outcomes is None else outcomes)):
        return True
    rows = (it.titles for it in lines if it.separator == line.separator and it.line > line.line)
    for row in (list(map(value_in, row)) for row in rows if len(row) == len(cells)):
        if (
            row != cells
            and names is None
            and any(a and a == b for a, b in zip(row, cells, strict=True))
        ):
            return True
        if row != cells and names and {row[at] for at in names} & {cells[at] for at in names}:
            return True
    return False


def _by_number(path: Path, lines: Sequence[Header], given: Mapping[str, str]) -> Roles:
    at = {role: int(number) - 1 for role, number in given.items() if number}
    if min(at.values()) < 0:
        raise InputError("--column: columns are numbered from 1.")
    width = max(2, max(at.values()) + 1)
    wide = [it for it in lines if len(it.titles) >= width and not NOTE.match(it.titles[0])]
    names = [column for role, column in at.items() if role in _NAMES]
    if not (wide := [line for line in wide if all(line.titles[it].strip() for it in names)]):
        raise InputError(f"{path}: no row has {counted(width, 'column')}. Check --column.")
    first = max((it for it in wide if it.line == wide[0].line), key=lambda it: len(it.titles))
    titles = [f"column {number}" for number in range(1, len(first.titles) + 1)]
    header = Header(first.line - (not _is_header(path, first, lines, at)), first.separator, titles)
    named = {role: number and titles[at[role]] for role, number in given.items()}
    return find_roles(path, [header], named)._replace(is_by_number=True)


def _is_header(path: Path, first: Header, lines: Sequence[Header], at: Mapping[str, int]) -> bool:
    """If in doubt it is a result. A header that is taken for one shows as a bot, or is refused."""
    with contextlib.suppress(InputError):
        return bool(find_roles(path, [first], {}))
    figures = [at[role] for role in at if role in _OUTCOMES and role != "result"]
    names = [at[role] for role in at if role in _NAMES]
    if not figures or _is_data(first, lines, figures, names):
        return False
    return _has_figures(first, lines, figures)


def _has_figures(first: Header, lines: Sequence[Header], columns: Collection[int]) -> bool:
    """Whether the row after `first` has, in these columns."""
    later = (it for it in lines if it.separator == first.separator and it.line > first.line)
    row = next((it.titles for it in later if len(it.titles) == len(first.titles)), None)
    return bool(row and all(_FIGURE.fullmatch(value_in(row[at])) for at in columns))
