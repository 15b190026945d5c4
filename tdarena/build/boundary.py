"""Judging what a bot opens, so that it is the version that it claims to be."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from msgspec.structs import replace

from tdarena.process.opens import SWITCH, Opened
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem
from tdarena.versions import libraries
from tdarena.versions.bot import Bot
from tdarena.versions.cache import cache_folder
from tdarena.versions.file_store import stamp_of
from tdarena.versions.snapshot import is_within
from tdarena.versions.unplayable import Unplayable
from tdarena.versions.version import Version


class NotItself(InputError):
    """A bot would play as something other than its version."""

    def __init__(self, bot: str, message: str) -> None:
        super().__init__(message)
        self.bot = bot

    def as_unplayable(self) -> Unplayable:
        public = (
            "it reads a file that is not among its own. Its log says how to list it in sources."
        )
        return Unplayable(self.bot, Problem("files", public, str(self)))


def key_line(bot: Bot, key: str, paths: Iterable[str]) -> str:
    """The line of a bot.toml that adds these paths to what `key` lists."""
    listed = dict.fromkeys((*(getattr(bot, key) or ()), *paths))
    return f"{key} = {json.dumps(list(listed), ensure_ascii=False)}"


def where_keys_go(bot: Bot) -> str:
    if bot.kind == "folder":
        return "its bot.toml"
    return "a bot.toml, in a folder that you then name as the bot, or its [bots.NAME] table"


def _source_of(path: str) -> str:
    """Python opens a module's compiled form, and only looks at the time of its source."""
    return re.sub(r"/__pycache__/([^/.]+)\.[^/]*pyc$", r"/\1.py", path)


class Boundary(ABC):
    """Of one of the user's own bots. Its methods raise if the bot's matches must not count."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self.name = version.name
        #: The names of the installed packages that it has read.
        self.libraries: set[str] = set()
        #: The paths of its project's own packages that are installed, but not as editable.
        self._installed_copies: set[str] = set()
        self._copies = os.path.realpath(cache_folder("copies"))

    def check(self, opened: Opened) -> None:
        path = os.fsdecode(opened.path)
        if opened.kind == "unwatchable":
            raise NotItself(
                self.name,
                f"{self.name} runs {path}, which cannot work while tdarena watches the files that "
                f"it opens, or hides them. Set {SWITCH}=off, or use another program. If it is from "
                "a snap, install it in another way.",
            )
        if opened.kind == "read" and (source := _source_of(path)) != path:
            if not (stamp := stamp_of(source)):
                return
            path, opened = source, replace(opened, size=stamp.size, mtime_ns=stamp.mtime_ns)
        if opened.kind == "read" and (library := libraries.library_of(path)):
            self.libraries.add(library)
            if any(is_within(path, package) for package in self._installed_copies):
                raise self._reads_installed_copy(path, library)
        self._check(opened, path)

    @abstractmethod
    def _check(self, opened: Opened, path: str) -> None: ...

    @abstractmethod
    def check_whole(self, *, every_file: bool) -> None: ...

    def _reads_installed_copy(self, path: str, library: str) -> NotItself:
        return NotItself(
            self.name,
            f"{self.name} read {path}. That is its own project's package {library} as it was "
            "last installed, so every version would play the same code. Install the project with "
            '"pip install -e", which lets each version have its own.',
        )

    def _refuse_other_copy(self, opened: Opened, path: str) -> None:
        if opened.kind in ("read", "updated") and is_within(path, self._copies):
            raise NotItself(
                self.name,
                f"{self.name} read {path}, which belongs to the copy of another version. A build "
                "may have installed that copy for all to use. Make each build write only within "
                "its own folder.",
            )
