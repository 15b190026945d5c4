"""Where checkouts and notes on bots' folders are kept between runs."""

import contextlib
import fcntl
import os
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path


def cache_folder(part: str) -> Path:
    """A folder of the cache, made if need be. A job with no home gets one among temporary files."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("TDARENA_CACHE") or Path(base, "tdarena")).absolute() / part
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    spare = Path(tempfile.gettempdir(), f"tdarena-cache-{os.getuid()}")
    spare.mkdir(mode=0o700, exist_ok=True)
    if spare.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} cannot be written. Set TDARENA_CACHE to a folder that can")
    (spare / part).mkdir(exist_ok=True)
    return spare / part


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other run is working on `path`."""
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file so that a reader, or a crash, never finds half of it."""
    partial = path.with_name(f"{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    partial.write_bytes(data)
    partial.replace(path)
