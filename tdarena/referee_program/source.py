"""Loading a referee, and finding all the files that it is made of."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tdarena.games.registry import BUILT_IN
from tdarena.games.source import GameSource, copy_files
from tdarena.referee_program.command import RefereeCommand
from tdarena.referee_program.game import RefereedGame, game_class
from tdarena.referee_program.messages import Facts
from tdarena.referee_program.process import MANIFEST, RefereeFailed, RefereeProcess
from tdarena.support.errors import GameError


class _Loaded(NamedTuple):
    game: type[RefereedGame]
    files: dict[str, Path]
    stamps: list[tuple[int, int]]


#: Loading starts the program, so it is done again only when a file has changed.
_loaded: dict[RefereeCommand, _Loaded] = {}


class RefereeSource(GameSource):
    is_program = True

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        self._command = RefereeCommand.parse(spec, Path.cwd())

    def absolute(self, base: Path) -> str:
        return RefereeCommand.parse(self.spec, base).spec

    def relative(self, base: Path) -> str:
        return self._command.relative(base)

    def is_in(self, base: Path) -> bool:
        return bool(RefereeCommand.parse(self.spec, base).named())

    def published(self) -> str:
        return self._command.published

    def load(self) -> type[RefereedGame]:
        return self._load().game

    def stop(self) -> None:
        if known := _loaded.get(self._command):
            known.game.stop()

    def files(self) -> dict[str, Path]:
        listed = self._manifest()
        return self._load().files if listed is None else listed

    def in_copy(self, folder: Path) -> str:
        return self._command.in_copy(folder).spec

    def copy_to(self, folder: Path) -> str:
        names = sorted(self.files())
        folder.mkdir(parents=True, exist_ok=True)
        spec = super().copy_to(folder)
        (folder / MANIFEST).write_text(json.dumps(names))
        return spec

    def _manifest(self) -> dict[str, Path] | None:
        folder = self._command.folder
        try:
            return {name: folder / name for name in json.loads((folder / MANIFEST).read_text())}
        except (OSError, ValueError, TypeError):
            return None

    def _load(self) -> _Loaded:
        command = self._command
        if (known := _loaded.get(command)) and _stamps(known.files) == known.stamps:
            return known
        command.check_program()
        try:
            facts = _greet(command)
        except RefereeFailed as failure:
            raise GameError(
                f"The game {self.published()} could not be loaded.\n{failure}"
            ) from None
        if facts.name in BUILT_IN:
            raise GameError(
                f'{self.published()} calls itself "{facts.name}", which bots would take for the '
                "built-in game. Give it another name."
            )
        files = self._manifest()
        if files is None:
            files = _with_missing(command, _declared(command, facts))
        game = game_class(command.words, command.folder, facts)
        _loaded[command] = _Loaded(game, files, _stamps(files))
        return _loaded[command]


def _greet(command: RefereeCommand) -> Facts:
    process = RefereeProcess(command.words, command.folder)
    try:
        return process.start()
    finally:
        process.close()


def _stamps(files: Mapping[str, Path]) -> list[tuple[int, int]]:
    found = (path.stat() for path in files.values() if path.exists())
    return [(status.st_size, status.st_ctime_ns) for status in found]


def _home(command: RefereeCommand) -> tuple[str, Path]:
    """The folder of the first file that the command names: in a copy, and here."""
    files = ((name, path) for name, path in command.named().items() if path.is_file())
    name, path = next(files, ("", command.folder / "any"))
    return os.path.dirname(name), path.parent


def _declared(command: RefereeCommand, facts: Facts) -> dict[str, Path]:
    parts, (place, home) = command.named(), _home(command)
    for name in facts.files:
        in_copy = os.path.normpath(os.path.join(place, name))
        if in_copy.partition("/")[0] in ("", ".", "..") or not os.path.exists(home / name):
            raise GameError(
                f'{command.published} lists {name!r:.100} in "files", which is not in {home}. '
                "Give a path from there."
            )
        parts[in_copy] = home / name
    return {name: file for part, path in parts.items() for name, file in _walk(part, path)}


def _walk(name: str, path: Path, depth: int = 0) -> Iterator[tuple[str, Path]]:
    if path.is_file():
        yield name, path
    elif path.is_dir() and depth < 32 and not (path / "run.sqlite").exists():
        for inner in sorted(path.iterdir()):
            if not inner.name.startswith(".") and inner.name != "__pycache__":
                yield from _walk(f"{name}/{inner.name}", inner, depth + 1)


def _with_missing(command: RefereeCommand, files: dict[str, Path]) -> dict[str, Path]:
    """`files`, and whatever else a copy needs to answer `hello`, such as a module beside it.

    When a copy fails, each neighbour that its last words name is tried, and kept if it helps.
    """
    homes = dict([_home(command), ("", command.folder)])
    while complaint := _complaint_of_copy(command, files):
        said = set(re.findall(r"[\w-]+", complaint))
        additions = (
            dict(_walk(os.path.join(place, path.name), path))
            for place, home in homes.items()
            for path in sorted(home.iterdir(), key=lambda entry: (entry.is_dir(), entry.name))
            if path.name.partition(".")[0] in said
        )
        for added in additions:
            if added.keys() - files and _complaint_of_copy(command, files | added) != complaint:
                files = files | added
                break
        else:
            raise GameError(
                f"A run plays a copy of the referee, and {command.published} does not work from "
                f'a copy of {", ".join(files) or "no files"}. List what else it reads as "files" '
                f"in its reply to hello.\n{complaint}"
            )
    return files


def _complaint_of_copy(command: RefereeCommand, files: Mapping[str, Path]) -> str:
    with tempfile.TemporaryDirectory(prefix="tdarena-") as scratch:
        folder = Path(scratch).resolve()
        copy_files(files, folder)
        try:
            _greet(command.in_copy(folder))
        except RefereeFailed as failure:
            return str(failure).replace(str(folder), ".")
    return ""
