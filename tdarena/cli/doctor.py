"""`doctor`."""

from pathlib import Path

import click

from tdarena.cli import console, options


@click.command()
@click.argument("folder", type=options.PATH, default="results")
def doctor(folder: Path) -> None:
    """Say what works on this machine, and the cure for what does not.

    FOLDER is where runs are to be kept, results by default.
    """
    from tdarena.workbench.doctor import examine

    for diagnosis in examine(folder):
        console.show(str(diagnosis))


COMMANDS = (doctor,)
