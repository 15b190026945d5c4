"""Tables as spreadsheets save them: the separator, the header, and what a cell stands for."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tdarena.support.errors import InputError
from tdarena.support.text import one_line, plain

#: What spreadsheets and data frames write for an empty cell.
NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null", "\\n"})
#: `#3` is a label and `#REF!` a spreadsheet's error, so a note has a space after its `#`.
NOTE = re.compile(r"#+(?: |$)|```")

_SEPARATORS = ",;\t|"
#: The header must be among this many first lines.
_HEAD = 100
_RISKY = re.compile(r"'*[=+\-@＝＋－＠\s]|.*\s\Z", re.DOTALL)
_WHOLE = re.compile(r"0*(\d+)(?:[.,]0+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[, '’]\d{3})+")
_ROUNDED = re.compile(r"(\d)(?:[.,](\d+))?e\+(\d{1,3})")


class BadCell(Exception):
    """What is wrong with a cell, and the cure."""


class Header(NamedTuple):
    line: int
    separator: str
    titles: list[str]


def possible_headers(text: str) -> Iterator[Header]:
    """Each of the first lines, split in each usual way. Titles may stand above the header."""
    separators = _SEPARATORS
    for number, line in enumerate(text[: _HEAD * 10_000].split("\n")[:_HEAD], 1):
        if declared := re.fullmatch(r'"?sep=(.)"?[,;\t ]*', line, re.IGNORECASE):
            separators = declared[1].replace('"', "") + _SEPARATORS
            continue
        for separator in separators:
            cells: list[str] = next(_reader([line[:100_000]], separator, strict=False), [])
            yield Header(number, separator, cells)


def _reader(lines: Iterable[str], separator: str, strict: bool = True) -> Any:
    # Unless it is strict, a stray quote swallows the rest of the file without a word.
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def rows_under(header: Header, text: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    lines = (found[0] for found in re.finditer(".*\n|.+", text))
    reader, line = _reader(islice(lines, header.line, None), header.separator), header.line + 1
    try:
        for row in reader:
            yield line, row
            line = header.line + 1 + reader.line_num
    except csv.Error:
        raise InputError(
            f"{path}, line {line}: a double quote is not closed at the end of its cell, or the "
            'cell is far too long. Close it, and write "" for a quote inside a cell.'
        ) from None


def padded(row: list[str], header: Header) -> list[str]:
    """`row` with a cell for each title."""
    width = len(header.titles)
    if any(map(str.strip, row[width:])):
        raise BadCell(
            f"there are {len(row)} cells, and the header has {width}. Put double quotes around a "
            f"cell that holds {quoted(header.separator)}."
        )
    return row + [""] * (width - len(row))


def squeezed(title: str) -> str:
    """`Match No.` and `match_no` are both `matchno`."""
    return re.sub(r"[\W_]", "", plain(title))


def quoted(text: str) -> str:
    return f'"{one_line(text, 60)}"'


def described(cell: str) -> str:
    return quoted(cell) if cell.strip() else "an empty cell"


def spreadsheet_safe(name: str) -> str:
    """`name` as a cell that no spreadsheet runs as a formula, and that reads back as `name`."""
    return "'" + name if _RISKY.match(name) else name


def name_in(cell: str) -> str:
    """The reverse of `spreadsheet_safe`."""
    name = cell.lstrip()
    return name[1:] if name.startswith("'") and _RISKY.match(name[1:]) else name.rstrip()


def value_in(cell: str) -> str:
    """`plain`, and without the marks that make a spreadsheet keep a number as text."""
    text = plain(cell).removeprefix("'")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if found := _ROUNDED.fullmatch(text):
        digits, point = found[1] + (found[2] or ""), int(found[3]) + 1
        if point <= len(digits):  # an exponent that has cost no digit
            return f"{digits[:point]}.{digits[point:]}".rstrip("0").rstrip(".")
    return text


def label_in(cell: str, column: str) -> str:
    """One spelling for `7`, `007` and `7.0`, and the empty one for `NOTHING`."""
    text = value_in(cell)
    if text in NOTHING:
        return ""
    if _GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    if _ROUNDED.fullmatch(text):
        raise BadCell(
            f"the {column} {quoted(cell)} looks like a long number that a spreadsheet has "
            "rounded. Format the column as text, and save it again from the original."
        )
    # 1.000 may be a thousand, so it is left as a label of its own.
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole and not text.endswith(".000") else text
