"""Which cores we may use, and giving each worker its own."""

import itertools
import os
import random
import socket
import sys
import time
from collections.abc import Callable, Collection, Mapping

from tdarena.process import cgroups
from tdarena.process.tree import core_idle_ns

#: Idle time is counted in ticks of 10 ms, so a shorter look could not tell idle from busy.
_LOOK_SECONDS = 0.04

_claims: list[socket.socket] = []


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(count, cgroups.cpu_quota() or count)


def pin(count: int, *, prefer_idle: bool) -> None:
    """Keep this process, and those that it starts, on `count` cores.

    Waking a process on another core costs more than all else in a move. A core is claimed by
    binding a name in the abstract socket namespace, which is freed however the process ends.
    Nothing listens there. Another container's claims cannot be seen, but its load can.
    """
    if sys.platform != "linux":
        return
    allowed = os.sched_getaffinity(0)
    if count >= len(allowed):
        return
    # Under a quota, even a run that takes all it may have leaves cores to others.
    busy = _busy_cores() if prefer_idle or usable_cores() < len(allowed) else set()
    siblings = {core: _siblings(core) for core in allowed}
    if chosen := choose_cores(count, siblings, busy, _claim):
        os.sched_setaffinity(0, chosen)


def choose_cores(
    count: int,
    siblings: Mapping[int, Collection[int]],
    busy: set[int],
    claim: Callable[[str], bool],
) -> set[int]:
    """Idle, whole cores first. `siblings` gives each allowed core's hyper-threads, itself too."""
    # At random among equals, or containers that start together would all make the same choice.
    order = random.Random().sample(sorted(siblings), len(siblings))
    order.sort(key=lambda core: (core in busy, not busy.isdisjoint(siblings[core])))
    chosen: set[int] = set()
    for core in order:
        is_wanted = len(chosen) < count and busy.isdisjoint(siblings[core])
        if is_wanted and claim(f"whole/{min(siblings[core])}") and claim(f"{core}/0"):
            chosen.add(core)
    for sharers, core in itertools.product(range(1024), order):
        if len(chosen) == count:
            break
        if core not in chosen and claim(f"{core}/{sharers}"):
            chosen.add(core)
    return chosen


def _busy_cores() -> set[int]:
    before = core_idle_ns()
    time.sleep(_LOOK_SECONDS)
    after = core_idle_ns()
    return {core for core in after if after[core] - before.get(core, 0) <= _LOOK_SECONDS * 1e9 / 2}


def _siblings(core: int) -> set[int]:
    listing = cgroups.ROOT / f"sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list"
    try:
        spans = [[*map(int, span.split("-"))] for span in listing.read_text().split(",")]
    except (OSError, ValueError):
        return {core}
    return {each for span in spans for each in range(span[0], span[-1] + 1)}


def _claim(name: str) -> bool:
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0tdarena/core/{name}")
    except OSError:
        claim.close()
        return False
    _claims.append(claim)
    return True
