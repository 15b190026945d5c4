"""Keeping the league and its site going, and playing the spars that wait. Each takes a thread."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tdarena.runner.watcher import Watcher
from tdarena.server.children import Children, Killed, PlaySpar, Task
from tdarena.server.spars import SparResult, Spars, tidy_spars
from tdarena.store.contest_writer import reading_record, writing_record
from tdarena.store.writer import LOCK
from tdarena.support.errors import ArenaError
from tdarena.support.files import try_lock

_LOOK_SECONDS = 1
#: After a failure a task is started again, and the wait doubles for as long as it fails.
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_PAUSE_AFTER_KILL = 0.1, 30, 1
#: The runner of a server that was killed may take so long to stop.
_LAST_RUNNER_SECONDS = 12
_TRIES_OF_A_SPAR = 3


class TaskKeeper:
    """Starts a lasting task again whenever it stops, until it is done."""

    def __init__(self, children: Children, task: Task, title: str, watcher: Watcher) -> None:
        self._children, self._task, self._watcher = children, task, watcher
        self.title = title
        #: Set once it has begun, or has failed to.
        self._is_settled = threading.Event()
        self._failure_to_begin: ArenaError | None = None
        #: Why it has stopped, if it has.
        self.trouble = ""
        self._pause = _FIRST_PAUSE

    def keep(self) -> None:
        while not self._children.stopping.is_set():
            began = time.monotonic()
            try:
                return self._children.run(self._task, self._watcher, self._note_ready)
            except ArenaError as error:
                if not (self._is_settled.is_set() or isinstance(error, Killed)):
                    self._failure_to_begin = error
                    self._is_settled.set()
                if time.monotonic() - began > _LONGEST_PAUSE:
                    self._pause = _FIRST_PAUSE
                self._pause_after(error)

    def wait_until_ready(self) -> None:
        """Raises what kept it from beginning."""
        while not self._is_settled.wait(0.2):  # in steps, as in `support.blocking`
            pass
        if self._failure_to_begin:
            raise self._failure_to_begin

    def _note_ready(self) -> None:
        if self.trouble:
            self._watcher.say(f"{self.title} is running again.")
        self.trouble = ""
        self._is_settled.set()

    def _pause_after(self, error: ArenaError) -> None:
        longest = _LONGEST_PAUSE_AFTER_KILL if isinstance(error, Killed) else _LONGEST_PAUSE
        if error is self._failure_to_begin and self._children.stopping.wait(_LOOK_SECONDS):
            return  # the server has ended with that error
        if self._children.stopping.is_set():
            return
        if self.trouble != str(error):
            self._watcher.warn(
                f"{self.title} has stopped, and will be started again. Hand-ins are still taken. "
                f"{error}"
            )
        self.trouble = str(error)
        self._pause = min(2 * self._pause, longest)
        self._children.stopping.wait(self._pause)


def wait_for_last_runner(folder: Path, stopping: threading.Event) -> None:
    until = time.monotonic() + _LAST_RUNNER_SECONDS
    with contextlib.suppress(OSError):  # the league will meet it too, and explain it
        while not (lock := try_lock(folder / LOCK)):
            if stopping.wait(0.05) or time.monotonic() > until:
                return
        lock.close()


class SparKeeper:
    """One spar is played at a time, by one worker, so the ladder keeps the rest of the machine."""

    def __init__(self, children: Children, folder: Path, warn: Callable[[str], None]) -> None:
        self._children, self._folder, self._warn = children, folder, warn
        self._tries: Counter[str] = Counter()
        #: Set it when a spar has been asked for.
        self.woken = threading.Event()

    def keep(self) -> None:
        while not self._children.stopping.is_set():
            self.woken.clear()
            # The league's keeper tells of a store that cannot be used.
            with contextlib.suppress(ArenaError, OSError):
                if self._play_next():
                    continue
            self.woken.wait(_LOOK_SECONDS)

    def _play_next(self) -> bool:
        with reading_record(self._folder) as record:
            if not (spar := Spars(record.database).next_to_play()):
                return False
        try:
            self._children.run(PlaySpar(spar.id), Watcher())
        except ArenaError as error:
            self._tries[spar.id] += 1
            is_last = self._tries[spar.id] >= _TRIES_OF_A_SPAR or not isinstance(error, Killed)
            if self._children.stopping.is_set() or not is_last:
                return False
            self._warn(f"A spar could not be played: {error}")
            with writing_record(self._folder) as record:
                result = SparResult(
                    reason="The server could not play it. Its organiser is told why."
                )
                Spars(record.database).finish(spar.id, result)
        del self._tries[spar.id]
        with reading_record(self._folder) as record:
            tidy_spars(self._folder, Spars(record.database).of_entrant(spar.entrant))
        return True
