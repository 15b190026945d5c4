"""Unpacking what a stranger handed in, without letting it out of its folder."""

import lzma
import os
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from pathlib import Path

from tdarena.bots.copies import everything_in
from tdarena.bots.sources import is_clutter

MOST_MB = 256
MOST_FILES = 20_000
_MOST_DEPTH = 40
_IS_UTF8 = 0x800


class Refused(Exception):
    """Why a submission cannot be taken, with the cure."""


class _Budget:
    def __init__(self) -> None:
        self._bytes = self._files = 0

    def spend(self, size: int, depth: int) -> None:
        self._bytes += size
        self._files += 1
        if self._bytes > MOST_MB << 20 or self._files > MOST_FILES or depth > _MOST_DEPTH:
            raise Refused(
                f"it unpacks to more than {MOST_MB} MB, {MOST_FILES:,} files or {_MOST_DEPTH} "
                "levels. Hand in the sources alone."
            )


def unpack(submission: Path, target: Path) -> None:
    """Put a folder's, a zip's or a lone file's contents in the new folder `target`."""
    target.mkdir()
    if submission.is_dir():
        _copy_folder(submission, target)
    elif submission.suffix.lower() == ".zip":
        _unzip(submission, target)
    else:
        _Budget().spend(submission.stat().st_size, 1)
        shutil.copy(submission, target)


def refuse_links_out_of(folder: Path) -> None:
    for path in everything_in(folder):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
            raise _reaches_outside(str(path.relative_to(folder)))


def _is_useless(parts: tuple[str, ...]) -> bool:
    """Clutter, or a virtual environment, which works only on the machine that made it."""
    return any(is_clutter(part) or part in (".venv", "venv") for part in parts)


def _copy_folder(folder: Path, target: Path) -> None:
    budget = _Budget()
    for parent, folders, files in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not _is_useless((name,))]
        for name in folders + files:
            path = Path(parent, name)
            inside = path.relative_to(folder)
            status = path.lstat()
            if _is_useless(inside.parts):
                continue
            budget.spend(status.st_size, len(inside.parts))
            if stat.S_ISDIR(status.st_mode):
                (target / inside).mkdir()
            elif stat.S_ISLNK(status.st_mode) or stat.S_ISREG(status.st_mode):
                shutil.copy(path, target / inside, follow_symlinks=False)


def _raise(error: OSError) -> None:
    raise error


def _unzip(archive: Path, target: Path) -> None:
    budget = _Budget()
    links: dict[Path, str] = {}
    try:
        with zipfile.ZipFile(archive) as zipped:
            for member in zipped.infolist():
                name = _member_name(member)
                parts = tuple(part for part in name.split("/") if part not in ("", "."))
                if ".." in parts or re.match(r"/|[A-Za-z]:", name):
                    raise _reaches_outside(name)
                if not parts or _is_useless(parts):
                    continue
                # zipfile reads no more than the declared size, so that can be trusted.
                budget.spend(member.file_size, len(parts))
                path = target.joinpath(*parts)
                mode = member.external_attr >> 16
                (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
                if stat.S_ISLNK(mode):
                    links[path] = os.fsdecode(zipped.read(member))
                elif not name.endswith("/"):
                    with zipped.open(member) as packed, path.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                    path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
        # Last, and each in a real folder, so that nothing is ever written through a link.
        for path, goal in links.items():
            path.symlink_to(goal)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError) as error:
        raise Refused(f"the zip is damaged ({error}). Hand it in again.") from None
    except (RuntimeError, NotImplementedError):
        raise Refused("the zip has a password or a rare compression. Zip it plainly.") from None


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _IS_UTF8:
        # macOS writes UTF-8 without saying so.
        raw = name.encode("cp437", errors="replace")
        name = name if "\ufffd" in raw.decode(errors="replace") else raw.decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _reaches_outside(name: str) -> Refused:
    return Refused(f'"{name}" reaches outside its folder. Hand in plain files only.')
