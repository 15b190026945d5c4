"""A contest's server, and the commands by which its entrants use it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from tdarena import api
from tdarena.cli import console, options, playing
from tdarena.cli.options import command_of

_text_or_json = options.format_option("text", "json")


@command_of("serving:serve")
@click.argument("file", type=options.PATH)
@_text_or_json
def serve(file: Path, format: str, **given: Any) -> None:
    """Run a league as a web site that takes entries.

    Entrants join by a link, hand in, read their own faults, and spar. It runs until it is
    stopped, and the same command resumes it. It needs the extra "server".
    """

    def announce(serving: api.Serving) -> None:
        playing.show_conclusion(serving, format)
        console.RESULTS.flush()

    with playing.shown(given, is_named=True) as keywords:
        api.serve(file, on_ready=announce, **keywords)


@command_of("entering:join")
@click.argument("link")
@click.argument("folder", type=options.PATH, metavar="[DIR]", required=False)
@_text_or_json
def join(link: str, folder: Path | None, format: str, **given: Any) -> None:
    """Join a contest by the link that you were sent.

    It writes the starter pack in DIR, unless a bot is there. By default that is this folder, or a
    new one if this has other things in it. Your token is kept in your config folder.
    """
    joined = api.join(link, folder, **given)
    for warning in joined.warnings:
        console.warn(warning)
    playing.show_conclusion(joined, format)


@click.command()
@click.argument("folder", type=options.PATH, metavar="[DIR]", required=False)
@_text_or_json
def submit(folder: Path | None, format: str) -> None:
    """Hand a bot in to a contest, and wait for the verdict.

    DIR is the bot's folder, or one file, such as a zip. Secrets such as .env are left out. It
    exits with 0 if the bot plays, and with 1 if it is refused or held. TDARENA_SERVER and
    TDARENA_TOKEN stand in for join.
    """
    receipt = api.submit(folder, progress=True)
    playing.show_conclusion(receipt, format)
    raise click.exceptions.Exit(0 if receipt.state == "accepted" else 1)


@click.command()
@click.argument("rival")
@click.argument("folder", type=options.PATH, metavar="[DIR]", required=False)
@_text_or_json
def spar(rival: str, folder: Path | None, format: str) -> None:
    """Play unrated matches against a rival in a contest.

    The version that you last handed in plays, on the server. DIR only says which contest.
    """
    playing.show_conclusion(api.spar(rival, folder, progress=True), format)


COMMANDS = (join, submit, spar)
