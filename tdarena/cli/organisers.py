"""The commands for the organiser of a contest."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena import api
from tdarena.cli import console, options, playing
from tdarena.cli.contest import contest
from tdarena.cli.options import command_of
from tdarena.cli.results import show_runs
from tdarena.cli.serving import serve
from tdarena.support.errors import InputError
from tdarena.support.text import command_line, counted, quoted_lines

if TYPE_CHECKING:
    from tdarena.workbench.dry_run import DryRun


@command_of("tournaments:run")
@click.argument("file", type=options.PATH)
@options.versus
@options.table_format
def run(file: Path, dry_run: bool, format: str, versus: bool, **given: Any) -> None:
    """Play a tournament file, or resume it.

    Prints the standings. The run is kept in results/NAME, and the same command again plays only
    what is missing. In a league it takes each changed bot in as a new version.
    """

    def show(folder: Path) -> None:
        show_runs([folder], format, versus)

    with playing.shown(given, is_named=True, conclude=show) as keywords:
        if dry_run:
            return _show_dry_run(api.run(file, dry_run=True, **keywords))
        played = api.run(file, **keywords)
    for finding in played.findings:
        tell = console.show if format == "table" else console.complain
        tell(f"{finding.verdict.upper()}: {finding.sentence}")
    verdicts = {finding.verdict for finding in played.findings}
    raise click.exceptions.Exit(1 if "fail" in verdicts else 3 if "undecided" in verdicts else 0)


def _show_dry_run(found: DryRun) -> None:
    for name, lines in found.entries.items():
        console.show("\n  ".join([name, *lines]))
    if found.entries:
        console.show("")
    for name, reason, log in found.unplayable:
        said = quoted_lines(log.splitlines()[:10])
        console.show(f"{name} cannot play: {reason}{said}")
    console.show(f"{counted(len(found.ready), 'bot')} ready: {', '.join(found.ready)}")
    more = f", {found.beyond_count}" if found.beyond_count else ""
    console.show(f"{counted(found.matches, 'match')} to play{more}.")
    if found.stored:
        holds = f"{found.folder} holds {found.stored:,} already"
        console.show(f"{holds}, and only what it lacks would be played.")


@command_of("publishing:report")
@options.run_argument
@click.option("--open", "opens", is_flag=True, help="Open it in a browser.")
@click.option(
    "--show",
    is_flag=True,
    help="Name or open the show, for a projector, and not the front page with its results.",
)
def report(folder: Path, opens: bool, show: bool, **given: Any) -> None:
    """Write a run as a web site, with standings and replays.

    It needs no server: open it from the disk, or upload the folder to any static host.
    """
    import webbrowser

    if (opens or show) and given["private"] and not given["out"]:
        flag = "--open" if opens else "--show"
        raise click.UsageError(f"{flag} is for the site. Add --out DIR, or leave it out.")
    index, folders, warnings = written = api.report(folder, **given)
    for warning in warnings:
        console.warn(warning)
    if show and not (index := written.show):
        raise InputError(
            f"{folder} has no show, which is for a knockout, a Swiss or a closed league. Its site "
            f"is written: {written.page}"
        )
    if index:
        console.show(str(index))
    if given["private"]:
        console.show(f"{counted(len(folders), 'private folder')} in {given['private']}")
    if opens and index and not webbrowser.open(index.absolute().as_uri()):
        console.warn("No browser was found. Open that file in one, or name one in BROWSER.")


@command_of("appeals:amend")
@options.run_argument
@options.match_argument
def amend(folder: Path, number: int, **given: Any) -> None:
    """Uphold an appeal against one match.

    The old record is kept, and the standings, verify and the report list every amendment.
    """
    from tdarena.report.amendments import describe
    from tdarena.report.progress import ProgressDisplay
    from tdarena.store.run import Run

    with Run(folder) as run:
        before = len(run.amendments())
    try:
        api.amend(folder, number, **given, progress=ProgressDisplay())
    except console.Interrupted as interruption:
        with Run(folder) as run:
            is_stored = len(run.amendments()) > before
        rest = "The amendment is stored. To finish the bracket, run its tournament file again."
        interruption.message += f" {rest if is_stored else 'Nothing is amended.'}"
        raise
    with Run(folder) as run:
        for amendment in run.amendments()[before:]:
            console.show(describe(amendment))
    console.complain(f"For the standings now: {command_line('tdarena', 'standings', folder)}")


@command_of("verification:verify")
@options.run_argument
def verify(folder: Path, **given: Any) -> None:
    """Play every record through the engine again, and compare.

    RUN may be the results.zip of a site.
    """
    found = api.verify(folder, **given)
    for warning in found.warnings:
        console.warn(warning)
    console.show(str(found))
    raise click.exceptions.Exit(0 if found.verified else 1)


@click.command()
@click.argument("folder", type=options.PATH, default="results")
def doctor(folder: Path) -> None:
    """Say what works on this machine, and the cure for what does not.

    FOLDER is where runs are to be kept, results by default.
    """
    from tdarena.workbench.doctor import examine

    for diagnosis in examine(folder):
        console.show(str(diagnosis))


COMMANDS = (run, serve, contest, report, amend, verify, doctor)
