"""A bot's files at one moment, known by their content."""

import os
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace


class FileEntry(Struct, frozen=True, array_like=True):
    kind: Literal["data", "program", "link", "folder"]
    #: The SHA-256 of its bytes, or where a link leads.
    content: str = ""
    size: int = 0

    @property
    def has_bytes(self) -> bool:
        return self.kind in ("data", "program")


#: Files by their paths from the top of a copy.
Manifest = dict[str, FileEntry]


class Snapshot(Struct, frozen=True, kw_only=True):
    #: All that a copy holds. From git that may be the whole repository.
    files: Manifest
    #: The bot's folder within a copy.
    home: str
    #: The version's own files, by their paths from the bot's folder. They make its fingerprint.
    hashes: dict[str, str]
    #: Where the top of a copy corresponds to on the machine that took the snapshot.
    top: str
    #: The top of its git repository, if that is not `top`.
    repository: str | None = None
    #: Virtual environments and the like, which a copy links to under `top`.
    linked: tuple[str, ...] = ()
    #: In a snapshot of a commit: the kept files that git does not hold, from the bot's folder.
    untracked: tuple[str, ...] = ()
    #: Whether those are simply today's, for want of a record of the commit's own.
    is_borrowed: bool = False
    #: Runs' stores that hold its files, if the cache does not.
    stores: tuple[str, ...] = ()

    def from_top(self, name: str) -> str:
        """The path in `files` of what the bot calls `name`."""
        if os.path.isabs(name):
            return os.path.relpath(name, self.top)
        return os.path.normpath(os.path.join(self.home, name))

    def reaching(self, folder: str) -> "Snapshot":
        """The same files, in a copy whose top is high enough to hold `folder` too."""
        top = os.path.commonpath([self.top, folder])
        if top == self.top:
            return self
        inner = os.path.relpath(self.top, top)

        def moved(name: str) -> str:
            return os.path.normpath(os.path.join(inner, name))

        return replace(
            self,
            files={moved(name): file for name, file in self.files.items()},
            home=moved(self.home),
            top=top,
            repository=self.repository or self.top,
            linked=tuple(map(moved, self.linked)),
        )


def is_within(path: str, folder: str) -> bool:
    """For normalised paths, both absolute or both from one place."""
    if folder == ".":
        return not is_within(path, "..") and not os.path.isabs(path)
    return path == folder or path.startswith(folder.rstrip("/") + "/")
