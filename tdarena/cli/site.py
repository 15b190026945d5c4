"""`report`."""

from pathlib import Path

import click

from tdarena.cli import console, options


@click.command()
@click.argument("folder", type=options.PATH, metavar="RUN")
@click.option("--out", type=options.PATH, metavar="DIR", help="[default: RUN/report]")
@click.option("--open", "show", is_flag=True, help="Open it in a browser.")
@click.option(
    "--replays",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Matches to include, faults and finals first.  [default: 500, or fewer if they are long]",
)
@click.option("--logs", is_flag=True, help="Also publish what the bots wrote to their logs.")
def report(folder: Path, out: Path | None, show: bool, replays: int | None, logs: bool) -> None:
    """Write a run as a web site, with standings and replays.

    It needs no server: open it from the disk, or upload the folder to any static host.
    """
    import webbrowser

    from tdarena.planners.tune import TunePlanner
    from tdarena.report.site.run import SiteWriter
    from tdarena.report.site.tuning import write_tuning
    from tdarena.store.run import Run

    with Run(folder) as run:
        out = out or run.folder / "report"
        if run.settings.format == TunePlanner.format:
            index = write_tuning(run, out)
        else:
            index = SiteWriter(out, replays=replays, logs=logs, warn=console.warn).write(run)
    console.show(str(index))
    if show and not webbrowser.open(index.absolute().as_uri()):
        console.warn("No browser was found. Open that file in one, or name one in BROWSER.")


COMMANDS = (report,)
