"""What today's working tree has around a bot, and its copy lacks.

A bot that looks for such a file and finds none may just play on, and worse. So the copy gets a
placeholder of the same name, size and time. A bot that reads one is found out.
"""

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

import tdarena
from tdarena.support.errors import InputError
from tdarena.versions import git, libraries, repository, sources
from tdarena.versions.bot import Bot
from tdarena.versions.bot_keys import folder_keys
from tdarena.versions.cache import cache_folder
from tdarena.versions.checkout import check_out
from tdarena.versions.project_files import is_project_file
from tdarena.versions.snapshot import is_within
from tdarena.versions.stored import in_working_tree

_MOST_PLACEHOLDERS = 1000
#: Of data files with one suffix in one folder. A bot that finds them by a pattern opens any.
_MOST_ALIKE = 20
#: Where tools keep their own files, if a project or a CI job has them do so beside the code.
_TOOLS_FOLDERS = frozenset(
    {".cache", ".cargo", ".rustup", ".m2", ".gradle", ".npm", ".yarn", ".nvm", ".pyenv", ".asdf"}
    | {".sdkman", ".local", ".config", ".tox", ".nox", ".pixi", ".direnv", ".hypothesis"}
)


class Gaps:
    """Paths are real and absolute, and are those of the working tree."""

    def __init__(self, bot: Bot, foreign: Collection[str]) -> None:
        assert bot.snapshot
        self.snapshot = bot.snapshot
        self.today = in_working_tree(bot)
        self.folder = self.today.folder
        self.project = libraries.project_of(self.today)
        # A cure must work for a version that can no longer be changed.
        with contextlib.suppress(InputError, OSError):
            bot = replace(bot, ignore=(*bot.ignore, *folder_keys(Path(self.folder)).ignore))
        self.bot = bot
        ours = (str(cache_folder("")), os.path.dirname(tdarena.__file__))
        self._foreign = (*foreign, *map(os.path.realpath, ours))
        #: For each folder that was asked about, whether it holds its author's work.
        self._authors: dict[str, bool] = {}
        self._own = [self._path(name) for name in bot.other_paths]
        self._own += [self.folder] if bot.kind == "folder" else []

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def name(self, path: str) -> str:
        return os.path.relpath(path, self.folder)

    def is_own(self, path: str) -> bool:
        return any(is_within(path, own) for own in self._own)

    def could_matter(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether it is its author's work: no library, no tool's, none of ours, and not ignored."""
        folder, name = os.path.split(path)
        if path in self._foreign or sources.is_clutter(name):
            return False
        if not self._is_authors(path if is_folder else folder):
            return False
        if not self.bot.ignore and not self.bot.alternatives:
            return True
        is_own = self.is_own(path)
        return not self.bot.leaves_out(self.name(path), is_folder=is_folder, is_own=is_own)

    def _is_authors(self, folder: str) -> bool:
        if folder not in self._authors:
            self._authors[folder] = is_within(folder, self.project) and not self._is_tools(folder)
        return self._authors[folder]

    def _is_tools(self, folder: str) -> bool:
        if any(is_within(folder, ours) for ours in self._foreign):
            return True
        # A bot may well keep its own weights in a .cache.
        tools = _TOOLS_FOLDERS - {".cache"} if self.is_own(folder) else _TOOLS_FOLDERS
        for part in Path(folder).relative_to(self.project).parts:
            if (
                sources.is_clutter(part)
                or part in tools
                or part.endswith((".egg-info", ".dist-info"))
            ):
                return True
        return libraries.is_installed(os.path.join(folder, "any"), self.project)

    @cached_property
    def _repository(self) -> str:
        return self.snapshot.repository or self.snapshot.top

    def _untracked(self, *, only_ignored: bool) -> set[str]:
        try:
            names = git.untracked(Path(self._repository), only_ignored=only_ignored)
        except (git.GitFailed, OSError):
            return set()  # a run's version may have outlived its repository
        return {os.path.join(self._repository, name.rstrip("/")) for name in names}

    @cached_property
    def untracked(self) -> set[str]:
        """For a commit, the files and the whole folders that git does not hold today."""
        return self._untracked(only_ignored=False) if self.bot.commit else set()

    @cached_property
    def _git_ignores(self) -> set[str]:
        return self._untracked(only_ignored=True)

    def untracked_start(self, path: str) -> str | None:
        """The one of `untracked` that is or holds `path`."""
        return next((start for start in _upwards(path) if start in self.untracked), None)

    def is_untracked(self, path: str) -> bool:
        return self.untracked_start(path) is not None

    def is_ignored_by_git(self, path: str) -> bool:
        return not self._git_ignores.isdisjoint(_upwards(path))

    @cached_property
    def _cut_off(self) -> dict[str, int]:
        """The sizes of a commit's files that its `sources` leave out."""
        if not self.bot.commit or self.bot.sources is None:
            return {}
        try:
            whole = check_out(Path(self._repository), self.bot.commit).files
        except (InputError, OSError):
            return {}
        paths = {os.path.join(self._repository, name): file for name, file in whole.items()}
        return {
            it: file.size for it, file in paths.items() if file.has_bytes and not self.holds(it)
        }

    def holds(self, path: str) -> bool:
        return self._from_top(path) in self.snapshot.files

    def _from_top(self, path: str) -> str:
        return path.removeprefix(self.snapshot.top.rstrip("/") + "/")

    def has(self, path: str) -> bool:
        """Whether the working tree's bot would find this, where the copy finds nothing."""
        if self.holds(path) or is_project_file(path) or sources.is_leftover(os.path.basename(path)):
            return False
        # A commit has the kept files that it had when it was tested, and today's may be more.
        if any(is_within(self.name(path), kept) for kept in self.bot.keep):
            return False
        if path == os.path.join(self.folder, "bot.toml"):
            return False
        if path not in self._cut_off:
            is_left_out = self.is_untracked(path) if self.bot.commit else not self.is_own(path)
            if not is_left_out or not os.path.exists(path):
                return False
        return self.could_matter(path, is_folder=os.path.isdir(path))

    def files(self) -> Iterator[tuple[str, int, int]]:
        """Each with its size and its time, those nearest to the bot first."""
        listing = sources.FileListing("/", self._foreign, most=repository.MOST_FILES)
        starts = self.untracked if self.bot.commit else {self.folder, self.project}
        with contextlib.suppress(sources.TooManyFiles):
            for start in sorted(starts, key=self._distance):
                is_folder = os.path.isdir(start)
                if self.could_matter(start, is_folder=is_folder) and not sources.is_derived(start):
                    listing.add(start)
            for folder in filter(self._is_own_cache, list(listing.installed)):
                for entry in os.scandir(folder):
                    listing.add(entry.path)
        ours = repository.our_files(listing.files, Path)
        found = {path: (size, 0) for path, size in self._cut_off.items()}
        found |= {path: (it.size, it.mtime_ns) for path, it in listing.files.items()}
        for path in sorted(found.keys() - ours, key=self._distance):
            yield (path, *found[path])

    def _is_own_cache(self, folder: str) -> bool:
        return folder.endswith("/.cache") and self.is_own(folder) and bool(self.bot.commit)

    def _distance(self, path: str) -> tuple[int, int, str]:
        shared = len(os.path.commonpath([path, self.folder]))
        return -shared, path.count("/"), path

    def lay_placeholders(self, top: str) -> dict[str, tuple[int, int]]:
        """Put them in the built copy at `top`. Gives the size and the time of each, by its path."""
        laid: dict[str, tuple[int, int]] = {}
        alike = Counter[tuple[str, str]]()
        for path, size, mtime_ns in self.files():
            kind = os.path.dirname(path), os.path.splitext(path)[1]
            is_spare = alike[kind] >= _MOST_ALIKE and not kind[1].endswith(sources.CODE_SUFFIXES)
            if is_spare or not self.has(path):
                continue
            placeholder = os.path.join(top, self._from_top(path))
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                if not alike[kind] and not _make_folder(os.path.dirname(placeholder)):
                    continue
                mode = 0o755 if os.access(path, os.X_OK) else 0o644
                file = os.open(placeholder, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
                try:
                    os.truncate(file, size)  # which takes no room
                    os.utime(file, ns=(mtime_ns, mtime_ns))
                    laid[path] = size, os.stat(file).st_mtime_ns
                finally:
                    os.close(file)
                alike[kind] += 1
            if len(laid) == _MOST_PLACEHOLDERS:
                break
        return laid

    def in_doubt(self, is_in_copy: Callable[[str], bool], *, only_own: bool) -> list[str]:
        """The untracked files and whole folders that a commit's built copy may need."""
        found = set()
        for path, _, _ in self.files() if self.bot.commit else ():
            start = self.untracked_start(path)
            if not start or (only_own and not self.is_own(path)) or not self.has(path):
                continue
            # New code that is still to be committed cannot be what an older commit needs.
            is_new_code = path.endswith(sources.CODE_SUFFIXES) and not self.is_ignored_by_git(path)
            if not is_in_copy(start) and not is_new_code:
                found.add(start)
        return sorted(found)


def _make_folder(folder: str) -> bool:
    """Nothing is ever written through a link."""
    if os.path.realpath(folder) != folder:
        return False
    os.makedirs(folder, exist_ok=True)
    return True


def _upwards(path: str) -> Iterator[str]:
    while path != "/":
        yield path
        path = os.path.dirname(path)
