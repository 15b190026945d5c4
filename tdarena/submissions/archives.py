"""Unpacking what a stranger handed in, without letting it out of its folder."""

import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from tdarena.submissions.members import opened, parts_of, reaches_outside, too_large
from tdarena.versions.copies import everything_in
from tdarena.versions.sources import is_clutter

MOST_MB = 256
MOST_FILES = 20_000
MOST_DEPTH = 40
#: Archives within each other.
MOST_NESTED = 4

#: Some of a folder or an archive: for each path in it, the name to give that file, or the empty
#: one for a folder, whose contents are taken.
Picks = Mapping[str, str]

_MOST_LINK_BYTES = 4096


class Budget:
    """One for each entry, however many archives it is made of."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def spend(self, size: int, depth: int) -> None:
        self._bytes += size
        self._files += 1
        if self._bytes > MOST_MB << 20 or self._files > MOST_FILES or depth > MOST_DEPTH:
            raise too_large(f"{MOST_MB} MB, {MOST_FILES:,} files or {MOST_DEPTH} levels")


def refuse_links_out_of(folder: Path) -> None:
    for path in everything_in(folder):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
            raise reaches_outside(str(path.relative_to(folder)))


def is_useless(parts: tuple[str, ...]) -> bool:
    """Clutter, or a virtual environment, which works only on the machine that made it."""
    return any(is_clutter(part) or part in (".venv", "venv") for part in parts)


def copy(source: Path, target: Path, budget: Budget, picks: Picks) -> None:
    """Copy `picks` of the folder `source` into the new folder `target`. At most one is a folder."""
    target.mkdir()
    # Files first, so that none is written through a link that the folder brought.
    for inside, name in sorted(picks.items(), key=lambda pick: not pick[1]):
        if name:
            budget.spend((source / inside).stat().st_size, 1)
            shutil.copy(source / inside, target / name)
        else:
            _copy_folder(source / inside, target, budget)


def _copy_folder(folder: Path, target: Path, budget: Budget) -> None:
    for parent, folders, files in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not is_useless((name,))]
        for name in folders + files:
            path = Path(parent, name)
            inside = path.relative_to(folder)
            status = path.lstat()
            if is_useless(inside.parts):
                continue
            budget.spend(status.st_size, len(inside.parts))
            if stat.S_ISDIR(status.st_mode):
                (target / inside).mkdir()
            elif stat.S_ISLNK(status.st_mode) or stat.S_ISREG(status.st_mode):
                shutil.copy(path, target / inside, follow_symlinks=False)


def _raise(error: OSError) -> None:
    raise error


def unpack(archive: Path, target: Path, budget: Budget, picks: Picks | None = None) -> None:
    """Put an archive's members, or only `picks` of them, in the new folder `target`."""
    target.mkdir()
    links: dict[Path, str] = {}
    moves = [(parts_of(inside), parts_of(name)) for inside, name in (picks or {"": ""}).items()]

    def placed(parts: tuple[str, ...]) -> tuple[str, ...]:
        fits = ((*to, *parts[len(start) :]) for start, to in moves if parts[: len(start)] == start)
        return next(fits, ())

    with opened(archive) as members:
        for member in members:
            if not (parts := placed(member.parts)) or is_useless(parts):
                continue
            budget.spend(member.size, len(parts))
            path = target.joinpath(*parts)
            _make_folder(path if member.kind == "folder" else path.parent, budget)
            if member.kind == "file":
                with path.open("wb") as file:
                    file.writelines(member.chunks())
                path.chmod(0o755 if member.is_executable else 0o644)
            elif member.kind != "folder":
                if member.size > _MOST_LINK_BYTES:
                    raise ValueError("a link is far too long")
                goal = os.fsdecode(b"".join(member.chunks()))
                if member.kind == "link":
                    links[path] = goal
                    continue
                original = target.joinpath(*placed(parts_of(goal)))
                if not original.is_file():
                    raise reaches_outside("/".join(parts))
                budget.spend(original.stat().st_size, len(parts))
                shutil.copy(original, path)
    # Last, and each in a real folder, so that nothing is ever written through a link.
    for path, goal in links.items():
        path.symlink_to(goal)


def _make_folder(folder: Path, budget: Budget) -> None:
    """Folders that only their members' names imply count too."""
    if not folder.parent.is_dir():
        budget.spend(0, 0)
        _make_folder(folder.parent, budget)
    folder.mkdir(exist_ok=True)
