"""Which files make a bot what it is, and the fingerprint that follows from them."""

import hashlib
import os
import stat
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import msgspec

from tdarena.bots.bot import Bot
from tdarena.bots.layouts import COMPILED, RECOGNISED, is_native

#: A file's size and the time it was last written.
Stamp = tuple[int, int]

#: Never worth copying.
CLUTTER = frozenset(
    {".git", ".hg", ".svn", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
    | {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".idea", ".vscode"}
)
#: Needed to run, but made from the sources.
_DEPENDENCIES = frozenset({"node_modules", ".gradle", ".cache", ".hypothesis"})
_MARKS_OF_A_CACHE = ("pyvenv.cfg", "CACHEDIR.TAG")
_LEFTOVERS = (".pyc", ".log", ".swp", ".tmp", "~")
_OBJECTS = (".o", ".class", ".jar", ".a", ".so")
_CODE = (*RECOGNISED, ".h", ".hpp", ".cjs", ".ts", ".go", ".kt", ".cs", ".rb", ".jq", ".lua")
#: The files by which our own results are known.
RUN_MARK = "run.sqlite"
HISTORY = "history.jsonl"


def is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def is_run_folder(path: str | Path) -> bool:
    return os.path.exists(os.path.join(path, RUN_MARK))


def is_code(path: Path) -> bool:
    """Whether a change to this file is surely its author's, and not the bot's own writing."""
    return path.name == "bot.toml" or path.suffix.lower() in _CODE or os.access(path, os.X_OK)


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def stamps(bot: Bot, foreign: Collection[str] = ()) -> dict[str, Stamp]:
    """The bot's files by their paths from its folder, less caches and the `foreign` paths."""
    folder = Path(bot.folder)
    if bot.kind == "folder":
        names = list(_walk(bot.folder, "", foreign, set()))
    elif bot.kind == "file":
        names = [bot.run[-1]]
    else:
        names = [*(word.rpartition("=")[2] for word in bot.run), *bot.run]
        if "-m" in bot.run[:-1]:  # as in python3 -m package.module
            top = bot.run[bot.run.index("-m") + 1].partition(".")[0]
            names.append(f"{top}.py")
            if top.isidentifier() and (folder / top).is_dir():
                names += _walk(str(folder / top), f"{top}/", foreign, set())
    return {name: stamp for name in names if (stamp := stamp_of(folder / name))}


def _walk(folder: str, prefix: str, foreign: Collection[str], seen: set[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in seen or not os.access(real, os.R_OK | os.X_OK):
        return
    seen.add(real)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_clutter(entry.name) or os.path.join(real, entry.name) in foreign:
            continue
        if not entry.is_dir():
            if not entry.name.endswith(_LEFTOVERS) and not entry.name.startswith(HISTORY):
                yield prefix + entry.name
        elif not _is_derived(entry):
            yield from _walk(entry.path, f"{prefix}{entry.name}/", foreign, seen)


def _is_derived(folder: os.DirEntry[str]) -> bool:
    marks = (os.path.join(folder.path, mark) for mark in (*_MARKS_OF_A_CACHE, RUN_MARK))
    return folder.name in _DEPENDENCIES or any(map(os.path.exists, marks))


def hand_built(bot: Bot, names: Collection[str]) -> set[str]:
    """What looks like the output of the bot's build, though we did not see it made."""
    if not bot.build or not any(name.endswith((*COMPILED, ".go")) for name in names):
        return set()
    program = os.path.normpath(bot.run[-1] if "-jar" in bot.run else bot.run[0])
    made = {name for name in names if name.endswith(_OBJECTS[:2])}
    if program in names and (program.endswith(_OBJECTS) or is_native(Path(bot.folder, program))):
        made.add(program)
    return made


def fingerprint(bot: Bot, hashes: Mapping[str, str]) -> str:
    """Of the bot's command, build, `env` and `params`, and its files' `hashes`."""
    files = [(os.fsencode(name), digest) for name, digest in sorted(hashes.items())]
    words = [list(map(os.fsencode, command)) for command in (bot.run, bot.build)]
    described = msgspec.json.encode((words, bot.env, bot.params, files), order="sorted")
    return hashlib.sha256(described).hexdigest()
