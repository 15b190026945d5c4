"""`position` and `check --positions`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from tdarena.api.call import check_writable
from tdarena.api.fields import Fields
from tdarena.api.results import RunResults
from tdarena.api.tournaments import Spec
from tdarena.config.options import Given, refuse_unknown, take
from tdarena.config.tournament import find_game
from tdarena.core.settings import Isolation, Limits
from tdarena.replays.positions import position_files
from tdarena.replays.stored_game import replaying
from tdarena.report.junit import JunitCase, junit
from tdarena.report.position import position_file
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import ArenaError, InputError, MachineError
from tdarena.versions.specs import from_command_line
from tdarena.versions.unplayable import BuildFailed
from tdarena.workbench.positions import PositionResult, play_positions, prepare


class _CutOptions(Struct):
    match: Annotated[int, Meta(ge=1)]
    move: Annotated[int, Meta(ge=1)]
    expect: str | list[str] = []
    avoid: str | list[str] = []


class _CheckOptions(Struct):
    game: str | list[str] = []
    junit: str | None = None
    isolation: Isolation | None = None
    #: Called with each row as soon as it is known.
    on_result: Any = None


def position(
    run: RunResults | Spec,
    match: int,
    *,
    move: int,
    expect: str | Sequence[str] = (),
    avoid: str | Sequence[str] = (),
) -> str:
    """The text of a file for `check_positions`: the turn before a match's `move`."""
    own = take(_CutOptions, {"match": match, "move": move, "expect": expect, "avoid": avoid})
    folder = run.folder if isinstance(run, RunResults) else Path(run)
    with Run(folder) as opened, replaying(opened, opened.record(match)) as replay:
        return position_file(opened, replay, move, _listed(own.expect), _listed(own.avoid))


def check_positions(bot: Spec, positions: Spec, **options: Any) -> list[Fields]:
    """Play a folder of positions, or one. The keywords are the options of `tdarena check`."""
    refuse_unknown(options, _CheckOptions, Limits)
    own = take(_CheckOptions, options)
    if own.junit is not None:
        check_writable(Path(own.junit))

    def publish(*cases: JunitCase) -> None:
        if own.junit is not None:
            try:
                Path(own.junit).write_text(junit("positions", cases), "utf-8")
            except OSError as error:
                raise MachineError.of(error) from error

    # So that however this check ends, the last one's results are not taken for its own.
    publish(JunitCase("the check", "error", "The check did not finish."))
    try:
        results = _play(os.fspath(bot), Path(positions), own, options)
    except ArenaError as error:
        publish(JunitCase("the check", "error", str(error)))
        raise
    publish(
        *(
            JunitCase(it.path, None if it.passed else "failure", it.detail, it.seconds)
            for it in results
        )
    )
    return [Fields(result._asdict()) for result in results]


def _play(spec: str, folder: Path, own: _CheckOptions, given: Given) -> list[PositionResult]:
    (bot,) = from_command_line([spec])
    written = own.junit and os.path.realpath(own.junit)
    files = [it for it in position_files(folder) if os.path.realpath(it) != written]
    tests = [prepare(file, given) for file in files]
    if games := [find_game(it, Path.cwd())[1].name for it in _listed(own.game)]:
        tests = [test for test in tests if test.tournament.settings.game_name in games]
    if not tests:
        of_games = f" of {' or '.join(games)}" if games else ""
        raise InputError(
            f'{folder} holds no positions{of_games}. Save some with "tdarena position".'
        )
    results = []

    def tell(result: PositionResult) -> None:
        results.append(result)
        if own.on_result:
            own.on_result(Fields(result._asdict()))

    try:
        run_blocking(play_positions, bot, tests, tell)
    except BuildFailed as failure:
        tell(PositionResult("build", False, None, f"{failure.reason}\n{failure.log}", 0.0))
    return results


def _listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given
