"""A process that stands between us and a worker or a build, and leaves nothing of it behind.

The supervisor forks, and adopts every orphan under its child. When the child ends, or whoever
started it closes its standard input or dies, it kills all of them. So the caller need not be a
subreaper, and never has to guess which of its own children are ours.
"""

import contextlib
import os
import select
import signal
import sys
from collections.abc import Callable

from tdarena.process.launch import python_command
from tdarena.process.orphans import adopt_orphans, signal_on_parent_death, sweep

#: How often a child that somebody has stopped is continued. An unconfined bot can stop its parent.
_CONTINUE_MS = 5000
#: The time that the child has to end by itself once the input has closed.
_GRACE_MS = 500
_WITH_INPUT = "--with-input"


def supervised(*command: str) -> tuple[str, ...]:
    """`command` under a supervisor. Start it in a new session, with a pipe as its input.

    Closing that pipe kills the command and all that it started. The command reads nothing. The
    exit status is the command's own, 128 + N after signal N, or 126 or 127 as from a shell.
    """
    return python_command("tdarena.process.supervisor", *command)


def supervised_with_input(*command: str) -> tuple[str, ...]:
    """The same, but the command reads that pipe, and has a moment to end once it is closed."""
    return supervised(_WITH_INPUT, *command)


def main(*command: str) -> None:
    if command[0] == _WITH_INPUT:
        command = command[1:]
        fork_supervised()
    else:
        fork_supervised(grace_ms=0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(127 if isinstance(error, FileNotFoundError) else 126)


def fork_supervised(grace_ms: int = _GRACE_MS, on_end: Callable[[int], None] | None = None) -> None:
    """Return in a new child, while this process stays behind to supervise it.

    `on_end` is called here with the exit status, once nothing of the child is left.
    """
    adopt_orphans()
    child = os.fork()
    if child:
        status = _supervise(child, grace_ms)
        if on_end:
            on_end(status)
        os._exit(status)
    os.setsid()
    signal_on_parent_death(signal.SIGTERM)


def _supervise(child: int, grace_ms: int) -> int:
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    poller = select.poll()
    poller.register(signals, select.POLLIN)
    # The input is the child's to read, so ask only whether it has closed.
    poller.register(0, select.POLLHUP)
    is_dismissed = False
    while (status := _reap_until(child)) is None:
        ready = dict(poller.poll(grace_ms if is_dismissed else _CONTINUE_MS))
        is_terminated = signals in ready and signal.SIGTERM in os.read(signals, 4096)
        if is_terminated or (is_dismissed and not ready):
            os.kill(child, signal.SIGKILL)
        elif 0 in ready:
            is_dismissed = True
            poller.unregister(0)
        elif not ready:
            os.kill(child, signal.SIGCONT)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child, signal.SIGKILL)  # all that can be done where there is no /proc
    sweep()
    return status if status >= 0 else 128 - status


def _reap_until(child: int) -> int | None:
    """Reap what has exited. Gives the status of `child` if it is among them."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == child:
            return os.waitstatus_to_exitcode(ended[1])
    return None
