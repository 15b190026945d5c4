"""Keeping matches apart when their numbers start again in each round, season or the like."""

from collections import Counter, defaultdict
from itertools import accumulate, count, groupby, islice
from operator import le

from tdarena.ratings.imports.cells import BLANK
from tdarena.ratings.imports.columns import Columns
from tdarena.support.spreadsheet import quoted


def match_numbers(columns: Columns) -> tuple[list[int], list[str]]:
    """Each row's match, from 0 in order of appearance; and the titles of the columns that helped.

    A `round` may also be the one in which a bot went out. So a column parts the rows of one
    number only if that leaves two whole matches somewhere.
    """
    cells, roles = columns.cells, columns.roles
    matches, used = cells.pop("match"), []
    if "round" in cells:
        matches = _numbered(matches, cells.pop("round"))
    for at in roles.stages:
        parted = _numbered(matches, cells.pop(f"stage {at}"))
        if matches and max(parted) > max(matches) and _has_two_whole(columns, matches, parted):
            matches = parted
            used.append(quoted(roles.header.titles[at].strip()))
    if not all(map(le, matches, islice(matches, 1, None))) and "place" in cells:
        _refuse_numbers_that_return(columns, matches)
    return matches, used


def _numbered(matches: list[int], stages: list[int]) -> list[int]:
    filled = accumulate(stages, _or_above)
    numbers: defaultdict[tuple[int, int], int] = defaultdict(count().__next__)
    return list(map(numbers.__getitem__, zip(matches, filled, strict=True)))


def _or_above(above: int, stage: int) -> int:
    """A merged cell is saved on its first row only."""
    return above if stage == BLANK else stage


def _has_two_whole(columns: Columns, matches: list[int], parts: list[int]) -> bool:
    """Whether a match has two parts that each have several rows and, if there are places, a 1."""
    sizes, places = Counter(parts), columns.cells.get("place") or [1] * len(parts)
    rows = zip(matches, parts, places, strict=True)
    whole = {part: match for match, part, place in rows if place <= 1.5 and sizes[part] > 1}
    return len(set(whole.values())) < len(whole)


def _refuse_numbers_that_return(columns: Columns, matches: list[int]) -> None:
    """If every block of rows is a whole match, two blocks of one number are hardly one match."""
    if columns.later_headers or columns.cells.keys() & {"seat", "team"}:
        return  # these show such a mistake more exactly
    places, starts, again, start = columns.cells["place"], dict[int, int](), None, 0
    for match, rows in groupby(matches):
        end = start + len(list(rows))
        if end - start < 2 or min(places[start:end]) > 1.5:
            return
        if starts.setdefault(match, start) != start and again is None:
            again = start
        start = end
    if again is not None:
        raise columns.error(
            columns.line(again),
            f"a match of this number, with a winner of its own, is on line "
            f"{columns.line(starts[matches[again]])}. If numbers start again, name the column "
            "that tells them apart with --column round=HEADER; if rows are repeated, remove them; "
            "if it is one match, put its rows together.",
        )
