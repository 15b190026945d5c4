"""Leaving no process behind.

On Linux each supervisor, worker and bot adopts its orphaned descendants. A process that
leaves its group, or whose parent dies, so stays in its bot's tree; and when a bot or a worker
dies, what is left of its tree falls to the next one up, which kills it. The program that
calls `check` or `play` adopts nothing, so there a bot's processes are known by a variable that
they inherit.
"""

import contextlib
import functools
import os
import signal
import sys
import time
from collections.abc import Callable, Container

from tdarena.process.tree import children_of, send_signal, with_variable

TAG_VARIABLE = "TDARENA_PROCESS_TAG"
_SET_PARENT_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36


@functools.cache
def _prctl() -> Callable[..., int]:
    if sys.platform != "linux":
        return lambda *_: 0
    import ctypes

    prctl: Callable[..., int] = ctypes.CDLL(None).prctl
    return prctl


@functools.cache
def _inherited() -> frozenset[int]:
    """Children that we had from the start, such as the `tee` of a shell's `> >(tee log)`."""
    return frozenset(children_of(os.getpid()))


def adopt_orphans() -> None:
    """Call before starting anything that `sweep` is to end."""
    _inherited()
    _prctl()(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def bot_preexec() -> Callable[[], None]:
    """What a bot runs between fork and exec."""
    _prctl()  # loaded now, since an import after a fork can deadlock
    return _adopt_and_die_with_parent


def _adopt_and_die_with_parent() -> None:
    # The death signal is for when a worker and its supervisor are killed at once.
    _prctl()(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal_on_parent_death(signal.SIGKILL)


def signal_on_parent_death(number: int) -> None:
    _prctl()(_SET_PARENT_DEATH_SIGNAL, number, 0, 0, 0)


def _is_ours(pid: int) -> bool:
    """All that we start is in other sessions than our own, and cannot come back to it."""
    try:
        return pid not in _inherited() and os.getsid(pid) != os.getsid(0)
    except ProcessLookupError:
        return False


def kill_tagged(tag: str) -> None:
    """Kill every process that has `tag` as its `TAG_VARIABLE`, whoever its parent now is."""
    give_up = time.monotonic() + 10
    while (tagged := with_variable(TAG_VARIABLE, tag)) and time.monotonic() < give_up:
        send_signal(tagged, signal.SIGKILL)
        time.sleep(0.0005)


def sweep(spare: Container[int] = ()) -> None:
    """Kill and reap all that this process started or adopted but `spare`."""
    give_up = time.monotonic() + 10  # on a process that is stuck in the kernel
    while strays := [pid for pid in children_of(os.getpid()) if pid not in spare and _is_ours(pid)]:
        if time.monotonic() > give_up:
            return
        send_signal(strays, signal.SIGKILL)
        reaped = 0
        for pid in strays:
            with contextlib.suppress(ChildProcessError):
                reaped += os.waitpid(pid, os.WNOHANG)[0]
        if not reaped:
            time.sleep(0.0005)
