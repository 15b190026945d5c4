"""`bisect`."""

import os

from msgspec.structs import replace

from tdarena.api.call import Call
from tdarena.api.keywords import takes
from tdarena.api.result_types import Bisection
from tdarena.config.flags import for_comparing, tournament_of
from tdarena.config.options import as_list
from tdarena.experiments import bisect as search
from tdarena.experiments.commit_line import CommitLine
from tdarena.experiments.requests import BisectRequest
from tdarena.formats.bisect import BisectOptions, BisectPlanner
from tdarena.formats.registry import as_stored
from tdarena.report import bisect as report
from tdarena.support.blocking import run_blocking
from tdarena.versions.specs import from_command_line


@takes(BisectRequest)
def bisect(request: BisectRequest) -> Bisection:
    """Find which commit of `GOOD..BAD` lost strength."""
    with Call(request, request.out) as call:
        tournament = tournament_of(
            request.game, request, format=BisectPlanner.format, deals=request.max_deals
        )
        line = CommitLine(os.fspath(request.bot), request.commits)
        rivals = from_command_line(as_list(request.against))
        # A rival may be one of the commits, but not under its name.
        taken = set(line.names)
        rivals = [
            replace(bot, name=f"{bot.name}-rival") if bot.name in taken else bot for bot in rivals
        ]
        against = tuple(rival.name for rival in rivals)
        asked = BisectOptions(line.span, line.names, line.weights, request.least_loss, against)
        settings = replace(for_comparing(tournament.settings, request), options=as_stored(asked))
        tournament = replace(tournament, settings=settings, entrants=[*rivals])
        found = run_blocking(search.bisect, call.experiment(tournament, request), line)
    return Bisection.told(report.as_data(found), report.as_text(found), call.watcher.warnings)
