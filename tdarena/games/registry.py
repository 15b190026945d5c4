"""Finding a game by its name, its entry point or its file."""

import importlib
import sys
from pathlib import Path
from typing import Any

from tdarena.errors import GameError, InputError, suggest
from tdarena.games.game import Game, Rules

AnyGame = Game[Any, Any]
ENTRY_POINTS = "tdarena.games"
BUILT_IN = {
    "tiger-dragon": "tdarena.games.tiger_dragon:TigerDragon",
    "tiger": "tdarena.games.tiger:Tiger",
    "pai-sho": "tdarena.games.pai_sho:PaiSho",
}


def game_names() -> list[str]:
    """The built-in games, then the installed ones."""
    return list(BUILT_IN | {name: at for name, at in _installed().items() if name not in BUILT_IN})


def game_file(spec: str) -> Path | None:
    """The file of a `path/to/file.py:Class` spec; None for a game that has a name."""
    path = spec.rpartition(":")[0]
    return Path(path) if path.endswith(".py") else None


def with_file(spec: str, path: Path) -> str:
    """The spec of the same class in another file."""
    return f"{path}:{spec.rpartition(':')[2]}"


def load_game(spec: str) -> type[AnyGame]:
    """The class that `spec` names: a built-in game, an installed one, or `file.py:Class`."""
    if spec.endswith(".py"):
        raise InputError(f'The game "{spec}" names no class. Write "{spec}:YourGame".')
    path = game_file(spec)
    if path and not path.is_file():
        raise InputError(f"The game's file {path} does not exist. Check the path.")
    target = spec if path else BUILT_IN.get(spec) or _installed().get(spec)
    if target is None:
        raise InputError(f'"{spec}" is not a game. {suggest(spec, game_names())}')
    source, _, class_name = target.rpartition(":")
    try:
        members = vars(_import_file(path) if path else importlib.import_module(source))
    except (Exception, SystemExit) as error:
        raise GameError(f"The game {spec} could not be loaded:\n{game_traceback(error)}") from None
    if class_name not in members:
        games = [name for name, member in members.items() if _is_game(member)]
        raise InputError(f'{source} has no game "{class_name}". {suggest(class_name, games)}')
    return _checked(members[class_name], spec)


def game_traceback(error: BaseException) -> str:
    """The traceback of an exception that a game raised."""
    import traceback

    return "".join(traceback.format_exception(error)).rstrip()


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


def _import_file(path: Path) -> object:
    import types
    import zlib

    path = path.resolve()
    source = path.read_bytes()
    name = f"tdarena_game_{zlib.crc32(bytes(path) + source):08x}"
    if name not in sys.modules:
        # Compiled here because the bytecode cache misses an edit made within the same second.
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _is_game(member: object) -> bool:
    return isinstance(member, type) and issubclass(member, Game) and member is not Game


def _checked(game: Any, spec: str) -> type[AnyGame]:
    if not _is_game(game):
        raise InputError(f"{spec} is not a game. Make it a subclass of tdarena.games.Game.")
    missing = sorted(game.__abstractmethods__)
    missing += [fact for fact in ("name", "view_type") if not hasattr(game, fact)]
    if missing:
        raise InputError(f"The game {spec} lacks {', '.join(missing)}. Add that to its class.")
    if not issubclass(game.rules_type, Rules):
        raise InputError(f"The rules_type of {spec} must be a subclass of tdarena.games.Rules.")
    checked: type[AnyGame] = game
    return checked
