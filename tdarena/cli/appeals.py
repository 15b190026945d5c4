"""`amend`."""

from pathlib import Path
from typing import Any

import click

from tdarena.cli import console, options
from tdarena.support.text import command_line


@click.command()
@click.argument("folder", type=options.PATH, metavar="RUN")
@click.argument("number", type=click.IntRange(min=1), metavar="MATCH")
@click.option("--reason", required=True, metavar="TEXT", help="Why. It is published.")
@click.option("--replay", is_flag=True, help="Play it again, with the same deal and versions.")
@click.option("--void", is_flag=True, help="Strike out its deal at its table, in every rotation.")
@options.workers
def amend(folder: Path, number: int, **given: Any) -> None:
    """Uphold an appeal against one match.

    The old record is kept, and the standings, verify and the report list every amendment.
    """
    from tdarena import api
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


COMMANDS = (amend,)
