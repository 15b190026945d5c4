"""Telling a bot's sources from what its build, or the bot itself, wrote beside them.

No name or type says which is which, so we watch. A folder is listed before and after each build
and each run, and what appeared or changed in between is noted in a ledger in the cache. The run's
folder has a copy, so that a resume does not depend on the cache.

A file that appeared is never a source. A file that changed counts with the content that it had
before, until it is changed outside a run. Code is never taken for a bot's own writing.
"""

import contextlib
import hashlib
import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from tdarena.bots import sources
from tdarena.bots.bot import Bot, Unplayable
from tdarena.bots.cache import cache_folder, locked, write_whole
from tdarena.bots.sources import Stamp
from tdarena.launch import Watched, file_hash

#: How long after its last sign of life a killed run's bots may still have written.
_GRACE_NS = 3 * 10**9


class _Written(msgspec.Struct, array_like=True):
    stamp: Stamp
    #: Its hash when it was a source; None if it never was.
    original: str | None
    by_build: bool


class _Watch(msgspec.Struct):
    """A build or a run that is under way, or was killed."""

    by_build: bool
    stamps: dict[str, Stamp]
    hashes: dict[str, str]
    began_ns: int
    #: A file that the run touches while it lives.
    heartbeat: str | None


class _Build(msgspec.Struct):
    inputs: str
    #: The hash of each file that it wrote.
    made: dict[str, str]
    #: The top of the folder afterwards, which shows what we do not list, such as node_modules.
    entries: list[str]


class _Notes(msgspec.Struct):
    version: int = 1
    written: dict[str, _Written] = {}
    builds: dict[str, _Build] = {}
    watch: _Watch | None = None


class Ledger:
    def __init__(self, bot: Bot, foreign: Collection[str] = (), spare: Path | None = None) -> None:
        """`foreign` are real paths that are no part of the bot; `spare` is a run's own folder."""
        self._bot = bot
        self._foreign = foreign
        self._folder = Path(bot.folder)
        scope = (os.path.realpath(bot.folder), () if bot.kind == "folder" else bot.run)
        self._path = cache_folder("ledgers") / hashlib.sha256(ascii(scope).encode()).hexdigest()
        self._spare = spare
        self._recipe = ascii((bot.build, sorted(bot.env.items())))
        self._hashed: dict[tuple[str, Stamp], str] = {}

    @contextlib.contextmanager
    def _notes(self) -> Iterator[_Notes]:
        with locked(self._path):
            notes = _read(self._path) or _read(self._spare) or _Notes()
            if notes.watch:
                self._settle(notes, notes.watch, was_killed=True)
            yield notes
            self._save(notes)

    def _save(self, notes: _Notes) -> None:
        data = msgspec.json.encode(notes)
        write_whole(self._path, data)
        if self._spare and self._spare.parent.is_dir():
            write_whole(self._spare, data)

    def _stamps(self) -> dict[str, Stamp]:
        found = sources.stamps(self._bot, self._foreign)
        return {_storable(name): stamp for name, stamp in found.items()}

    def _hash(self, name: str, stamp: Stamp) -> str:
        if (name, stamp) not in self._hashed:
            try:
                self._hashed[name, stamp] = file_hash(self._folder / _real(name))
            except OSError as error:
                reason = f"its file {error.filename} cannot be read ({error.strerror})."
                raise Unplayable(self._bot.name, reason, place=self._bot.place) from None
        return self._hashed[name, stamp]

    def _source_hashes(self, notes: _Notes, stamps: dict[str, Stamp]) -> dict[str, str]:
        hashes = {}
        for name in stamps.keys() - sources.hand_built(self._bot, stamps):
            written = notes.written.get(name)
            if written is None or (written.original and written.stamp != stamps[name]):
                hashes[name] = self._hash(name, stamps[name])
            elif written.original:
                hashes[name] = written.original
        return hashes

    def source_hashes(self) -> dict[str, str]:
        with self._notes() as notes:
            return self._source_hashes(notes, self._stamps())

    def products(self) -> set[str]:
        """The files that a build made."""
        with self._notes() as notes:
            made = (name for name, it in notes.written.items() if it.by_build and not it.original)
            return set(map(_real, made))

    @contextlib.contextmanager
    def building(self, *, force: bool) -> Iterator[bool]:
        """Yields whether a build is needed, and notes what it writes. Other runs wait."""
        with self._notes() as notes:
            before = self._stamps()
            hashes = sorted(self._source_hashes(notes, before).items())
            inputs = hashlib.sha256(ascii(hashes).encode()).hexdigest()
            last = notes.builds.pop(self._recipe, _Build("", {}, []))
            is_whole = not self._spoilt(last, before) and set(last.entries) <= set(self._entries())
            if last.inputs == inputs and is_whole and not force:
                notes.builds[self._recipe] = last
                yield False
                return
            watch = self._begin(notes, before, by_build=True, heartbeat=None)
            try:
                yield True
            finally:
                self._settle(notes, watch, was_killed=False)
                self._save(notes)
            made = {
                name: self._hash(name, stamp)
                for name, stamp in self._stamps().items()
                if stamp != before.get(name) or name in last.made
            }
            notes.builds[self._recipe] = _Build(inputs, made, self._entries())

    def overwritten(self) -> list[str]:
        """What the bot's build made that is no longer as it made it."""
        with self._notes() as notes:
            last = notes.builds.get(self._recipe)
            return self._spoilt(last, self._stamps()) if last else []

    def _spoilt(self, build: _Build, stamps: dict[str, Stamp]) -> list[str]:
        made = build.made.items()
        return [
            name for name, it in made if name not in stamps or self._hash(name, stamps[name]) != it
        ]

    def _entries(self) -> list[str]:
        return [
            _storable(name) for name in os.listdir(self._folder) if not sources.is_clutter(name)
        ]

    def begin_run(self, heartbeat: Path | None) -> tuple[Watched, ...]:
        """Start watching, and give the files of code that must not change during the run."""
        with self._notes() as notes:
            stamps = self._stamps()
            self._watch = self._begin(notes, stamps, by_build=False, heartbeat=heartbeat)
        paths = {name: self._folder / name for name in stamps if name == _real(name)}
        return tuple(
            Watched(str(path), *stamps[name], self._hash(name, stamps[name]))
            for name, path in paths.items()
            if sources.is_code(path)
        )

    def end_run(self) -> list[str]:
        """Stop watching, and give the sources that changed and are newly taken as the bot's."""
        with locked(self._path):
            notes = _read(self._path) or _Notes()
            known = set(notes.written)
            self._settle(notes, self._watch, was_killed=False)
            self._save(notes)
        return [name for name, it in notes.written.items() if it.original and name not in known]

    def _begin(
        self, notes: _Notes, stamps: dict[str, Stamp], *, by_build: bool, heartbeat: Path | None
    ) -> _Watch:
        hashes = self._source_hashes(notes, stamps)
        beat = _storable(str(heartbeat)) if heartbeat else None
        notes.watch = watch = _Watch(by_build, stamps, hashes, time.time_ns(), beat)
        self._save(notes)
        return watch

    def _settle(self, notes: _Notes, watch: _Watch, *, was_killed: bool) -> None:
        stamps = self._stamps()
        beat = sources.stamp_of(Path(_real(watch.heartbeat))) if watch.heartbeat else None
        until = max(watch.began_ns, beat[1] if beat else 0) + _GRACE_NS
        for name, stamp in stamps.items():
            if stamp == watch.stamps.get(name) or (was_killed and stamp[1] > until):
                continue
            # Only a build that we saw to its end may be the author of code.
            by_build = watch.by_build and not was_killed
            if by_build or not sources.is_code(self._folder / _real(name)):
                notes.written[name] = _Written(stamp, watch.hashes.get(name), by_build)
        if not was_killed:
            notes.written = {name: it for name, it in notes.written.items() if name in stamps}
        notes.watch = None


def _read(path: Path | None) -> _Notes | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Notes) if path else None
    except (OSError, msgspec.DecodeError):
        return None


def _storable(name: str) -> str:
    """A file's name need not be UTF-8, but JSON must be. No real name starts with a NUL."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return "\0" + os.fsencode(name).hex()
    return name


def _real(name: str) -> str:
    return os.fsdecode(bytes.fromhex(name[1:])) if name.startswith("\0") else name
