"""Writing a stored version into a folder, where it is built and plays."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tdarena.support.errors import InputError
from tdarena.versions.cache import mark_used
from tdarena.versions.checkout import check_out
from tdarena.versions.file_store import FileStore, copy_checked
from tdarena.versions.snapshot import Snapshot, is_within


class LostFile(InputError):
    """No copy is left of a file of a stored version. That is never the bot's fault."""


def places_of(snapshot: Snapshot, name: str, cached: FileStore) -> Iterator[Path]:
    """Where one of a snapshot's files may be found. Each place must be checked."""
    digest = snapshot.files[name].content
    yield cached.path(digest)
    yield from (FileStore(Path(store)).path(digest) for store in snapshot.stores)
    yield Path(snapshot.top, name)


def write_files(snapshot: Snapshot, top: Path, commit: str | None, place: str) -> None:
    """Write a snapshot under `top`, checking each file. Git restores those of a `commit`."""
    cached, repository = FileStore.of_cache(), snapshot.repository or snapshot.top
    top.mkdir(parents=True, exist_ok=True)
    links = {}
    for name, file in snapshot.files.items():
        target = _inside(top, name, place)
        (target if file.kind == "folder" else target.parent).mkdir(parents=True, exist_ok=True)
        if file.kind == "link":
            links[name] = file.content
        elif file.has_bytes:
            while not any(
                copy_checked(source, target, file.content)
                for source in places_of(snapshot, name, cached)
            ):
                if not commit or not os.path.isdir(repository):
                    raise lost(name, place)
                check_out(Path(repository), commit, afresh=True)
                commit = None
            target.chmod(0o755 if file.kind == "program" else 0o644)
            mark_used(cached.path(file.content))
    # Last, so that nothing is ever written through a link.
    for name in links:
        _inside(top, name, place).parent.mkdir(parents=True, exist_ok=True)
    for name, goal in links.items():
        if not os.path.lexists(top / name):
            (top / name).symlink_to(goal)


def _inside(top: Path, name: str, place: str) -> Path:
    if not is_within(os.path.normpath(name), "."):
        raise InputError(f'{place}: its list of files is damaged, since "{name}" leads outside.')
    return top / name


def lost(name: str, place: str) -> LostFile:
    return LostFile(
        f"{place}: no whole copy is left of its file {name}. If that was being changed just now, "
        "run the command again. Otherwise restore the run's folder from a backup."
    )


def everything_in(folder: Path) -> Iterator[Path]:
    """`folder` and all under it, never through a link."""
    yield folder
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in folders + files)


def open_up(folder: Path, owner: int | None = None) -> None:
    """Let the sandbox's user read a copy, and as its `owner` write it."""
    for path in everything_in(folder):
        mode = path.lstat().st_mode
        if not stat.S_ISLNK(mode):
            path.chmod(0o755 if stat.S_ISDIR(mode) or mode & stat.S_IXUSR else 0o644)
        if owner is not None:
            os.lchown(path, owner, owner)


def remove(folder: Path) -> None:
    """Delete a copy, even one that its build made read-only."""
    if folder.exists():
        open_up(folder)
        shutil.rmtree(folder)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="tdarena-"))
    try:
        yield folder
    finally:
        remove(folder)
