"""That a bot which is tested in its own folder stays one version."""

import os
from collections.abc import Sequence
from pathlib import Path

from tdarena.build.boundary import Boundary, NotItself
from tdarena.build.copy_boundary import CopyBoundary
from tdarena.process.launch import file_hash
from tdarena.process.opens import Opened
from tdarena.versions import sources
from tdarena.versions.snapshot import is_within
from tdarena.versions.version import Version
from tdarena.versions.working_tree import WorkingTree


class FolderBoundary(Boundary):
    """In an experiment, a bot in its own folder reads its files as they were at the start."""

    def __init__(self, version: Version, tree: WorkingTree, *, is_watched: bool) -> None:
        super().__init__(version)
        self._tree = tree
        self._is_watched = is_watched
        #: The size and the time of each of its files, and the hash, by its real path.
        self._files = {
            os.path.realpath(tree.path(name)): (stamp.size, stamp.mtime_ns, tree.hashes[name])
            for name, stamp in tree.listing.files.items()
            if name in tree.hashes and name not in tree.outputs
        }
        for name, stamp in (tree.files_beside or {}).items():
            self._files.setdefault(tree.path(name), (stamp.size, stamp.mtime_ns, ""))
        self._read: set[str] = set()
        #: The copies of other versions of this bot.
        self.others: Sequence[CopyBoundary] = ()
        #: The folders in which any bot of the run has written.
        self.written: set[str] = set()

    def _check(self, opened: Opened, path: str) -> None:
        self._refuse_other_copy(opened, path)
        if opened.kind in ("written", "updated"):
            self.written.add(os.path.dirname(path))
        if path not in self._files or opened.kind == "written":
            return
        size, mtime_ns, digest = self._files[path]
        if opened.kind == "missing" or (opened.size, opened.mtime_ns) != (size, mtime_ns):
            if not self._is_as(path, digest):
                self._refuse_change(path)
        elif not sources.is_code(Path(path)) and not self._is_declared(path):
            for other in (other for other in self.others if other.is_without(path)):
                raise other.lacks(path, reader=self.name)
        self._read.add(path)

    def _is_declared(self, path: str) -> bool:
        bot = self.version.described
        declared = (os.path.realpath(self._tree.path(it)) for it in (*bot.keep, *bot.param_files))
        return any(is_within(path, own) for own in declared)

    @staticmethod
    def _is_as(path: str, digest: str) -> bool:
        try:
            return file_hash(path) == digest
        except OSError:
            return False

    def _refuse_change(self, path: str) -> None:
        if os.path.dirname(path) not in self.written:
            raise NotItself(
                self.name,
                f"{path} changed while {self.name} was playing with it, so the matches would mix "
                "two versions. Run the command again, and leave the bot's files alone until it "
                "ends, or test a commit. If the bot itself changes that file, list it under ignore "
                "in its bot.toml.",
            )

    def check_whole(self, *, every_file: bool) -> None:
        own = map(self._tree.path, self._tree.hashes)
        for path in (self._read if self._is_watched else own) if every_file else ():
            if not os.path.lexists(path):
                self._refuse_change(path)
