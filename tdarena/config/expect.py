"""Reading the `[expect]` table."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from tdarena.ratings.expect import Expectation
from tdarena.ratings.grades import Graded, Grading
from tdarena.submissions.listing import Listing
from tdarena.submissions.submission import Submission
from tdarena.support.errors import InputError, check_is_bot
from tdarena.support.text import one_line, plain
from tdarena.support.toml_keys import Place, fill
from tdarena.versions.bot import Bot

#: The key that stands for every entrant.
EVERYONE = "*"


def read_expectations(
    table: Mapping[str, Any], names: Sequence[str], place: Place
) -> dict[str, list[Expectation]]:
    """Each key's thresholds. Those of `EVERYONE` all have names."""
    expected = {}
    for key, given in table.items():
        spot = place(key)
        if key != EVERYONE:
            check_is_bot(key, names, spot)
        tables = given if isinstance(given, list) else [given]
        if not tables or not all(isinstance(keys, dict) for keys in tables):
            raise InputError(
                f'{spot} must be a table, such as {{ above = "greedy", by = 50 }}, or a list of '
                "them."
            )
        rivals = [name for name in names if name != key]
        expected[key] = [_threshold(keys, rivals, spot) for keys in tables]
    if EVERYONE in expected:
        expected[EVERYONE] = _named(expected[EVERYONE], place(EVERYONE))
    return expected


def grading_of(
    thresholds: list[Expectation],
    entrants: Sequence[Bot | Submission],
    listing: Listing | None,
    house: Sequence[str],
) -> Grading:
    """Everyone on the roster; or else the submissions; or else all but the bots to be beaten."""
    if listing and listing.people:
        absent = set(listing.absent)
        return Grading(
            thresholds,
            [Graded(p.id, p.name, p not in absent) for p in listing.people if p.name not in house],
        )
    rivals = {
        name for threshold in thresholds for name in (threshold.above, threshold.against, *house)
    }
    entries = [entrant for entrant in entrants if not entrant.is_trusted]
    names = sorted(entrant.name for entrant in entries or entrants if entrant.name not in rivals)
    return Grading(thresholds, [Graded(name, name) for name in names])


def _threshold(given: dict[str, Any], rivals: list[str], spot: str) -> Expectation:
    threshold = fill(Expectation, given, lambda key: f"{spot}.{key}")
    for key, rival in (("above", threshold.above), ("against", threshold.against)):
        if rival is not None:
            check_is_bot(rival, rivals, f"{spot}.{key}")
    if threshold.against is not None and threshold.wins is None:
        raise InputError(f"{spot}.against needs wins, a share such as 0.6.")
    if threshold.above is None and (
        given.keys() & {"by", "by_score"}
        or (threshold.wins is None and threshold.max_faults is None)
    ):
        raise InputError(f'{spot} needs above = "ANOTHER BOT", wins = 0.6 or max_faults.')
    return threshold


def _named(thresholds: list[Expectation], spot: str) -> list[Expectation]:
    named = [
        replace(threshold, name=threshold.name or f"threshold {number}")
        for number, threshold in enumerate(thresholds, 1)
    ]
    names = [plain(threshold.name) for threshold in named]
    if len(set(names)) < len(names) or any(
        threshold.name != one_line(threshold.name, 40) for threshold in named
    ):
        raise InputError(f"{spot}: give each threshold a short name of its own.")
    return named
