"""The commands for the author of a bot."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from tdarena import api
from tdarena.cli import console, options, playing
from tdarena.cli.catalogue import games, schema
from tdarena.cli.options import command_of
from tdarena.cli.results import show_runs
from tdarena.support.errors import InputError
from tdarena.support.text import counted, one_line


@command_of("starters:new")
@click.argument("folder", type=options.PATH, metavar="DIR")
def new(folder: Path, **given: Any) -> None:
    """Start a bot from a kit that already plays."""
    kit = api.new(folder, **given)
    wrote = f"Wrote {', '.join(kit.files)} in {folder}. Edit choose in {kit.source}, and:"
    console.show("\n  ".join([wrote, *kit.next_steps]))
    for warning in kit.warnings:
        console.warn(warning)


@command_of("checks:check", "positions:check_positions")
@click.argument("bot", required=False)
@click.option("--positions", metavar="DIR", help="Play these saved positions instead.")
def check(bot: str | None, positions: str | None, junit: str | None, **given: Any) -> None:
    """Test a bot against the protocol, and say what is wrong.

    BOT may be an entry as it would be handed in, such as a zip. With --game and no bot, test
    the game.
    """
    from tdarena.api.checks import check_games

    if positions is not None:
        return _check_positions(bot, positions, junit=junit, **given)
    if junit is not None:
        raise InputError("--junit is for the results of positions. Add --positions DIR.")
    if bot is None and given["for_"] is not None:
        raise InputError("Name the bot to check for this contest.")
    if bot is None and not given["game"]:
        raise InputError("Name a bot to check, or a game with --game.")
    given["on_game"] = console.show
    given["on_result"] = lambda row: _show_row(row.grade, row.title, row.detail)
    found = check_games(**given) if bot is None else api.check(bot, **given)
    for warning in found.warnings:
        console.warn(warning)
    grades = [row.grade for row in found.rows]
    failed, warned = grades.count("FAIL"), grades.count("warn")
    console.show(f"\n{counted(failed, 'failure')}, {counted(warned, 'warning')}.")
    if found.advice:
        console.show(found.advice)
    raise click.exceptions.Exit(0 if found.passed else 1)


def _check_positions(
    bot: str | None,
    folder: str,
    *,
    for_: str | None,
    players: int | None,
    rule: Sequence[str],
    book: str | None,
    book_plies: int | None,
    **given: Any,
) -> None:
    if for_ is not None:
        raise InputError("A position has its own game and clock. Leave out --for.")
    if bot is None:
        raise InputError("Name the bot that is to play the positions.")
    if rule or players is not None:
        raise InputError("A position has its own seats and rules. Leave out --players and --rule.")
    if book is not None or book_plies is not None:
        raise InputError("A position has its own start. Leave out --book and --book-plies.")

    def show(result: api.PositionRow) -> None:
        _show_row("ok" if result.passed else "FAIL", one_line(result.path), result.detail)

    results = api.check_positions(bot, folder, on_result=show, **given)
    failed = sum(not result.passed for result in results)
    console.show(f"\n{len(results) - failed:,} passed, {failed:,} failed.")
    raise click.exceptions.Exit(1 if failed else 0)


def _show_row(grade: str, title: str, detail: str) -> None:
    line = f"  {grade:4}  {title}"
    if grade == "ok":
        console.show(f"{line}: {detail}" if detail else line)
    else:
        console.show(f"{line}\n{textwrap.indent(detail, ' ' * 8)}".rstrip())


@command_of("tournaments:match")
@click.argument("words", nargs=-1, required=True, metavar="GAME BOT...")
@options.versus
@options.table_format
def match(words: tuple[str, ...], format: str, versus: bool, **given: Any) -> None:
    """Play some bots against each other, with no file.

    Each bot has a seat, unless --players says otherwise. A BOT is builtin:NAME, a folder, a file,
    FOLDER@REF or a command line, with NAME= before it to name it. A bot that is named alone takes
    every seat and plays each deal once, for training data. With --for, leave out GAME.
    """
    from tdarena.games.registry import looks_like_game

    has_game = given["for_"] is None or looks_like_game(words[0])
    game, bots = (words[0], words[1:]) if has_game else (None, words)
    if not bots:
        raise click.UsageError("Missing argument 'BOT...'.")
    with playing.shown(given) as keywords:
        show_runs([api.match(game, bots, **keywords).folder], format, versus)


@command_of("person:play")
@click.argument("game")
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
def play(game: str, bots: tuple[str, ...], **given: Any) -> None:
    """Play a match yourself, against bots, and store it.

    If there are more seats than bots, the bots take them in turn.
    """
    from tdarena.api import person
    from tdarena.workbench.person import Quit
    from tdarena.workbench.play import Terminal

    def read() -> str:
        try:
            return console.prompt("Your move (? for help): ")
        except EOFError:
            raise Quit from None
        except UnicodeDecodeError:
            return "?"

    for warning in person.play(game, bots, Terminal(read, console.show), **given):
        console.warn(warning)


@command_of("reviews:review")
@options.run_argument
@options.format_option("text", "json")
def review(folder: Path, format: str, **given: Any) -> None:
    """Show which of a bot's moves cost it most, and its bad habits.

    A critic weighs each move from what that seat could see, so bad luck is no blunder. The
    limits are the critic's.
    """
    with playing.shown(given) as keywords:
        playing.show_conclusion(api.review(folder, **keywords), format)


COMMANDS = (new, check, match, play, review, games, schema)
