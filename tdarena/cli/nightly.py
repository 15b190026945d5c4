"""`regress` and `history`."""

from pathlib import Path
from typing import Any

import click

from tdarena.cli import console, options, playing

_EXIT_CODES = {"pass": 0, "fail": 1, "undecided": 3}
_history = click.option(
    "--history",
    type=click.Path(path_type=Path, dir_okay=False),
    default=options.RESULTS / "history.jsonl",
    show_default=True,
    help="The record of past tests.",
)
_FILE = click.Path(path_type=Path, dir_okay=False, writable=True)


@click.command()
@click.argument("candidate")
@click.argument("baseline")
@click.option("--game", required=True, metavar="GAME")
@click.option("--gain", is_flag=True, help='Ask "is it stronger?": --elo0 0 --elo1 10.')
@click.option("--elo0", type=float, help="A candidate this strong should fail.  [default: -10]")
@click.option("--elo1", type=float, help="A candidate this strong should pass.  [default: 0]")
@click.option("--alpha", default=0.05, show_default=True, help="The chance of a pass at elo0.")
@click.option("--beta", default=0.05, show_default=True, help="The chance of a fail at elo1.")
@click.option(
    "--against", multiple=True, metavar="BOT", help="Compare the two by how each plays this rival."
)
@click.option("--skip-tested", is_flag=True, help="Repeat the verdict if nothing has changed.")
@click.option("--junit", type=_FILE, help="Also write the verdict as JUnit XML.")
@click.option("--markdown", type=_FILE, help="Also write the verdict as Markdown.")
@_history
@click.option(
    "--max-faults",
    type=int,
    default=0,
    metavar="N",
    show_default=True,
    help="Allowed to the candidate.",
)
@click.option(
    "--max-deals",
    type=int,
    default=20_000,
    metavar="N",
    show_default=True,
    help="A budget of deals.",
)
@click.option("--max-minutes", type=float, metavar="N", help="A budget of time.")
@options.together(options.rules, options.seed)
@options.together(options.opening, options.isolation, options.limits(), options.machines)
@options.format_option("text", "json")
def regress(candidate: str, baseline: str, format: str, **given: Any) -> None:
    """Test whether CANDIDATE is weaker than BASELINE.

    It plays until it knows, and exits with 0 for a pass, 1 for a fail and 3 if it is undecided.
    FOLDER@REF is a bot as it was at a git ref, and FOLDER@:best its best commit in the history.
    """
    from tdarena import api

    with playing.shown(given) as keywords:
        conclusion = api.regress(candidate, baseline, **keywords)
    playing.show_conclusion(conclusion, format)
    raise click.exceptions.Exit(_EXIT_CODES[conclusion.verdict])


@click.command()
@_history
@click.option("--html", type=options.PATH, metavar="DIR", help="Also plot it, as a web page.")
@options.format_option("table", "markdown", "json")
def history(history: Path, format: str, html: Path | None) -> None:
    """Show the past tests, and the trend."""
    from tdarena.experiments.history import read_history
    from tdarena.experiments.trend import trends
    from tdarena.report.history import as_json, render

    trials = read_history(history)
    lines = trends(trials, near=(Path.cwd(), history.parent))
    if html:
        from tdarena.report.site.history import write_history

        console.complain(f"Plot: {write_history(lines, html)}")
    if format == "json":
        console.show_lines([as_json(trials, lines)])
    elif trials:
        console.show("\n\n".join(render(lines, markdown=format == "markdown")))
    else:
        console.show(f'No tests are recorded in {history} yet. "tdarena regress" adds them.')


COMMANDS = (regress, history)
