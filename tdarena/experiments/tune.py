"""Running one search for better params."""

import difflib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.experiments.driver import Experiment
from tdarena.experiments.tuning import Tuning, tuning_of
from tdarena.formats.tune import TunePlanner
from tdarena.protocols.uci_options import EngineOptions
from tdarena.replays.faults import first_fault_with_params
from tdarena.runner.admission import Admission
from tdarena.runner.suitability import check_protocol
from tdarena.runner.watcher import Watcher
from tdarena.stats.ranges import ParamRange
from tdarena.support.errors import InputError, suggest
from tdarena.support.text import command_line, counted
from tdarena.versions.bot import Bot
from tdarena.versions.copies import scratch_folder


async def declared_options(tournament: Tournament) -> EngineOptions | None:
    """Of its one bot, which is a UCI engine; None if that does not start."""
    with scratch_folder() as scratch, Admission(tournament, scratch, Watcher()) as admission:
        await admission.admit_field(versions := admission.read_field())
        return await admission.engine_options(versions[0].name)


async def tune(experiment: Experiment, bot: Bot, ranges: Sequence[ParamRange]) -> Tuning:
    settings, folder = experiment.tournament.settings, experiment.folder
    lowest = bot.params | {param.name: param.low for param in ranges}
    check_protocol(replace(bot, params=lowest), settings)
    warned = replace(experiment.tournament, warnings=tuple(_odd_starts(ranges, bot)))
    experiment = experiment._replace(tournament=warned)
    heading = f"Tuning {counted(len(ranges), 'param')} of {bot.name} at {settings.game_name}."
    async with experiment.played(TunePlanner, heading) as (_, planner):
        if planner.always_faults:
            raise InputError(
                f"{bot.name} faulted with all {len(planner.faulted):,} sets of params that were "
                "tried. Mend it, or change the ranges. "
                f"{first_fault_with_params(folder, *planner.faulted[0])}"
            )
        if planner.rival_faults >= planner.searched + len(planner.checks):
            raise InputError(
                "A rival faulted in every deal, so it is no measure of anything. Mend it, or name "
                f"another with --against. To see: {command_line('tdarena', 'standings', folder)}"
            )
        return tuning_of(planner)


def _odd_starts(ranges: Sequence[ParamRange], bot: Bot) -> Iterator[str]:
    untuned = [name for name in bot.params if all(name != param.name for param in ranges)]
    for param in ranges:
        first = param.value_at(param.first_place)
        if param.start is None:
            # A param with a default in the bot's code is no slip, so only a near name is offered.
            near = difflib.get_close_matches(
                param.name.casefold(), [name.casefold() for name in untuned]
            )
            hint = f" {suggest(param.name, untuned)}" if near else ""
            yield (
                f"{bot.name} sets no param {param.name}, so the search begins at {first}, and the "
                f"gain is over the bot without it.{hint}"
            )
        elif param.start != first:
            is_between = param.low < param.start < param.high
            hint = (
                f" For floats, write {float(param.low)}..{float(param.high)}." if is_between else ""
            )
            yield (
                f"{bot.name} has {param.name} = {param.start}, which is not among "
                f"{param.low}..{param.high}, so the search begins at {first}. "
                f"The gain is still over {param.start}.{hint}"
            )
