"""Checking a stored run against the engine and its seed."""

from collections.abc import Iterator

from tdarena.match import Setup
from tdarena.replay import Mismatch, Replay
from tdarena.results.stored_game import blame_game, setup_of
from tdarena.settings import seed_hash
from tdarena.store.database import Damaged
from tdarena.store.run import Run, seal_of


def discrepancies(run: Run) -> Iterator[str]:
    """What is wrong with the run, if anything."""
    setup, seed = setup_of(run), run.settings.seed
    if seed_hash(seed) != run.fact("seed_hash", str):
        yield "The stored seed is not the one whose hash the run printed."
    if run.progress.finished_with not in (None, run.count()):
        yield f"The run ended with {run.progress.finished_with:,} matches, and has {run.count():,}."
    try:
        yield from _in_records(run, setup)
    except Damaged as damage:
        yield str(damage)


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
