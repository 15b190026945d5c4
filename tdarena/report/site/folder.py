"""A site's folder, in which only the files that we wrote are ever replaced or deleted."""

import contextlib
import os
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from tdarena.report.staging import staging_in
from tdarena.support.errors import InputError
from tdarena.versions.sources import SITE_MARK

Kind = Literal["report", "history"]
#: A path within the site, and what the file holds.
File = tuple[str, bytes]
_Path = Annotated[str, msgspec.Meta(pattern=r"^([a-z]+/)?[\w-]+\.[a-z]+$")]


class _Ours(msgspec.Struct):
    kind: Kind
    #: The digests that each file may have. It has two while it is being replaced.
    files: dict[_Path, list[str]]


def publish(folder: Path, kind: Kind, files: Iterable[File]) -> Path:
    """Write a site in place of the last, and give its first page. A refusal changes nothing.

    A reader meets no part of a file and no broken link meanwhile: new files are moved in first,
    then those that changed, each in the order given, and stale ones are removed last.
    """
    before = _read_list(folder, kind)
    _check_free(folder, "index.html", before)  # the likeliest clash, before any work is done
    with staging_in(
        folder, lambda why: f"{folder} cannot hold the pages ({why}). Name another folder."
    ) as staging:
        after = _Ours(kind, {})
        staged: dict[str, Path] = {}
        for name, data in files:
            held = _check_free(folder, name, before)
            after.files[name] = [digest(data)]
            if held not in after.files[name]:
                staged[name] = staging / str(len(staged))
                staged[name].write_bytes(data)
        # Both are listed first, so that an interruption leaves no file of ours looking foreign.
        both = {name: before.files.get(name, []) + own for name, own in after.files.items()}
        _write_list(folder, staging, _Ours(kind, before.files | both))
        for name in sorted(staged, key=lambda name: name in before.files):
            (folder / name).parent.mkdir(exist_ok=True)
            staged[name].replace(folder / name)
        _remove(folder, before.files.keys() - after.files.keys(), before)
        _write_list(folder, staging, after)
    return folder / "index.html"


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def _read_list(folder: Path, kind: Kind) -> _Ours:
    path = folder / SITE_MARK
    if not os.path.lexists(path):
        return _Ours(kind, {})
    try:
        ours = msgspec.json.decode(path.read_bytes(), type=_Ours)
    except (OSError, ValueError):
        raise InputError(
            f"{path} cannot be read, so it is not known which files there are tdarena's. "
            "Empty the folder, or name another."
        ) from None
    if ours.kind != kind:
        raise InputError(f"{folder} holds the pages of a {ours.kind}. Name another folder.")
    return ours


def _write_list(folder: Path, staging: Path, ours: _Ours) -> None:
    (staging / SITE_MARK).write_bytes(msgspec.json.encode(ours))
    (staging / SITE_MARK).replace(folder / SITE_MARK)


def _our_digest(folder: Path, name: str, ours: _Ours) -> str | None:
    """That of the file, if it is there as we wrote it."""
    path = folder / name
    if name not in ours.files or path.is_symlink() or not path.is_file():
        return None
    found = digest(path.read_bytes())
    return found if found in ours.files[name] else None


def _check_free(folder: Path, name: str, ours: _Ours) -> str | None:
    """Gives the digest of our own file of that name, if there is one."""
    path = folder / name
    if path.parent != folder and os.path.lexists(path.parent) and not path.parent.is_dir():
        path, why = path.parent, "is not a folder"
    elif (held := _our_digest(folder, name, ours)) or not os.path.lexists(path):
        return held
    elif name in ours.files:
        why = "has been changed since tdarena wrote it"
    else:
        why = "was not written by tdarena"
    raise InputError(f"{path} {why}, and is in the way. Move it, or name another folder.")


def _remove(folder: Path, stale: set[str], ours: _Ours) -> None:
    for name in stale:
        if _our_digest(folder, name, ours):
            (folder / name).unlink()
    for inner in {(folder / name).parent for name in stale} - {folder}:
        with contextlib.suppress(OSError):  # it is not empty
            inner.rmdir()
