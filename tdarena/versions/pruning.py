"""Keeping the cache within its bound, without dropping what a history needs."""

import contextlib
import os
import time
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from tdarena.support.errors import InputError
from tdarena.support.files import try_lock
from tdarena.versions import cache, copies
from tdarena.versions.file_store import GROWN, FileStore, stamp_of

DEFAULT_MB = 5000
_PRUNED = ("files", "commits", "builds", "trees")
#: How long a pin outlives its history, which may only be in a clone that is made again each night.
_PIN_DAYS = 90


class _Pin(Struct):
    history: str
    digests: list[str]


def bound() -> int:
    """In bytes."""
    text = os.environ.get("TDARENA_CACHE_MB") or str(DEFAULT_MB)
    if not (text.isascii() and text.isdigit()):
        raise InputError(f'TDARENA_CACHE_MB is "{text}". Set it to a whole number of megabytes.')
    return int(text) << 20


def pin(history: Path, digests: Collection[str]) -> None:
    """Keep these files for as long as `history` needs them, in place of those it needed before."""
    where = os.path.realpath(history)
    path = cache.cache_folder("pins") / cache.digest_of(where)
    if digests:
        cache.write_record(path, _Pin(where, sorted(digests)))
    else:
        path.unlink(missing_ok=True)


def _pinned() -> set[str]:
    digests: set[str] = set()
    for path in cache.cache_folder("pins").iterdir():
        if held := cache.read_record(path, _Pin):
            if (
                os.path.exists(held.history)
                or time.time() - path.stat().st_mtime < _PIN_DAYS * 86400
            ):
                digests.update(held.digests)
            else:
                path.unlink()
    return digests


def prune() -> None:
    """Drop the copies of killed runs, then what was used longest ago, until the cache fits."""
    for slot in cache.cache_folder("copies").iterdir():
        if slot.is_dir() and (lock := try_lock(slot.with_suffix(".lock"))):
            with lock:
                copies.remove(slot)
    try:
        (FileStore.of_cache().folder / GROWN).unlink()
    except FileNotFoundError:
        return
    paths = (path for part in _PRUNED for path in copies.everything_in(cache.cache_folder(part)))
    files = sorted((it.mtime_ns, it.size, path) for path in paths if (it := stamp_of(path)))
    excess, pinned = sum(size for _, size, _ in files) - bound(), _pinned()
    for _, size, path in files:
        if excess <= 0:
            break
        if path.name not in pinned and path.suffix != ".lock":
            with contextlib.suppress(FileNotFoundError):
                path.unlink()
            excess -= size
