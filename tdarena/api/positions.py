"""`position` and `check --positions`."""

import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from tdarena.api.call import check_writable
from tdarena.api.keywords import checked, takes
from tdarena.api.result_types import PositionRow
from tdarena.config.options import (
    IsolationOption,
    LimitOptions,
    MatchNumber,
    Option,
    Several,
    Spec,
    as_list,
)
from tdarena.config.tournament import find_game
from tdarena.replays.positions import position_files
from tdarena.replays.stored_game import replaying
from tdarena.report.junit import JunitCase, junit
from tdarena.report.position import position_file
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import ArenaError, InputError
from tdarena.versions.specs import from_command_line
from tdarena.versions.unplayable import BuildFailed
from tdarena.workbench.positions import PositionResult, play_positions, prepare


@checked
def position(
    run: Spec,
    match: MatchNumber,
    *,
    move: Annotated[int, Option("As replay numbers it.", "N", Meta(ge=1))],
    expect: Annotated[Several, Option("The bot must play one of these.", "MOVE")] = (),
    avoid: Annotated[Several, Option("The bot must play none of these.", "MOVE")] = (),
) -> str:
    """The text of a file for `check_positions`: the turn before a match's `move`."""
    with (
        Run.with_match(Path(run), match) as opened,
        replaying(opened, opened.record(match)) as replay,
    ):
        return position_file(opened, replay, move, as_list(expect), as_list(avoid))


@dataclass
class PositionsRequest(IsolationOption, LimitOptions):
    bot: Spec
    positions: Spec
    _: KW_ONLY
    game: Annotated[Several, Option()] = ()
    junit: Annotated[
        Spec | None, Option("Write the results of positions as JUnit XML.", "FILE")
    ] = None
    #: Called with each row as soon as it is known.
    on_result: Callable[[PositionRow], object] = lambda row: None


@takes(PositionsRequest)
def check_positions(request: PositionsRequest) -> list[PositionRow]:
    """Play a folder of positions, or one."""
    if request.junit is not None:
        check_writable(Path(request.junit))

    def publish(*cases: JunitCase) -> None:
        if request.junit is not None:
            Path(request.junit).write_text(junit("positions", cases), "utf-8")

    # So that however this check ends, the last one's results are not taken for its own.
    publish(JunitCase("the check", "error", "The check did not finish."))
    try:
        results = _play(request)
    except ArenaError as error:
        publish(JunitCase("the check", "error", str(error)))
        raise
    publish(
        *(
            JunitCase(it.path, None if it.passed else "failure", it.detail, it.seconds)
            for it in results
        )
    )
    return [PositionRow(result._asdict()) for result in results]


def _play(request: PositionsRequest) -> list[PositionResult]:
    (bot,), folder = from_command_line([os.fspath(request.bot)], single=1), Path(request.positions)
    written = request.junit and os.path.realpath(request.junit)
    files = [file for file in position_files(folder) if os.path.realpath(file) != written]
    isolation = request.isolation or (None if bot.is_trusted else "sandbox")
    tests = [prepare(file, request.limits, isolation) for file in files]
    if games := [find_game(game, Path.cwd())[1].name for game in as_list(request.game)]:
        tests = [test for test in tests if test.tournament.settings.game_name in games]
    if not tests:
        of_games = f" of {' or '.join(games)}" if games else ""
        raise InputError(
            f'{folder} holds no positions{of_games}. Save some with "tdarena position".'
        )
    results = []

    def tell(result: PositionResult) -> None:
        results.append(result)
        request.on_result(PositionRow(result._asdict()))

    try:
        run_blocking(play_positions, bot, tests, tell)
    except BuildFailed as failure:
        tell(PositionResult("build", False, None, f"{failure.reason}\n{failure.log}", 0.0))
    return results
