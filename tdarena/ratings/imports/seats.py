"""Results with a row for each seat of each match."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from operator import le

from tdarena.ratings.imports.cells import BLANK
from tdarena.ratings.imports.columns import Columns
from tdarena.ratings.imports.match import ImportedMatch, Remarks
from tdarena.ratings.imports.places import PlaceReader
from tdarena.ratings.imports.stages import match_numbers
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import quoted

#: Every two seats of a match are compared, so the work grows as the square.
MOST_SEATS = 1000


class SeatRows:
    def __init__(self, columns: Columns, remarks: Remarks) -> None:
        self._columns = columns
        self._remarks = remarks
        matches, stages = match_numbers(columns)
        remarks.reading = f"Read a row for each seat: {columns.roles.listed()}."
        if stages:
            remarks.reading += f" Matches are numbered anew in each {' and '.join(stages)}."
        self._sizes = list(Counter(matches).values())
        self._is_even = len(self._sizes) > 1 and len(set(self._sizes)) == 1
        #: The file's row for each of ours.
        self._rows: Sequence[int] = range(len(matches))
        if not all(map(le, matches, islice(matches, 1, None))):
            self._gather(matches)

    def _gather(self, matches: list[int]) -> None:
        """Bring the rows of each match together."""
        import numpy as np

        order = np.argsort(matches, kind="stable")
        cells = self._columns.cells
        for name, column in cells.items():
            cells[name] = np.array(column, dtype=object)[order].tolist()
        self._rows = memoryview(order.data)

    def __iter__(self) -> Iterator[ImportedMatch]:
        cells = self._columns.cells
        reader = PlaceReader(self._columns.roles, cells, self._sizes, self._error)
        all_bots, all_places = cells["bot"], reader.places(self._remarks)
        deals, seats, all_teams, faults = map(cells.get, ("deal", "seat", "team", "fault"))
        deal_numbers: dict[int, int] = {}
        for match, (start, end) in enumerate(pairwise(accumulate(self._sizes, initial=0))):
            size = end - start
            bots, places = all_bots[start:end], all_places[start:end]
            if size < 2:
                raise self._error(
                    start,
                    "this is the only row of its match. Give each seat a row, with the same "
                    "`match` on each.",
                )
            if size > MOST_SEATS:
                raise self._error(
                    start,
                    f"this match has {size:,} rows, and the limit is {MOST_SEATS:,}. Name the "
                    "column that tells matches apart with --column match=HEADER.",
                )
            if self._columns.later_headers:
                self._check_unbroken(start, end)
            deal = match
            if deals:
                label = deals[start]
                if deals[start:end].count(label) != size:
                    raise self._two_deals(start, deals[start:end])
                deal = deal_numbers.setdefault(
                    ~match if label == BLANK else label, len(deal_numbers)
                )
            teams = all_teams[start:end] if all_teams else None
            if teams and len(set(teams)) == size and BLANK not in teams:
                teams = None
            elif teams:
                teams = self._teams(start, teams, places)
            taken = set(seats[start:end]) if seats else ()
            if len(taken) < size and (taken or len(set(bots)) < size):
                self._check_repeats(start, bots, places, teams)
            faulted = faults[start:end] if faults else [False] * size
            scores = cells["score"][start:end] if "score" in cells else ()
            yield ImportedMatch(deal, bots, places, teams, faulted, scores)

    def _teams(self, start: int, teams: list[int], places: list[float]) -> list[int] | None:
        labels = set(teams)
        if BLANK in labels:
            if len(labels) == 1:
                return None
            raise self._error(
                start + teams.index(BLANK),
                "the team is empty, but other rows of this match have one. Fill it in, with a "
                "team of its own for a bot that played alone.",
            )
        if len(labels) == 1:
            raise self._error(
                start,
                "every row of this match has the same team. Give each side its own, or leave "
                "the team empty if everyone played alone.",
            )
        for seat, team in enumerate(teams):
            mate = teams.index(team)
            if places[seat] != places[mate]:
                raise self._error(
                    start + seat,
                    f"the place is {places[seat]:g}, but the team-mate on line "
                    f"{self._line(start + mate)} has {places[mate]:g}. Give a team one place, or "
                    "remove the team column if everyone played alone.",
                )
        return teams

    def _check_repeats(
        self, start: int, bots: list[str], places: list[float], teams: list[int] | None
    ) -> None:
        """A bot can hold several seats, so tell those from a row that was pasted twice."""
        cells, end = self._columns.cells, start + len(bots)
        seats = cells["seat"][start:end] if "seat" in cells else [BLANK] * len(bots)
        for at, seat in enumerate(seats):
            if seat != BLANK and (first := seats.index(seat)) < at:
                raise self._error(
                    start + at,
                    f"this seat of this match is already on line {self._line(start + first)}. "
                    "Remove the repeated row, or correct its seat or its match.",
                )
        labels = cells["team"][start:end] if "team" in cells else [BLANK] * len(bots)
        rows = list(zip(bots, places, seats, labels, strict=True))
        # A stray copy would make this match longer than the others, unless all rows are copied.
        if self._is_even and math.gcd(*Counter(rows).values()) == 1:
            return
        for at, row in enumerate(rows):
            is_whole_team = teams and rows.count(row) == teams.count(teams[at])
            if (first := rows.index(row)) < at and not is_whole_team:
                raise self._error(
                    start + at,
                    f"this repeats line {self._line(start + first)}. Remove it or, if "
                    f"{quoted(bots[at])} held two seats, add a seat column that tells them apart.",
                )

    def _check_unbroken(self, start: int, end: int) -> None:
        headers = self._columns.later_headers
        after = bisect(headers, self._line(start))
        if after < len(headers) and headers[after] < self._line(end - 1):
            raise self._error(
                end - 1,
                f"this match is also on line {self._line(start)}, above the header on line "
                f"{headers[after]}. If files were joined, give their matches different numbers; "
                "if it is one match, remove that header.",
            )

    def _two_deals(self, start: int, deals: list[int]) -> InputError:
        other = next(at for at, deal in enumerate(deals) if deal != deals[0])
        return self._error(
            start + other,
            f"the deal is not the one that this match has on line {self._line(start)}. Put the "
            "same deal on all its rows, and give each match a number that no other has.",
        )

    def _line(self, row: int) -> int:
        return self._columns.line(self._rows[row])

    def _error(self, row: int, message: str) -> InputError:
        return self._columns.error(self._line(row), message)
