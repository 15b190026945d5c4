"""Keeping the league's process going, and playing the spars that wait. Each is a thread's work."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tdarena.runner.watcher import Watcher
from tdarena.server.children import Children, Killed, PlayLeague, PlaySpar
from tdarena.server.spars import SparResult, Spars, tidy_spars
from tdarena.store.contest_writer import reading_record, writing_record
from tdarena.store.run import Run
from tdarena.store.writer import LOCK
from tdarena.support.errors import ArenaError
from tdarena.support.files import try_lock

_LOOK_SECONDS = 1
#: After a failure the league is started again, and the wait doubles for as long as it fails.
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_PAUSE_AFTER_KILL = 0.1, 30, 1
#: The runner of a server that was killed may take so long to stop.
_LAST_RUNNER_SECONDS = 12
_TRIES_OF_A_SPAR = 3


class LeagueKeeper:
    def __init__(self, children: Children, task: PlayLeague, folder: Path, watcher: Watcher):
        self._children, self._task, self._folder, self._watcher = children, task, folder, watcher
        #: Set once the league has begun, or has failed to.
        self.is_settled = threading.Event()
        self.failure_to_begin: ArenaError | None = None
        #: Why the league is not playing, if it should be.
        self.trouble = ""
        self._pause = _FIRST_PAUSE

    def keep(self) -> None:
        with contextlib.suppress(OSError):  # the league will meet it too, and explain it
            self._wait_for_last_runner()
        while not self._children.stopping.is_set():
            began = time.monotonic()
            try:
                shown = self._state_if_closed()
                self._children.run(self._task, self._watcher, self._note_published)
                while shown and shown == self._state_if_closed():
                    if self._children.stopping.wait(_LOOK_SECONDS):
                        return
            except ArenaError as error:
                if not (self.is_settled.is_set() or isinstance(error, Killed)):
                    self.failure_to_begin = error
                    return self.is_settled.set()
                if time.monotonic() - began > _LONGEST_PAUSE:
                    self._pause = _FIRST_PAUSE
                self._pause_after(error)

    def _wait_for_last_runner(self) -> None:
        until = time.monotonic() + _LAST_RUNNER_SECONDS
        while time.monotonic() < until and not self._children.stopping.is_set():
            if lock := try_lock(self._folder / LOCK):
                return lock.close()
            time.sleep(0.05)

    def _state_if_closed(self) -> tuple[int, int] | None:
        """It changes with each ruling and appeal, after which the site must be written again."""
        if not self.is_settled.is_set():
            return None
        with Run(self._folder) as run:
            return (run.contest.revision, len(run.amendments())) if run.is_finished else None

    def _note_published(self) -> None:
        if self.trouble:
            self._watcher.say("The league is playing again.")
        self.trouble = ""
        self.is_settled.set()

    def _pause_after(self, error: ArenaError) -> None:
        if self._children.stopping.is_set():
            return
        if self.trouble != str(error):
            self._watcher.warn(
                f"The league has stopped, and will be started again. Hand-ins are still taken. "
                f"{error}"
            )
        self.trouble = str(error)
        longest = _LONGEST_PAUSE_AFTER_KILL if isinstance(error, Killed) else _LONGEST_PAUSE
        self._pause = min(2 * self._pause, longest)
        self._children.stopping.wait(self._pause)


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
