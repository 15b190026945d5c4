"""`run` and `match`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, overload

from msgspec import Struct
from msgspec.structs import asdict, replace

from tdarena.api.call import Call
from tdarena.api.league import play_league
from tdarena.api.results import RunResults
from tdarena.config.file import read_tournament
from tdarena.config.options import GAME_OPTIONS, Count, DealOptions, take, tournament_of
from tdarena.config.tournament import Tournament
from tdarena.contest.terms import LeagueTerms
from tdarena.formats.self_play import for_self_play
from tdarena.ratings.expect import Finding, judge
from tdarena.ratings.grades import grades_of
from tdarena.ratings.standings import standings_of
from tdarena.report import grades
from tdarena.runner.tournament import play
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.support.files import replacing
from tdarena.versions.specs import from_command_line
from tdarena.workbench import dry_run as dry

Spec = str | os.PathLike[str]


class _TournamentOptions(Struct):
    deals: Count | None = None
    redo: str | list[str] = []
    redo_changed: bool = False

    @property
    def redone(self) -> list[str]:
        return [self.redo] if isinstance(self.redo, str) else self.redo


@overload
def run(file: Spec, *, dry_run: Literal[False] = False, **options: Any) -> RunResults: ...
@overload
def run(file: Spec, *, dry_run: Literal[True], **options: Any) -> dry.DryRun: ...
def run(file: Spec, *, dry_run: bool = False, **options: Any) -> RunResults | dry.DryRun:
    """Play a tournament file, or resume it. The keywords are the options of `tdarena run`."""
    with Call(options, _TournamentOptions, DealOptions, LeagueTerms) as call:
        own, for_league = take(_TournamentOptions, options), take(LeagueTerms, options)
        overrides = {"deals": own.deals, **asdict(take(DealOptions, options))}
        overrides = {key: value for key, value in overrides.items() if value is not None}

        def read(fetches: bool) -> Tournament:
            return read_tournament(Path(file), overrides, fetches=fetches)

        tournament = replace(read(fetches=True), redoes_changed=own.redo_changed)
        is_league = tournament.settings.is_league
        if not is_league:
            for_league.refuse(Path(file))
        elif own.redone or own.redo_changed:
            raise InputError("--redo is not for a league, where a changed bot is a new version.")
        folder = call.folder_named(tournament.settings.name)
        if dry_run:
            return run_blocking(dry.dry_run, tournament, folder, call.watcher, own.redone)
        if not is_league:
            return _play(tournament, folder, call, own.redone)
        play_league(tournament, read, folder, call, for_league)
        return RunResults(folder, call.watcher.warnings, _findings(tournament, folder, call))


def match(game: str, bots: Sequence[Spec], **options: Any) -> RunResults:
    """Play some bots against each other, or one against itself, as `tdarena match` does."""
    if isinstance(bots, str | os.PathLike) or not bots:
        raise InputError('A match needs a list of bots, such as ["bots/mine", "builtin:random"].')
    with Call(options, _TournamentOptions, *GAME_OPTIONS) as call:
        own = take(_TournamentOptions, options)
        tournament = tournament_of(game, options, fewest=len(bots), deals=own.deals or 100)
        if len(bots) == 1:
            settings = for_self_play(tournament.settings, options.get("opening"))
            tournament = replace(tournament, settings=settings)
        named = from_command_line([os.fspath(bot) for bot in bots])
        tournament = replace(tournament, entrants=list(named), redoes_changed=own.redo_changed)
        folder = call.new_folder("match", tournament.settings.game_name)
        return _play(tournament, folder, call, own.redone)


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
    rotations = len(tournament.settings.teams)
    findings = list(judge(tournament.expect, standings, rotations))
    if tournament.grading:
        graded = grades_of(tournament.grading, standings, rotations)
        with replacing(folder / grades.SHEET) as partial:
            partial.write_bytes(grades.sheet(graded).encode())
        call.watcher.say(f"Grade sheet: {folder / grades.SHEET}")
        findings += grades.summary(graded)
    return findings
