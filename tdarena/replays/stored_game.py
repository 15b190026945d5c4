"""The game of a stored run, for playing its records again."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tdarena.core.match import Setup
from tdarena.core.records import MatchRecord
from tdarena.core.replay import Mismatch, Replay
from tdarena.core.settings import Settings
from tdarena.games.registry import BUILT_IN, load_game, source_of
from tdarena.store.database import Damaged
from tdarena.store.run import Run, seal_of
from tdarena.support.errors import ArenaError, GameError, InputError


def game_folder(run: Path, season: int) -> Path:
    """Where a run keeps the files of a game that is not installed."""
    return run.absolute() / ("game" if season == 1 else f"game-{season}")


def setup_of(run: Run) -> Setup:
    settings = replace(run.settings, game=game_as_played(run))
    version = load_game(settings.game, settings.rules_version).rules_version
    if version != settings.rules_version:
        raise InputError(
            f"{run.folder} was played under version {settings.rules_version} of the rules of "
            f"{settings.game_name}, and this is version {version}. Its standings still open; to "
            "replay it, install the version that played it."
        )
    return Setup.of(settings)


def game_as_played(run: Run) -> str:
    """The spec of the run's copy of its game, or of the original if only that is unchanged."""
    original = source_of(run.settings.game)
    folder = game_folder(run.folder, run.settings.season)
    copy = source_of(original.in_copy(folder))
    for source in (copy, original):
        with contextlib.suppress(ArenaError):
            if source.digest() == run.settings.game_hash:
                return source.spec
    raise InputError(
        f"{run.folder / folder.name} does not hold the game that this run played. Put that back."
    )


@contextlib.contextmanager
def replaying(run: Run, record: MatchRecord, setup: Setup | None = None) -> Iterator[Replay]:
    """If the match does not replay, raises `GameError` or `Damaged`, whichever is the cause.

    For many matches, pass the run's `setup`, so that its game is loaded once.
    """
    try:
        yield Replay(setup or setup_of(run), run.settings.seed, record)
    except Mismatch as mismatch:
        blame_game(run, number := record.outcome.plan.number, mismatch)
        raise Damaged(run.path, f"match {number}: {mismatch}") from None


def blame_game(run: Run, number: int, mismatch: Mismatch) -> None:
    """Raise `GameError` if the record is as it was stored, so that only the game can be wrong."""
    settings = run.settings
    for record, seal in run.sealed_records("WHERE number = ?", number):
        if settings.game not in BUILT_IN and seal == seal_of(record, settings.seed):
            told = not_deterministic(settings, number, mismatch)
            raise GameError(
                f"{told}\nThe stored match is intact. If code that the game uses has changed "
                "since the run, put that back."
            ) from None


def not_deterministic(settings: Settings, number: int, mismatch: Mismatch) -> str:
    return (
        f"The game {settings.game_name} is not deterministic: with the same seed and moves, match "
        f"{number} went differently ({mismatch}). No bot is at fault. Take all chance from the "
        "game's seed, keep nothing between matches, and sort sets before you use their order."
    )
