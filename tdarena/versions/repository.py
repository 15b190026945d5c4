"""The repository around a bot that has not declared its `sources`.

Any file there might matter to the bot. That decides what may be skipped and whether a resume
warns, but it is no part of the bot's version.
"""

import contextlib
import functools
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from tdarena.versions import sources
from tdarena.versions.bot import Bot
from tdarena.versions.cache import read_record
from tdarena.versions.file_store import FileStore, Stamp, hash_of
from tdarena.versions.snapshot import Snapshot, is_within

#: A larger repository is not compared, so nothing is skipped for it.
MOST_FILES = 20_000
MOST_MB = 2000


def repository_of(bot: Bot) -> str | None:
    """The real path of the one repository that holds the bot, if there is one."""
    folders = [bot.folder]
    if bot.kind == "command":
        own = (name for name in sources.named_files(bot) if not sources.is_interpreter(bot, name))
        folders = [os.path.dirname(os.path.join(bot.folder, name)) for name in own] or folders
    tops = {_top_of(Path(folder).resolve()) for folder in folders}
    return tops.pop() if len(tops) == 1 else None


def _top_of(folder: Path) -> str | None:
    found = None
    for top in (folder, *folder.parents):
        mark = top / ".git"
        if os.path.exists(mark):
            found = str(top)
            # A submodule's code may reach into the repository around it.
            if not (mark.is_file() and b"/modules/" in mark.read_bytes()):
                break
    return found


def list_repository(top: str, foreign: Collection[str]) -> dict[str, Stamp] | None:
    """Its files, tracked or not, by their absolute paths. None if it is too large to compare."""
    listing = sources.FileListing(top, foreign, most=MOST_FILES)
    try:
        listing.add(".")
    except sources.TooManyFiles:
        return None
    if sum(stamp.size for stamp in listing.files.values()) > MOST_MB << 20:
        return None
    ours = our_files(listing.files, lambda name: Path(top, name))
    return {os.path.join(top, name): it for name, it in listing.files.items() if name not in ours}


def our_files(files: Mapping[str, Stamp], find: Callable[[str], Path]) -> set[str]:
    """The pages that tdarena wrote, and the files that its output is sent to."""
    printed_to = _our_output()
    return _our_pages(files, find) | {name for name, it in files.items() if it.inode in printed_to}


class _Site(Struct):
    files: dict[str, Any]


def _our_pages(names: Iterable[str], find: Callable[[str], Path]) -> set[str]:
    """The files of the sites that `report` and `history` wrote, each of which lists its own."""
    pages = set()
    for name in names:
        if name.endswith(sources.SITE_MARK) and (site := read_record(find(name), _Site)):
            pages |= {name, *(name.removesuffix(sources.SITE_MARK) + page for page in site.files)}
    return pages


def _our_output() -> set[int]:
    """The inodes of the files that a shell has sent our output to."""
    inodes = set()
    for stream in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.isfile(stream):
                inodes.add(os.fstat(stream).st_ino)
    return inodes


def named_from(folder: str, files: Mapping[str, Stamp]) -> dict[str, Stamp]:
    """`files` by their paths from `folder`. `relpath` is slow, so it is asked once a parent."""

    @functools.cache
    def way_to(parent: str) -> str:
        way = os.path.relpath(parent or "/", folder)
        return "" if way == "." else f"{way}/"

    named = {}
    for path, stamp in files.items():
        parent, _, name = path.rpartition("/")
        named[way_to(parent) + name] = stamp
    return named


def hash_or_unreadable(path: str, stamp: Stamp) -> str:
    try:
        return hash_of(path, stamp)
    except (PermissionError, FileNotFoundError):
        return "unreadable"


def committed_beside(bot: Bot, snapshot: Snapshot, foreign: Collection[str]) -> dict[str, str]:
    """The other files of a commit, by their paths from the bot's folder, less our own results."""
    runs = [os.path.dirname(it) for it in snapshot.files if it.endswith(f"/{sources.RUN_MARK}")]
    ours = [*runs, *(os.path.relpath(path, snapshot.top) for path in foreign)]
    own = set(map(snapshot.from_top, snapshot.hashes))
    cached = FileStore.of_cache()
    own |= _our_pages(snapshot.files, lambda name: cached.path(snapshot.files[name].content))
    found = {}
    for path, file in snapshot.files.items():
        parts, name = path.split("/"), os.path.relpath(path, snapshot.home)
        if path in own or file.kind == "folder" or any(is_within(path, it) for it in ours):
            continue
        is_noise = sources.is_leftover(parts[-1]) or any(map(sources.is_clutter, parts))
        if not is_noise and not bot.leaves_out(name, is_own=False):
            found[name] = file.content
    return found
