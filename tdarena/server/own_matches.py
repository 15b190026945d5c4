"""Finding a match, of the ladder or of a spar, that an entrant may see from one of its seats."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tdarena.core.records import MatchRecord
from tdarena.server.errors import HttpError
from tdarena.server.replayer import SeatOfMatch
from tdarena.server.spars import ASKER, Spars, spar_folder
from tdarena.store import database
from tdarena.store.contest_writer import reading_record
from tdarena.store.run import Run

_UNKNOWN = "You had no such seat in such a match."


class OwnMatch(NamedTuple):
    #: The league in the match's season, or the spar's own run.
    run: Run
    season: int
    record: MatchRecord


def own_match(folder: Path, wanted: SeatOfMatch) -> contextlib.AbstractContextManager[OwnMatch]:
    if wanted.spar is None:
        return _of_ladder(folder, wanted.entrant, wanted.match, wanted.seat)
    return _of_spar(folder, wanted.entrant, wanted.spar, wanted.match, wanted.seat)


@contextlib.contextmanager
def _of_ladder(folder: Path, entrant: str, number: int, seat: int) -> Iterator[OwnMatch]:
    """No later version ever gets its deal, so it may be shown before the other rotations."""
    with Run.with_match(folder, number) as run:
        name, record = run.contest.entrant_with_id(entrant).name, _record(run, number, seat)
        bot = record.outcome.plan.bots[seat]
        if not any((entry.name, entry.owner) == (bot, name) for entry in run.entries):
            raise HttpError(404, _UNKNOWN)
        yield OwnMatch(run, run.settings.season, record)


@contextlib.contextmanager
def _of_spar(folder: Path, entrant: str, id: str, number: int, seat: int) -> Iterator[OwnMatch]:
    with spar_run(folder, entrant, id) as (run, season):
        record = _record(run, number, seat)
        if record.outcome.plan.bots[seat] != asker_in(run):
            raise HttpError(404, _UNKNOWN)
        yield OwnMatch(run, season, record)


@contextlib.contextmanager
def spar_run(folder: Path, entrant: str, id: str) -> Iterator[tuple[Run, int]]:
    """With the season that it was played in."""
    with reading_record(folder) as contest:
        spar = Spars(contest.database).with_id(id)
    if not (spar and spar.entrant == entrant and spar.result):
        raise HttpError(404, "You have played no such spar.")
    if not (spar_folder(folder, id) / database.FILE).exists():
        raise HttpError(404, "That spar's matches are no longer kept.")
    with Run(spar_folder(folder, id)) as run:
        yield run, spar.result.season


def asker_in(spar: Run) -> str:
    return spar.note(ASKER, str) or ""


def _record(run: Run, number: int, seat: int) -> MatchRecord:
    found = [record for record, _ in run.sealed_records("WHERE number = ?", number)]
    if not found or seat >= run.settings.players:
        raise HttpError(404, _UNKNOWN)
    return found[0]
