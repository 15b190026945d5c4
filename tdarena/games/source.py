"""Where a game comes from, and which files it is made of."""

import hashlib
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tdarena.games.game import Game
from tdarena.support.errors import InputError


class GameSource(ABC):
    """What a game's spec names. The defaults are those of a game that is installed."""

    #: Whether loading it starts a process, which a bot must never do.
    is_program = False

    def __init__(self, spec: str) -> None:
        self.spec = spec

    @abstractmethod
    def load(self) -> type[Game[Any, Any]]:
        """Raises `InputError` for a wrong spec, and `GameError` for a broken game."""

    def load_version(self, rules_version: int | None) -> type[Game[Any, Any]]:
        """The game under these earlier rules if they are kept, and otherwise as it is today."""
        return self.load()

    def objection(self, rules: Mapping[str, Any]) -> str | None:
        """Why no new run may play a game that loads, as a clause. Stored runs are not refused."""
        return None

    def side_names(self) -> tuple[str, ...]:
        """What players call each seat, if that is known without loading the game."""
        return ()

    def absolute(self, base: Path) -> str:
        """A spec that holds from any folder, if this one was written in `base`."""
        return self.spec

    def relative(self, base: Path) -> str:
        """A spec that holds from `base`, wherever that is moved with the game's files."""
        return self.spec

    def is_in(self, base: Path) -> bool:
        """Whether it has files, and they are where its spec says, as read from `base`."""
        return False

    def published(self) -> str:
        """The spec with no path of this machine in it."""
        return self.spec

    def imported_from(self) -> list[str]:
        """The files and folders that a built-in bot reads to load it, beyond tdarena's own."""
        return []

    def stop(self) -> None:  # noqa: B027
        """End the process that plays the game here, if it has one. It starts again when needed."""

    def files(self) -> dict[str, Path]:
        """The files that a run must keep to play the game again, by their paths in a copy."""
        return {}

    def in_copy(self, folder: Path) -> str:
        """The spec of the copy in `folder`. The original need not be there any more."""
        return self.spec

    def copy_to(self, folder: Path) -> str:
        """Copy its files, if it has any, and give the copy's spec."""
        copy_files(self.files(), folder)
        return self.in_copy(folder)

    def digest(self) -> str | None:
        """Of its files, if it has any."""
        digests = {name: _file_digest(path) for name, path in sorted(self.files().items())}
        if len(digests) > 1:
            return hashlib.sha256(repr(digests).encode()).hexdigest()
        return next(iter(digests.values()), None)


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    for name, original in files.items():
        copy = folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not (copy.exists() and copy.samefile(original)):
            copy.unlink(missing_ok=True)  # a program that is running cannot be written to
            shutil.copyfile(original, copy)
            # Anyone may read it, as a built-in bot in the sandbox must.
            copy.chmod(0o755 if original.stat().st_mode & 0o100 else 0o644)


def _file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"The game's file {path} cannot be read ({error.strerror}).") from None
