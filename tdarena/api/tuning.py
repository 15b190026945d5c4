"""`tune`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.api.call import Call
from tdarena.api.fields import Conclusion
from tdarena.api.tournaments import Spec
from tdarena.config.options import GAME_OPTIONS, Given, for_comparing, take, tournament_of
from tdarena.config.ranges import read_ranges
from tdarena.config.tournament import Tournament
from tdarena.formats.registry import as_stored
from tdarena.formats.tune import FEWEST_DEALS, TuneOptions, TunePlanner
from tdarena.stats.ranges import ParamRange
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.support.text import command_line
from tdarena.versions import specs
from tdarena.versions.bot import Bot

if TYPE_CHECKING:
    from tdarena.experiments.tuning import Tuning

_USUAL_DEALS, _MOST_DEALS = 5000, 1_000_000


class _TuneOptions(Struct):
    #: As on the command line, each `NAME=LOW..HIGH`; or as a table of pairs.
    param: str | list[str] | dict[str, Any] = []
    max_deals: Annotated[int, Meta(ge=2 * FEWEST_DEALS, le=_MOST_DEALS)] | None = None
    max_minutes: Annotated[float, Meta(gt=0)] | None = None
    write: bool = False


def tune(
    bot: Spec, *, game: str, against: Spec | Sequence[Spec] = (), **options: Any
) -> Conclusion:
    """Search for the best params of `bot`. The keywords are the options of `tdarena tune`."""
    from tdarena.experiments import tune as search
    from tdarena.report import tuning as report
    from tdarena.versions.params_file import params_file

    with Call(options, _TuneOptions, *GAME_OPTIONS) as call:
        own = take(_TuneOptions, options)
        rivals = [against] if isinstance(against, str | os.PathLike) else against
        bots = specs.from_command_line([os.fspath(it) for it in (bot, *rivals)])
        file = params_file(bots[0]) if own.write else None
        ranges = read_ranges(own.param, bots[0].params)
        experiment = call.experiment(_tournament(bots, ranges, game, own, options), own.max_minutes)
        tuning = run_blocking(search.tune, experiment, bots[0], ranges)
        if file:
            ending, written = _write(tuning, file)
        else:
            ending, written = _how_to_write(tuning, bots[0], experiment.folder), None
    as_json = report.as_json(tuning, experiment.folder, tuning.seed, written)
    return Conclusion.of(
        as_json, report.as_text(tuning, experiment.folder, ending), call.watcher.warnings
    )


def _tournament(
    bots: list[Bot], ranges: Sequence[ParamRange], game: str, own: _TuneOptions, given: Given
) -> Tournament:
    deals = own.max_deals or (_MOST_DEALS if own.max_minutes else _USUAL_DEALS)
    asked = TuneOptions.of(bots[0].name, ranges, [it.name for it in bots[1:]])
    tournament = tournament_of(
        game, given, format=TunePlanner.format, deals=deals, options=as_stored(asked)
    )
    settings = for_comparing(tournament.settings, given)
    return replace(tournament, settings=settings, entrants=bots)


def _write(tuning: "Tuning", file: Path) -> tuple[str, Path | None]:
    """What to say of it, and the file if it was written."""
    from tdarena.versions.params_file import write_params

    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    if not tuning.is_gain:
        return f"{shown} is left as it was, since --write needs a gain.", None
    try:
        write_params(file, tuning.best)
    except (InputError, OSError) as error:
        values = ", ".join(f"{name} = {value}" for name, value in tuning.best.items())
        raise InputError(f"The best params are {values}, but were not written: {error}") from None
    return f"Wrote the best params to {shown}.", shown


def _how_to_write(tuning: "Tuning", bot: Bot, run: Path) -> str:
    from tdarena.versions.params_file import params_file

    try:
        params_file(bot)
    except InputError:
        return ""
    options = command_line("--out", run, "--write")
    return (
        f"To put them in its bot.toml, repeat the command with {options}" if tuning.is_gain else ""
    )
