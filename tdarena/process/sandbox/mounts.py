"""Which of this machine's files a sandbox has, as bubblewrap's options."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_MOST_LINKS = 40


def links_to(path: str) -> Iterator[str]:
    """Each symbolic link that is followed on the way to `path`, by where it really lies."""
    here, ahead = "/", os.path.abspath(path).split("/")
    followed = 0
    while ahead and followed < _MOST_LINKS:
        step = os.path.normpath(os.path.join(here, ahead.pop(0)))
        if os.path.islink(step):
            yield step
            followed += 1
            target = os.readlink(step)
            here, ahead = "/" if os.path.isabs(target) else here, target.split("/") + ahead
        else:
            here = step


def mount_options(shown: Iterable[str], hidden: Iterable[str]) -> list[str]:
    """Show some paths read-only, with the links that lead to them, and cover real paths in them.

    Whatever is named deepest decides, so a library can be shown inside a folder that is hidden.
    """
    shown = [path for path in shown if os.path.exists(path)]
    is_shown = dict.fromkeys(hidden, False) | dict.fromkeys(map(os.path.realpath, shown), True)

    def is_within_view(path: str) -> bool:
        above = (is_shown.get(str(parent)) for parent in Path(path).parents)
        return next((state for state in above if state is not None), False)

    options, last = [], []
    for path in sorted(is_shown):
        if is_shown[path] == is_within_view(path):
            continue
        if is_shown[path]:
            options += [*_parents(path), "--ro-bind", path, path]
        elif os.path.isdir(path):
            options += ["--tmpfs", path]
            last += ["--remount-ro", path]
        elif os.path.exists(path):
            options += ["--ro-bind", os.devnull, path]
    for link in sorted({link for path in shown for link in links_to(path)}):
        if not is_within_view(link):
            options += [*_parents(link), "--symlink", os.readlink(link), link]
    return options + last


def _parents(path: str) -> Iterator[str]:
    # Left to bubblewrap, the parents would be closed to any user but the caller.
    for parent in reversed(Path(path).parents[:-1]):
        yield from ("--dir", str(parent))
