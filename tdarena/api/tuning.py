"""`tune`."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from tdarena.api.call import Call
from tdarena.api.keywords import takes
from tdarena.api.result_types import Tuned
from tdarena.config.flags import for_comparing, tournament_of
from tdarena.config.options import as_list
from tdarena.config.ranges import read_ranges
from tdarena.config.tournament import Tournament
from tdarena.experiments import tune as search
from tdarena.experiments.requests import MOST_TUNING_DEALS, USUAL_TUNING_DEALS, TuneRequest
from tdarena.experiments.tuning import Tuning
from tdarena.formats.registry import as_stored
from tdarena.formats.tune import TuneOptions, TunePlanner
from tdarena.protocols.uci_options import EngineOptions
from tdarena.report import tuning as report
from tdarena.stats.ranges import ParamRange
from tdarena.store import database
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.support.text import command_line
from tdarena.versions import specs
from tdarena.versions.bot import Bot
from tdarena.versions.params_file import params_file, write_params


@takes(TuneRequest)
def tune(request: TuneRequest) -> Tuned:
    """Search for the params with which a bot plays best."""
    with Call(request, request.out) as call:
        bots = specs.from_command_line(
            [os.fspath(request.bot), *as_list(request.against)], single=1
        )
        file = params_file(bots[0]) if request.write else None
        ranges = read_ranges(request.param, bots[0].params, _engine_options(bots[0], request))
        experiment = call.experiment(_tournament(bots, ranges, request), request)
        tuning = run_blocking(search.tune, experiment, bots[0], ranges)
        if file:
            ending, written = _write(tuning, file)
        else:
            ending, written = _how_to_write(tuning, bots[0], experiment.folder), None
    as_data = report.as_data(tuning, experiment.folder, tuning.seed, written)
    return Tuned.told(
        as_data, report.as_text(tuning, experiment.folder, ending), call.watcher.warnings
    )


def _engine_options(bot: Bot, request: TuneRequest) -> EngineOptions | None:
    if bot.protocol != "uci":
        return None
    if request.out is not None and (Path(request.out) / database.FILE).is_file():
        with Run(Path(request.out)) as run:
            if not run.settings.has_chess_customs:
                return None  # an earlier release began it, which knew no engine's defaults
    tournament = replace(tournament_of(request.game, request), entrants=[bot])
    return run_blocking(search.declared_options, tournament)


def _tournament(bots: list[Bot], ranges: Sequence[ParamRange], request: TuneRequest) -> Tournament:
    deals = request.max_deals or (MOST_TUNING_DEALS if request.max_minutes else USUAL_TUNING_DEALS)
    asked = TuneOptions.of(bots[0].name, ranges, [rival.name for rival in bots[1:]])
    tournament = tournament_of(
        request.game, request, format=TunePlanner.format, deals=deals, options=as_stored(asked)
    )
    settings = for_comparing(tournament.settings, request)
    return replace(tournament, settings=settings, entrants=bots)


def _write(tuning: Tuning, file: Path) -> tuple[str, Path | None]:
    """What to say of it, and the file if it was written."""
    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    if not tuning.is_gain:
        return f"{shown} is left as it was, since --write needs a gain.", None
    try:
        write_params(file, tuning.best)
    except (InputError, OSError) as error:
        values = ", ".join(f"{name} = {value}" for name, value in tuning.best.items())
        raise InputError(f"The best params are {values}, but were not written: {error}") from None
    return f"Wrote the best params to {shown}.", shown


def _how_to_write(tuning: Tuning, bot: Bot, run: Path) -> str:
    try:
        params_file(bot)
    except InputError:
        return ""
    options = command_line("--out", run, "--write")
    return (
        f"To put them in its bot.toml, repeat the command with {options}" if tuning.is_gain else ""
    )
