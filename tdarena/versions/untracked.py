"""Files that a bot from git seems to need, and lacks because git does not hold them."""

import contextlib
import os
from pathlib import Path

from tdarena.support.errors import InputError
from tdarena.versions import git, sources
from tdarena.versions.bot import Bot
from tdarena.versions.bot_keys import folder_keys

_MOST_SOUGHT = 500
#: They name files that the bot does not read.
_PROSE = (":!*.gitignore", ":!*.gitattributes", ":!*.md", ":!*README*")


def left_behind(bot: Bot, copy: str) -> list[str]:
    """The untracked files that the commit's own files name, and that its built `copy` has not."""
    if not bot.commit or not bot.snapshot:
        return []
    folder = Path(bot.folder)
    places = [".", *(bot.sources or ())]
    ignored = list(bot.ignore)
    with contextlib.suppress(InputError):
        ignored += folder_keys(folder).ignore
    absent = [
        name
        for place in places
        for name in _git(folder, "ls-files", "-z", "--others", "--directory", "--", place, end="\0")
        if not os.path.lexists(os.path.join(copy, name)) and _may_be_read(folder, name, ignored)
    ]
    spellings = {name: _spellings(name) for name in absent[:_MOST_SOUGHT]}
    if not spellings:
        return []
    words = "\n".join(word for each in spellings.values() for word in each)
    readers = places if bot.kind == "folder" else list(bot.snapshot.hashes)
    search = ("grep", "--no-color", "--no-line-number", "--no-column", "-IFoh", "-f", "-")
    named = set(_git(folder, *search, bot.commit, "--", *readers, *_PROSE, feed=words))
    return [name.rstrip("/") for name, each in spellings.items() if named.intersection(each)]


def _may_be_read(folder: Path, name: str, ignored: list[str]) -> bool:
    base = os.path.basename(name := name.rstrip("/"))
    if base in ("", ".", "..", "results") or "\n" in base or sources.is_run_folder(folder / name):
        return False
    if sources.is_clutter(base) or sources.is_leftover(base):
        return False
    return not sources.is_ignored(name, ignored)


def _spellings(name: str) -> list[str]:
    """As a path in a string, since a name such as `data` is also an ordinary word."""
    base = os.path.basename(name.rstrip("/"))
    starts, ends = "\"'/", "\"'/" if name.endswith("/") else "\"'"
    return [f"{start}{base}{end}" for start in starts for end in ends]


def _git(folder: Path, *arguments: str, feed: str = "", end: str = "\n") -> list[str]:
    """Nothing if git fails, as `grep` does when it finds nothing."""
    try:
        return [it for it in git.run(folder, *arguments, feed=feed).split(end) if it]
    except git.GitFailed:
        return []
