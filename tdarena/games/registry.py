"""Finding a game by its spec."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from tdarena.games.freeform import FreeformGame
from tdarena.games.game import Game, Rules
from tdarena.games.source import GameSource
from tdarena.support.errors import GameError, InputError, suggest
from tdarena.support.file_limits import GAME_BYTES

AnyGame = Game[Any, Any]
ENTRY_POINTS = "tdarena.games"
BUILT_IN = {
    "tiger-dragon": "tdarena.games.tiger_dragon:TigerDragon",
    "tiger": "tdarena.games.tiger:Tiger",
    "pai-sho": "tdarena.games.pai_sho:PaiSho",
}
#: The kinds of spec that start with a word and a colon. Each is imported when it is named.
_PREFIXES = {
    "openspiel": "tdarena.games.openspiel:OpenSpielSource",
    "referee": "tdarena.referee_program.source:RefereeSource",
}
WAYS_TO_NAME = """\
A game is named in one of these ways:
  NAME               one that is built in or installed: `tdarena games` lists them
  FILE.py:CLASS      a Python class in a file
  openspiel:NAME     a game of OpenSpiel, such as openspiel:chess
  "referee:COMMAND"  a program in any language, such as "referee:node referee.js\""""


def game_names() -> list[str]:
    """The built-in games, then the installed ones."""
    return list(BUILT_IN | {name: at for name, at in _installed().items() if name not in BUILT_IN})


def game_file(spec: str) -> Path | None:
    """The file of a `path/to/file.py:Class` spec; None for a game that has a name."""
    path = spec.rpartition(":")[0]
    return Path(path) if path.endswith(".py") else None


def looks_like_game(word: str) -> bool:
    """Whether an argument that may be a bot is surely a game. Nothing is loaded."""
    if word.startswith(tuple(f"{prefix}:" for prefix in _PREFIXES)):
        return True
    if game_file(word):
        return word.rpartition(":")[2].isidentifier()
    return word in game_names() and not os.path.exists(word)


def source_of(spec: str) -> GameSource:
    prefix, colon, _ = spec.partition(":")
    if colon and prefix in _PREFIXES:
        module, _, name = _PREFIXES[prefix].partition(":")
        source: GameSource = getattr(importlib.import_module(module), name)(spec)
        return source
    if spec.endswith(".py"):
        raise InputError(f'The game "{spec}" names no class. Write "{spec}:YourGame".')
    return _PythonFile(spec) if game_file(spec) else _Installed(spec)


def load_game(spec: str, rules_version: int | None = None) -> type[AnyGame]:
    """The class that `spec` names: with a stored `rules_version`, that one if it is still kept."""
    return source_of(spec).load_version(rules_version)


def check_is_fit(spec: str, rules: Mapping[str, Any]) -> None:
    """Raise `InputError` if no new run may play this game."""
    if reason := source_of(spec).objection(rules):
        raise InputError(f"{spec} cannot be played: {reason}.")


class _Installed(GameSource):
    def load(self) -> type[AnyGame]:
        target = BUILT_IN.get(self.spec) or _installed().get(self.spec)
        if target is None:
            raise InputError(f'"{self.spec}" is not a game. {_nearest(self.spec)}\n{WAYS_TO_NAME}')
        module = target.rpartition(":")[0]
        return _class_in(lambda: importlib.import_module(module), target, self.spec)

    def imported_from(self) -> list[str]:
        home = sys.modules[self.load().__module__.partition(".")[0]]
        return list(getattr(home, "__path__", [str(home.__file__)]))


class _PythonFile(GameSource):
    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        path, _, self._class_name = spec.rpartition(":")
        self._path = Path(path)

    def load(self) -> type[AnyGame]:
        from tdarena.support.text import read_bytes

        if not self._path.is_file():
            raise InputError(f"The game's file {self._path} does not exist. Check the path.")
        source = read_bytes(self._path, GAME_BYTES)
        return _class_in(lambda: _import_file(self._path, source), self.spec, self.spec)

    def absolute(self, base: Path) -> str:
        return f"{(base / self._path.expanduser()).resolve()}:{self._class_name}"

    def relative(self, base: Path) -> str:
        return f"{os.path.relpath(self._path, base)}:{self._class_name}"

    def is_in(self, base: Path) -> bool:
        return os.path.isfile(base / self._path)

    def published(self) -> str:
        return f"{self._path.name}:{self._class_name}"

    def imported_from(self) -> list[str]:
        # Its class may be one that it imports from a package.
        home = sys.modules[self.load().__module__.partition(".")[0]]
        return [str(self._path), *getattr(home, "__path__", [])]

    def files(self) -> dict[str, Path]:
        return {self._path.name: self._path}

    def in_copy(self, folder: Path) -> str:
        return f"{folder / self._path.name}:{self._class_name}"


def _nearest(name: str) -> str:
    if importlib.util.find_spec("pyspiel"):
        from tdarena.games.openspiel.library import game_types

        if name.partition("(")[0] in game_types():
            return f'Did you mean "openspiel:{name}"?'
    return suggest(name, game_names())


def _class_in(load_module: Callable[[], object], target: str, spec: str) -> type[AnyGame]:
    source, _, class_name = target.rpartition(":")
    try:
        members = vars(load_module())
    except (Exception, SystemExit) as error:
        raise GameError(f"The game {spec} could not be loaded:\n{game_traceback(error)}") from None
    if class_name not in members:
        games = [name for name, member in members.items() if _is_game(member)]
        raise InputError(f'{source} has no game "{class_name}". {suggest(class_name, games)}')
    return _checked(members[class_name], spec)


def game_traceback(error: BaseException) -> str:
    """The traceback of an exception that a game raised."""
    import traceback

    if isinstance(error, GameError):  # from a referee, of which our own stack says nothing
        return str(error)
    return "".join(traceback.format_exception(error)).rstrip()


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


def _import_file(path: Path, source: bytes) -> object:
    import types
    import zlib

    path = path.resolve()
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
    is_ours = member is Game or member is FreeformGame
    return isinstance(member, type) and issubclass(member, Game) and not is_ours


def _checked(game: Any, spec: str) -> type[AnyGame]:
    if not _is_game(game):
        raise InputError(f"{spec} is not a game. Make it a subclass of tdarena.games.Game.")
    missing = sorted(game.__abstractmethods__)
    missing += [fact for fact in ("name", "view_type") if not hasattr(game, fact)]
    if missing:
        raise InputError(f"The game {spec} lacks {', '.join(missing)}. Add that to its class.")
    if not issubclass(game.rules_type, Rules):
        raise InputError(f"The rules_type of {spec} must be a subclass of tdarena.games.Rules.")
    if game.played_for not in ("place", "score"):
        raise InputError(f'The played_for of {spec} must be "place" or "score".')
    try:
        msgspec.json.Decoder(game.move_type if issubclass(game, FreeformGame) else str)
    except TypeError as error:
        raise InputError(f"The move_type of {spec} cannot be read from JSON: {error}") from None
    checked: type[AnyGame] = game
    return checked
