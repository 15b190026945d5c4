"""Which files make a bot what it is, and the fingerprint that follows from them."""

import hashlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec

from tdarena.layouts import COMPILED, RECOGNISED, is_native
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import Stamp, stamp_of
from tdarena.versions.snapshot import is_within

#: Never worth copying.
CLUTTER = frozenset(
    {".git", ".hg", ".svn", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
    | {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".idea", ".vscode"}
)
#: Needed to run, but installed and not written. A copy links to them, as to a virtual environment.
_INSTALLED = ("node_modules", ".cache")
_TOOLS_CACHES = (".gradle", ".hypothesis")
_LEFTOVERS = (".pyc", ".log", ".swp", ".tmp", "~")
CODE_SUFFIXES = (
    *RECOGNISED,
    ".h",
    ".hpp",
    ".cjs",
    ".ts",
    ".go",
    ".kt",
    ".cs",
    ".rb",
    ".jq",
    ".lua",
)
#: The files by which our own results are known.
RUN_MARK = "run.sqlite"
SITE_MARK = ".tdarena-site.json"
HISTORY = "history.jsonl"


def is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def is_leftover(name: str) -> bool:
    return name.endswith(_LEFTOVERS) or name.startswith(HISTORY)


def is_run_folder(path: str | Path) -> bool:
    return os.path.exists(os.path.join(path, RUN_MARK))


def is_code(path: Path) -> bool:
    """Whether a change to this file is surely its author's, and not the bot's own writing."""
    return (
        path.name == "bot.toml" or path.suffix.lower() in CODE_SUFFIXES or os.access(path, os.X_OK)
    )


class TooManyFiles(Exception):
    pass


class FileListing:
    """What lies under some paths, less clutter, caches and runs. Links are followed."""

    def __init__(
        self,
        folder: str,
        foreign: Collection[str] = (),
        bot: Bot | None = None,
        most: float = float("inf"),
    ) -> None:
        """Names are paths from `folder`. `foreign` are real paths.

        With the `bot` of that folder, what it leaves out is not listed.
        """
        self.folder = folder
        self.files: dict[str, Stamp] = {}
        self.folders: list[str] = []
        #: Second names of a folder, each with the name under which it is listed.
        self.aliases: dict[str, str] = {}
        self.installed: list[str] = []
        self._foreign, self._bot, self._most = foreign, bot, most
        self._seen: dict[str, str] = {}

    def add(self, name: str) -> None:
        path = os.path.join(self.folder, name)
        if stamp := stamp_of(path):
            self.files[name] = stamp
        elif name != "." and _is_installed(path):
            self.installed.append(name)
        elif os.path.isdir(path):
            self._walk(path, name)

    def _walk(self, folder: str, name: str) -> None:
        real = os.path.realpath(folder)
        if real in self._seen and self._seen[real] != name:
            self.aliases[name] = self._seen[real]
        if real in self._seen or not os.access(real, os.R_OK | os.X_OK):
            return
        self._seen[real] = name
        self.folders.append(name)
        try:
            entries = sorted(os.listdir(folder))
        except FileNotFoundError:
            return
        for entry in entries:
            path, inner = os.path.join(folder, entry), entry if name == "." else f"{name}/{entry}"
            if is_clutter(entry) or os.path.join(real, entry) in self._foreign:
                continue
            stamp = stamp_of(path)
            if self._bot and self._bot.leaves_out(inner, is_folder=not stamp):
                continue
            if stamp:
                if not is_leftover(entry):
                    self.files[inner] = stamp
            elif _is_installed(path):
                self.installed.append(inner)
            elif os.path.isdir(path) and not is_derived(path):
                self._walk(path, inner)
        if len(self.files) + len(self.folders) > self._most:
            raise TooManyFiles


def _is_installed(folder: str) -> bool:
    is_named = os.path.basename(folder) in _INSTALLED and os.path.isdir(folder)
    return is_named or os.path.exists(os.path.join(folder, "pyvenv.cfg"))


def is_derived(folder: str) -> bool:
    marks = (os.path.join(folder, mark) for mark in ("CACHEDIR.TAG", RUN_MARK, SITE_MARK))
    return os.path.basename(folder) in _TOOLS_CACHES or any(map(os.path.exists, marks))


def list_files(bot: Bot, foreign: Collection[str] = ()) -> FileListing:
    """The bot's own files, wherever they lie."""
    listing = FileListing(bot.folder, foreign, bot)
    if bot.kind == "folder":
        listing.add(".")
    elif bot.kind == "file":
        listing.add(bot.run[-1])
    else:
        for name in named_files(bot):
            listing.add(name)
        if "-m" in bot.run[:-1]:  # as in python3 -m package.module
            top = bot.run[bot.run.index("-m") + 1].partition(".")[0]
            for name in (f"{top}.py", top) if top.isidentifier() else ():
                listing.add(name)
    for name in bot.other_paths:
        listing.add(name)
    if bot.kind == "folder" and not bot.build:
        # Its program may lie in a tool's cache, as target/release/bot does.
        for name in map(os.path.normpath, named_files(bot)):
            if is_within(name, ".") and not any(is_within(name, it) for it in listing.installed):
                listing.add(name)
    return listing


def named_files(bot: Bot) -> list[str]:
    """The words of its command that are files, and what follows the = of an option."""
    words = dict.fromkeys([*(word.rpartition("=")[2] for word in bot.run), *bot.run])
    found = (word for word in words if stamp_of(os.path.join(bot.folder, word)))
    return [word for word in found if not bot.leaves_out(from_folder(bot, word))]


def from_folder(bot: Bot, path: str) -> str:
    """A path as the bot would give it, normalised and from its folder."""
    if not os.path.isabs(path):
        return os.path.normpath(path)
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.relpath(Path(folder).resolve() / name, os.path.realpath(bot.folder))


def is_interpreter(bot: Bot, name: str) -> bool:
    """Whether a command's file is a program of this machine's, which no copy should hold."""
    return name == bot.run[0] and os.path.isabs(name) and is_native(Path(name))


def hand_built(bot: Bot, names: Collection[str]) -> set[str]:
    """What is plainly the output of the bot's build, though we did not see it made."""
    compiled = [Path(name) for name in names if name.endswith((*COMPILED, ".go"))]
    if not bot.build or not compiled:
        return set()
    stems = {path.stem for path in compiled}
    made = {
        name
        for name in names
        if name.endswith((".o", ".class")) and Path(name).name.split(".")[0].split("$")[0] in stems
    }
    program = os.path.normpath(bot.run[-1] if "-jar" in bot.run else bot.run[0])
    if program in names and (program.endswith(".jar") or is_native(Path(bot.folder, program))):
        made.add(program)
    return made


def fingerprint(bot: Bot, hashes: Mapping[str, str]) -> str:
    """Of the bot's command, build, `env`, `params`, protocol and limits, and its files."""
    files = [(os.fsencode(name), digest) for name, digest in sorted(hashes.items())]
    words = [list(map(os.fsencode, command)) for command in (bot.run, bot.build)]
    # Only where they are set, so that the fingerprints in older runs still hold.
    later = [bot.protocol, bot.limits] if bot.protocol != "json" or bot.limits else []
    described = msgspec.json.encode((words, bot.env, bot.params, files, *later), order="sorted")
    return hashlib.sha256(described).hexdigest()
