"""Results from elsewhere: a table with a row for each seat or each game, JSON lines, or PGN."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tdarena.ratings.imports.columns import Columns
from tdarena.ratings.imports.duels import duels
from tdarena.ratings.imports.headers import roles_in_text
from tdarena.ratings.imports.json_lines import is_json, json_columns
from tdarena.ratings.imports.match import ImportedMatch, Remarks
from tdarena.ratings.imports.pgn import is_pgn, pgn_games
from tdarena.ratings.imports.seats import SeatRows
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import rows_under
from tdarena.support.text import read_text

__all__ = ["ImportedMatch", "Remarks", "read_results"]


def read_results(
    path: Path, columns: Mapping[str, str] = {}, remarks: Remarks | None = None
) -> Iterator[ImportedMatch]:
    """The matches of a file, in order of appearance. `columns` gives a header for each role.

    Whatever is wrong or ambiguous raises `InputError`, perhaps after some matches were yielded.
    `remarks` is complete when the last has been.
    """
    remarks = remarks or Remarks()
    text = read_text(path)
    if is_pgn(path, text):
        if columns:
            raise InputError(f"{path}: a PGN file has no columns. Leave out --column.")
        return pgn_games(path, text, remarks)
    if is_json(text):
        table = json_columns(path, text, columns)
    else:
        roles = roles_in_text(path, text, columns)
        table = Columns(path, roles, rows_under(roles.header, text, path))
    return duels(table, remarks) if table.roles.is_duel else iter(SeatRows(table, remarks))
