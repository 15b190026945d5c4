"""`tune`."""

import difflib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.api.call import Call
from tdarena.api.fields import Conclusion
from tdarena.api.tournaments import Spec
from tdarena.build.program import check_protocol
from tdarena.config.options import GAME_OPTIONS, Given, for_comparing, take, tournament_of
from tdarena.config.ranges import read_ranges
from tdarena.formats.registry import as_stored
from tdarena.formats.tune import FEWEST_DEALS, TuneOptions, TunePlanner
from tdarena.runner.active_run import ActiveRun, Machines
from tdarena.stats.ranges import ParamRange
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError, suggest
from tdarena.support.text import command_line, counted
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
    from tdarena.report import tuning as report
    from tdarena.versions.params_file import params_file

    with Call(options, _TuneOptions, *GAME_OPTIONS) as call:
        own = take(_TuneOptions, options)
        rivals = [against] if isinstance(against, str | os.PathLike) else against
        bots = specs.from_command_line([os.fspath(it) for it in (bot, *rivals)])
        file = params_file(bots[0]) if own.write else None
        active = _active_run(bots, game, own, options, call)
        tuning = run_blocking(_play, active, bots[0], own.max_minutes, call.machines)
        if file:
            ending, written = _write(tuning, file)
        else:
            ending, written = _how_to_write(tuning, bots[0], active.folder), None
    as_json = report.as_json(tuning, active.folder, active.settings.seed, written)
    return Conclusion.of(
        as_json, report.as_text(tuning, active.folder, ending), call.watcher.warnings
    )


def _active_run(
    bots: list[Bot], game: str, own: _TuneOptions, given: Given, call: Call
) -> ActiveRun:
    ranges = read_ranges(own.param, bots[0].params)
    deals = own.max_deals or (_MOST_DEALS if own.max_minutes else _USUAL_DEALS)
    asked = TuneOptions.of(bots[0].name, ranges, [it.name for it in bots[1:]])
    tournament = tournament_of(
        game, given, format=TunePlanner.format, deals=deals, options=as_stored(asked)
    )
    settings = for_comparing(tournament.settings, given)
    lowest = bots[0].params | {it.name: it.low for it in ranges}
    check_protocol(replace(bots[0], params=lowest), settings)
    tournament = replace(tournament, settings=settings, entrants=bots)
    return ActiveRun(tournament, call.new_folder("tune", settings.game_name), call.watcher)


def _odd_starts(ranges: Sequence[ParamRange], bot: Bot) -> Iterator[str]:
    untuned = [name for name in bot.params if all(name != it.name for it in ranges)]
    for it in ranges:
        first = it.value_at(it.first_place)
        if it.start is None:
            # A param with a default in the bot's code is no slip, so only a near name is offered.
            near = difflib.get_close_matches(
                it.name.casefold(), [name.casefold() for name in untuned]
            )
            hint = f" {suggest(it.name, untuned)}" if near else ""
            yield (
                f"{bot.name} sets no param {it.name}, so the search begins at {first}, and the "
                f"gain is over the bot without it.{hint}"
            )
        elif it.start != first:
            is_between = it.low < it.start < it.high
            hint = f" For floats, write {float(it.low)}..{float(it.high)}." if is_between else ""
            yield (
                f"{bot.name} has {it.name} = {it.start}, which is not among {it.low}..{it.high}, "
                f"so the search begins at {first}. The gain is still over {it.start}.{hint}"
            )


async def _play(active: ActiveRun, bot: Bot, minutes: float | None, machines: Machines) -> "Tuning":
    from tdarena.experiments.tuning import tuning_of
    from tdarena.report.tuning import first_fault

    async with active.opened() as run:
        planner = TunePlanner(active.field, active.options, run)
        for warning in _odd_starts(planner.options.ranges, bot):
            active.watcher.warn(warning)
        name, count = planner.options.bot, counted(len(planner.options.ranges), "param")
        active.watcher.say(f"Tuning {count} of {name} at {run.settings.game_name}.")
        active.watcher.say(f"Run: {active.folder}")
        active.watcher.say(f"Seed: {run.settings.seed}")
        async with active.playing(run, planner, machines) as runner:
            if minutes:
                planner.limit_time(minutes)
            await runner.play()
        run.finish()
    if planner.always_faults:
        raise InputError(
            f"{name} faulted with all {len(planner.faulted):,} sets of params that were tried. "
            f"Mend it, or change the ranges. {first_fault(planner.faulted[0], name, active.folder)}"
        )
    if planner.rival_faults >= planner.searched + len(planner.checks):
        raise InputError(
            "A rival faulted in every deal, so it is no measure of anything. Mend it, or name "
            f"another with --against. To see: {command_line('tdarena', 'standings', active.folder)}"
        )
    return tuning_of(planner, has_chance=active.settings.has_chance)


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
