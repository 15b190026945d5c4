"""What the cells of a results CSV mean.

Each column has a dictionary from a cell's text to its meaning, which works a spelling out the
first time that it is asked. A large file repeats few spellings, so most cells cost one look-up.
"""

import re
import unicodedata
from itertools import count

from tdarena.text import one_line, plain

#: The label of an empty cell.
BLANK = -1

_NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null", "\\n"})
_NO_FAULT = _NOTHING | {"0", "false", "no", "n", "f", "ok"}
_RISKY = re.compile(r"'*[=+\-@＝＋－＠\s]|.*\s\Z", re.DOTALL)
_WHOLE = re.compile(r"0*(\d+)(?:[.,]0+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[, '’]\d{3})+")
_ROUNDED = re.compile(r"(\d)(?:[.,](\d+))?e\+(\d{1,3})")
_PLACE = re.compile(
    r"(?:[#=+]|t-?)? ?(\d{1,6})(?:[.,](?:(5)0*|0*))? ?(?:st|nd|rd|th|o|a|°)?(?: place)?=?"
)


class BadCell(Exception):
    """What is wrong with a cell, and the cure."""


def spreadsheet_safe(name: str) -> str:
    """`name` as a cell that no spreadsheet runs as a formula, and that reads back as `name`."""
    return "'" + name if _RISKY.match(name) else name


def quoted(text: str) -> str:
    return f'"{one_line(text, 60)}"'


def _described(cell: str) -> str:
    return quoted(cell) if cell.strip() else "an empty cell"


def _value(cell: str) -> str:
    """`plain`, and without the marks that make a spreadsheet keep a number as text."""
    text = plain(cell).removeprefix("'")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if found := _ROUNDED.fullmatch(text):
        digits, point = found[1] + (found[2] or ""), int(found[3]) + 1
        if point <= len(digits):  # an exponent that has cost no digit
            return f"{digits[:point]}.{digits[point:]}".rstrip("0").rstrip(".")
    return text


class Labels(dict[str, int]):
    """Numbers from 0 for a column's labels, in order of appearance. `7` and `7.0` are one."""

    def __init__(self, column: str) -> None:
        self.column = column
        self._next = count().__next__

    def __missing__(self, cell: str) -> int:
        is_plain_number = cell.isdigit() and cell.isascii() and cell[0] != "0"
        if is_plain_number:
            number = self._next()
        elif (label := self._usual(cell)) in self:
            number = self[label]
        else:
            number = self[label] = self._next() if label else BLANK
        self[cell] = number
        return number

    def _usual(self, cell: str) -> str:
        text = _value(cell)
        if text in _NOTHING:
            if self.column == "match":
                raise BadCell(
                    f"{_described(cell)} is not a match. Name the match on every row, with no "
                    "merged cells."
                )
            return ""
        if _GROUPED.fullmatch(text):
            return re.sub(r"\D", "", text)
        if _ROUNDED.fullmatch(text):
            raise BadCell(
                f"the {self.column} {quoted(cell)} looks like a long number that a spreadsheet "
                "has rounded. Format the column as text, and save it again from the original."
            )
        # 1.000 may be a thousand, so it is left as a label of its own.
        whole = _WHOLE.fullmatch(text)
        return whole[1] if whole and not text.endswith(".000") else text


class Names(dict[str, str]):
    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def __missing__(self, cell: str) -> str:
        name = cell.lstrip()
        name = name[1:] if name.startswith("'") and _RISKY.match(name[1:]) else name.rstrip()
        if not plain(name):
            raise BadCell("the bot is empty. Name it, or remove the row.")
        first = self._spellings.setdefault(plain(name), name)
        if _as_seen(first) != _as_seen(name):
            raise BadCell(
                f"the bot {quoted(name)} differs from the earlier {quoted(first)} only in "
                "case or form. Spell them alike if they are one bot, or else rename one."
            )
        self[cell] = first
        return first


def _as_seen(name: str) -> str:
    """Alike for spellings that no reader could tell apart."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ")


class Places(dict[str, float]):
    def __missing__(self, cell: str) -> float:
        found = _PLACE.fullmatch(_value(cell))
        if not found or not int(found[1]):
            raise BadCell(
                f"{_described(cell)} is not a place. Write 1 for "
                "the winner, 2 for the next and so on, with the same number for a tie."
            )
        self[cell] = place = int(found[1]) + (0.5 if found[2] else 0.0)
        return place


class Faults(dict[str, bool]):
    def __missing__(self, cell: str) -> bool:
        text = _value(cell)
        self[cell] = faulted = re.sub(r"^0[.,]0*$", "0", text) not in _NO_FAULT
        return faulted
