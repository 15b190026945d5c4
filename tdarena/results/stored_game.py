"""The game of a stored run, for playing its records again."""

from pathlib import Path

from msgspec.structs import replace

from tdarena.errors import InputError
from tdarena.games.registry import game_file, load_game, with_file
from tdarena.launch import file_hash
from tdarena.match import Setup
from tdarena.settings import Settings
from tdarena.store.run import Run


def game_copy(folder: Path, settings: Settings) -> Path:
    """Where a run keeps a plugged-in game's file."""
    return folder / "game" / (game_file(settings.game) or Path("game.py")).name


def setup_of(run: Run) -> Setup:
    settings = run.settings
    if original := game_file(settings.game):
        places = (game_copy(run.folder, settings), original)
        same = [path for path in places if path.is_file() and file_hash(path) == settings.game_hash]
        if not same:
            raise InputError(f"{places[0]} is not the game that this run played. Put that back.")
        settings = replace(settings, game=with_file(settings.game, same[0]))
    version = load_game(settings.game).rules_version
    if version != settings.rules_version:
        raise InputError(
            f"{run.folder} was played under version {settings.rules_version} of the rules of "
            f"{settings.game_name}, and this is version {version}. Its standings still open; to "
            "replay it, install the version that played it."
        )
    return Setup.of(settings)
