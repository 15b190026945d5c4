"""`check`, for a bot."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec.structs import replace

from tdarena.api.keywords import takes
from tdarena.api.result_types import CheckRow
from tdarena.config.options import BookOptions, Option, Several, Spec, TermOptions, as_list
from tdarena.submissions.submission import Submission
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable
from tdarena.workbench.checked_bot import account_of, is_mistyped, to_check
from tdarena.workbench.checklist import Item, check_bot
from tdarena.workbench.game_check import check_spec


@dataclass(kw_only=True)
class CheckOptions(BookOptions, TermOptions):
    game: Annotated[Several, Option("[default: each built-in game]", "GAME")] = ()
    for_: Annotated[
        Spec | None, Option("Use this contest's game, rules, limits and sandbox.", "FILE")
    ] = None
    #: Called with a heading as each game begins, and with each row as soon as it is known.
    on_game: Callable[[str], object] = lambda heading: None
    on_result: Callable[[CheckRow], object] = lambda row: None


@dataclass
class CheckRequest(CheckOptions):
    bot: Spec


class Check(NamedTuple):
    passed: bool
    rows: list[CheckRow]
    warnings: list[str]
    #: What the command adds below a failure, if anything.
    advice: str


@takes(CheckRequest)
def check(request: CheckRequest) -> Check:
    """Test a bot against the protocol."""
    games = as_list(request.game)
    contest = None if request.for_ is None else Path(request.for_)
    if contest and games:
        raise InputError("The file of --for names the game. Leave out --game.")
    rows: list[CheckRow] = []
    warnings: list[str] = []

    def note(item: Item) -> None:
        rows.append(CheckRow(game=game, **item._asdict()))
        request.on_result(rows[-1])

    bot, tournaments = to_check(os.fspath(request.bot), games, contest, request, warnings.append)
    for tournament in tournaments:
        game = tournament.settings.game_name
        request.on_game(f"{bot.name} at {game}")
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


@takes(CheckOptions)
def check_games(request: CheckOptions) -> Check:
    """`check` with no bot. It is not public, since `tdarena.testing` does this for a program."""
    rows: list[CheckRow] = []

    def note(item: Item) -> None:
        rows.append(CheckRow(game=game, **item._asdict()))
        request.on_result(rows[-1])

    for game in as_list(request.game):
        request.on_game(game)
        check_spec(game, request, note)
    return Check(all(row.grade != "FAIL" for row in rows), rows, [], "")
