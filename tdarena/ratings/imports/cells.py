"""What the cells of a table of results mean.

Each column has a dictionary from a cell's text to its meaning, which works a spelling out the
first time that it is asked. A large file repeats few spellings, so most cells cost one look-up.
"""

import math
import re
import unicodedata
from itertools import count

from tdarena.support.spreadsheet import (
    NOTHING,
    BadCell,
    described,
    label_in,
    name_in,
    quoted,
    value_in,
)
from tdarena.support.text import plain

#: The label of an empty cell.
BLANK = -1
#: The place of a bot that did not finish, which is behind any that can be written.
LAST = 2e6

_NO = NOTHING | {"0", "false", "no", "n", "f", "ok"}
_PLACE = re.compile(
    r"(?:[#=+]|t-?)? ?(\d{1,6})(?:[.,](?:(5)0*|0*))? ?(?:st|nd|rd|th|o|a|°)?(?: place)?=?"
)
_UNFINISHED = re.compile(
    r"dn[fsq]|ds?q|nc|ret\.?|wd|did not (finish|start)|disqualified|forfeit(ed)?|retired|withdrawn"
)
_SCORE = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,3})?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_SHARES = {
    **dict.fromkeys(("true", "t", "yes", "y", "w", "win", "won"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "l", "loss", "lose", "lost"), 0.0),
    **dict.fromkeys(("d", "draw", "tie", "1/2", "1⁄2"), 0.5),
}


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
        label = label_in(cell, self.column)
        if not label and self.column == "match":
            raise BadCell(
                f"{described(cell)} is not a match. Name the match on every row, with no merged "
                "cells."
            )
        return label


class Stages(Labels):
    """Labels of a column that may play no part, so that no cell of it is an error."""

    def _usual(self, cell: str) -> str:
        try:
            return super()._usual(cell)
        except BadCell:
            return value_in(cell)


class Names(dict[str, str]):
    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def __missing__(self, cell: str) -> str:
        name = name_in(cell)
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
        text = value_in(cell)
        if found := _PLACE.fullmatch(text):
            place = int(found[1]) + (0.5 if found[2] else 0.0)
        elif _UNFINISHED.fullmatch(text):
            place = LAST
        else:
            raise BadCell(not_a_place(described(cell)))
        self[cell] = place
        return place


def not_a_place(what: str) -> str:
    return (
        f"{what} is not a place. Write 1 for the winner, 2 for the next and so on, with the same "
        "number for a tie, and DNF for a bot that did not finish."
    )


class Scores(dict[str, float | None]):
    """None for a game that was not played. Words such as `win` and `true` are shares of a point."""

    def __init__(self, separator: str, may_be_blank: bool) -> None:
        self._may_be_blank = may_be_blank
        # Where a point parts thousands, spreadsheets do not part cells with commas.
        self._thousands = "," if separator == "," else ",."
        #: A cell such as 1,200, and whether there is one such as 950.
        self._doubtful = ""
        self._has_others = False

    def __missing__(self, cell: str) -> float | None:
        self[cell] = score = self._score(cell, value_in(cell).replace("−", "-"))
        return score

    def _score(self, cell: str, text: str) -> float | None:
        if text in NOTHING and self._may_be_blank:
            return None
        if _UNFINISHED.fullmatch(text):
            return -math.inf
        if text in _SHARES:
            return _SHARES[text]
        if doubtful := _THOUSANDS.fullmatch(text):
            self._doubtful = cell if doubtful[1] in self._thousands else self._doubtful
        elif grouped := _GROUPS.fullmatch(text):
            text = text.replace(grouped[1], "")
        if not _SCORE.fullmatch(text):
            raise BadCell(f"{described(cell)} is not a score. Write a number.")
        # Read as a fraction, 1,200 keeps its order with 3,400, but not with 950.
        self._has_others |= not doubtful and not re.search(r"[.,]|^[+-]?[01]$", text)
        if self._doubtful and self._has_others:
            raise BadCell(
                f"the score {quoted(self._doubtful)} may be thousands or a "
                "fraction, and others are whole. Save the scores with no thousands separator, or "
                "all with decimals."
            )
        return float(text.replace(",", "."))


class GameCounts(dict[str, int]):
    def __missing__(self, cell: str) -> int:
        text = re.sub(
            r"^([1-9]\d{0,2})\.(\d{3})$", "?", value_in(cell)
        )  # a thousand, or a fraction
        if not re.fullmatch(r"\d{1,18}", label := label_in(text, "count")):
            raise BadCell(
                f"{described(cell)} is not a count of games. Write a whole number with no "
                "separator, or leave that column out with --column count=."
            )
        self[cell] = int(label)
        return self[cell]


class Flags(dict[str, bool]):
    def __missing__(self, cell: str) -> bool:
        self[cell] = is_set = re.sub(r"^0[.,]0*$", "0", value_in(cell)) not in _NO
        return is_set


class Texts(dict[str, str]):
    """Cells whose meaning depends on the rest of their row."""

    def __missing__(self, cell: str) -> str:
        self[cell] = cell
        return cell
