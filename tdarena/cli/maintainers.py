"""The commands for whoever keeps a bot strong."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from tdarena import api
from tdarena.cli import console, options, playing
from tdarena.cli.options import command_of

_EXIT_CODES = {"pass": 0, "fail": 1, "undecided": 3}


@command_of("nightly:regress")
@click.argument("candidate")
@click.argument("baseline")
@options.format_option("text", "json")
def regress(candidate: str, baseline: str, format: str, **given: Any) -> None:
    """Test whether CANDIDATE is weaker than BASELINE.

    It plays until it knows, and exits with 0 for a pass, 1 for a fail and 3 if it is undecided.
    FOLDER@REF is a bot as it was at a git ref, and FOLDER@:best its best commit in the history.
    """
    with playing.shown(given) as keywords:
        conclusion = api.regress(candidate, baseline, **keywords)
    playing.show_conclusion(conclusion, format)
    raise click.exceptions.Exit(_EXIT_CODES[conclusion.verdict])


@command_of("past_tests:history")
@options.format_option("table", "markdown", "json")
def history(format: str, **given: Any) -> None:
    """Show the past tests, and the trend."""
    found = api.history(**given)
    if found.page:
        console.complain(f"Plot: {found.page}")
    if format == "markdown":
        console.show(found.markdown)
    else:
        playing.show_conclusion(found, format)


@command_of("commits:bisect")
@click.argument("bot")
@click.argument("commits", metavar="GOOD..BAD")
@options.format_option("text", "json")
def bisect(bot: str, commits: str, format: str, **given: Any) -> None:
    """Find the commit at which a bot got weaker.

    BOT is a folder or a file in a git repository, which is left as it is. It exits with 0 when it
    has an answer, be that a commit, no single commit or no loss, and with 3 if it is undecided.
    """
    with playing.shown(given) as keywords:
        conclusion = api.bisect(bot, commits, **keywords)
    playing.show_conclusion(conclusion, format)
    raise click.exceptions.Exit(3 if conclusion.reason in ("repeats", "budget") else 0)


@command_of("positions:position")
@options.run_argument
@options.match_argument
def position(folder: Path, number: int, **given: Any) -> None:
    """Print the position before a move, as a file to test bots with.

    \b
      tdarena position RUN 12 --move 7 --avoid pass > positions/no-pass.toml
      tdarena check BOT --positions positions
    """
    console.show_lines([api.position(folder, number, **given)])


@command_of("tuning:tune")
@click.argument("bot")
@options.format_option("text", "json")
def tune(bot: str, format: str, **given: Any) -> None:
    """Search for the params with which BOT plays best.

    It starts from the bot's own, and spends the last fifth of its budget on measuring the gain.
    """
    with playing.shown(given) as keywords:
        conclusion = api.tune(bot, **keywords)
    playing.show_conclusion(conclusion, format)


COMMANDS = (regress, history, bisect, position, tune)
