"""From the text of a table of results to its columns."""

import csv
import io
from array import array
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tdarena.ratings.imports.cells import Flags, Labels, Names, Places, Scores, Stages, Texts
from tdarena.ratings.imports.roles import find_roles
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import NOTE, UNCLOSED_QUOTE, BadCell, csv_reader, padded, squeezed
from tdarena.support.text import plain

#: The characters that are split into cells at a time.
_PIECE = 8192


class Columns:
    """The meaning of every cell in the columns that have a role, a list a column."""

    def __init__(self, path: Path, text: str, given: Mapping[str, str]) -> None:
        self.path = path
        self.roles = roles = find_roles(path, text, given)
        header_line, self._separator, self._header = roles.header
        stages = {f"stage {at}": at for at in roles.stages}
        names = Names()
        # Places come first: they fail on a row that holds no result, before it is taken for one.
        self._meanings: dict[str, Mapping[str, Any]] = {
            "place": Places(),
            "score": Scores(self._separator, may_be_blank=False),
            **dict.fromkeys(("score1", "score2"), Scores(self._separator, may_be_blank=True)),
            **dict.fromkeys(("bot", "bot1", "bot2", "winner", "loser"), names),
            **dict.fromkeys(("fault", "draw"), Flags()),
            "result": Texts(),
            **{name: Labels(name) for name in ("match", "deal", "seat", "team")},
            **{name: Stages(name) for name in ("round", *stages)},
        }
        positions = roles.at | stages
        self._positions = {name: positions[name] for name in self._meanings if name in positions}
        self.cells: dict[str, list[Any]] = {name: [] for name in self._positions}
        #: Where the header comes again, as it does in files that were joined.
        self.later_headers: list[int] = []
        self._batch_starts: list[int] = []
        self._batch_lines: list[Sequence[int]] = []
        self._read(text, header_line)
        self._meanings.clear()

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())))

    def line(self, row: int) -> int:
        batch = bisect_right(self._batch_starts, row) - 1
        return self._batch_lines[batch][row - self._batch_starts[batch]]

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")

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

    def _may_hide_other_rows(self, piece: str) -> bool:
        """A row for a game may have no cell that must be a number, so a note could pass for one."""
        title = self._header[max(self._positions.values())].strip()
        return self.roles.is_duel and ("#" in piece or "```" in piece or title in piece)

    def _take_unquoted(self, piece: str, lines: range) -> bool:
        """The quickest way, for lines that have no quotes and each the header's number of cells."""
        if '"' in piece or not piece.endswith("\n") or self._may_hide_other_rows(piece):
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
        reader = csv_reader(source, self._separator)
        rows, lines = [], [first]
        try:
            for row in reader:
                rows.append(row)
                lines.append(first + reader.line_num)
        except csv.Error:
            if not is_last and not source.read(1):
                return False
            raise self.error(lines[-1], UNCLOSED_QUOTE) from None
        lines.pop()
        if set(map(len, rows)) == {len(self._header)} and not self._may_hide_other_rows(piece):
            columns = [[row[at] for row in rows] for at in self._positions.values()]
            if self._take_columns(columns, array("I", lines)):
                return True
        self._batch_starts.append(len(self))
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
        self._batch_starts.append(len(self))
        self._batch_lines.append(lines)
        for column, more in zip(self.cells.values(), values, strict=True):
            column += more
        return True

    def _take_row(self, row: list[str], line: int) -> bool:
        """Take one row, or return False if it holds no result."""
        if self.roles.is_duel and self._is_other_row(row, line):
            return False
        try:
            row = padded(row, self.roles.header)
            values = [self._meanings[name][row[at]] for name, at in self._positions.items()]
        except BadCell as problem:
            if self._is_other_row(row, line):
                return False
            lone = 'this row has only one cell. Remove it, or start a note with "# ".'
            is_lone = sum(map(bool, map(plain, row))) == 1
            raise self.error(line, lone if is_lone else str(problem)) from None
        for column, value in zip(self.cells.values(), values, strict=True):
            column.append(value)
        return True

    def _is_other_row(self, row: list[str], line: int) -> bool:
        """Whether it is empty, a note or the header again."""
        first = next(filter(None, map(plain, row)), None)
        if first is None or NOTE.match(first):
            return True
        for at in self.roles.at.values():
            if at >= len(row) or squeezed(row[at]) != squeezed(self._header[at]):
                return False
        self.later_headers.append(line)
        return True
