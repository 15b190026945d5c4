"""A version in a run's folder: keeping it there, and knowing it again on a resume."""

import contextlib
import time
from pathlib import Path

from msgspec.structs import replace

from tdarena.process.launch import Watched
from tdarena.store.writer import LOCK
from tdarena.versions import cache, sources, stored
from tdarena.versions.file_store import FileStore
from tdarena.versions.migration import notes_of_format_1
from tdarena.versions.notes import RunNotes
from tdarena.versions.version import Version
from tdarena.versions.working_tree import GONE, Changes, WorkingTree, differing, written_in_run


class Resumption:
    """One version's record in one run."""

    def __init__(self, version: Version, run: Path) -> None:
        self.version = version
        self._run = run.absolute()
        self._command = sources.fingerprint(version.described, {})
        self._notes = RunNotes(self._command, version.hashes)
        self._is_resumed = self._is_kept = self._is_playing = False

    def _path(self, fingerprint: str) -> Path:
        return stored.record_path(self._run, self.version.name, fingerprint, "notes.json")

    def resume(self, played_as: str) -> list[str]:
        """Go on under the fingerprint that it has in the run, if it is still that version.

        Gives the files that may have changed even so.
        """
        version, tree = self.version, self.version.tree
        notes = cache.read_record(self._path(played_as), RunNotes)
        if not notes and version.is_trusted:
            notes = notes_of_format_1(self._run, version, played_as)
        if not notes or notes.command != self._command:
            return []
        touched = _settle_killed_run(notes, tree, self._run / LOCK) if tree else []
        written = _own_writing(notes, tree) if tree else []
        if written is None or (not tree and notes.hashes != version.hashes):
            return []
        self.version = replace(version, fingerprint=played_as)
        self._notes, self._is_resumed = notes, True
        return sorted({*touched, *written})

    def changed_beside(self) -> list[str]:
        """Once a resumed bot is built: what has changed that is no part of its version."""
        if not self._is_resumed:
            return []
        notes, tree = self._notes, self.version.tree
        outputs = tree.outputs if tree else {}
        rebuilt = [name for name, was in notes.outputs.items() if outputs.get(name, was) != was]
        path = FileStore.of_run(self._run).path(notes.beside) if notes.beside else None
        then = cache.read_record(path, dict[str, str]) if path else None
        now = self.version.hashes_beside()
        return (differing(then, now) if then is not None and now is not None else []) or rebuilt

    def keep(self) -> None:
        """Let the run hold this version, and its notes."""
        version, self._is_kept = self.version, True
        if self._is_resumed and stored.kept_in_run(self._run, version.name, version.fingerprint):
            return
        held = stored.keep_in_run(self._run, version.stored, version.fingerprint)
        self.version = replace(version, stored=held)
        if beside := version.hashes_beside():
            self._notes.beside = FileStore.of_run(self._run).add_bytes(cache.encode(beside))
        self._notes.outputs |= version.tree.outputs if version.tree else {}
        self._save()

    def _save(self) -> None:
        if self._is_kept and self._run.is_dir():
            cache.write_record(self._path(self.version.fingerprint), self._notes)

    def begin_playing(self, tree: WorkingTree) -> tuple[Watched, ...]:
        """Note how its own folder is. Gives the files that must not change from here on."""
        self._is_playing, self._notes.began_ns = True, time.time_ns()
        self._save()
        return tree.watch(self._run / LOCK if self._is_kept else None, self._notes.hashes)

    def end_playing(self) -> Changes:
        """Say what changed in its own folder while it played there."""
        changes = Changes({}, [], [])
        if self.version.tree and self._is_playing:
            self._is_playing = False
            with contextlib.suppress(OSError):  # the next run takes it for one that was killed
                changes = self.version.tree.unwatch()
                self._notes.left |= changes.written
                self._notes.began_ns = None
                self._save()
        return changes


def _settle_killed_run(notes: RunNotes, tree: WorkingTree, heartbeat: Path) -> list[str]:
    """Note what was written before the run was killed. Gives the files that may have been."""
    if notes.began_ns is None:
        return []
    for name in written_in_run(tree.listing.files, notes.began_ns, heartbeat):
        notes.left[name] = tree.on_disk[name]
    # One that was put back since has its old content, but not its old time.
    files = {**tree.listing.files, **(tree.list_beside() or {})}
    touched = [name for name, it in files.items() if it.mtime_ns >= notes.began_ns]
    notes.began_ns = None
    return [name for name in touched if name not in notes.outputs]


def _own_writing(notes: RunNotes, tree: WorkingTree) -> list[str] | None:
    """The files that differ from the run's version, if the bot or its build may have written all.

    None if any must be somebody's edit.
    """
    changed = differing(notes.hashes, tree.hashes)
    as_left, written = tree.as_runs_left(changed), []
    for name in changed:
        now = tree.on_disk.get(name, GONE)
        if name in notes.outputs and name not in notes.hashes:
            continue  # it is known again as a product, or is compared once it has been built
        is_as_left = now in (notes.left.get(name), as_left.get(name), notes.outputs.get(name))
        # It changed in this run too, and a cache that was deleted cannot say how the last left it.
        may_be = name in notes.left and name not in as_left and now != GONE
        is_code = tree.is_code(name, notes.hashes) and name not in notes.outputs
        if is_code or not (is_as_left or may_be):
            return None
        written.append(name)
    return written
