"""Checking and building everything that a run needs, with nothing played or kept."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tdarena.config.tournament import Tournament
from tdarena.runner.active_run import ActiveRun
from tdarena.runner.entrants import scratch_folder
from tdarena.runner.watcher import Watcher
from tdarena.store import database
from tdarena.store.run import Run


class Obstacle(NamedTuple):
    """Why an entrant cannot play."""

    name: str
    reason: str
    #: What its build said.
    log: str


class DryRun(NamedTuple):
    folder: Path
    ready: tuple[str, ...]
    unplayable: list[Obstacle]
    #: Of the whole run, why there may be more, and how many the folder holds already.
    matches: int
    beyond_count: str
    stored: int
    warnings: list[str]


async def dry_run(
    tournament: Tournament, folder: Path, watcher: Watcher, redo: Sequence[str] = ()
) -> DryRun:
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        run = stack.enter_context(Run(folder)) if (folder / database.FILE).exists() else None
        active = ActiveRun(tournament, scratch / "run", watcher)
        active.folder.mkdir()
        await active.make_ready(run, redo, stack)
        active.announce()
        return DryRun(
            folder,
            active.field.bots,
            [Obstacle(error.bot, error.reason, error.log) for error in active.entrants.unplayable],
            active.planned,
            active.planner_type.beyond_count,
            run.count() if run else 0,
            watcher.warnings,
        )
