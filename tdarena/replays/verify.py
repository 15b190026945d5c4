"""Checking a stored run against the engine and its seed."""

from collections.abc import Iterator

from tdarena.core.match import Setup
from tdarena.core.records import MatchRecord, Outcome, Transcript
from tdarena.core.replay import Mismatch, Replay
from tdarena.core.settings import seed_hash
from tdarena.replays.stored_game import blame_game, setup_of
from tdarena.store.amendments import COUNT, seal_of_amendment
from tdarena.store.database import Damaged
from tdarena.store.run import Run, seal_of


def discrepancies(run: Run) -> Iterator[str]:
    """What is wrong with the run, if anything."""
    setup, seed = setup_of(run), run.settings.seed
    if seed_hash(seed) != run.fact("seed_hash", str):
        yield "The stored seed is not the one whose hash the run printed."
    yield from run.edits()
    if run.progress.finished_with not in (None, run.count()):
        yield f"The run ended with {run.progress.finished_with:,} matches, and has {run.count():,}."
    try:
        yield from _in_amendments(run)
        yield from _in_records(run, setup)
    except Damaged as damage:
        yield str(damage)


def _in_amendments(run: Run) -> Iterator[str]:
    sealed, made = list(run.sealed_amendments()), run.note(COUNT, int) or 0
    if len(sealed) != made:
        yield f"Amendments: {made:,} made, but {len(sealed):,} stored."
    for (number, text, seal), amendment in zip(sealed, run.amendments(), strict=True):
        if seal != seal_of_amendment(number, text, run.settings.seed):
            yield f"Amendment {number}: it has been edited since it was made."
        for old in amendment.old:
            if not any(_is_record_of(old, record) for record in run.superseded(old.plan)):
                yield f"Amendment {number}: match {old.plan.number}'s old record is not intact."


def _is_record_of(outcome: Outcome, record: MatchRecord) -> bool:
    try:
        moves = Transcript.unpack(record.transcript).digest(outcome.plan.start)
    except ValueError:
        return False
    return record.outcome == outcome and moves == outcome.digest


def _in_records(run: Run, setup: Setup) -> Iterator[str]:
    seed = run.settings.seed
    for record, seal in run.sealed_records():
        try:
            for _ in Replay(setup, seed, record):
                pass
            if seal != seal_of(record, seed):
                raise Mismatch("it has been edited since it was stored")
        except Mismatch as mismatch:
            blame_game(run, record.outcome.plan.number, mismatch)
            yield f"Match {record.outcome.plan.number}: {mismatch}."
