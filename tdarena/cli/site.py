"""`report`."""

from pathlib import Path
from typing import Any

import click

from tdarena.cli import console, options
from tdarena.support.text import counted


@click.command()
@click.argument("folder", type=options.PATH, metavar="RUN")
@click.option("--out", type=options.PATH, metavar="DIR", help="[default: RUN/report]")
@click.option(
    "--replays",
    type=int,
    metavar="N",
    help="Matches to include, faults and finals first.  [default: 500, or fewer if they are long]",
)
@click.option("--logs", is_flag=True, help="Also publish what the bots wrote to their logs.")
@click.option(
    "--private",
    metavar="DIR",
    help="Write a folder to send to each entrant, with its 10 worst matches, or --replays. There "
    "is then no site, unless --out is given too.",
)
@click.option("--open", "show", is_flag=True, help="Open it in a browser.")
def report(folder: Path, show: bool, **given: Any) -> None:
    """Write a run as a web site, with standings and replays.

    It needs no server: open it from the disk, or upload the folder to any static host.
    """
    import webbrowser

    from tdarena import api

    if show and given["private"] and not given["out"]:
        raise click.UsageError("--open is for the site. Add --out DIR, or leave it out.")
    index, folders, warnings = api.report(folder, **given)
    for warning in warnings:
        console.warn(warning)
    if index:
        console.show(str(index))
    if given["private"]:
        console.show(f"{counted(len(folders), 'private folder')} in {given['private']}")
    if show and index and not webbrowser.open(index.absolute().as_uri()):
        console.warn("No browser was found. Open that file in one, or name one in BROWSER.")


COMMANDS = (report,)
