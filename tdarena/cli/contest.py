"""The `contest` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena import api
from tdarena.cli import console, options, playing
from tdarena.cli.options import command_of

if TYPE_CHECKING:
    from tdarena.api import Conclusion

_entrant = click.argument("entrant")
_format = options.format_option("table", "json")


def _show(conclusion: Conclusion, format: str) -> None:
    playing.show_conclusion(conclusion, format)
    for warning in conclusion.warnings:
        console.warn(warning)


@command_of("rulings:freeze")
@options.run_argument
@_format
def freeze(folder: Path, format: str, **given: Any) -> None:
    """Hold every later hand-in. Play goes on."""
    _show(api.freeze(folder, **given), format)


@command_of("rulings:extend")
@options.run_argument
@_entrant
@_format
def extend(folder: Path, entrant: str, format: str, **given: Any) -> None:
    """Move one entrant's deadline, and admit what was held.

    It also lifts a freeze for that entrant, until that time.
    """
    _show(api.extend(folder, entrant, **given), format)


@command_of("rulings:pin")
@options.run_argument
@_entrant
@click.argument("version", type=int, required=False)
@_format
def pin(folder: Path, entrant: str, version: int | None, format: str, **given: Any) -> None:
    """Make an earlier version the current one.

    That holds until the entrant's next hand-in that is accepted. VERSION is its number.
    """
    _show(api.pin(folder, entrant, version=version, **given), format)


@command_of("rulings:disqualify")
@options.run_argument
@_entrant
@_format
def disqualify(folder: Path, entrant: str, format: str, **given: Any) -> None:
    """Take an entrant out of the ratings and of later stages.

    It works in every format, and after the end too. In a finished bracket the others move up.
    """
    _show(api.disqualify(folder, entrant, **given), format)


@command_of("copying:similar")
@options.run_argument
@_format
def similar(folder: Path, format: str, **given: Any) -> None:
    """List the pairs of entrants that play alike.

    It asks every entrant for its move in the same positions, so it finds a copy in any language.
    The list is evidence for you. It is not stored, and never published.
    """
    _show(api.similar(folder, **given, progress=True), format)


@click.command()
@options.run_argument
@click.argument("target", type=options.PATH, metavar="DIR")
@_format
def sources(folder: Path, target: Path, format: str) -> None:
    """Write each entrant's current files, for JPlag or MOSS.

    Each entrant gets a folder in DIR, which must be new or empty.
    """
    _show(api.sources(folder, target), format)


@command_of("seasons:season")
@click.argument("file", type=options.PATH)
@_format
def season(file: Path, format: str, **given: Any) -> None:
    """Start a season of a league, under new rules or limits.

    It takes the file's present game, rules, limits and book. The versions carry over and the
    ratings start again. Earlier seasons stay readable, with --season N.
    """
    _show(api.season(file, **given, progress=True), format)


@click.group(commands=[freeze, extend, pin, disqualify, season, similar, sources])
def contest() -> None:
    """Make a ruling, begin a season, or look for copies.

    ENTRANT is an id or a name. Rulings are listed in the standings and on the site, and may be
    made while the league is running.
    """
