"""Putting a commit's files in the cache, as a new working tree of it would have them."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tdarena.layouts import first_line
from tdarena.support.errors import InputError, MachineError
from tdarena.versions import cache, git
from tdarena.versions.file_store import LARGE, FileStore, scan, stamp_of
from tdarena.versions.snapshot import FileEntry, Manifest

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_NO_LFS = 'is only a pointer to Git LFS. Run "git lfs install" and "git lfs fetch --all".'
_NO_SUBMODULE = (
    "is a submodule whose commit this clone lacks. Fetch it with "
    '"git submodule update --init --recursive", at that commit if the submodule has gone since.'
)
_WHOLE = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")


class Checkout(NamedTuple):
    files: Manifest
    #: What git could not give, each with the cause and the cure.
    gaps: dict[str, str]


def check_out(top: Path, commit: str, *, afresh: bool = False) -> Checkout:
    """`afresh` is for when the cache has lost some of the files."""
    record = cache.cache_folder("commits") / cache.digest_of(str(top), commit)
    if not afresh and (files := cache.read_record(record, Manifest)) is not None:
        cache.mark_used(record)
        return Checkout(files, {})
    checkout = Checkout({}, {})
    try:
        git_dir = Path(git.run(top, "rev-parse", "--absolute-git-dir"))
        _Exporter(top, checkout, afresh).export(git_dir, commit, "")
    except git.GitFailed as error:
        kind = InputError if "filter" in str(error) else MachineError
        raise kind(f"git could not copy commit {commit[:10]} of {top}: {error}") from None
    if not checkout.gaps:
        cache.write_record(record, checkout.files)
    return checkout


def is_gap_today(path: Path) -> bool:
    """Whether the working tree does without the same submodule, or the same file of LFS."""
    if path.is_dir():
        return not any(path.iterdir())
    return first_line(path).startswith(_LFS_POINTER)


class _Exporter:
    def __init__(self, top: Path, checkout: Checkout, afresh: bool) -> None:
        self._top, self._afresh = top, afresh
        self._files, self._gaps = checkout
        self._store = FileStore.of_cache()

    def export(self, git_dir: Path, commit: str, prefix: str) -> None:
        with tempfile.TemporaryDirectory(prefix="tdarena-") as scratch:
            tree, index = Path(scratch, "tree"), Path(scratch, "index")
            tree.mkdir()

            # In an empty working tree, git follows the commit's .gitattributes and not today's.
            def ask(*words: str, feed: str = "", where: Path = git_dir) -> str:
                place = (f"--git-dir={where}", f"--work-tree={tree}")
                return git.run(tree, *place, *_WHOLE, *words, index=index, feed=feed)

            listed = [line.split("\t", 1) for line in ask("ls-tree", "-rlz", commit).split("\0")]
            entries = {line[1]: line[0].split() for line in listed if line[0]}
            submodules = {path: it[2] for path, it in entries.items() if it[1] == "commit"}
            records = self._records_of_large_files(git_dir, entries)
            known = {path: file for path, it in records.items() if (file := self._known(it))}
            wanted = entries.keys() - known.keys() - submodules.keys()
            ask("read-tree", commit)
            ask("checkout-index", "-z", "--stdin", feed="\0".join(sorted(wanted)))
            written = scan(tree)
            self._store.add_all(written, tree)
            for path, file in written.items():
                is_pointer = file.has_bytes and file.size < 1024 and is_gap_today(tree / path)
                if (
                    is_pointer
                    and ask("check-attr", "--cached", "filter", "--", path)[-4:] == " lfs"
                ):
                    self._gaps[prefix + path] = _NO_LFS
                elif path in records:
                    cache.write_record(records[path], file)
            self._files.update({prefix + path: it for path, it in (written | known).items()})
            for path, inner in submodules.items():
                self._files[prefix + path] = FileEntry("folder")
                for candidate in self._submodule_repositories(git_dir, prefix + path):
                    try:
                        ask("cat-file", "-e", f"{inner}^{{commit}}", where=candidate)
                    except git.GitFailed:
                        continue
                    self.export(candidate, inner, f"{prefix}{path}/")
                    break
                else:
                    self._gaps[prefix + path] = _NO_SUBMODULE

    @staticmethod
    def _records_of_large_files(git_dir: Path, entries: dict[str, list[str]]) -> dict[str, Path]:
        """Where we note what each gave, so that the next commit need not unpack it again."""
        rules = {path: it for path, it in entries.items() if path.endswith(".gitattributes")}
        return {
            path: cache.cache_folder("commits") / cache.digest_of(str(git_dir), path, it, rules)
            for path, it in entries.items()
            if it[3].isdigit() and int(it[3]) >= LARGE
        }

    def _known(self, record: Path) -> FileEntry | None:
        file = None if self._afresh else cache.read_record(record, FileEntry)
        return file if file and stamp_of(self._store.path(file.content)) else None

    def _submodule_repositories(self, git_dir: Path, path: str) -> Iterator[Path]:
        """The one at that path today, then all others, since it may have been moved or renamed."""
        with contextlib.suppress(git.GitFailed):
            if (self._top / path / ".git").exists():
                yield Path(git.run(self._top / path, "rev-parse", "--absolute-git-dir"))
        common = git.run(self._top, "rev-parse", "--git-common-dir")
        for modules in {git_dir / "modules", self._top / common / "modules"}:
            for parent, folders, files in os.walk(modules):
                if "HEAD" in files and "objects" in folders:
                    yield Path(parent)
                    folders[:] = [name for name in folders if name == "modules"]
