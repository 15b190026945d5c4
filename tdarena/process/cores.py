"""Which cores we may use, and giving each worker its own."""

import contextlib
import itertools
import math
import os
import socket
import sys
import time
from pathlib import Path

from tdarena.process.tree import core_idle_ns

_claims: list[socket.socket] = []


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with contextlib.suppress(OSError, ValueError):
            words = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in files).split()
            quota, period = map(int, words)
            if quota > 0:
                count = min(count, math.ceil(quota / period))
    return count


def pin(count: int, *, prefer_idle: bool) -> None:
    """Keep this process, and those that it starts, on `count` cores.

    Waking a process on another core costs more than all else in a move. A core is claimed by
    binding a name in the abstract socket namespace, which every worker on the host sees and which
    is freed however the process ends. Nothing listens there.
    """
    if sys.platform != "linux":
        return
    allowed = sorted(os.sched_getaffinity(0))
    if count >= len(allowed):
        return
    if prefer_idle:
        before = core_idle_ns()
        time.sleep(0.02)
        after = core_idle_ns()
        allowed.sort(key=lambda core: before.get(core, 0) - after.get(core, 0))
    mine: set[int] = set()
    for sharers, core in itertools.product(range(1024), allowed):
        if core not in mine and _claim(f"\0tdarena/core/{core}/{sharers}"):
            mine.add(core)
            if len(mine) == count:
                os.sched_setaffinity(0, mine)
                return


def _claim(name: str) -> bool:
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(name)
    except OSError:
        claim.close()
        return False
    _claims.append(claim)
    return True
