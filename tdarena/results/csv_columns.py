"""From the text of a results CSV to its columns: the header, the separator and the rows."""

import csv
import io
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tdarena.errors import InputError
from tdarena.results.csv_cells import BadCell, Faults, Labels, Names, Places, quoted
from tdarena.text import plain, read_text

_NEEDED = ("match", "bot", "place")
_TITLE = re.compile(r"(match|bot|place|deal|seat|team|fault)(?:e?s|id|no|nr|num|number|name)?")
_SEPARATORS = ",;\t|"
#: `#3` is a match and `#REF!` a spreadsheet's error, so a note has a space after its `#`.
_NOTE = re.compile(r"#+(?: |$)|```")
#: The header must be among this many first lines.
_HEAD = 100
#: The characters that are split into cells at a time.
_PIECE = 8192


class Columns:
    """The meaning of every cell in the columns that we know, a list a column."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = read_text(path)
        header_line, self._separator, self._header = self._find_header(text)
        positions = self._find_columns(header_line)
        # Places come first: they fail on a row that holds no result, before it is taken for one.
        self._meanings: dict[str, Mapping[str, Any]] = {
            "place": Places(),
            "bot": Names(),
            "fault": Faults(),
            **{name: Labels(name) for name in ("match", "deal", "seat", "team")},
        }
        self._positions = {name: positions[name] for name in self._meanings if name in positions}
        self.cells: dict[str, list[Any]] = {name: [] for name in self._positions}
        #: Where the header comes again, as it does in files that were joined.
        self.later_headers: list[int] = []
        self._batch_starts: list[int] = []
        self._batch_lines: list[Sequence[int]] = []
        self._read(text, header_line)
        self._meanings.clear()

    def line(self, row: int) -> int:
        batch = bisect_right(self._batch_starts, row) - 1
        return self._batch_lines[batch][row - self._batch_starts[batch]]

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")

    def _find_header(self, text: str) -> tuple[int, str, list[str]]:
        separators, nearest = _SEPARATORS, (0, set[str]())
        for number, line in enumerate(text[: _HEAD * 10_000].split("\n")[:_HEAD], 1):
            if declared := re.fullmatch(r'"?sep=(.)"?[,;\t ]*', line, re.IGNORECASE):
                separators = declared[1].replace('"', "") + _SEPARATORS
                continue
            for separator in separators:
                cells: list[str] = next(_reader([line[:100_000]], separator, strict=False), [])
                found = set(_NEEDED).intersection(map(_column, cells))
                if len(found) == len(_NEEDED):
                    return number, separator, cells
                if len(found) > len(nearest[1]):
                    nearest = number, found
        cure = "Results need the columns match, bot and place, and a row for each seat."
        if not nearest[1]:
            raise InputError(f"{self.path}: there is no header. {cure}")
        missing = " or ".join(f'"{name}"' for name in _NEEDED if name not in nearest[1])
        raise self.error(nearest[0], f"the header has no column {missing}. {cure}")

    def _find_columns(self, line: int) -> dict[str, int]:
        positions = {}
        for name in filter(None, dict.fromkeys(map(_column, self._header))):
            alike = [at for at, cell in enumerate(self._header) if _column(cell) == name]
            alike = [at for at in alike if plain(self._header[at]) == name] or alike
            if len(alike) > 1:
                titles = " and ".join(quoted(self._header[at]) for at in alike)
                raise self.error(line, f"{titles} could each be the {name}. Rename or remove one.")
            positions[name] = alike[0]
        return positions

    def _read(self, text: str, header_line: int) -> None:
        start, line, size = 0, header_line + 1, _PIECE
        for _ in range(header_line):
            start = text.find("\n", start) + 1 or len(text)
        while start < len(text):
            end = text.find("\n", start + size) + 1 or len(text)
            piece = text[start:end]
            lines = range(line, line + piece.count("\n"))
            if not self._take_unquoted(piece, lines) and not self._take_quoted(
                piece, line, is_last=end == len(text)
            ):
                size *= 2
                continue
            start, line, size = end, lines.stop, _PIECE

    def _take_unquoted(self, piece: str, lines: range) -> bool:
        """The quickest way, for lines that have no quotes and each the header's number of cells."""
        if '"' in piece or not piece.endswith("\n"):
            return False
        stride, separator = len(self._header) + 1, self._separator
        cells = piece.replace("\n", f"{separator}\n{separator}").split(separator)
        cells.pop()
        if cells[stride - 1 :: stride] != ["\n"] * len(lines):
            return False
        return self._take_columns([cells[at::stride] for at in self._positions.values()], lines)

    def _take_quoted(self, piece: str, first: int, is_last: bool) -> bool:
        """Take the rows of any piece, or return False if it stops inside a quoted cell."""
        source = io.StringIO(piece)
        reader = _reader(source, self._separator)
        rows, lines = [], [first]
        try:
            for row in reader:
                rows.append(row)
                lines.append(first + reader.line_num)
        except csv.Error:
            if not is_last and not source.read(1):
                return False
            raise self.error(
                lines[-1],
                "a double quote is not closed at the end of its cell, or the cell is far too "
                'long. Close it, and write "" for a quote inside a cell.',
            ) from None
        lines.pop()
        if set(map(len, rows)) == {len(self._header)}:
            columns = [[row[at] for row in rows] for at in self._positions.values()]
            if self._take_columns(columns, array("I", lines)):
                return True
        self._batch_starts.append(len(self.cells["place"]))
        taken = (line for row, line in zip(rows, lines, strict=True) if self._take_row(row, line))
        self._batch_lines.append(array("I", taken))
        return True

    def _take_columns(self, columns: list[list[str]], lines: Sequence[int]) -> bool:
        """Take all these rows if each is a result, and else none."""
        try:
            values = [
                list(map(self._meanings[name].__getitem__, cells))
                for name, cells in zip(self.cells, columns, strict=True)
            ]
        except BadCell:
            return False
        self._batch_starts.append(len(self.cells["place"]))
        self._batch_lines.append(lines)
        for column, more in zip(self.cells.values(), values, strict=True):
            column += more
        return True

    def _take_row(self, row: list[str], line: int) -> bool:
        """Take one row, or return False if it holds no result."""
        width = len(self._header)
        row += [""] * (width - len(row))
        try:
            if any(map(str.strip, row[width:])):
                raise BadCell(
                    f"there are {len(row)} cells, and the header has {width}. Put double quotes "
                    f"around a cell that holds {quoted(self._separator)}."
                )
            values = [self._meanings[name][row[at]] for name, at in self._positions.items()]
        except BadCell as problem:
            filled = [cell for cell in map(plain, row) if cell]
            if all(_column(row[at]) == name for name, at in self._positions.items()):
                self.later_headers.append(line)
            elif filled and not _NOTE.match(filled[0]):
                lone = 'this row has only one cell. Remove it, or start a note with "# ".'
                raise self.error(line, lone if len(filled) == 1 else str(problem)) from None
            return False
        for column, value in zip(self.cells.values(), values, strict=True):
            column.append(value)
        return True


def _column(title: str) -> str | None:
    """The column that a title such as `Match No.` or `bot_name` stands for."""
    found = _TITLE.fullmatch(re.sub(r"[\W_]", "", plain(title)))
    return found[1] if found else None


def _reader(lines: Iterable[str], separator: str, strict: bool = True) -> Any:
    # Unless it is strict, a stray quote swallows the rest of the file without a word.
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)
