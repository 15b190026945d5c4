"""The commands that read a run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from tdarena import api
from tdarena.cli import console, options
from tdarena.cli.options import command_of
from tdarena.support.errors import InputError


def show_runs(sources: Sequence[Path], format: str, versus: bool, **given: Any) -> None:
    from tdarena.api.ratings import rate, summary_in_place_of_ratings
    from tdarena.report.standings import NO_RESULTS, render, troubles

    if format == "csv" and versus and given.get("by"):
        raise InputError("A CSV holds one table. Leave out --versus or --by.")
    is_plain = format == "table" and not given.get("by")
    if is_plain and (summary := summary_in_place_of_ratings(sources, given.get("rate_by"))):
        return console.show(summary)
    rated = rate(sources, **given)
    if rated.reading:
        console.complain(rated.reading)
    for warning in rated.warnings:
        console.warn(warning)
    text = render(rated, format, versus=versus)
    if format in ("table", "markdown"):
        console.show(text)
    else:
        console.show_lines([f"{text}\n"])
        if not rated.rows:
            console.complain(NO_RESULTS)
    for trouble in troubles(rated) if format != "table" else ():
        console.complain(trouble)


@command_of("ratings:standings")
@click.argument("sources", nargs=-1, required=True, type=options.PATH, metavar="RUN...|FILE")
@options.table_format
def standings(sources: tuple[Path, ...], **given: Any) -> None:
    """Rate a run, several runs of one game, or a results file."""
    show_runs(sources, **given)


@command_of("records:export")
@options.run_argument
def export(folder: Path, **given: Any) -> None:
    """Print a run's results for other tools.

    csv has a row for each seat, jsonl a line for each match, and steps a line for each move.
    pgn is for chess.
    """
    console.show_lines(api.export(folder, **given))


@command_of("records:replay")
@options.run_argument
@options.match_argument
def replay(folder: Path, number: int, **given: Any) -> None:
    """Show one match, move by move.

    \b
    To debug a bot, feed it what it was sent:
      tdarena replay RUN 12 --seat 1 --wire | python3 bot.py
    """
    pieces = api.replay(folder, number, **given)
    if given["wire"]:
        return console.show_lines(pieces)
    for text in pieces:
        console.show(text.removesuffix("\n"))


@click.command()
@options.run_argument
@click.option("--bot", metavar="BOT", help="Only this bot's matches.")
@click.option("--lost", is_flag=True, help="Only those in which another bot was placed above it.")
@click.option("--faults", is_flag=True, help="Only those with a fault; with --bot, one of its own.")
@click.option("--season", type=int, metavar="N", help="Of a league, from 1.  [default: the latest]")
def matches(folder: Path, bot: str | None, lost: bool, faults: bool, season: int | None) -> None:
    """List a run's matches, to find one to replay."""
    from tdarena.contest.published import open_season
    from tdarena.report.match_list import match_list

    if lost and bot is None:
        raise click.UsageError("--lost needs --bot BOT, to say whose losses.")
    with open_season(folder, season) as run:
        bot = None if bot is None else run.bot_named(bot, "--bot").name
        listed = 0
        for listed, line in enumerate(match_list(run, bot, lost=lost, faults=faults), 1):  # noqa: B007
            console.show(line)
        if not listed:
            console.complain("No match fits.")


COMMANDS = (standings, matches, replay, export)
