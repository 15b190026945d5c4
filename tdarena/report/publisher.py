"""Writing a site or the private folders, in place of the files that we wrote last and no others."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import Literal

import msgspec

from tdarena.support.errors import InputError
from tdarena.support.files import locked
from tdarena.versions.sources import SITE_MARK

PRIVATE_MARK = ".tdarena-private.json"

Kind = Literal["report", "history", "private"]
#: A path within the folder, and what the file holds.
File = tuple[str, bytes]
#: The digests that each file may have. It has two while it is being replaced.
_Digests = dict[str, list[str]]

_STAGING = ".partial-"


class _FileList(msgspec.Struct):
    kind: Kind
    files: _Digests


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def publish_site(
    folder: Path,
    kind: Kind,
    files: Iterable[File],
    large: Mapping[str, Callable[[Path], None]] = {},
) -> Path:
    """Gives its first page. `large` has, for each file too large to hold, what writes it."""
    with publishing(folder, kind) as publisher:
        publisher.check_free("index.html")  # the likeliest clash, before any work is done
        for name, write in large.items():
            publisher.add_written(name, write)
        for name, data in files:
            publisher.add(name, data)
    return folder / "index.html"


@contextlib.contextmanager
def publishing(folder: Path, kind: Kind) -> Iterator["Publisher"]:
    """What is added in the block appears when it ends. After an error, nothing has changed."""
    with contextlib.ExitStack() as stack:
        lock = folder / f"{_STAGING}lock"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(lock))
        except (FileExistsError, NotADirectoryError, PermissionError, FileNotFoundError) as error:
            raise InputError(
                f"{folder} cannot be written ({error.strerror}). Name another folder."
            ) from None
        stack.callback(lock.unlink, missing_ok=True)
        # Nobody else is writing here now, so these were left by writers that were killed.
        for left in folder.glob(_STAGING + "[a-z0-9_]" * 8):
            shutil.rmtree(left, ignore_errors=True)
        staging = tempfile.TemporaryDirectory("", _STAGING, folder, ignore_cleanup_errors=True)
        yield (publisher := Publisher(folder, kind, Path(stack.enter_context(staging))))
        publisher.move_in()


class Publisher:
    def __init__(self, folder: Path, kind: Kind, staging: Path) -> None:
        self._folder = folder
        self._kind = kind
        #: Where files wait until all are whole. It is deleted afterwards, with all that it holds.
        self.staging = staging
        self._list = folder / (PRIVATE_MARK if kind == "private" else SITE_MARK)
        self._before = self._read_list() if os.path.lexists(self._list) else {}
        self._after: _Digests = {}
        self._staged: dict[str, Path] = {}

    def add(self, name: str, data: bytes) -> None:
        self._after[name] = [digest(data)]
        if self.check_free(name) not in self._after[name]:
            self._staged[name] = self.staging / str(len(self._staged))
            self._staged[name].write_bytes(data)

    def add_written(self, name: str, write: Callable[[Path], None]) -> None:
        held, path = self.check_free(name), self.staging / f"written-{len(self._after)}"
        write(path)
        self._after[name] = [_digest_of_file(path) or ""]
        if held not in self._after[name]:
            self._staged[name] = path

    def check_free(self, name: str) -> str | None:
        """Gives the digest of our own file of that name, if there is one."""
        for above in (self._folder / parent for parent in Path(name).parents[:-1]):
            if os.path.lexists(above) and not above.is_dir():
                raise _in_the_way(above)
        if (held := self._our_digest(name)) or not os.path.lexists(self._folder / name):
            return held
        raise _in_the_way(self._folder / name, was_ours=name in self._before)

    def check_whole_folders_free(self, names: Iterable[str]) -> None:
        ours = {name.partition("/")[0] for name in self._before}
        for name in sorted(set(names) - ours):
            if os.path.lexists(self._folder / name):
                raise _in_the_way(self._folder / name)

    def move_in(self) -> None:
        """A reader meets no part of a file and no broken link meanwhile.

        New files are moved in first, then those that changed, each in the order in which they
        were added. Stale ones are removed last.
        """
        before, after = self._before, self._after
        # Both are listed first, so that an interruption leaves no file of ours looking foreign.
        self._write_list(before | {name: before.get(name, []) + after[name] for name in after})
        for name in sorted(self._staged, key=lambda name: name in before):
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            self._staged[name].replace(self._folder / name)
        for name in filter(self._our_digest, before.keys() - after.keys()):
            (self._folder / name).unlink()
            with contextlib.suppress(OSError):  # the folder is not empty
                for parent in Path(name).parents[:-1]:
                    (self._folder / parent).rmdir()
        self._write_list(after)

    def _our_digest(self, name: str) -> str | None:
        """That of the file, if it is there as we wrote it."""
        found = _digest_of_file(self._folder / name) if name in self._before else None
        return found if found in self._before.get(name, ()) else None

    def _read_list(self) -> _Digests:
        try:
            stored = msgspec.json.decode(self._list.read_bytes(), type=_FileList | list[str])
            names = stored if isinstance(stored, list) else stored.files
            if any(Path(name).is_absolute() or ".." in Path(name).parts for name in names):
                raise ValueError("it names a file outside the folder")
        except (OSError, ValueError):
            raise InputError(
                f"{self._list} cannot be read, so it is not known which files there are tdarena's. "
                "Empty the folder, or name another."
            ) from None
        if isinstance(stored, list):  # private folders were once listed with no digests
            return {name: [_digest_of_file(self._folder / name) or ""] for name in stored}
        if stored.kind != self._kind:
            raise InputError(
                f"{self._folder} holds the pages of a {stored.kind}. Name another folder."
            )
        return dict(stored.files)

    def _write_list(self, files: _Digests) -> None:
        (self.staging / "list").write_bytes(msgspec.json.encode(_FileList(self._kind, files)))
        (self.staging / "list").replace(self._list)


def _digest_of_file(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return file_digest(file, lambda: blake2b(digest_size=8)).hexdigest()


def _in_the_way(path: Path, *, was_ours: bool = False) -> InputError:
    why = "has been changed since tdarena wrote it" if was_ours else "was not written by tdarena"
    return InputError(f"{path} {why}, and is in the way. Move it, or name another folder.")
