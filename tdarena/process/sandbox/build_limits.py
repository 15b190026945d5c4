"""Keeping a confined build within its memory and its disk."""

import contextlib
import os
import subprocess

import trio

from tdarena.process.sandbox.bubblewrap import Sandbox
from tdarena.process.tree import ProcessTree

#: Even an empty file takes room, and there are only so many inodes.
_LEAST_BYTES = 4096
_LOOK_SECONDS = 0.05


class BuildLimits:
    """Make it before the build starts: what the folder holds then does not count."""

    def __init__(self, sandbox: Sandbox, folder: str) -> None:
        self._sandbox = sandbox
        self._folder = folder
        self._device = os.stat(folder).st_dev
        self._most_bytes = _disk_use(folder) + (sandbox.build_disk_mb << 20)
        self._excess: str | None = None

    async def enforce(self, build: subprocess.Popen[bytes]) -> None:
        """Kill the build if it passes a limit. Returns once it has ended."""
        while build.returncode is None and not self._excess:
            await trio.sleep(_LOOK_SECONDS)
            if build.returncode is None:
                self._excess = await trio.to_thread.run_sync(self._look, ProcessTree(build.pid))
        build.kill()

    def excess(self) -> str | None:
        """Once it has ended: what it took too much of, as the reason that it failed."""
        return self._excess or self._disk_excess()

    def _look(self, tree: ProcessTree) -> str | None:
        tree.walk()
        if tree.exceeds((memory_mb := self._sandbox.build_memory_mb) << 20):
            return _reason(f"used more memory than build_memory_mb = {memory_mb}")
        deleted = (file for file in tree.deleted_files("/") if file.st_dev == self._device)
        return self._disk_excess(sum(file.st_blocks * 512 for file in deleted))

    def _disk_excess(self, deleted_bytes: int = 0) -> str | None:
        if _disk_use(self._folder) + deleted_bytes <= self._most_bytes:
            return None
        return _reason(f"wrote more than build_disk_mb = {self._sandbox.build_disk_mb}")


def _reason(what: str) -> str:
    return f"its build {what}. The organiser can raise that under [sandbox]."


def _disk_use(folder: str) -> int:
    total, folders, linked = 0, [folder], set()
    while folders:
        try:
            entries = list(os.scandir(folders.pop()))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return 1 << 62  # it has locked us out, or nested too deep, so anything may lie there
        for entry in entries:
            with contextlib.suppress(FileNotFoundError):
                status = entry.stat(follow_symlinks=False)
                total += max(_LEAST_BYTES, 0 if status.st_ino in linked else status.st_blocks * 512)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif status.st_nlink > 1:
                    linked.add(status.st_ino)
    return total
