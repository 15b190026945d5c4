"""Taking what entrants have now as versions, and making those that play ready."""

from collections.abc import Collection, Mapping, Sequence

import trio
from msgspec.structs import replace

from tdarena.build.boundary import NotItself
from tdarena.contest.changes import EntrantState
from tdarena.contest.register import Register, playing
from tdarena.runner.active_run import ActiveRun
from tdarena.store import logs
from tdarena.store.run import Entry
from tdarena.versions import stored
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable
from tdarena.versions.version import Version

_MOST_LINES = 10
#: Older versions that were found not to be themselves, with the `ignore` of that day, and why.
_BARRED = "barred versions"
_Barred = dict[str, tuple[tuple[str, ...], str]]


class VersionIntake:
    def __init__(self, active: ActiveRun, *, is_watching: bool) -> None:
        from tdarena.core.settings import MOST_RATED

        self._active = active
        self._is_watching = is_watching
        self._run = run = active.run
        self._admission = active.admission
        self._watcher = active.admission.watcher
        shows_all = not run.settings.plays_only_latest
        self._register = Register(run.entries, shows_all=shows_all, most_rated=MOST_RATED)
        self.foreign = active.admission.foreign
        #: How each entrant of the league looked when it was last read; None if it has not been.
        self.taken: dict[str, EntrantState | None] = dict.fromkeys(self._register.entrants)
        #: Old versions that could not be made ready in this call.
        self._sitting_out: set[str] = set()

    def changed(self, states: Mapping[str, EntrantState | None]) -> list[str]:
        """The entrants that are not as the league last took them. Nothing is noted."""
        names = []
        for name, state in states.items():
            last, found = self._register.last_handed_in(name), state and self._read(state)
            fingerprint = found.fingerprint if isinstance(found, Version) else None
            if not last or not found or last.fingerprint != fingerprint:
                names.append(name)
        return names

    async def take_in(self, states: Mapping[str, EntrantState | None]) -> None:
        """Note these entrants as they are now. None stands for one that has withdrawn."""
        news: dict[str, tuple[Entry, Bot]] = {}
        for name, state in states.items():
            await trio.lowlevel.checkpoint()
            if not state:
                self._register.withdraw(name)
                del self.taken[name]
                self._watcher.warn(f"{name} has withdrawn. Its matches stay evidence for the rest.")
                continue
            found = self._read(state)
            version = self._keep(found) if isinstance(found, Version) else None
            if EntrantState.of(state.described, self.foreign) != state:
                self._watcher.warn(f"{name} changed as it was read, so it is not taken in yet.")
                continue
            self.taken[name] = state
            if version:
                news[name] = version
            elif isinstance(found, Unplayable):
                entry = self._register.reject_unread(name, found.reason)
                logs.write_build_log(self._run.folder, entry.name, found.for_log)
                self._tell_broken(entry, found)
        self._sitting_out -= {entry.name for entry, _ in news.values()}
        failures = await self._try(
            list(news.values()), {name: entry.name for name, (entry, _) in news.items()}
        )
        for entry, _ in news.values():
            is_known = self._is_known(entry)
            # One that has played is not rejected, which would lose its matches. It sits out.
            if not is_known and (error := failures.get(entry.name)):
                self._register.reject(entry, error.reason)
                self._tell_broken(entry, error)
            else:
                self._register.accept(entry)
                self._watcher.say(f"{'Back to' if is_known else 'New version'}: {entry.name}")
        self._run.save_entries(self._register.entries())

    def _read(self, state: EntrantState) -> Version | Unplayable:
        try:
            return self._admission.read(state.described)
        except Unplayable as error:
            return error

    def _keep(self, found: Version) -> tuple[Entry, Bot] | None:
        """Its entry and its files as the run holds them, unless it is the version that plays."""
        entry = self._register.version(found.name, found.fingerprint, found.described.description())
        if entry.is_current:
            self._register.accept(entry)  # it may have withdrawn since, or sent a broken one
            self._warn_of_other_commit(entry, found)
            return None
        version = replace(found.stored, name=entry.name, place="")
        return entry, stored.keep_in_run(self._run.folder, version, found.fingerprint)

    def _warn_of_other_commit(self, entry: Entry, found: Version) -> None:
        then, now = entry.described.get("commit"), found.described.commit
        if then and now and then != now and found.described.sources is None:
            self._watcher.warn(
                f"{found.name} has the same files at {now[:10]} as at {then[:10]}, so it is still "
                f"{entry.name}. If files outside its folder matter, name them in sources."
            )

    async def _try(
        self, kept: Sequence[tuple[Entry, Bot]], newest: Mapping[str, str]
    ) -> dict[str, Unplayable]:
        """Admit and start these versions. Gives why each that cannot play cannot.

        `newest` has the versions that are about to be current, by their entrants.
        """
        refused: dict[str, Unplayable] = {}
        while True:
            left = [it for it in kept if it[0].name not in self._sitting_out | refused.keys()]
            try:
                return refused | await self._start(left)
            except NotItself as error:
                if self._is_superseded(error.bot, newest):
                    self._sit_out(error.bot, str(error))
                elif self._can_do_without(error.bot, newest):
                    refused[error.bot] = failure = error.as_unplayable()
                    logs.write_build_log(self._run.folder, error.bot, failure.for_log)
                    self._retire(error.bot)
                else:
                    raise

    def _can_do_without(self, name: str, newest: Mapping[str, str]) -> bool:
        """Whether it is just a broken new version, while the last good one or the watch goes on."""
        entrant = next((entrant for entrant, version in newest.items() if version == name), None)
        return bool(entrant and (self._is_watching or self._register.current(entrant)))

    def _is_superseded(self, name: str, newest: Mapping[str, str]) -> bool:
        entry = self._entry(name)
        return bool(entry and newest.get(entry.owner, entry.is_current and name) != name)

    async def _start(self, kept: Sequence[tuple[Entry, Bot]]) -> dict[str, Unplayable]:
        admission = self._admission
        versions = [
            admission.read(
                replace(bot, ignore=self._todays_ignore(entry) or bot.ignore), entry.owner
            )
            for entry, bot in kept
            if entry.name not in admission.programs
        ]
        failures = await admission.admit(versions)
        built = [entry.name for entry, _ in kept if entry.name not in failures]
        for name, error in (await self._active.check_start_up(built)).items():
            failures[name] = error
            logs.write_build_log(self._run.folder, name, error.for_log)
            admission.retire(name)
        return failures

    def _entry(self, name: str) -> Entry | None:
        return next((it for it in self._run.entries if it.name == name and not it.reason), None)

    def _is_known(self, entry: Entry) -> bool:
        return self._entry(entry.name) is not None

    def _todays_ignore(self, entry: Entry) -> tuple[str, ...]:
        state = self.taken.get(entry.owner)
        return state.described.ignore if state and isinstance(state.described, Bot) else ()

    def _sit_out(self, name: str, why: str) -> None:
        """It did play once, so it neither forfeits nor loses its place."""
        self._sitting_out.add(name)
        self._watcher.warn(f"{name} keeps its rating, but cannot play now: {why}")
        self._retire(name)

    def _retire(self, name: str) -> None:
        if name in self._admission.programs:
            self._admission.retire(name)

    def bar(self, error: NotItself) -> NotItself:
        """After a version was found out in mid-play. An older one can never be mended."""
        entry = self._entry(error.bot)
        if not entry or entry.is_current:
            return error
        barred = self._run.note(_BARRED, _Barred) or {}
        self._run.save_note(
            _BARRED, barred | {entry.name: (self._todays_ignore(entry), str(error))}
        )
        return NotItself(
            entry.name,
            f"{error}\nRun the command again. Unless ignore has changed by then, {entry.name} will "
            "keep its rating and play no more.",
        )

    def _tell_broken(self, entry: Entry, error: Unplayable) -> None:
        current = self._register.current(entry.entrant or "")
        rest = f" {current.name} plays on." if current and current.name != entry.name else ""
        said = "".join(f"\n  | {line}" for line in error.log.splitlines()[-_MOST_LINES:])
        self._watcher.warn(f"{entry.name} cannot play: {error.in_full}{rest}{said}")

    def playable(self) -> tuple[str, ...]:
        """The versions that may play. Any other is retired, so no match may be under way."""
        barred, names = self._run.note(_BARRED, _Barred) or {}, []
        for entry in playing(self._run.entries):
            ignore, why = barred.get(entry.name, (None, ""))
            is_barred = ignore == self._todays_ignore(entry) and not entry.is_current
            if is_barred and entry.name not in self._sitting_out:
                self._sit_out(entry.name, why)
            if entry.name not in self._sitting_out:
                names.append(entry.name)
        for name in self._admission.programs.keys() - set(names):
            self._admission.retire(name)
        return tuple(names)

    async def admit(self, names: Collection[str]) -> None:
        """Make these versions ready. One that cannot be sits out, since the machine may be why."""
        kept = []
        for entry in (entry for entry in self._run.entries if entry.name in names):
            if bot := stored.kept_in_run(self._run.folder, entry.name, entry.fingerprint or ""):
                kept.append((entry, bot))
            else:
                self._sit_out(entry.name, "its files are not in the run's folder.")
        for name, error in (await self._try(kept, {})).items():
            self._sit_out(name, error.in_full)
