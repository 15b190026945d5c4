"""The quotas that a container or a batch system has set on this process."""

import contextlib
import math
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

#: Where the kernel's files are.
ROOT = Path("/")


def cpu_quota() -> int | None:
    """How many cores' worth of time the tightest of its control groups allows, rounded up."""
    unified = _numbers("", "cpu.max")
    legacy = _numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    quotas = (math.ceil(quota / period) for quota, period in (*unified, *legacy) if quota > 0)
    return min(quotas, default=None)


def usable_memory() -> int:
    """The machine's memory in bytes, or a control group's limit if that is less."""
    limits = (*_numbers("", "memory.max"), *_numbers("memory", "memory.limit_in_bytes"))
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([machine, *(limit for (limit,) in limits)])


def free_memory() -> int:
    """The bytes that can yet be taken, of the machine's and within its control groups' limits."""
    if sys.platform != "linux":
        import psutil

        return int(psutil.virtual_memory().available)
    free = [kilobytes << 10 for kilobytes in _named(ROOT / "proc/meminfo", "MemAvailable:")]
    for controller, limit, used, cached in (
        ("", "memory.max", "memory.current", "(?:in)?active_file"),
        ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_(?:in)?active_file"),
    ):
        for folder in _groups(controller):
            with contextlib.suppress(OSError, ValueError):
                left = int((folder / limit).read_text()) - int((folder / used).read_text())
                free.append(left + sum(_named(folder / "memory.stat", cached)))
    return min(free, default=sys.maxsize)


def _named(file: Path, name: str) -> list[int]:
    """The numbers on the lines of a file that begin with the pattern `name`."""
    return list(map(int, re.findall(rf"^{name} +(\d+)", file.read_text(), re.MULTILINE)))


def thread_quota() -> int | None:
    limits = (*_numbers("", "pids.max"), *_numbers("pids", "pids.max"))
    return min((limit for (limit,) in limits), default=None)


def _numbers(controller: str, *files: str) -> Iterator[list[int]]:
    """What these files hold, in our group and each above it, where they hold numbers."""
    for folder in _groups(controller):
        with contextlib.suppress(OSError, ValueError):
            yield [int(word) for name in files for word in (folder / name).read_text().split()]


def _groups(controller: str) -> list[Path]:
    own = Path("/")
    with contextlib.suppress(OSError, ValueError):
        for line in (ROOT / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path)
    # A container may be told the host's path to its group, yet have that group as its root.
    tails = [Path(*own.parts[skipped:]) for skipped in range(1, len(own.parts) + 1)]
    top = ROOT / "sys/fs/cgroup" / controller
    found = next((tail for tail in tails if os.path.isdir(top / tail)), Path())
    return [top / folder for folder in (found, *found.parents)]
