"""The commands for the author of a bot."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena.cli import console, options
from tdarena.errors import InputError
from tdarena.text import command_line, counted
from tdarena.workbench.kits import KITS

if TYPE_CHECKING:
    from tdarena.workbench.checklist import Item


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("--lang", type=click.Choice(list(KITS)), default="python", show_default=True)
def new(folder: Path, lang: str) -> None:
    """Start a bot from a kit that already plays."""
    from tdarena.games.registry import BUILT_IN
    from tdarena.workbench.kits import missing_programs, write_kit

    files = write_kit(lang, folder)
    bot = command_line(folder)
    console.show(
        f"Wrote {', '.join(files)} in {folder}. Edit choose in {folder / KITS[lang][0]}, and:\n"
        f"  tdarena check {bot}\n"
        f"  tdarena match {next(iter(BUILT_IN))} {bot} builtin:random"
    )
    for program in missing_programs(lang):
        console.warn(f"This kit needs {program}, which is not on the PATH. Install it first.")


@click.command()
@click.argument("spec", metavar="[BOT]", required=False)
@click.option(
    "--game", "games", multiple=True, metavar="GAME", help="[default: each built-in game]"
)
@options.together(options.rules, options.isolation)
@options.limits("move_ms", "start_ms", "memory_mb", "build_ms", "game_ms")
def check(spec: str | None, games: tuple[str, ...], **given: Any) -> None:
    """Test a bot against the protocol, and say what is wrong.

    With --game and no bot, test the game.
    """
    from msgspec.structs import replace

    from tdarena.blocking import run_blocking
    from tdarena.bots.bot import Unplayable
    from tdarena.bots.specs import from_command_line
    from tdarena.config.options import tournament_of
    from tdarena.games.registry import BUILT_IN
    from tdarena.protocols.registry import CODECS
    from tdarena.workbench.checklist import Item, check_bot

    grades: list[str] = []

    def show(item: Item) -> None:
        grades.append(item.grade)
        _show_item(item)

    if spec is None:
        from tdarena.workbench.game_check import check_spec

        if not games:
            raise InputError("Name a bot to check, or a game with --game.")
        for game in games:
            console.show(game)
            check_spec(game, given, show)
        raise click.exceptions.Exit(1 if _sum_up(grades) else 0)
    (bot,) = from_command_line([spec])
    games = games or tuple(filter(None, [CODECS[bot.protocol].only_game]))
    tournaments = [tournament_of(game, given) for game in games or BUILT_IN]
    for tournament in tournaments:
        console.show(f"{bot.name} at {tournament.settings.game_name}")
        try:
            if not run_blocking(check_bot, replace(tournament, entrants=[bot]), show):
                break
        except Unplayable as error:
            if bot.kind == "command" and len(bot.run) == 1 and not Path(bot.run[0]).exists():
                raise  # a mistyped path is a wrong call, and no verdict on a bot
            show(Item("FAIL", "build and program", f"{error.reason}\n{error.log}"))
            break
    failed = _sum_up(grades)
    if failed and not games and "ok" in grades[1:]:
        console.show("If the bot is for one game only, name that with --game.")
    raise click.exceptions.Exit(1 if failed else 0)


def _sum_up(grades: list[str]) -> int:
    """Gives the number of failures."""
    failed, warned = grades.count("FAIL"), grades.count("warn")
    console.show(f"\n{counted(failed, 'failure')}, {counted(warned, 'warning')}.")
    return failed


def _show_item(item: Item) -> None:
    line = f"  {item.grade:4}  {item.title}"
    if item.grade == "ok":
        console.show(f"{line}: {item.detail}" if item.detail else line)
    else:
        console.show(f"{line}\n{textwrap.indent(item.detail, ' ' * 8)}".rstrip())


@click.command()
@click.argument("game")
@click.argument("specs", nargs=-1, required=True, metavar="BOT...")
@click.option("--seat", type=click.IntRange(min=0), default=0, metavar="N", help="Your seat.")
@options.together(options.rules, options.seed, options.opening, options.isolation)
@options.limits()
@click.option("--out", type=options.PATH, metavar="RUN", help="A new folder for the match.")
def play(game: str, specs: tuple[str, ...], seat: int, out: Path | None, **given: Any) -> None:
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

    for warning in person.play(game, specs, seat, out, given, Terminal(read, console.show)):
        console.warn(warning)


COMMANDS = (new, check, play)
