"""The cache's folders, and the small records that are kept there and in a run's folder."""

import contextlib
import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import TypeVar

import msgspec

from tdarena.support.files import replacing

T = TypeVar("T")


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


def encode(value: object, *, sort: bool = False) -> bytes:
    # Not by msgspec, which refuses the names of files that are not UTF-8.
    return json.dumps(value, default=_as_json, separators=(",", ":"), sort_keys=sort).encode()


def _as_json(value: msgspec.Struct) -> object:
    is_array = value.__struct_config__.array_like
    return msgspec.structs.astuple(value) if is_array else msgspec.structs.asdict(value)


def decode(data: bytes, kind: type[T]) -> T:
    return msgspec.convert(json.loads(data), kind)


def digest_of(*facts: object) -> str:
    return hashlib.sha256(encode(facts, sort=True)).hexdigest()


def write_record(path: Path, value: object) -> None:
    with replacing(path) as partial:
        partial.write_bytes(encode(value))


def read_record(path: Path, kind: type[T]) -> T | None:
    """None if it is missing or damaged."""
    try:
        return decode(path.read_bytes(), kind)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError):
        return None


def mark_used(path: Path) -> None:
    """The cache drops first what was used longest ago."""
    with contextlib.suppress(OSError):
        os.utime(path)
