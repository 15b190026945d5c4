"""From a column of places, ranks or scores to places that count from 1."""

from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any

from tdarena.ratings.imports.cells import LAST, not_a_place
from tdarena.ratings.imports.match import Remarks
from tdarena.ratings.imports.roles import Roles
from tdarena.support.errors import InputError


class PlaceReader:
    """The rows of each match are together in `cells`, and `sizes` counts them."""

    def __init__(
        self,
        roles: Roles,
        cells: Mapping[str, list[Any]],
        sizes: list[int],
        error: Callable[[int, str], InputError],
    ) -> None:
        self._roles = roles
        self._column: list[float] = cells["place" if "place" in cells else "score"]
        self._sizes = sizes
        self._error = error

    def places(self, remarks: Remarks) -> list[float]:
        column = self._column
        if "place" not in self._roles.at:
            remarks.reading += " The highest score wins."
            return [place for _, scores in self._matches(everyone=True) for place in _by(scores)]
        spelled = set(column)
        if LAST in spelled:
            remarks.reading += " A bot that did not finish is last."
        first = 0 if min(spelled, default=1) < 1 else 1
        worst = max(spelled - {LAST}, default=0)
        if "place" not in self._roles.given and worst >= min(self._sizes, default=0) + first:
            self._doubt_points(first, remarks)
        if first == 1:
            return column
        self._check_from_zero()
        remarks.reading += " Places count from 0, which is the winner's."
        return [place + 1 for place in column]

    def _matches(self, everyone: bool = False) -> Iterator[tuple[int, list[float]]]:
        """Each match's first row and its values, but for a match that nobody finished."""
        for start, end in pairwise(accumulate(self._sizes, initial=0)):
            values = self._column[start:end]
            if everyone or (len(values) > 1 and min(values) < LAST):
                yield start, values

    def _doubt_points(self, first: int, remarks: Remarks) -> None:
        """Places beyond a match's size are points, or else rows were left out of the file."""
        matches = beyond = won = 0
        examples: dict[bool, tuple[int, list[float]]] = {}
        for start, places in self._matches():
            matches += 1
            won += min(places) <= first + 0.5
            if max(place for place in places if place < LAST) >= len(places) + first:
                beyond += 1
                examples.setdefault(min(places) > len(places), (start, places))
        if not examples or not (first == 0 or not won or True in examples or beyond > matches / 2):
            return
        start, places = examples.get(True) or examples[False]
        shown = [f"{place:g}" for place in places if place < LAST][:4]
        doubt = self._error(
            start,
            f"places of {' and '.join(shown)} in a match of {len(places)} look like points. If "
            f"the highest wins, use {self._roles.option('score', in_place_of='place')}; if the "
            f"lowest does, {self._roles.option('place', in_place_of='place')}.",
        )
        if first == 0 or not won or min(places) > 4 * len(places):
            raise doubt
        remarks.warnings.append(str(doubt))

    def _check_from_zero(self) -> None:
        """In some files 0 stands for no place at all, and in others for no points."""
        if "place" in self._roles.given or all(min(places) == 0 for _, places in self._matches()):
            return
        row = next(row for row, place in enumerate(self._column) if place < 1)
        raise self._error(
            row,
            f"{not_a_place(f'{self._column[row]:g}')} Places may count from 0 only if they do in "
            f"every match. For points, use {self._roles.option('score', in_place_of='place')}.",
        )


def _by(scores: list[float]) -> list[float]:
    best_first = sorted(scores, reverse=True)
    return [best_first.index(score) + 1.0 for score in scores]
