"""`contest season`."""

from pathlib import Path
from typing import Annotated

from tdarena.api import result_types
from tdarena.api.call import Call
from tdarena.api.keywords import checked
from tdarena.config.file import read_for_run, run_name
from tdarena.config.options import Option, Spec
from tdarena.contest.seasons import begin_season
from tdarena.report import rulings
from tdarena.runner.options import MachineOptions
from tdarena.runner.watcher import Watcher
from tdarena.store.contest_writer import public_reason
from tdarena.support.blocking import run_blocking


@checked
def season(
    file: Spec,
    *,
    note: Annotated[str, Option("What has changed, and why. It is published.", "TEXT")],
    out: Annotated[
        Spec | None, Option("The league's folder.  [default: results/NAME]", "RUN")
    ] = None,
    progress: bool | Watcher = False,
) -> result_types.NewSeason:
    """Start a season of a league, with the file's present game, rules, limits and book."""
    note = public_reason(note, is_needed=True, flag="--note")
    with Call(MachineOptions(progress=progress), out) as call:
        folder = call.folder_named(run_name(Path(file)))
        tournament = read_for_run(Path(file), folder, fetches=False)
        begun = run_blocking(begin_season, tournament, folder, note, call.watcher)
    return result_types.NewSeason.told(
        rulings.season_as_data(begun), rulings.describe_season(begun)
    )
