"""A bot that is built and plays in its own folder, where its build and the bot may both write.

The cache has notes on each such folder. They say what a build made there, which is left out of
the version for as long as it has the content that the build gave it, and how runs left the files
that changed while they played. The second only ever lets a run resume, with a warning.
"""

import contextlib
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec import Struct
from msgspec.structs import replace

from tdarena.process.launch import Watched, is_text
from tdarena.support.files import locked, try_lock
from tdarena.versions import cache, repository, sources
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import Stamp, hash_of, stamp_of
from tdarena.versions.param_files import with_param_files
from tdarena.versions.unplayable import Unplayable

#: In place of a hash, for a file that has been deleted.
GONE = ""
#: How long after its last heartbeat a killed run's bots may still have written.
_GRACE_NS = 3 * 10**9
_MOST_NOTED = 20_000


class _Build(Struct):
    #: A digest of all that could matter to it, or None if that is not known.
    inputs: str | None
    outputs: dict[str, str]
    #: The top of the folder afterwards, which shows what we do not list, such as node_modules.
    entries: list[str]


class _TreeNotes(Struct):
    """On one repository, or one folder outside any. Files go by their absolute paths."""

    builds: dict[str, _Build] = {}
    #: Files that first appeared in a build, with the hash that a build last gave each.
    products: dict[str, str] = {}
    #: Files that changed during a run, with the hash that each had as it ended.
    left: dict[str, str] = {}
    #: By folder, the runs that play there or were killed: each one's heartbeat, and its start.
    playing: dict[str, dict[str, int]] = {}


class Changes(NamedTuple):
    """What happened to a bot's files while it played."""

    #: With the hashes that they have now.
    written: dict[str, str]
    lost: list[str]
    beside: list[str]


def written_in_run(files: dict[str, Stamp], began_ns: int, heartbeat: Path) -> list[str]:
    """The one use of file times: what was last written while a run that was killed still lived."""
    beat = stamp_of(heartbeat)
    until = max(began_ns, beat.mtime_ns if beat else 0) + _GRACE_NS
    return [name for name, stamp in files.items() if began_ns <= stamp.mtime_ns <= until]


class WorkingTree:
    def __init__(self, bot: Bot, foreign: Collection[str]) -> None:
        """`foreign` are real paths that are no part of any bot."""
        self._bot, self._foreign = bot, foreign
        self._folder = os.path.realpath(bot.folder)
        self._repository = repository.repository_of(bot)
        self._recipe = cache.digest_of(self._folder, bot.build, bot.env)
        self.listing = sources.list_files(bot, foreign)
        #: Of all its files, whoever wrote them.
        self.on_disk = self._hashes(self.listing.files)
        with self._notes() as notes:
            for heartbeat, began in notes.playing.pop(self._folder, {}).items():
                for name in written_in_run(self.listing.files, began, Path(heartbeat)):
                    notes.left[self.path(name)] = self.on_disk[name]
        made = {it for it, now in self.on_disk.items() if notes.products.get(self.path(it)) == now}
        made |= sources.hand_built(bot, self.on_disk)
        #: Of the files that make the version.
        self.hashes = {name: it for name, it in self.on_disk.items() if name not in made}
        #: What its build wrote, with the hashes.
        self.outputs: dict[str, str] = {}
        self._heartbeat: str | None = None
        self._watched: dict[str, Stamp] = {}
        self._watched_beside: dict[str, Stamp] = {}

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._folder, name))

    def _hashes(self, files: dict[str, Stamp]) -> dict[str, str]:
        hashes = {}
        for name, stamp in files.items():
            try:
                hashes[name] = hash_of(os.path.join(self._bot.folder, name), stamp)
            except FileNotFoundError:
                hashes[name] = GONE
            except PermissionError as error:
                reason = f"its file {error.filename} cannot be read ({error.strerror})."
                raise Unplayable(self._bot.name, reason, place=self._bot.place) from None
        return hashes

    def _notes_path(self) -> Path:
        return cache.cache_folder("trees") / cache.digest_of(self._repository or self._folder)

    def _read_notes(self) -> _TreeNotes:
        return cache.read_record(self._notes_path(), _TreeNotes) or _TreeNotes()

    @contextlib.contextmanager
    def _notes(self) -> Iterator[_TreeNotes]:
        with locked(self._notes_path().with_suffix(".lock")):
            notes = self._read_notes()
            before = cache.encode(notes)
            yield notes
            notes.left = dict(list(notes.left.items())[-_MOST_NOTED:])
            if cache.encode(notes) != before:
                cache.write_record(self._notes_path(), notes)

    def as_runs_left(self, names: Collection[str]) -> dict[str, str]:
        left = self._read_notes().left
        return {name: left[self.path(name)] for name in names if self.path(name) in left}

    @cached_property
    def files_beside(self) -> dict[str, Stamp] | None:
        """What else could matter, once all bots are built. None if that is not known."""
        return self.list_beside()

    def list_beside(self) -> dict[str, Stamp] | None:
        """By paths from its folder."""
        if self._bot.sources is not None:
            return {}
        top = self._repository
        if not top or (listed := repository.list_repository(top, self._foreign)) is None:
            return None
        own = set(map(self.path, sources.list_files(self._bot, self._foreign).files))
        named = repository.named_from(self._folder, {it: listed[it] for it in listed.keys() - own})
        return {n: it for n, it in named.items() if not self._bot.leaves_out(n, is_own=False)}

    def hashes_beside(self) -> dict[str, str] | None:
        return self._hashes_of_others(self.files_beside)

    def _hashes_of_others(self, files: dict[str, Stamp] | None) -> dict[str, str] | None:
        if files is None:
            return None
        products = self._read_notes().products
        hashes = {n: repository.hash_or_unreadable(self.path(n), it) for n, it in files.items()}
        return {name: it for name, it in hashes.items() if products.get(self.path(name)) != it}

    async def build(self, run_build: Callable[[], Awaitable[str]], *, force: bool) -> str:
        """Build it, unless it is proven that nothing has changed. Gives what the build said."""
        async with self._sole_builder():
            beside = self._hashes_of_others(self.list_beside())
            inputs = None if beside is None else cache.digest_of(self.hashes, beside)
            last = self._read_notes().builds.get(self._recipe) or _Build(None, {}, [])
            self.outputs = last.outputs
            is_whole = not self.overwritten() and set(last.entries) <= set(self._entries())
            if inputs and last.inputs == inputs and is_whole and not force:
                return ""
            before = self._buildable()
            with self._notes() as notes:
                notes.builds[self._recipe] = replace(last, inputs=None)
            try:
                said = await run_build()
            except BaseException:
                with contextlib.suppress(OSError):
                    self._note_build(before, last, None)
                raise
            self._note_build(before, last, inputs)
            return said

    @contextlib.asynccontextmanager
    async def _sole_builder(self) -> AsyncIterator[None]:
        path = cache.cache_folder("trees") / cache.digest_of("build", self._folder)
        while not (lock := try_lock(path.with_suffix(".lock"))):
            await trio.sleep(0.05)
        with lock:
            yield

    def _buildable(self) -> dict[str, Stamp]:
        """Where a build may write: also what is ignored, and a program in a tool's cache."""
        bot = replace(self._bot, ignore=())
        listing = sources.list_files(bot, self._foreign)
        for name in sources.named_files(bot):
            listing.add(os.path.normpath(name))
        return listing.files

    def _note_build(self, before: dict[str, Stamp], last: _Build, inputs: str | None) -> None:
        after = self._buildable()
        written = {n: it for n, it in after.items() if it != before.get(n) or n in last.outputs}
        self.outputs = self._hashes(written)
        with self._notes() as notes:
            notes.products = {it: was for it, was in notes.products.items() if os.path.exists(it)}
            for name, digest in self.outputs.items():
                if name not in self.hashes:
                    notes.products[self.path(name)] = digest
                elif digest != self.hashes[name] and after[name] != before.get(name):
                    notes.left[self.path(name)] = digest
            self.outputs = {
                name: digest
                for name, digest in self.outputs.items()
                if name not in self.hashes or after[name] != before.get(name)
            }
            notes.builds[self._recipe] = _Build(inputs, self.outputs, self._entries())

    def _entries(self) -> list[str]:
        names = os.listdir(self._folder)
        return [it for it in names if not (sources.is_clutter(it) or sources.is_leftover(it))]

    def overwritten(self) -> list[str]:
        """What its build wrote that is no longer as it was written."""
        stamps = {name: it for name in self.outputs if (it := stamp_of(self.path(name)))}
        now = self._hashes(stamps)
        return [name for name, digest in self.outputs.items() if now.get(name) != digest]

    def refuse_if_overwritten(self) -> None:
        """Call when all are built. Two bots of one folder must not end up as one program."""
        for name in self.overwritten():
            reason = f"another bot's build overwrote its {name}. Give each build its own output."
            raise Unplayable(self._bot.name, reason, place=self._bot.place)

    def rewritten_by_build(self) -> list[str]:
        """Files of the version that had changed when its build ended."""
        return [n for n, it in self.outputs.items() if self.hashes.get(n, it) != it]

    def is_code(self, name: str, began_with: Collection[str]) -> bool:
        """Whether a change to it is surely no writing of the bot's. A param's file counts too."""
        is_named = name in self._bot.param_files and name in began_with
        return is_named or sources.is_code(Path(self.path(name)))

    def watch(self, heartbeat: Path | None, began_with: Collection[str]) -> tuple[Watched, ...]:
        """Start watching. Gives the files of code, which must not change during the run."""
        now = sources.list_files(self._bot, self._foreign).files
        # An edit since the version was taken is a change too, so only outputs get a new stamp.
        made = self.outputs.keys() | (self.on_disk.keys() - self.hashes.keys())
        self._watched = {name: self.listing.files[name] for name in self.hashes}
        self._watched |= {name: stamp for name, stamp in now.items() if name in made}
        self._watched_beside = self.files_beside or {}
        if heartbeat:
            self._heartbeat = str(heartbeat)
            with self._notes() as notes:
                notes.playing.setdefault(self._folder, {})[self._heartbeat] = time.time_ns()
        code = {n: it for n, it in self._watched.items() if self.is_code(n, began_with)}
        hashes = self._hashes({n: it for n, it in code.items() if n in made})
        return tuple(
            Watched(self.path(name), it.size, it.mtime_ns, hashes.get(name) or self.hashes[name])
            for name, it in code.items()
            if is_text(self.path(name))
        )

    def unwatch(self) -> Changes:
        # A param may name a file that the bot has made since.
        now = sources.list_files(with_param_files(self._bot), self._foreign).files
        left = self._hashes({n: it for n, it in now.items() if it != self._watched.get(n)})
        gone = self._watched.keys() - now.keys()
        with self._notes() as notes:
            # A bot may delete what a run left, but the loss of any other file is not its doing.
            left |= {name: GONE for name in gone if self.path(name) in notes.left}
            notes.left |= {self.path(name): digest for name, digest in left.items()}
            notes.playing.get(self._folder, {}).pop(self._heartbeat or "", None)
        beside = differing(self._watched_beside, self.list_beside() or {})
        return Changes(left, sorted(gone - left.keys()), beside)


def differing(then: Mapping[str, object], now: Mapping[str, object]) -> list[str]:
    return sorted(name for name in then.keys() | now.keys() if then.get(name) != now.get(name))
