"""`check`, for a bot."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tdarena.api.fields import Fields
from tdarena.config.options import Given, RuleOptions, refuse_unknown, take
from tdarena.core.settings import Isolation, Limits
from tdarena.submissions.submission import Submission
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError, MachineError
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable
from tdarena.workbench.checked_bot import account_of, is_mistyped, to_check
from tdarena.workbench.checklist import Item, check_bot


class _CheckOptions(Struct):
    game: str | list[str] = []
    isolation: Isolation | None = None


class Check(NamedTuple):
    passed: bool
    #: Each with its `game`, `grade`, `title` and `detail`.
    rows: list[Fields]
    warnings: list[str]
    #: What the command adds below a failure, if anything.
    advice: str


def check(
    bot: str | os.PathLike[str], *, for_: str | os.PathLike[str] | None = None, **options: Any
) -> Check:
    """Test a bot against the protocol. The keywords are the options of `tdarena check`."""
    refuse_unknown(options, _CheckOptions, RuleOptions, Limits)
    named = take(_CheckOptions, options).game
    games = [named] if isinstance(named, str) else named
    contest = None if for_ is None else Path(for_)
    try:
        return follow_check(os.fspath(bot), games, contest, options)
    except OSError as error:
        raise MachineError.of(error) from error


def follow_check(
    spec: str,
    games: Sequence[str],
    contest: Path | None,
    given: Given,
    say: Callable[[str], None] = lambda _: None,
    show: Callable[[Item], None] = lambda _: None,
) -> Check:
    """`say` is given each game's heading, and `show` each item, as it is reached."""
    if contest and games:
        raise InputError("The file of --for names the game. Leave out --game.")
    rows: list[Fields] = []
    warnings: list[str] = []

    def note(item: Item) -> None:
        rows.append(Fields(game=game, **item._asdict()))
        show(item)

    bot, tournaments = to_check(spec, games, contest, given, warnings.append)
    for tournament in tournaments:
        game = tournament.settings.game_name
        say(f"{bot.name} at {game}")
        try:
            if isinstance(bot, Submission) and not rows:
                note(Item("ok", "\n        ".join(["entry", *account_of(bot)])))
            if not run_blocking(check_bot, replace(tournament, entrants=[bot]), note):
                break
        except Unplayable as error:
            if is_mistyped(bot):
                raise  # a wrong call, and no verdict on a bot
            step = "build and program" if rows or isinstance(bot, Bot) else "entry"
            note(Item("FAIL", step, f"{error.in_full}\n{error.log}"))
            break
    grades = [row.grade for row in rows]
    passed = "FAIL" not in grades
    has_started = "ok" in grades[1 + isinstance(bot, Submission) :]
    may_suit_one = not passed and has_started and len(tournaments) > 1
    advice = "If the bot is for one game only, name that with --game." if may_suit_one else ""
    return Check(passed, rows, warnings, advice)
