"""`run`, for a league."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from tdarena.api.call import Call
from tdarena.blocking import run_blocking
from tdarena.config.options import flag
from tdarena.config.tournament import Tournament
from tdarena.errors import InputError
from tdarena.store.run import Run


class LeagueOptions(Struct):
    max_matches: Annotated[int, Meta(ge=0, le=10**12)] | None = None
    max_minutes: Annotated[float, Meta(ge=0, le=10**7)] | None = None
    watch: bool | None = None
    report: str | None = None
    close: bool | None = None

    def __post_init__(self) -> None:
        if self.watch and self.close:
            raise InputError("--watch goes on until it is stopped. Use --close afterwards.")
        if self.watch and self.max_matches:
            raise InputError(
                "--watch plays until the podium is settled. Leave --max-matches out, or bound it "
                "with --max-minutes."
            )

    def refuse(self, file: Path) -> None:
        """For a file that is no league."""
        for key in self.__struct_fields__:
            if (value := getattr(self, key)) is not None and value is not False:
                raise InputError(
                    f'{flag(key)} is for format = "league". Set that in {file}, or leave it out.'
                )


def play_league(
    tournament: Tournament,
    reread: Callable[[bool], Tournament],
    folder: Path,
    call: Call,
    options: LeagueOptions,
) -> None:
    from tdarena.league.call import LeagueCall, LeagueTerms
    from tdarena.league.run import LeagueRun

    terms = LeagueTerms(
        options.max_matches, options.max_minutes, bool(options.watch), bool(options.close)
    )
    publish = _publisher(folder, Path(options.report), call) if options.report else None
    league = LeagueCall(LeagueRun(tournament, folder, call.watcher), terms, reread, publish)
    run_blocking(league.play, call.machines)


def _publisher(folder: Path, out: Path, call: Call) -> Callable[[], Path]:
    from tdarena.report.site.run import SiteWriter

    site = SiteWriter(out, replays=None, logs=False, warn=call.watcher.warn)

    def publish() -> Path:
        with Run(folder) as run:
            return site.write(run)

    return publish
