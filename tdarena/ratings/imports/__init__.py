"""Results from elsewhere: a table with a row for each seat or each game, JSON lines, or PGN."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tdarena.ratings.imports.columns import Columns
from tdarena.ratings.imports.duels import duels
from tdarena.ratings.imports.headers import roles_in_text
from tdarena.ratings.imports.json_lines import is_json, json_columns
from tdarena.ratings.imports.match import ImportedMatch, Remarks
from tdarena.ratings.imports.pgn import is_pgn, pgn_games
from tdarena.ratings.imports.roles import with_score
from tdarena.ratings.imports.seats import SeatRows
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import rows_under
from tdarena.support.text import read_text

__all__ = ["ImportedMatch", "Remarks", "read_results"]


def read_results(
    path: Path,
    columns: Mapping[str, str] = {},
    remarks: Remarks | None = None,
    *,
    with_scores: bool = False,
) -> Iterator[ImportedMatch]:
    """The matches of a file, in order of appearance. `columns` gives a header for each role.

    Whatever is wrong or ambiguous raises `InputError`, perhaps after some matches were yielded.
    `remarks` is complete when the last has been.
    """
    matches = _matches(path, columns, remarks or Remarks(), with_scores)
    return _scored(path, matches) if with_scores else matches


def _scored(path: Path, matches: Iterator[ImportedMatch]) -> Iterator[ImportedMatch]:
    for number, match in enumerate(matches, 1):
        if not match.scores:
            raise InputError(
                f"{path}: --rate-by score needs a score for each bot, and match {number:,} has "
                "none. Name their column with --column score=HEADER, or with score1 and score2 "
                "if a row is a game; or leave out --rate-by."
            )
        yield match


def _matches(
    path: Path, columns: Mapping[str, str], remarks: Remarks, with_scores: bool
) -> Iterator[ImportedMatch]:
    text = read_text(path)
    if is_pgn(path, text):
        if columns:
            raise InputError(f"{path}: a PGN file has no columns. Leave out --column.")
        return pgn_games(path, text, remarks)
    if is_json(text):
        table = json_columns(path, text, columns, with_scores)
    else:
        roles = roles_in_text(path, text, columns)
        roles = with_score(path, roles, columns) if with_scores else roles
        table = Columns(path, roles, rows_under(roles.header, text, path))
    return duels(table, remarks) if table.roles.is_duel else iter(SeatRows(table, remarks))
