"""The commands that read a run."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import click
from msgspec import Meta, Struct

from tdarena.cli import console, options
from tdarena.support.errors import InputError, suggest

if TYPE_CHECKING:
    from tdarena.ratings.standings import Anchor, Standings
    from tdarena.store.run import Run


class _ReplayOptions(Struct):
    seat: Annotated[int, Meta(ge=0)] | None = None
    move: Annotated[int, Meta(ge=1)] | None = None


_run = click.argument("folder", type=options.PATH, metavar="RUN")


def show_standings(standings: Standings, format: str, versus: bool) -> None:
    from tdarena.report.standings import NO_RESULTS, render, troubles

    for warning in standings.warnings:
        console.warn(warning)
    text = render(standings, format, versus=versus)
    if format in ("table", "markdown"):
        console.show(text)
    else:
        console.show_lines([f"{text}\n".encode()])
        if not standings.rows:
            console.complain(NO_RESULTS)
    for trouble in troubles(standings) if format != "table" else ():
        console.complain(trouble)


def show_runs(folders: Sequence[Path], anchor: Anchor, format: str, versus: bool) -> None:
    from tdarena.api.ratings import rate
    from tdarena.report.self_play import summary
    from tdarena.store.run import Run

    if len(folders) == 1 and format == "table":
        with Run(folders[0]) as run:
            if run.settings.kind == "self-play" and run.is_finished:
                return console.show(summary(run))
            if run.settings.kind == "tune":
                return _show_tuning(run)
    show_standings(rate(folders, anchor, {}), format, versus)


def _show_tuning(run: Run) -> None:
    from tdarena.experiments.tuning import stored_tuning
    from tdarena.report.tuning import as_text

    ending = "" if run.is_finished else "The run is not finished, so all this may change."
    console.show(as_text(stored_tuning(run), run.folder, ending))


def _anchor(context: click.Context, option: click.Parameter, text: str | None) -> Anchor:
    from tdarena.ratings.standings import read_anchor

    return None if text is None else read_anchor(text)


def _columns(context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    columns = {}
    for role, equals, header in (pair.partition("=") for pair in given):
        if not equals or role in columns:
            raise InputError("--column: write ROLE=HEADER, such as bot=player, once for each role.")
        columns[role] = header
    return columns


@click.command()
@click.argument("sources", nargs=-1, required=True, type=options.PATH, metavar="RUN...|FILE")
@click.option("--anchor", metavar="BOT=ELO", callback=_anchor, help="Fix one bot's rating.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=HEADER",
    callback=_columns,
    help="Say which column of a file is which.",
)
@options.table_options
def standings(
    sources: tuple[Path, ...], anchor: Anchor, columns: dict[str, str], format: str, versus: bool
) -> None:
    """Rate a run, several runs of one game, or a results file."""
    from tdarena.api.ratings import is_results_file, rate

    if not (columns or any(map(is_results_file, sources))):
        return show_runs(sources, anchor, format, versus)
    rated = rate(sources, anchor, columns)
    console.complain(rated.reading)
    show_standings(rated, format, versus)


@click.command()
@_run
@options.format_option("csv", "jsonl", "steps", "pgn")
def export(folder: Path, format: str) -> None:
    """Print a run's results for other tools.

    csv has a row for each seat, jsonl a line for each match, and steps a line for each move.
    pgn is for chess.
    """
    from tdarena.report import exports
    from tdarena.store.run import Run

    with Run(folder) as run:
        if format == "csv":
            if isinstance(console.RESULTS, io.TextIOWrapper):
                console.RESULTS.reconfigure(encoding="utf-8")
            exports.write_csv(run, console.RESULTS)
        elif format == "pgn":
            from tdarena.report.pgn import pgn_games

            console.show_lines(pgn_games(run))
        else:
            console.show_lines(
                (exports.match_lines if format == "jsonl" else exports.step_lines)(run)
            )


@click.command()
@_run
@click.argument("number", type=click.IntRange(min=1), metavar="MATCH")
@click.option("--seat", type=int, metavar="N", help="Only what this seat saw.")
@click.option("--wire", is_flag=True, help="Print the lines that the seat was sent.")
@click.option("--every-move", is_flag=True, help="Show the position after every move.")
@click.option("--move", type=int, metavar="N", help="Show only the position before it.")
def replay(
    folder: Path, number: int, seat: int | None, wire: bool, every_move: bool, move: int | None
) -> None:
    """Show one match, move by move.

    \b
    To debug a bot, feed it what it was sent:
      tdarena replay RUN 12 --seat 1 --wire | python3 bot.py
    """
    from tdarena.config.options import take
    from tdarena.replays.stored_game import replaying
    from tdarena.report import match_text, position
    from tdarena.store.run import Run

    take(_ReplayOptions, {"seat": seat, "move": move})
    if move and (wire or every_move):
        raise InputError("--move shows one position. Leave out --wire and --every-move.")
    with Run(folder) as run:
        if (wire and seat is None) or (seat or 0) >= run.settings.players:
            raise InputError(f"Name a seat from 0 to {run.settings.players - 1} with --seat.")
        with replaying(run, run.record(number)) as played:
            if wire and seat is not None:
                return console.show_lines(match_text.wire(run, played, seat))
            if move:
                return console.show("\n".join(position.show_move(run, played, move, seat)))
            for text in match_text.narrate(run, played, seat, every_move=every_move):
                console.show(text)


@click.command()
@_run
@click.option("--bot", metavar="BOT", help="Only this bot's matches.")
@click.option("--lost", is_flag=True, help="Only those in which another bot was placed above it.")
@click.option("--faults", is_flag=True, help="Only those with a fault; with --bot, one of its own.")
def matches(folder: Path, bot: str | None, lost: bool, faults: bool) -> None:
    """List a run's matches, to find one to replay."""
    from tdarena.report.match_list import match_list
    from tdarena.store.run import Run

    if lost and bot is None:
        raise click.UsageError("--lost needs --bot BOT, to say whose losses.")
    with Run(folder) as run:
        names = [entry.name for entry in run.entries]
        if bot is not None and bot not in names:
            raise InputError(f'--bot: "{bot}" is not in this run. {suggest(bot, names)}')
        listed = 0
        for listed, line in enumerate(match_list(run, bot, lost=lost, faults=faults), 1):  # noqa: B007
            console.show(line)
        if not listed:
            console.complain("No match fits.")


@click.command()
@_run
def verify(folder: Path) -> None:
    """Play every record through the engine again, and compare."""
    from tdarena.api.verification import verify

    found = verify(folder)
    for warning in found.warnings:
        console.warn(warning)
    console.show(str(found))
    raise click.exceptions.Exit(0 if found.verified else 1)


COMMANDS = (standings, export, replay, matches, verify)
