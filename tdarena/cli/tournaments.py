"""`run` and `match`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena.cli import console, options
from tdarena.cli.results import show_standings

if TYPE_CHECKING:
    from tdarena.config.tournament import Tournament
    from tdarena.results.standings import Standings

_redo = click.option("--redo", multiple=True, metavar="BOT", help="Play this bot's matches again.")


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--dry-run", is_flag=True, help="Check the file and the bots, and count the matches.")
@click.option("--deals", type=options.COUNT, metavar="N", help="In place of the file's.")
@options.together(options.seed, options.opening, options.isolation, _redo)
@options.together(options.machines, options.table_options)
def run(file: Path, dry_run: bool, **given: Any) -> None:
    """Play a tournament file, or resume it.

    Prints the standings. The run is kept in results/NAME, and the same command again plays only
    what is missing.
    """
    from tdarena.config.file import read_tournament
    from tdarena.results.expect import judge

    keys = ("deals", "seed", "opening", "isolation")
    tournament = read_tournament(file, {key: given[key] for key in keys if given[key] is not None})
    folder = given["out"] or options.RESULTS / tournament.settings.name
    if dry_run:
        return _dry_run(tournament, folder, given["redo"])
    findings = list(judge(tournament.expect, _play(tournament, folder, given, is_named=True)))
    for finding in findings:
        tell = console.show if given["format"] == "table" else console.complain
        tell(f"{finding.verdict.upper()}: {finding.sentence}")
    verdicts = {finding.verdict for finding in findings}
    raise click.exceptions.Exit(1 if "fail" in verdicts else 3 if "undecided" in verdicts else 0)


@click.command()
@click.argument("game")
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@click.option("--deals", type=options.COUNT, default=100, metavar="N", show_default=True)
@options.together(options.rules, options.seed, options.opening, options.isolation, _redo)
@options.together(options.limits(), options.machines, options.table_options)
def match(game: str, bots: tuple[str, ...], deals: int, **given: Any) -> None:
    """Play some bots against each other, with no file.

    Each bot has a seat, unless --players says otherwise. A BOT is builtin:NAME, a folder, a file,
    FOLDER@REF or a command line, with NAME= before it to name it.
    """
    from msgspec.structs import replace

    from tdarena.bots.specs import from_command_line

    if len(bots) < 2:
        raise click.UsageError("A match needs two bots or more. Add one, such as builtin:random.")
    tournament = options.tournament_of(game, given, fewest=len(bots), deals=deals)
    tournament = replace(tournament, entrants=from_command_line(bots))
    folder = given["out"] or options.new_folder("match", tournament.settings.game_name)
    _play(tournament, folder, given, is_named=bool(given["out"]))


def _play(tournament: Tournament, folder: Path, given: dict[str, Any], is_named: bool) -> Standings:
    from tdarena.cli.progress import ProgressDisplay
    from tdarena.runner.active_run import ActiveRun, play
    from tdarena.store.run import Run

    with console.resumable(folder, is_named=is_named):
        with ProgressDisplay() as progress:
            play(ActiveRun(tournament, folder, progress), options.machines_of(given), given["redo"])
        from tdarena.results.standings import standings_of

        with Run(folder) as finished:
            standings = standings_of([finished])
    show_standings(standings, given["format"], given["versus"])
    return standings


def _dry_run(tournament: Tournament, folder: Path, redo: tuple[str, ...]) -> None:
    from tdarena.cli.progress import ProgressDisplay
    from tdarena.runner.active_run import dry_run
    from tdarena.text import counted

    active, stored = dry_run(tournament, folder, ProgressDisplay(), redo)
    for error in active.entrants.unplayable:
        said = "".join(f"\n  | {line}" for line in error.log.splitlines()[:10])
        console.show(f"{error.bot} cannot play: {error.reason}{said}")
    bots, settings = active.field.bots, tournament.settings
    console.show(f"{counted(len(bots), 'bot')} ready: {', '.join(bots)}")
    ties = ", and more if a table is level" * (settings.format == "knockout")
    console.show(f"{counted(active.count(), 'match', 'matches')} to play{ties}.")
    if stored:
        console.show(f"{folder} holds {stored:,} already, and only what it lacks would be played.")


COMMANDS = (run, match)
