"""From the rows of a table of results to its columns."""

import re
from array import array
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tdarena.ratings.imports.cells import (
    Flags,
    GameCounts,
    Labels,
    Names,
    Places,
    Scores,
    Stages,
    Texts,
)
from tdarena.ratings.imports.roles import Roles
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import NOTE, BadCell, padded, squeezed
from tdarena.support.text import plain

#: Each with its line.
Rows = Iterable[tuple[int, list[str]]]


class Columns:
    """The meaning of every cell in the columns that have a role, a list a column."""

    def __init__(self, path: Path, roles: Roles, rows: Rows) -> None:
        self.path = path
        self.roles = roles
        _, self._separator, self._header = roles.header
        stages = {f"stage {at}": at for at in roles.stages}
        names = Names()
        # Places come first: they fail on a row that holds no result, before it is taken for one.
        self._meanings: dict[str, Mapping[str, Any]] = {
            "place": Places(),
            "score": Scores(self._separator, may_be_blank=False),
            "count": GameCounts(),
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
        self._lines = array("I")
        self._read(rows)
        self._meanings.clear()

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())))

    def line(self, row: int) -> int:
        return self._lines[row]

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")

    def _read(self, rows: Rows) -> None:
        positions, width = self._positions, len(self._header)
        columns = [(self.cells[name], self._meanings[name], at) for name, at in positions.items()]
        # A row for a game may have no cell that must be a number, so a note could pass for one.
        title = self._header[max(positions.values())].strip()
        may_be_other = self.roles.is_duel and re.compile(f"#|```|{re.escape(title)}").search
        for line, row in rows:
            if may_be_other and may_be_other("".join(row)) and self._is_other_row(row, line):
                continue
            try:
                cells = row if len(row) == width else padded(row, self.roles.header)
                values = [meanings[cells[at]] for _, meanings, at in columns]
            except BadCell as problem:
                if self._is_other_row(row, line):
                    continue
                lone = 'this row has only one cell. Remove it, or start a note with "# ".'
                is_lone = sum(map(bool, map(plain, row))) == 1
                raise self.error(line, lone if is_lone else str(problem)) from None
            for (column, _, _), value in zip(columns, values, strict=True):
                column.append(value)
            self._lines.append(line)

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
