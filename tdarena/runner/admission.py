"""Getting every entrant of a run ready to play, and saying what is in doubt about its files."""

import os
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

import msgspec
import trio

from tdarena.build.program import Builder, Entrant, check_builtin, check_protocol
from tdarena.build.slot import Slot
from tdarena.config.tournament import Tournament
from tdarena.core.settings import is_confined
from tdarena.process.sandbox import Sandbox
from tdarena.runner.file_warnings import Doubts
from tdarena.store import logs
from tdarena.store.run import Entry, Run
from tdarena.submissions.explaining import explained, warnings_about
from tdarena.submissions.submission import Submission, Taken, take_in
from tdarena.support.nurseries import plain_nursery
from tdarena.versions import copies, pruning
from tdarena.versions.bot import Bot
from tdarena.versions.cache import cache_folder, digest_of
from tdarena.versions.unplayable import Unplayable


class Entrants:
    """A named bot that is unplayable stops everything. A submission that is, is set aside.

    Their copies last until the `with` block ends.
    """

    def __init__(self, tournament: Tournament, folder: Path, *, reads_all: bool = True) -> None:
        """Without `reads_all`, none is read or made ready until it is asked for."""
        pruning.bound()
        self._tournament = tournament
        self._folder = folder
        self.ready: list[Entrant] = []
        self.unplayable: list[Unplayable] = []
        #: By name, what was last taken from each submission.
        self.taken: dict[str, Taken] = {}
        self.doubts = Doubts()
        #: Real paths that are no part of any bot.
        self.foreign = {os.path.realpath(path) for path in (*tournament.private, folder)}
        self._slot = Slot()
        with ExitStack() as stack:
            stack.callback(self._slot.close)
            self._staging = stack.enter_context(scratch_folder())
            for described in tournament.entrants if reads_all else ():
                try:
                    self.ready.append(self.read(described))
                except Unplayable as error:
                    if not isinstance(described, Submission):
                        raise
                    self.unplayable.append(error)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def fingerprints(self) -> dict[str, str]:
        return {entrant.name: entrant.fingerprint for entrant in self.ready}

    def read(self, described: Bot | Submission) -> Entrant:
        """A bot as it is now. Nothing is built or stored. Raises `Unplayable`."""
        if isinstance(described, Submission):
            staging = self._staging / digest_of(described.name)[:16]
            copies.remove(staging)
            self.taken[described.name] = taken = take_in(described, staging)
            described = taken.bot
        if described.kind == "builtin":
            check_builtin(described, self._tournament.game)
        check_protocol(described, self._tournament.settings)
        return Entrant(described, self.foreign)

    def resume(self, run: Run, redo: Collection[str]) -> None:
        """Give each bot that is still the version which played in `run` its fingerprint there."""
        played_as = {entry.name: entry.fingerprint for entry in run.entries}
        for entrant in self.ready:
            name = entrant.name
            if (fingerprint := played_as.get(name)) and name not in redo and run.has_played(name):
                self.doubts.since_last_run(entrant, entrant.resume(run.folder, fingerprint))

    async def prepare(self, game_spec: str, jobs: int) -> Builder:
        """Open the sandbox if there is one, build every bot and look its program up."""
        settings = self._tournament.settings
        sandbox = self._sandbox() if is_confined(settings.isolation) else None
        build_ms = settings.limits.build_ms
        self._builder = Builder(self._tournament.game, game_spec, self._slot, sandbox, build_ms)
        failures = await self._build(self.ready, jobs)
        for entrant in [it for it in self.ready if it.name in failures]:
            if not entrant.bot.submitted_as:
                raise failures[entrant.name]
            self.ready.remove(entrant)
            self.unplayable.append(failures[entrant.name])
        for entrant in self.ready:
            self.doubts.in_build(entrant, entrant.check_own_build())
        self.doubts.beside(self.ready, {it.name: it.changed_beside() for it in self.ready}, "since")
        self.doubts.lacking_files(self.ready)
        self.doubts.shared_kept_files(self.ready)
        return self._builder

    async def _build(self, entrants: Sequence[Entrant], jobs: int) -> dict[str, Unplayable]:
        cores, failures = trio.CapacityLimiter(jobs), {}

        async def prepare(entrant: Entrant) -> None:
            async with cores:
                try:
                    await entrant.prepare(self._builder)
                except Unplayable as error:
                    taken = self.taken.get(entrant.name)
                    sandbox = self._builder.sandbox
                    failures[entrant.name] = explained(error, taken, sandbox) if taken else error
                    entrant.release(self._builder)

        async with plain_nursery() as nursery:
            for entrant in entrants:
                nursery.start_soon(prepare, entrant)
        return failures

    def warnings(self) -> Iterator[str]:
        """Of the submissions that are ready."""
        return warnings_about(self.ready, self.taken, bool(self._tournament.sandbox.read))

    async def add(self, version: Bot, read_as: str) -> Entrant:
        """Keep and build one more stored version, in a run that has begun. Raises `Unplayable`."""
        if taken := self.taken.get(read_as):
            submission = taken.submission._replace(name=version.name)
            self.taken[version.name] = taken._replace(submission=submission)
        entrant = Entrant(version, self.foreign)
        entrant.keep_in(self._folder)
        for error in (await self._build([entrant], 1)).values():
            self._log_failure(error)
            raise error
        self._start_logs(entrant)
        self.ready.append(entrant)
        return entrant

    def retire(self, entrant: Entrant) -> None:
        """Delete the copy of a version that will play no more."""
        self.ready.remove(entrant)
        entrant.release(self._builder)

    def _sandbox(self) -> Sandbox:
        hidden = [*self.foreign, str(cache_folder(""))]
        for bot in self._tournament.entrants:
            if isinstance(bot, Bot) and bot.kind != "builtin" and not bot.submitted_as:
                hidden.append(os.path.join(bot.folder, bot.run[-1] if bot.kind == "file" else ""))
        return self._tournament.sandbox.open(hidden)

    def entries(self, before: list[Entry]) -> list[Entry]:
        """Today's entrants in their order, then those that have withdrawn."""
        known = {entry.name: entry for entry in before}
        entries = {}
        for entrant in self.ready:
            described = entrant.described.description()
            entries[entrant.name] = Entry(entrant.name, "playing", entrant.fingerprint, described)
        for error in self.unplayable:
            played_as = known[error.bot].fingerprint if error.bot in known else None
            entries[error.bot] = Entry(error.bot, "unplayable", played_as, reason=error.reason)
        gone = (entry for entry in before if entry.name not in entries and entry.fingerprint)
        return [*entries.values(), *(msgspec.structs.replace(e, status="withdrawn") for e in gone)]

    def begin(self) -> None:
        """Put the versions and their builds' words in the run's folder."""
        for entrant in self.ready:
            entrant.keep_in(self._folder)
            self._start_logs(entrant)
        for error in self.unplayable:
            self._log_failure(error)

    def _start_logs(self, entrant: Entrant) -> None:
        logs.start_log(self._folder, entrant.name)
        if entrant.build_log:
            logs.write_build_log(self._folder, entrant.name, entrant.build_log)

    def _log_failure(self, error: Unplayable) -> None:
        logs.write_build_log(self._folder, error.bot, f"{error.reason}\n\n{error.log}")

    def leave(self) -> None:
        """Stop watching the bots' folders, once none of them is playing."""
        changes = {entrant.name: entrant.leave() for entrant in self.ready}
        for entrant in self.ready:
            own = changes[entrant.name]
            self.doubts.during_run(entrant, [*own.written, *own.lost])
        self.doubts.beside(self.ready, {name: it.beside for name, it in changes.items()}, "during")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="tdarena-"))
    try:
        yield folder
    finally:
        copies.remove(folder)
