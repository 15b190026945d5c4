"""The one way into a run for a bot, and out of it: it is read, admitted, and retired."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import trio
from msgspec.structs import replace

from tdarena.arena.engine_trial import try_engine
from tdarena.arena.faults import BrokenProtocol
from tdarena.build.boundary import NotItself
from tdarena.build.program import Builder, Program
from tdarena.build.slot import Slot
from tdarena.config.tournament import Tournament
from tdarena.core.settings import is_confined
from tdarena.games.registry import source_of
from tdarena.process.cores import usable_cores
from tdarena.process.launch import Launch
from tdarena.process.sandbox import Sandbox
from tdarena.protocols.uci_options import EngineOptions
from tdarena.replays.stored_game import game_folder
from tdarena.runner.file_warnings import FileWarnings
from tdarena.runner.oversight import Oversight
from tdarena.runner.suitability import check_suits
from tdarena.runner.watcher import Watcher
from tdarena.store import logs
from tdarena.store.run import Entry
from tdarena.submissions.explaining import explained, warnings_about
from tdarena.submissions.submission import Submission, Taken, take_in
from tdarena.support.nurseries import plain_nursery
from tdarena.versions import copies, pruning
from tdarena.versions.bot import Bot
from tdarena.versions.cache import cache_folder, digest_of
from tdarena.versions.migration import as_older_runs_read
from tdarena.versions.resuming import Resumption
from tdarena.versions.unplayable import Unplayable
from tdarena.versions.version import Version, read_version


class Admission:
    """Use it in a `with`. The bots' copies last until that ends."""

    def __init__(self, tournament: Tournament, folder: Path, watcher: Watcher) -> None:
        pruning.bound()
        self.tournament = tournament
        self.folder = folder
        self.watcher = watcher
        #: Real paths that are no part of any bot.
        self.foreign = tournament.surroundings.foreign(folder)
        #: By name: the bots that are admitted, and those of the field that cannot play.
        self.programs: dict[str, Program] = {}
        self.unplayable: dict[str, Unplayable] = {}
        #: By entrant, what was last taken from each submission.
        self.taken: dict[str, Taken] = {}
        self.file_warnings = FileWarnings(watcher.warn)
        self.oversight = Oversight(tournament.settings, self.programs)
        self._records: dict[str, Resumption] = {}
        self._has_begun = False
        self._stack = contextlib.ExitStack()
        self._slot = self._stack.enter_context(contextlib.closing(Slot()))
        self._staging = self._stack.enter_context(copies.scratch_folder())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack:
            self.leave()

    @cached_property
    def builder(self) -> Builder:
        settings = self.tournament.settings
        # Played from a copy, so that an edit cannot change the game in mid-run.
        spec = source_of(settings.game).copy_to(game_folder(self.folder, settings.season))
        sandbox = self._open_sandbox() if is_confined(settings.isolation) else None
        return Builder(self.tournament.game, spec, self._slot, sandbox, settings.limits.build_ms)

    def _open_sandbox(self) -> Sandbox:
        hidden = [*self.foreign, str(cache_folder(""))]
        for bot in self.tournament.entrants:
            if isinstance(bot, Bot) and bot.kind != "builtin" and bot.is_trusted:
                hidden.append(os.path.join(bot.folder, bot.run[-1] if bot.kind == "file" else ""))
        return self.tournament.sandbox.open(hidden)

    def version(self, name: str) -> Version:
        return self._records[name].version

    @property
    def versions(self) -> list[Version]:
        """Of the bots that are admitted."""
        return list(map(self.version, self.programs))

    def read(self, described: Bot | Submission, entrant: str = "") -> Version:
        """A bot as it is now. Nothing is built or stored. Raises `Unplayable`."""
        if isinstance(described, Submission):
            staging = self._staging / digest_of(described.name)[:16]
            copies.remove(staging)
            self.taken[described.name] = taken = take_in(described, staging)
            described = taken.bot
        if self.tournament.settings.fingerprints < 3:
            described = as_older_runs_read(described)
        check_suits(described, self.tournament.game, self.tournament.settings)
        return read_version(described, self.foreign, entrant)

    def read_field(self) -> list[Version]:
        """The tournament's bots. A submission that cannot be read is set aside as unplayable."""
        versions = []
        for described in self.tournament.entrants:
            try:
                versions.append(self.read(described))
            except Unplayable as error:
                self._set_aside(error, is_trusted=described.is_trusted)
        return versions

    def _set_aside(self, error: Unplayable, *, is_trusted: bool) -> None:
        if is_trusted:
            raise error
        self.unplayable[error.bot] = error

    def resume(self, version: Version, played_as: str) -> Version:
        """With the fingerprint that it has in the run, if it is still that version."""
        self._records[version.name] = record = Resumption(version, self.folder)
        self.file_warnings.since_last_run(version, record.resume(played_as))
        return record.version

    async def admit_field(self, versions: Sequence[Version]) -> None:
        """A bot of the user's own that cannot play stops everything. A stranger's is set aside."""
        failures = await self.admit(versions)
        for version in (version for version in versions if version.name in failures):
            self._set_aside(failures[version.name], is_trusted=version.is_trusted)

    async def admit(self, versions: Sequence[Version]) -> dict[str, Unplayable]:
        """Build these versions, and look their programs up. Gives why any cannot play.

        Raises `NotItself` if one would not be the version that it claims to be, and admits none.
        """
        built: dict[str, Program] = {}
        try:
            failures = await self._build(versions, built)
            for version in versions:
                record = self._records.get(version.name)
                if not record or record.version is not version:
                    self._records[version.name] = Resumption(version, self.folder)
            joining = [version for version in versions if version.name in built]
            self.programs |= {version.name: built[version.name] for version in joining}
            self._check(joining)
            for name, error in (await self._try_engines(joining)).items():
                failures[name] = error
                self.retire(name)
                del built[name]
        except NotItself:
            self.programs |= built
            for name in built:
                self.retire(name)
            raise
        if self._has_begun:
            self._keep(built, failures.values())
        return failures

    async def _build(
        self, versions: Sequence[Version], built: dict[str, Program]
    ) -> dict[str, Unplayable]:
        builder, cores = self.builder, trio.CapacityLimiter(usable_cores())
        failures = {}

        async def build(version: Version) -> None:
            async with cores:
                try:
                    built[version.name] = await builder.build(version)
                except Unplayable as error:
                    taken = self.taken.get(version.entrant)
                    told = explained(error, taken, builder.sandbox) if taken else error
                    failures[version.name] = told

        async with plain_nursery() as nursery:
            for version in versions:
                nursery.start_soon(build, version)
        return failures

    async def _try_engines(self, joining: Sequence[Version]) -> dict[str, Unplayable]:
        """Gives the UCI engines that do not take their params."""
        if not self.tournament.settings.has_chess_customs:
            return {}  # an earlier release began the run, and it goes on as it began
        cores, failures = trio.CapacityLimiter(usable_cores()), {}

        async def try_one(bot: Bot) -> None:
            async with cores:
                try:
                    await self.engine_options(bot.name)
                except BrokenProtocol as fault:
                    problem = fault.at_start_up()  # the hint may quote the engine's options
                    problem = problem._replace(private=f"{problem.private} {fault.hint}")
                    failures[bot.name] = Unplayable(bot.name, problem, place=bot.place)

        async with plain_nursery() as nursery:
            for bot in (version.described for version in joining):
                if bot.protocol == "uci" and bot.params:
                    nursery.start_soon(try_one, bot)
        return failures

    async def engine_options(self, name: str) -> EngineOptions | None:
        """Of a UCI engine, if it starts. Raises `BrokenProtocol` if it does not take its params."""
        launch = replace(self.launch(name), watched=(), reports_opens=False)
        return await try_engine(self.tournament.settings, launch, self.builder.sandbox)

    def _check(self, joining: Sequence[Version]) -> None:
        warnings, has_libraries = self.file_warnings, bool(self.tournament.sandbox.read)
        for warning in warnings_about(self.versions, self.taken, has_libraries):
            self.watcher.warn_once(warning)
        for version in joining:
            if version.tree:
                version.tree.refuse_if_overwritten()
                warnings.in_build(version, version.tree.rewritten_by_build())
        beside = {version.name: self._records[version.name].changed_beside() for version in joining}
        warnings.beside(joining, beside, "since")
        self.oversight.admit(joining, shares_libraries=self.tournament.shares_libraries)
        warnings.shared_kept_files(self.versions)

    def retire(self, name: str) -> None:
        """Delete the copy of a version that is in no match, and will play no more."""
        self.oversight.retire(name)
        self.builder.release(self.programs.pop(name))

    def entries(self, before: list[Entry]) -> list[Entry]:
        """Today's bots in their order, then those that have withdrawn."""
        known = {entry.name: entry.fingerprint for entry in before}
        entries = {
            it.name: Entry(it.name, "playing", it.fingerprint, it.described.description())
            for it in self.versions
        }
        for name, error in self.unplayable.items():
            entries[name] = Entry(name, "unplayable", known.get(name), reason=error.reason)
        gone = (entry for entry in before if entry.name not in entries and entry.fingerprint)
        return [*entries.values(), *(replace(entry, status="withdrawn") for entry in gone)]

    def begin(self) -> None:
        """From now on the run's folder holds each version, and what its build said."""
        self._has_begun = True
        self._keep(self.programs, self.unplayable.values())

    def _keep(self, names: Iterable[str], failures: Iterable[Unplayable]) -> None:
        for name in names:
            self._records[name].keep()
            logs.start_log(self.folder, name)
            if said := self.programs[name].log:
                logs.write_build_log(self.folder, name, said)
        for error in failures:
            logs.write_build_log(self.folder, error.bot, error.for_log)

    def launch(self, name: str) -> Launch:
        """How to start a bot. From here until `leave`, changes to its own folder are noted."""
        program, record = self.programs[name], self._records[name]
        if program.copy or not record.version.tree:
            return program.launch
        watched = record.begin_playing(record.version.tree)
        return replace(program.launch, watched=watched, reports_opens=self.oversight.watches(name))

    def leave(self) -> None:
        """Warn of what changed in the bots' folders, once none of them is playing."""
        changes = {name: self._records[name].end_playing() for name in self.programs}
        for name, own in changes.items():
            self.file_warnings.during_run(self.version(name), [*own.written, *own.lost])
        beside = {name: own.beside for name, own in changes.items()}
        self.file_warnings.beside(self.versions, beside, "during")
