"""`run` and `match`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena.cli import console, options, playing
from tdarena.cli.results import show_runs
from tdarena.support.text import counted

if TYPE_CHECKING:
    from tdarena.workbench.dry_run import DryRun

_redo = options.together(
    click.option("--redo", multiple=True, metavar="BOT", help="Play this bot's matches again."),
    click.option("--redo-changed", is_flag=True, help="Do so for every bot that has changed."),
)
_league = options.together(
    click.option(
        "--max-matches", type=int, metavar="N", help="League: once all are placed, play N more."
    ),
    click.option(
        "--max-minutes", type=float, metavar="N", help="League: play on, or watch, for so long."
    ),
    click.option("--watch", is_flag=True, help="League: take changes in until stopped."),
    click.option("--report", type=options.PATH, metavar="DIR", help="League: keep a site fresh."),
    click.option("--close", is_flag=True, help="League: end it, and make its seed known."),
)


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--dry-run", is_flag=True, help="Check the file, try each entry, and count matches.")
@click.option("--deals", type=int, metavar="N", help="In place of the file's.")
@options.together(options.seed, options.opening, options.isolation, _redo)
@options.together(_league, options.machines, options.table_options)
def run(file: Path, dry_run: bool, format: str, versus: bool, **given: Any) -> None:
    """Play a tournament file, or resume it.

    Prints the standings. The run is kept in results/NAME, and the same command again plays only
    what is missing. In a league it takes each changed bot in as a new version.
    """
    from tdarena import api

    def show(folder: Path) -> None:
        show_runs([folder], None, format, versus)

    with playing.shown(given, is_named=True, conclude=show) as keywords:
        if dry_run:
            return _show_dry_run(api.run(file, dry_run=True, **keywords))
        played = api.run(file, **keywords)
    for finding in played.findings:
        tell = console.show if format == "table" else console.complain
        tell(f"{finding.verdict.upper()}: {finding.sentence}")
    verdicts = {finding.verdict for finding in played.findings}
    raise click.exceptions.Exit(1 if "fail" in verdicts else 3 if "undecided" in verdicts else 0)


@click.command()
@click.argument("game")
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option("--deals", type=int, default=100, metavar="N", show_default=True)
@options.together(_redo, options.rules, options.seed, options.opening, options.isolation)
@options.together(options.limits(), options.machines, options.table_options)
def match(game: str, bots: tuple[str, ...], format: str, versus: bool, **given: Any) -> None:
    """Play some bots against each other, with no file.

    Each bot has a seat, unless --players says otherwise. A BOT is builtin:NAME, a folder, a file,
    FOLDER@REF or a command line, with NAME= before it to name it. A bot that is named alone takes
    every seat and plays each deal once, for training data.
    """
    from tdarena import api

    with playing.shown(given) as keywords:
        show_runs([api.match(game, bots, **keywords).folder], None, format, versus)


def _show_dry_run(found: DryRun) -> None:
    for name, lines in found.entries.items():
        console.show("\n  ".join([name, *lines]))
    if found.entries:
        console.show("")
    for name, reason, log in found.unplayable:
        said = "".join(f"\n  | {line}" for line in log.splitlines()[:10])
        console.show(f"{name} cannot play: {reason}{said}")
    console.show(f"{counted(len(found.ready), 'bot')} ready: {', '.join(found.ready)}")
    more = f", {found.beyond_count}" if found.beyond_count else ""
    console.show(f"{counted(found.matches, 'match', 'matches')} to play{more}.")
    if found.stored:
        holds = f"{found.folder} holds {found.stored:,} already"
        console.show(f"{holds}, and only what it lacks would be played.")


COMMANDS = (run, match)
