"""A folder of the cache that one run has to itself, for the copies that its bots play from.

A copy is written afresh for each run and deleted after it, so nothing that a bot writes reaches
the next. What a build made is kept by content. It may hold its own path, so it is used again only
at that path; slots are numbered so that the next run gets the same paths.
"""

import contextlib
import itertools
import os
from pathlib import Path
from typing import IO, NamedTuple

import trio
from msgspec import Struct
from msgspec.structs import replace

from tdarena.build.command import run_build
from tdarena.build.loan import Loan
from tdarena.process.opens import FileWatch, Kind
from tdarena.process.sandbox import NOBODY, Sandbox
from tdarena.support.errors import MachineError
from tdarena.support.files import try_lock
from tdarena.versions import cache, copies, pruning, stored
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import FileStore, scan
from tdarena.versions.snapshot import Manifest, is_within
from tdarena.versions.unplayable import Unplayable

#: A build that leaves more than this is run again each time.
_MOST_BUILT_MB = 1000
_MOST_BUILT_FILES = 50_000


class Built(Struct):
    log: str = ""
    #: What the build opened that may be no part of the copy, if it was watched.
    opened: list[tuple[Kind, str]] = []
    #: The copy as the build left it, for the cache.
    files: Manifest = {}


class Recipe(NamedTuple):
    """All that making a copy depends on."""

    bot: Bot
    sandbox: Sandbox | None
    loan: Loan
    is_watched: bool
    build_ms: int


class Slot:
    def __init__(self) -> None:
        self._lock: IO[bytes] | None = None
        self._folder = Path()
        self._taken: set[str] = set()

    def _claim(self) -> None:
        for number in itertools.count():
            self._folder = cache.cache_folder("copies") / str(number)
            if lock := try_lock(self._folder.with_suffix(".lock")):
                self._lock = lock
                copies.remove(self._folder)
                self._folder.mkdir(mode=0o700)
                return

    @property
    def _is_ours(self) -> bool:
        """Not if the cache has been deleted under us."""
        return self._lock is not None and os.fstat(self._lock.fileno()).st_nlink > 0

    def reserve(self, recipe: Recipe) -> Path:
        """A path for a new copy, named for all that its build depends on."""
        bot, sandbox, loan, is_watched, _ = recipe
        assert bot.snapshot
        if not self._is_ours:
            self._let_go()
            self._claim()
        confined = sandbox and (sandbox.shown, sandbox.path, sandbox.build_network)
        laid_out = (bot.snapshot.files, bot.snapshot.home, loan.digest())
        key = cache.digest_of(laid_out, bot.build, bot.env, confined, is_watched)[:24]
        name = next(it for n in itertools.count() if (it := f"{key}-{n}") not in self._taken)
        self._taken.add(name)
        return self._folder / name

    async def make_copy(self, recipe: Recipe, top: Path) -> Built:
        """Write a stored version at a reserved path, and build it. Nothing stays lent to it."""
        record = cache.cache_folder("builds") / cache.digest_of(str(top))
        try:
            if recipe.bot.build and (built := cache.read_record(record, Built)):
                with contextlib.suppress(copies.LostFile):
                    await trio.to_thread.run_sync(_write, recipe, top, built.files)
                    cache.mark_used(record)
                    return built
            await trio.to_thread.run_sync(_write, recipe, top)
            if not recipe.bot.build:
                return Built()
            built = await _build_on_loan(recipe, top)
        except (Unplayable, OSError):
            if self._is_ours:
                raise
            raise MachineError(
                f"The cache was deleted while {recipe.bot.name} was made ready. Run the command "
                "again."
            ) from None
        await trio.to_thread.run_sync(_keep_built, top, built, record)
        return built

    def release(self, top: Path) -> None:
        self._taken.discard(top.name)
        if self._is_ours:
            copies.remove(top)

    def close(self) -> None:
        # Tidying up must never cost a result.
        with contextlib.suppress(OSError):
            if self._is_ours:
                copies.remove(self._folder)
        self._let_go()
        with contextlib.suppress(OSError):
            pruning.prune()

    def _let_go(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = None


async def _build_on_loan(recipe: Recipe, top: Path) -> Built:
    try:
        return await _build(recipe, top, with_environments=False)
    except Unplayable:
        wanted = recipe.loan.environments
        # A build that makes its own must never be let loose on the working tree's.
        if not wanted or any(os.path.lexists(top / name) for name in wanted):
            raise
    await trio.to_thread.run_sync(_write, recipe, top)
    return await _build(recipe, top, with_environments=True)


async def _build(recipe: Recipe, top: Path, *, with_environments: bool) -> Built:
    watch, loan = FileWatch() if recipe.is_watched else None, recipe.loan
    loan.lend(top, with_environments=with_environments)
    bot = loan.borrowing(stored.in_copy(recipe.bot, top))
    log = await run_build(bot, recipe.build_ms, recipe.sandbox, top, watch)
    loan.take_back(top)
    real = os.path.realpath(top)
    opened = {(it.kind, os.fsdecode(it.path)) for it in (watch.take() if watch else ())}
    # Within the copy, only what it could not find is news. Outside, only what it could.
    return Built(log, sorted(it for it in opened if (it[0] == "missing") == is_within(it[1], real)))


def _write(recipe: Recipe, top: Path, built: Manifest | None = None) -> None:
    bot, sandbox = recipe.bot, recipe.sandbox
    assert bot.snapshot
    snapshot = bot.snapshot if built is None else replace(bot.snapshot, files=built)
    copies.remove(top)
    copies.write_files(snapshot, top, bot.commit, bot.place or bot.name)
    (top / snapshot.home).mkdir(parents=True, exist_ok=True)
    if sandbox:
        copies.open_up(top, NOBODY if os.geteuid() == 0 else None)


def _keep_built(top: Path, built: Built, record: Path) -> None:
    with contextlib.suppress(OSError, RecursionError):  # it only saves time
        copies.open_up(top)
        sizes = [path.lstat().st_size for path in copies.everything_in(top)]
        if len(sizes) <= _MOST_BUILT_FILES and sum(sizes) <= _MOST_BUILT_MB << 20:
            files = scan(top)
            FileStore.of_cache().add_all(files, top)
            cache.write_record(record, replace(built, files=files))
