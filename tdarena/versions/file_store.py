"""Files kept by their content, each once: in the cache, and in each run's folder."""

import contextlib
import hashlib
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from tdarena.process.launch import file_hash
from tdarena.support.files import replacing
from tdarena.versions.cache import cache_folder, mark_used
from tdarena.versions.snapshot import FileEntry, Manifest

#: From this size, the cache and the runs share a file by a hard link.
LARGE = 1 << 20
#: Made in a store whenever a file is added.
GROWN = "grown"
#: A file this new may be written again within the same tick of its file system's clock.
_SETTLED_NS = 2 * 10**9
_MOST_REMEMBERED = 200_000


class Stamp(NamedTuple):
    """What changes whenever a file is written."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int
    is_program: bool


_hashes: dict[tuple[str, Stamp], str] = {}


def stamp_of(path: str | Path) -> Stamp | None:
    """None for what is not a plain file, or a link to one."""
    try:
        it = os.stat(path)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(it.st_mode):
        return None
    return Stamp(it.st_size, it.st_mtime_ns, it.st_ctime_ns, it.st_ino, bool(it.st_mode & 0o100))


def hash_of(path: str | Path, stamp: Stamp) -> str:
    """A file is read once in a process, and again only if it has been written since."""
    key = (str(path), stamp)
    if not (digest := _hashes.get(key)):
        is_settled = time.time_ns() - stamp.ctime_ns > _SETTLED_NS
        digest = file_hash(path)
        if len(_hashes) > _MOST_REMEMBERED:
            _hashes.clear()
        if is_settled:
            _hashes[key] = digest
    return digest


def file_of(digest: str, stamp: Stamp) -> FileEntry:
    return FileEntry("program" if stamp.is_program else "data", digest, stamp.size)


def holds(path: Path, digest: str) -> bool:
    try:
        return stamp_of(path) is not None and file_hash(path) == digest
    except OSError:
        return False


def copy_checked(source: Path, target: Path, digest: str) -> bool:
    """Copy a file, and say whether what was copied has the content `digest`."""
    if not stamp_of(source) or not os.access(source, os.R_OK):
        return False
    seen = hashlib.sha256()
    with source.open("rb") as reader, target.open("wb") as writer:
        while chunk := reader.read(LARGE):
            seen.update(chunk)
            writer.write(chunk)
    return seen.hexdigest() == digest


def scan(folder: Path) -> Manifest:
    """All that is under a folder, never through a link."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in folders + files):
            name = os.path.relpath(path, folder)
            if os.path.islink(path):
                found[name] = FileEntry("link", os.readlink(path))
            elif stamp := stamp_of(path):
                found[name] = file_of(hash_of(path, stamp), stamp)
            elif os.path.isdir(path):
                found[name] = FileEntry("folder")
    return found


class _NotThere(Exception):
    pass


class FileStore:
    """Nothing in it is trusted: a file's content is checked whenever it is used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of_cache(cls) -> Self:
        return cls(cache_folder("files"))

    @classmethod
    def of_run(cls, run: Path) -> Self:
        return cls(run.absolute() / "versions" / "files")

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest

    def has(self, digest: str) -> bool:
        if is_whole := holds(self.path(digest), digest):
            mark_used(self.path(digest))
        return is_whole

    def add(self, digest: str, sources: Iterable[Path]) -> bool:
        """Keep the first of `sources` that has that content. False if none has."""
        if self.has(digest):
            return True
        for source in sources:
            with contextlib.suppress(_NotThere), replacing(self.path(digest)) as partial:
                if not copy_checked(source, partial, digest):
                    raise _NotThere
                (self.folder / GROWN).touch()
                return True
        return False

    def add_all(self, manifest: Manifest, folder: Path) -> None:
        for name, file in manifest.items():
            if file.has_bytes:
                self.add(file.content, [folder / name])

    def add_bytes(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        if not self.has(digest):
            with replacing(self.path(digest)) as partial:
                partial.write_bytes(data)
            (self.folder / GROWN).touch()
        return digest

    def adopt(self, digest: str, other: "FileStore") -> bool:
        """Hold a file of `other`. False if neither has it."""
        if self.has(digest):
            return True
        if not other.has(digest):
            return False
        if other.path(digest).stat().st_size < LARGE:
            return self.add(digest, [other.path(digest)])
        self.share(digest, other)
        (self.folder / GROWN).touch()
        return True

    def share(self, digest: str, other: "FileStore") -> None:
        """Hold a file that `other` is known to have, with no second copy if on the same disk."""
        ours, theirs = self.path(digest), other.path(digest)
        if ours.exists() and ours.samefile(theirs):
            return
        try:
            with replacing(ours) as partial:
                os.link(theirs, partial)
        except OSError:
            self.add(digest, [theirs])
