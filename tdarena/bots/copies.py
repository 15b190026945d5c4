"""Copying a bot into a folder of ours."""

import os
import shutil
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from tdarena.bots.bot import Bot
from tdarena.bots.sources import is_clutter, is_run_folder


def copy_bot(bot: Bot, target: Path, leave_out: Collection[str]) -> None:
    """Copy the bot's own files. `leave_out` are real paths."""
    if bot.kind == "folder":
        _copy_folder(Path(bot.folder), target, leave_out, Path(bot.folder).resolve(), ())
    else:
        target.mkdir()
        shutil.copy2(Path(bot.folder, bot.run[-1]), target)


def _copy_folder(
    folder: Path, target: Path, leave_out: Collection[str], top: Path, above: tuple[Path, ...]
) -> None:
    target.mkdir()
    real = folder.resolve()
    is_environment_bin = (real.parent / "pyvenv.cfg").exists()
    for path in folder.iterdir():
        if is_clutter(path.name) or str(real / path.name) in leave_out or is_run_folder(path):
            continue
        goal = Path(os.path.realpath(path))
        # A link that leads out of the folder would dangle in the copy, so take what it leads to.
        stays_inside = goal.is_relative_to(top) and not os.path.isabs(_link_text(path))
        if path.is_symlink() and (stays_inside or is_environment_bin):
            (target / path.name).symlink_to(os.readlink(path))
        elif path.is_dir() and goal not in (*above, real):
            _copy_folder(path, target / path.name, leave_out, top, (*above, real))
        elif path.is_file():
            shutil.copy2(path, target / path.name)


def _link_text(path: Path) -> str:
    return os.readlink(path) if path.is_symlink() else ""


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
