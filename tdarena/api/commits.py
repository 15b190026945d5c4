"""`bisect`."""

import os
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.api.call import Call
from tdarena.api.fields import Conclusion
from tdarena.api.tournaments import Spec
from tdarena.config.options import GAME_OPTIONS, Count, for_comparing, take, tournament_of
from tdarena.experiments.commit_line import CommitLine
from tdarena.formats.bisect import USUAL_LEAST_LOSS, BisectOptions, BisectPlanner
from tdarena.formats.registry import as_stored
from tdarena.support.blocking import run_blocking
from tdarena.versions.specs import from_command_line


class _BisectOptions(Struct):
    least_loss: Annotated[float, Meta(ge=1, le=1000)] = USUAL_LEAST_LOSS
    against: str | list[str] = []
    max_deals: Count = 50_000
    max_minutes: Annotated[float, Meta(gt=0)] | None = None


def bisect(bot: Spec, commits: str, *, game: str, **options: Any) -> Conclusion:
    """Find which of `GOOD..BAD` lost strength. The keywords are the options of `tdarena bisect`."""
    from tdarena.experiments import bisect as search
    from tdarena.report import bisect as report

    with Call(options, _BisectOptions, *GAME_OPTIONS) as call:
        own = take(_BisectOptions, options)
        tournament = tournament_of(game, options, format=BisectPlanner.format, deals=own.max_deals)
        line = CommitLine(os.fspath(bot), commits)
        rivals = from_command_line([own.against] if isinstance(own.against, str) else own.against)
        # A rival may be one of the commits, but not under its name.
        taken = set(line.names)
        rivals = [replace(it, name=f"{it.name}-rival") if it.name in taken else it for it in rivals]
        against = tuple(rival.name for rival in rivals)
        asked = BisectOptions(line.span, line.names, line.weights, own.least_loss, against)
        settings = replace(for_comparing(tournament.settings, options), options=as_stored(asked))
        tournament = replace(tournament, settings=settings, entrants=[*rivals])
        found = run_blocking(search.bisect, call.experiment(tournament, own.max_minutes), line)
    return Conclusion.of(report.as_json(found), report.as_text(found), call.watcher.warnings)
