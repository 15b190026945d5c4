"""A referee's command line, and where the files that it names go in a copy."""

import os
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple, Self

from tdarena.support.errors import InputError
from tdarena.support.text import one_line

_PREFIX = "referee:"


class RefereeCommand(NamedTuple):
    folder: Path
    words: tuple[str, ...]

    @classmethod
    def parse(cls, spec: str, base: Path) -> Self:
        """The spec is `referee:COMMAND` or `referee:cd FOLDER && COMMAND`. No shell reads it."""
        try:
            words = [os.path.expanduser(word) for word in shlex.split(spec.removeprefix(_PREFIX))]
        except ValueError as error:
            raise InputError(f"{one_line(spec)}: {error}. Quote it as for a shell.") from None
        if words[:1] == ["cd"] and words[2:3] == ["&&"]:
            base, words = base / words[1], words[3:]
        if not words or "\0" in spec:
            raise InputError(f'Give the referee\'s command, as in "{_PREFIX}node referee.js".')
        return cls(base.resolve(), tuple(words))

    @property
    def spec(self) -> str:
        return f"{_PREFIX}cd {shlex.quote(str(self.folder))} && {shlex.join(self.words)}"

    def relative(self, base: Path) -> str:
        folder = os.path.relpath(self.folder, base.resolve())
        return (
            _PREFIX + shlex.join(self.words)
            if folder == "."
            else self._replace(folder=Path(folder)).spec
        )

    @property
    def published(self) -> str:
        words = (Path(word).name if _is_outside(word) else word for word in self.words)
        return _PREFIX + shlex.join(words)

    def check_program(self) -> None:
        program = self.words[0]
        if not self.folder.is_dir():
            raise InputError(f"The referee's folder {self.folder} does not exist. Check the path.")
        if shutil.which(self.folder / program if "/" in program else program):
            return
        cure = "Install it, or check its path."
        if os.path.isfile(self.folder / program):
            path = "" if "/" in program else f" and a path, as in ./{program}"
            cure = f"Name its interpreter first, or give it the run bit{path}."
        raise InputError(f'The referee\'s program "{one_line(program)}" cannot be run. {cure}')

    def named(self) -> dict[str, Path]:
        """The files and folders among its words, by their paths in a copy."""
        named = {}
        for index, word in enumerate(self.words):
            path = self.folder / word
            # A bare word such as `run` is no folder, and the working folder holds the results.
            is_folder = "/" in word and os.path.isdir(path)
            is_part = is_folder and not self.folder.is_relative_to(path.resolve())
            if (os.path.isfile(path) or is_part) and (index or not self._is_installed()):
                named[_place(index, word)] = path
        return named

    def _is_installed(self) -> bool:
        """Whether its program is the machine's, as an interpreter is, and no part of the game."""
        path = self.folder / self.words[0]
        if "/" not in self.words[0] or shutil.which(path.name) == str(path):
            return True
        is_environment = (path.parent.parent / "pyvenv.cfg").exists()
        is_elsewhere = _is_outside(self.words[0]) and len(self.words) > 1
        return path.parent.name == "bin" and (is_environment or is_elsewhere)

    def in_copy(self, folder: Path) -> "RefereeCommand":
        words = list(self.words)
        for index, word in enumerate(words):
            is_copied = os.path.exists(folder / _place(index, word))
            if is_copied and _is_outside(word):
                words[index] = f"./{_place(index, word)}"
            elif not (index or is_copied) and "/" in word:
                words[index] = os.path.normpath(self.folder / word)
        return RefereeCommand(folder.absolute(), tuple(words))


def _is_outside(word: str) -> bool:
    return os.path.isabs(word) or ".." in Path(word).parts


def _place(index: int, word: str) -> str:
    return f"argument-{index}/{Path(word).name}" if _is_outside(word) else os.path.normpath(word)
