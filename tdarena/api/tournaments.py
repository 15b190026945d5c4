"""`run` and `match`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, ParamSpec, Protocol, overload

from msgspec import Meta
from msgspec.structs import replace

from tdarena.api.call import RESULTS, Call
from tdarena.api.keywords import takes
from tdarena.api.results import RunResults
from tdarena.config.contest_terms import match_for
from tdarena.config.file import read_for_run, run_name
from tdarena.config.flags import for_self_play, tournament_of
from tdarena.config.options import (
    MOST_DEALS,
    DealOptions,
    GameOptions,
    MeasureOption,
    Option,
    Several,
    Spec,
    as_list,
)
from tdarena.config.strangers import with_entrants
from tdarena.config.tournament import Tournament, find_game
from tdarena.contest.terms import LeagueTerms
from tdarena.ratings.expect import Finding, judge
from tdarena.ratings.grades import grades_of
from tdarena.ratings.standings import standings_of
from tdarena.report import grades
from tdarena.runner.options import RunOptions
from tdarena.runner.tournament import play
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.support.files import replacing
from tdarena.versions.specs import from_command_line

if TYPE_CHECKING:
    from tdarena.contest.league import Publish
    from tdarena.workbench.dry_run import DryRun

Playing = ParamSpec("Playing")
Trying = ParamSpec("Trying")
_DEALS = Meta(ge=1, le=MOST_DEALS)


@dataclass(kw_only=True)
class RedoOptions:
    redo: Annotated[Several, Option("Play this bot's matches again.", "BOT")] = ()
    redo_changed: Annotated[bool, Option("Do so for every bot that has changed.")] = False


@dataclass
class RunRequest(MeasureOption, DealOptions, RedoOptions, LeagueTerms, RunOptions):
    file: Spec
    _: KW_ONLY
    dry_run: Annotated[bool, Option("Check the file, try each entry, and count matches.")] = False
    deals: Annotated[int | None, Option("In place of the file's.", "N", _DEALS)] = None


@dataclass
class MatchRequest(RedoOptions, MeasureOption, GameOptions, RunOptions):
    #: None if `for_` names it.
    game: str | None
    bots: Sequence[Spec]
    _: KW_ONLY
    for_: Annotated[
        Spec | None, Option("Use this contest's game, rules, limits and sandbox.", "FILE")
    ] = None
    deals: Annotated[int, Option(metavar="N", within=_DEALS)] = 100


@dataclass(kw_only=True)
class _DryRunRequest(RunRequest):
    dry_run: Literal[True] = field()


class _RunFunction(Protocol[Playing, Trying]):
    """Tells a type checker that the result of `run` depends on `dry_run`."""

    @overload
    def __call__(self, *arguments: Trying.args, **keywords: Trying.kwargs) -> "DryRun": ...
    @overload
    def __call__(self, *arguments: Playing.args, **keywords: Playing.kwargs) -> RunResults: ...


def _by_dry_run(
    playing: Callable[Playing, object], trying: Callable[Trying, object]
) -> Callable[[Any], _RunFunction[Playing, Trying]]:
    return lambda function: function


@_by_dry_run(RunRequest, _DryRunRequest)
@takes(RunRequest)
def run(request: RunRequest) -> "RunResults | DryRun":
    """Play a tournament file, or resume it."""
    request.check()
    file, redo = Path(request.file), as_list(request.redo)
    keys = ("deals", "seed", "opening", "book_plies", "isolation", "rate_by")
    overrides = {key: getattr(request, key) for key in keys}
    overrides["book"] = None if request.book is None else os.path.abspath(request.book)

    folder = RESULTS / run_name(file) if request.out is None else Path(request.out)

    def read(fetches: bool) -> Tournament:
        return _as_asked(read_for_run(file, folder, overrides, fetches=fetches), request)

    tournament = read(fetches=True)
    is_league = tournament.settings.is_league
    if not is_league:
        request.refuse(file)
    elif redo or request.redo_changed:
        raise InputError("--redo is not for a league, where a changed bot is a new version.")
    with Call(request, request.out) as call:
        call.folder_named(tournament.settings.name)
        if request.dry_run:
            from tdarena.workbench.dry_run import dry_run

            return run_blocking(dry_run, tournament, folder, call.watcher, redo)
        if not is_league:
            return _play(tournament, folder, call, redo)
        from tdarena.contest.league import play_league

        publishers: tuple[Publish | None, Publish | None] = None, None
        if request.report is not None or request.private is not None:
            from tdarena.api.publishing import live_publishers

            publishers = live_publishers(folder, request.report, request.private, call.watcher.warn)
        playing = tournament, folder, call.watcher, call.machines, request, read
        run_blocking(play_league, *playing, *publishers)
        return RunResults(folder, call.watcher.warnings, _findings(tournament, folder, call))


@takes(MatchRequest)
def match(request: MatchRequest) -> RunResults:
    """Play some bots against each other, or one against itself."""
    bots = request.bots
    if isinstance(bots, str | os.PathLike) or not bots:
        raise InputError('A match needs a list of bots, such as ["bots/mine", "builtin:random"].')
    named = from_command_line(as_list(bots))
    tournament = _terms_of(request, len(named))
    if len(named) == 1:
        opening = tournament.settings.opening or request.opening
        tournament = replace(tournament, settings=for_self_play(tournament.settings, opening))
    tournament = _as_asked(with_entrants(tournament, named, request.isolation), request)
    with Call(request, request.out) as call:
        folder = call.new_folder("match", tournament.settings.game_name)
        return _play(tournament, folder, call, as_list(request.redo))


def _terms_of(request: MatchRequest, bots: int) -> Tournament:
    if request.for_ is None:
        if request.game is None:
            raise InputError("Name a game, or a contest's file with --for.")
        return tournament_of(request.game, request, fewest=bots, deals=request.deals)
    terms = match_for(Path(request.for_), request, request.rate_by, request.deals)
    if request.game and find_game(request.game, Path.cwd())[0] != terms.settings.game:
        name = terms.settings.game_name
        raise InputError(f"{request.for_} is a contest of {name}. Leave out {request.game}.")
    return terms


def _as_asked(tournament: Tournament, request: RunRequest | MatchRequest) -> Tournament:
    return replace(
        tournament, redoes_changed=request.redo_changed, shares_libraries=request.shared_libraries
    )


def _warn_of_shortfall(folder: Path, call: Call) -> None:
    from tdarena.report.self_play import shortfall

    with Run(folder) as finished:
        if warning := shortfall(finished):
            call.watcher.warn(warning)


def _play(tournament: Tournament, folder: Path, call: Call, redo: Sequence[str]) -> RunResults:
    run_blocking(play, tournament, folder, call.watcher, call.machines, redo)
    call.watcher.conclude()
    if tournament.settings.kind == "self-play":
        _warn_of_shortfall(folder, call)
    return RunResults(folder, call.watcher.warnings, _findings(tournament, folder, call))


def _findings(tournament: Tournament, folder: Path, call: Call) -> list[Finding]:
    """What `[expect]` comes to. Where it covers every entrant, this writes the grade sheet."""
    if not (tournament.expect or tournament.grading):
        return []
    with Run(folder) as finished:
        standings = standings_of([finished], naming="entrant")
        if not standings.is_by_score and any(
            it.by_score is not None for it in tournament.thresholds
        ):
            by_score = standings_of([finished], naming="entrant", rate_by="score")
            standings.score_scale = by_score.scale
    rotations = len(tournament.settings.teams)
    findings = list(judge(tournament.expect, standings, rotations))
    if tournament.grading:
        graded = grades_of(tournament.grading, standings, rotations)
        with replacing(folder / grades.SHEET) as partial:
            partial.write_bytes(grades.sheet(graded, standings.is_by_score).encode())
        call.watcher.say(f"Grade sheet: {folder / grades.SHEET}")
        findings += grades.summary(graded)
    return findings
