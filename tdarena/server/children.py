"""The server's end of a process that works for it.

A child reads its task from its input, and writes messages to its output, a line each. It stops
when its input ends, which it does however the server dies.
"""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec import Struct

from tdarena.process.launch import python_command
from tdarena.runner.active_run import Machines
from tdarena.runner.watcher import Watcher
from tdarena.support.errors import ArenaError, InputError, MachineError
from tdarena.versions import cache

#: The exit status of a child that was told to stop.
STOPPED = 128 + signal.SIGTERM
_EXIT_SECONDS = 12


class PlayLeague(Struct, tag=True):
    """Until it is closed."""

    file: str
    machines: Machines


class Publish(Struct, tag=True):
    """For ever. Beside the league, writing a large site would hold up every hand-in's verdict."""


class PlaySpar(Struct, tag=True):
    spar: str


class UpholdAppeal(Struct, tag=True):
    match: int
    is_void: bool
    reason: str


class BeginSeason(Struct, tag=True):
    file: str
    note: str


Task = PlayLeague | Publish | PlaySpar | UpholdAppeal | BeginSeason


class Assignment(Struct):
    folder: str
    task: Task


class ChildMessage(Struct):
    #: A task that lasts is "ready" once it has begun well.
    kind: Literal["say", "warn", "ready", "refused", "failed"]
    text: str = ""


class Killed(MachineError):
    """A child was ended from outside, so another may do better."""


class Children:
    """Those of one server."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self.stopping = threading.Event()

    def run(
        self, task: Task, watcher: Watcher, on_ready: Callable[[], None] = lambda: None
    ) -> None:
        """Wait for a child to do it. Raises the `ArenaError` that ended it."""
        error: ArenaError | None = None
        with self._start(type(task).__name__) as process:
            assert process.stdin
            assert process.stdout
            assignment = msgspec.to_builtins(Assignment(self._folder, task))
            with contextlib.suppress(OSError, ValueError):  # it is dead or stopped already
                os.write(process.stdin.fileno(), cache.encode(assignment) + b"\n")
            for line in filter(lambda line: line.endswith(b"\n"), process.stdout):
                match cache.decode(line, ChildMessage):
                    case ChildMessage("say", text):
                        watcher.say(text)
                    case ChildMessage("warn", text):
                        watcher.warn(text)
                    case ChildMessage("ready"):
                        on_ready()
                    case ChildMessage(kind, text):
                        error = (InputError if kind == "refused" else MachineError)(text)
        with self._lock:
            self._running.remove(process)
        if error:
            raise error
        if process.returncode < 0 or process.returncode == STOPPED:
            raise Killed("Its process was killed.")
        if process.returncode:
            raise MachineError(f"Its process ended with status {process.returncode}.")

    def _start(self, title: str) -> subprocess.Popen[bytes]:
        """The `title` is only for whoever lists the machine's processes."""
        with self._lock:
            if self.stopping.is_set():
                raise Killed("The server is stopping.")
            try:
                # In a session of its own, so that Ctrl-C reaches only the server.
                process = subprocess.Popen(
                    python_command("tdarena.server.child_main", title),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                )
            except OSError as error:
                raise MachineError.of(error) from None
            self._running.add(process)
        return process

    def stop(self) -> None:
        with self._lock:
            self.stopping.set()
            running = list(self._running)
        for process in running:
            assert process.stdin
            with contextlib.suppress(OSError):
                process.stdin.close()
        for process in running:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_EXIT_SECONDS)
            process.kill()
