"""What a copy may read, and that it stays whole."""

import os
from collections.abc import Iterable
from itertools import islice

from tdarena.build.boundary import Boundary, NotItself, key_line, where_keys_go
from tdarena.build.gaps import Gaps
from tdarena.process.opens import Kind, Opened
from tdarena.support.errors import MachineError
from tdarena.support.text import listed, one_line
from tdarena.versions import own_packages, patterns
from tdarena.versions.file_store import stamp_of
from tdarena.versions.project_files import is_project_file
from tdarena.versions.snapshot import is_within
from tdarena.versions.version import Version

#: Of a copy's files, so many are looked for before each batch of matches is stored.
_SAMPLE = 20


class CopyBoundary(Boundary):
    """A copy takes nothing from the working tree but libraries, and lacks nothing that it seeks."""

    def __init__(self, version: Version, gaps: Gaps, top: str) -> None:
        super().__init__(version)
        self.gaps = gaps
        self.top = os.path.realpath(top)
        #: The size and the time of each, by its path in the working tree.
        self._placeholders: dict[str, tuple[int, int]] = {}
        self._files: dict[str, tuple[int, int]] = {}
        #: Once it is sealed: what git does not hold, and its build has made all the same.
        self._built: set[str] | None = None
        self._has_written = False

    def _original(self, path: str) -> str:
        return os.path.join(self.gaps.snapshot.top, os.path.relpath(path, self.top))

    def _in_copy(self, original: str) -> str:
        return os.path.join(self.top, os.path.relpath(original, self.gaps.snapshot.top))

    def check_build(self, opens: Iterable[tuple[Kind, str]]) -> None:
        """Call when it is built, and before `seal`."""
        commanded = set(map(os.path.realpath, filter(os.path.isabs, self.gaps.bot.run)))
        for kind, path in opens:
            if kind == "written" and path in commanded:
                raise NotItself(
                    self.name,
                    f"The build of {self.name} wrote {path}, outside its copy, so every version "
                    "would run the same file. Build into the bot's folder, and run it from there.",
                )
            if kind != "missing":
                self.check(Opened(self.name, kind, os.fsencode(path)))
            # A build looks for much that it then makes, or that another build left beside that.
            elif not self._is_built(self._original(path)):
                self._refuse_gap(self._original(path))

    def _is_built(self, original: str) -> bool:
        start = self.gaps.untracked_start(original) or original
        if self._built is not None:
            return start in self._built
        return os.path.lexists(self._in_copy(start))

    def seal(self, *, is_watched: bool) -> None:
        """Note how the built copy is, and lay its placeholders."""
        gaps = self.gaps
        own = map(gaps.snapshot.from_top, gaps.snapshot.hashes)
        for name in dict.fromkeys((*own, *gaps.snapshot.files)):
            original = os.path.join(gaps.snapshot.top, name)
            stamp = stamp_of(os.path.join(self.top, name)) if gaps.holds(original) else None
            if stamp and not gaps.bot.leaves_out(gaps.name(original)):
                self._files[original] = stamp.size, stamp.mtime_ns
        self._built = set(filter(self._is_built, gaps.untracked))
        if is_watched:
            self._placeholders = gaps.lay_placeholders(self.top)
            names = (*gaps.snapshot.files, *self._placeholders)
            self._installed_copies = own_packages.installed_copies(gaps.today, names)

    def _check(self, opened: Opened, path: str) -> None:
        if not is_within(path, self.top):
            self._refuse_other_copy(opened, path)
            if opened.kind in ("read", "updated") and self._is_todays(path):
                raise self._reaches_past(path)
            return
        original, stamp = self._original(path), (opened.size, opened.mtime_ns)
        if opened.kind == "missing":
            if original in self._files:
                raise self._damaged(path)
            self._refuse_gap(original)
        elif self._placeholders.get(original) == stamp:
            raise self.lacks(original)
        elif opened.kind != "read":
            self._has_written |= "__pycache__" not in path
        elif self._files.get(original, stamp) != stamp and not self._has_written:
            raise self._damaged(path)

    def _is_todays(self, path: str) -> bool:
        snapshot = self.gaps.snapshot
        if any(is_within(path, os.path.join(snapshot.top, name)) for name in snapshot.linked):
            return False
        # A tool looks for its project in every folder above, and the cache may lie within it.
        is_for_tools = is_project_file(path) or path.endswith("/Cargo.toml")
        if is_for_tools and is_within(self.top, os.path.dirname(path)):
            return False
        return self.gaps.could_matter(path)

    def _refuse_gap(self, original: str) -> None:
        if self.gaps.has(original):
            raise self.lacks(original)

    def is_without(self, original: str) -> bool:
        """Whether git ignores this file of the working tree's, and the copy has none like it."""
        gaps = self.gaps
        if not gaps.bot.commit or not gaps.has(original) or not gaps.is_ignored_by_git(original):
            return False
        return original in self._placeholders or not os.path.lexists(self._in_copy(original))

    def lacks(self, original: str, reader: str | None = None) -> NotItself:
        bot, name = self.gaps.bot, self.gaps.name(original)
        shown = one_line(name, 200)
        if self.gaps.is_untracked(original):
            cause, key = "git does not hold it", "keep"
        else:
            cause, key = "it is not among the bot's own files", "sources"
        who = (
            f"{reader} reads {shown}, and {self.name}"
            if reader
            else f"{self.name} reads {shown}, and"
        )
        return NotItself(
            self.name,
            f"{who} lacks that file, since {cause}. Add this line to {where_keys_go(bot)}:\n"
            f"  {key_line(bot, key, [name])}\n"
            "If the file makes no difference to its play, add this one instead:\n"
            f"  {self._ignoring([name])}",
        )

    def _ignoring(self, names: Iterable[str]) -> str:
        return key_line(self.gaps.bot, "ignore", map(patterns.for_path, names))

    def _reaches_past(self, path: str, how: str = "read") -> NotItself:
        name = self.gaps.name(path)
        return NotItself(
            self.name,
            f"{self.name} {how} {path}, which is in today's working tree and not in its own copy. "
            "Make the bot reach that file by a path from its own folder, with no absolute path or "
            "link on the way. If every version may share the file as it is today, add this line "
            f"to {where_keys_go(self.gaps.bot)}:\n  {self._ignoring([name])}",
        )

    def refuse_doubts(self, *, only_own: bool) -> None:
        """For where nothing is watched. `only_own` is for a copy that has only the bot's files."""
        for name, file in self.gaps.snapshot.files.items():
            original = os.path.join(self.gaps.snapshot.top, name)
            if file.kind == "link" and self.gaps.is_own(original):
                goal = os.path.realpath(self._in_copy(original))
                if not is_within(goal, self.top) and self._is_todays(goal):
                    raise self._reaches_past(
                        goal, f"has a link {self.gaps.name(original)} that leads to"
                    )
        doubts = self.gaps.in_doubt(self._is_built, only_own=only_own)
        if names := list(map(self.gaps.name, doubts)):
            shown = listed([one_line(name, 80) for name in names])
            raise NotItself(
                self.name,
                f"{self.name} lacks what git does not hold: {shown}. Here tdarena cannot "
                "watch whether the bot reads that. List what it reads under keep. If it reads "
                f"none of it, add this line to {where_keys_go(self.gaps.bot)}:\n"
                f"  {self._ignoring(names)}",
            )

    def check_whole(self, *, every_file: bool) -> None:
        for original in islice(self._files, None if every_file else _SAMPLE):
            if not os.path.lexists(path := self._in_copy(original)):
                raise self._damaged(path)

    def _damaged(self, path: str) -> MachineError:
        return MachineError(
            f"The copy of {self.name} lost or changed a file while it played ({path}), so the run "
            "has stopped. If the cache was cleared, run the command again. If the bot deletes "
            "that file, list it under ignore in its bot.toml."
        )
