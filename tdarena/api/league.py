"""`run`, for a league."""

from collections.abc import Callable
from pathlib import Path

from tdarena.api.call import Call
from tdarena.api.publishing import warn_if_published
from tdarena.config.tournament import Tournament
from tdarena.contest.terms import LeagueTerms
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking


def play_league(
    tournament: Tournament,
    reread: Callable[[bool], Tournament],
    folder: Path,
    call: Call,
    terms: LeagueTerms,
) -> None:
    from tdarena.contest import league

    publish = _publisher(folder, Path(terms.report), call) if terms.report else None
    run_blocking(
        league.play_league, tournament, folder, call.watcher, call.machines, terms, reread, publish
    )


def _publisher(folder: Path, out: Path, call: Call) -> Callable[[], Path]:
    from tdarena.report.private.folders import check_apart
    from tdarena.report.site.run import SiteWriter

    check_apart(out, None)
    warn_if_published(folder, out, call.watcher.warn)
    site = SiteWriter(out, replays=None, logs=False, warn=call.watcher.warn)

    def publish() -> Path:
        with Run(folder) as run:
            return site.write(run)

    return publish
