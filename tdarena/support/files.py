"""Writing a file whole or not at all, and locking one against other processes."""

import contextlib
import fcntl
import io
import os
import threading
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path, *, sole_writer: bool = False) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`. Nobody ever finds half of it.

    A sole writer always uses the same name, and so clears away what a killed one left.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = "" if sole_writer else f".{os.getpid()}-{threading.get_ident()}"
    partial = path.with_name(f".{path.name}{writer}.partial")
    try:
        partial.unlink(missing_ok=True)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[io.FileIO]:
    """Wait for the lock on a file, which is made if need be. It is open to read and to append."""
    while True:
        with path.open("a+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # Whoever held the lock may have replaced or deleted the file.
            if path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat()):
                file.seek(0)
                yield file
                return


def try_lock(path: Path) -> io.FileIO | None:
    """The file, locked until it is closed or this process dies. None if another holds the lock."""
    file = path.open("ab", buffering=0)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
