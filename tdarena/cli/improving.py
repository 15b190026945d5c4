"""`bisect` and `position`."""

from pathlib import Path
from typing import Any

import click

from tdarena.cli import console, options, playing


@click.command()
@click.argument("bot")
@click.argument("commits", metavar="GOOD..BAD")
@click.option("--game", required=True, metavar="GAME")
@click.option(
    "--least-loss", default=10.0, metavar="ELO", show_default=True, help="The smallest to look for."
)
@click.option(
    "--against", multiple=True, metavar="BOT", help="Compare commits by how each plays this rival."
)
@click.option(
    "--max-deals",
    type=int,
    default=50_000,
    metavar="N",
    show_default=True,
    help="A budget of deals.",
)
@click.option("--max-minutes", type=float, metavar="N", help="A budget of time.")
@options.together(options.rules, options.seed)
@options.together(options.opening, options.isolation, options.limits(), options.machines)
@options.format_option("text", "json")
def bisect(bot: str, commits: str, format: str, **given: Any) -> None:
    """Find the commit at which a bot got weaker.

    BOT is a folder or a file in a git repository, which is left as it is. It exits with 0 when it
    has an answer, be that a commit, no single commit or no loss, and with 3 if it is undecided.
    """
    from tdarena import api

    with playing.shown(given) as keywords:
        conclusion = api.bisect(bot, commits, **keywords)
    playing.show_conclusion(conclusion, format)
    raise click.exceptions.Exit(3 if conclusion.reason in ("repeats", "budget") else 0)


@click.command()
@click.argument("folder", type=options.PATH, metavar="RUN")
@click.argument("match", type=click.IntRange(min=1), metavar="MATCH")
@click.option("--move", required=True, type=int, metavar="N", help="As replay numbers it.")
@click.option("--expect", multiple=True, metavar="MOVE", help="The bot must play one of these.")
@click.option("--avoid", multiple=True, metavar="MOVE", help="The bot must play none of these.")
def position(folder: Path, match: int, **given: Any) -> None:
    """Print the position before a move, as a file to test bots with.

    \b
      tdarena position RUN 12 --move 7 --avoid pass > positions/no-pass.toml
      tdarena check BOT --positions positions
    """
    from tdarena import api

    console.show_lines([api.position(folder, match, **given).encode()])


COMMANDS = (bisect, position)
