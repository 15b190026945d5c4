"""How to start a bot that is built and ready on this machine."""

import hashlib
import os
import sys
from typing import Any

from msgspec import Struct

from tdarena.core.settings import ProtocolName
from tdarena.support.errors import InputError, MachineError

_NEARLY_FULL = 64 << 20


def file_hash(path: str | os.PathLike[str]) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_text(path: str) -> bool:
    """Whether it is UTF-8. Any other name cannot be sent to a worker."""
    return path == path.encode(errors="replace").decode()


class Watched(Struct, array_like=True):
    """A file of code as it was when the run began."""

    path: str
    size: int
    mtime_ns: int
    sha256: str

    @property
    def has_changed(self) -> bool:
        try:
            now = os.stat(self.path)
            touched = (now.st_size, now.st_mtime_ns) != (self.size, self.mtime_ns)
            return touched and file_hash(self.path) != self.sha256
        except OSError:
            return True


class Launch(Struct, frozen=True):
    name: str
    argv: tuple[str, ...]
    #: Where it runs. None for a built-in bot, which has no folder.
    folder: str | None
    env: dict[str, str]
    params: dict[str, Any]
    #: What it must be able to read in the sandbox, beyond its folder.
    needs: tuple[str, ...] = ()
    #: Checked whenever a process has started, so that a new version never plays as the old.
    watched: tuple[Watched, ...] = ()
    #: Its files. If one has gone, a fault is not held against it.
    files: tuple[str, ...] = ()
    protocol: ProtocolName = "json"
    #: Its own, in place of the run's.
    limits: dict[str, int | None] = {}
    #: Whether the files that it opens are noted, in `opens.BOTS`.
    reports_opens: bool = False

    def check_fault_is_own(self, said: str) -> None:
        """Raise if the machine or the user may have caused a fault, in which the bot `said` so."""
        for path in self.files:
            if not os.path.lexists(path):
                raise InputError(
                    f"{self.name} lost a file during the run ({path}), so the run has stopped, "
                    "with no fault stored for that. Put it back if you moved it, and run the "
                    "command again. If the bot deletes it, list it under ignore in its bot.toml."
                )
        if full := full_disk(self.folder or ".", said):
            raise MachineError(
                f"{self.name} failed, but {full}, so no fault is stored. Make room, and run the "
                "command again."
            )


def full_disk(folder: str, said: str) -> str | None:
    """Which disk is full, if a program that works in `folder` has `said` that one is."""
    if "No space left on device" not in said:
        return None
    for path in (folder, os.environ.get("TMPDIR", "/tmp")):
        # A program that fails for want of room often deletes what it had written.
        if os.path.isdir(path) and (it := os.statvfs(path)).f_bavail * it.f_frsize < _NEARLY_FULL:
            return f"the disk of {path} is full"
    return None


def python_command(module: str, *arguments: str) -> tuple[str, ...]:
    """A command that calls a module's `main` in this Python, with this copy of tdarena."""
    home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    code = f"import sys; sys.path.append({home!a}); from {module} import main; main(*sys.argv[1:])"
    return (sys.executable, "-P", "-c", code, *arguments)
