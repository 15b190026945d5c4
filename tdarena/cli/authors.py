"""The commands for the author of a bot."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena.cli import console, options
from tdarena.support.errors import InputError
from tdarena.support.text import command_line, counted, one_line
from tdarena.workbench.kits import KITS

if TYPE_CHECKING:
    from tdarena.workbench.checklist import Item


def _for(help: str) -> Callable[[options.Command], options.Command]:
    return click.option("--for", "contest", type=options.PATH, metavar="FILE", help=help)


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("--lang", type=click.Choice(list(KITS)), default="python", show_default=True)
@_for("Add this contest's game, rules and limits.")
def new(folder: Path, lang: str, contest: Path | None) -> None:
    """Start a bot from a kit that already plays."""
    from tdarena.games.registry import BUILT_IN
    from tdarena.workbench.kits import missing_programs, write_kit

    steps: list[tuple[str | Path, ...]]
    if contest:
        from tdarena.config.file import read_contest
        from tdarena.workbench.starter_pack import CONTEST, contest_files

        files = write_kit(lang, folder, contest_files(read_contest(contest, {})[0], KITS[lang][0]))
        steps = [("check", folder, "--for", folder / CONTEST)]
    else:
        files = write_kit(lang, folder)
        steps = [("check", folder), ("match", next(iter(BUILT_IN)), folder, "builtin:random")]
    console.show(
        f"Wrote {', '.join(files)} in {folder}. Edit choose in {folder / KITS[lang][0]}, and:"
        + "".join(f"\n  tdarena {command_line(*step)}" for step in steps)
    )
    for program in missing_programs(lang):
        console.warn(f"This kit needs {program}, which is not on the PATH. Install it first.")


@click.command()
@click.argument("spec", metavar="[BOT]", required=False)
@click.option(
    "--game", "games", multiple=True, metavar="GAME", help="[default: each built-in game]"
)
@_for("Use this contest's game, rules, limits and sandbox.")
@options.together(options.rules, options.isolation)
@options.limits()
@click.option(
    "--junit",
    type=options.PATH,
    metavar="FILE",
    help="Write the results of positions as JUnit XML.",
)
@click.option(
    "--positions", type=options.PATH, metavar="DIR", help="Play these saved positions instead."
)
def check(
    spec: str | None,
    games: tuple[str, ...],
    contest: Path | None,
    positions: Path | None,
    junit: Path | None,
    **given: Any,
) -> None:
    """Test a bot against the protocol, and say what is wrong.

    BOT may be an entry as it would be handed in, such as a zip. With --game and no bot, test
    the game.
    """
    if contest and positions:
        raise InputError("A position has its own game and clock. Leave out --for.")
    if positions:
        return _check_positions(spec, positions, game=games, junit=junit, **given)
    if junit:
        raise InputError("--junit is for the results of positions. Add --positions DIR.")
    if spec is None:
        if contest:
            raise InputError("Name the bot to check for this contest.")
        return _check_games(games, given)
    from tdarena.api.checks import follow_check

    found = follow_check(spec, games, contest, given, console.show, _show_item)
    for warning in found.warnings:
        console.warn(warning)
    _sum_up([row.grade for row in found.rows])
    if found.advice:
        console.show(found.advice)
    raise click.exceptions.Exit(0 if found.passed else 1)


def _check_games(games: tuple[str, ...], given: dict[str, Any]) -> None:
    from tdarena.workbench.game_check import check_spec

    if not games:
        raise InputError("Name a bot to check, or a game with --game.")
    grades: list[str] = []

    def show(item: Item) -> None:
        grades.append(item.grade)
        _show_item(item)

    for game in games:
        console.show(game)
        check_spec(game, given, show)
    raise click.exceptions.Exit(1 if _sum_up(grades) else 0)


def _check_positions(
    spec: str | None, folder: Path, *, players: int | None, rule: tuple[str, ...], **given: Any
) -> None:
    from tdarena import api
    from tdarena.workbench.checklist import Item

    if spec is None:
        raise InputError("Name the bot that is to play the positions.")
    if rule or players is not None:
        raise InputError("A position has its own seats and rules. Leave out --players and --rule.")

    def show(result: api.Fields) -> None:
        _show_item(Item("ok" if result.passed else "FAIL", one_line(result.path), result.detail))

    results = api.check_positions(spec, folder, on_result=show, **given)
    failed = sum(not result.passed for result in results)
    console.show(f"\n{len(results) - failed:,} passed, {failed:,} failed.")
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
@click.option("--seat", type=int, default=0, metavar="N", show_default=True, help="Your seat.")
@click.option("--out", type=options.PATH, metavar="RUN", help="A new folder for the match.")
@options.together(options.rules, options.seed, options.opening, options.isolation)
@options.limits()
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
