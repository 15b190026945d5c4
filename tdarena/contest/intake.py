"""Taking what entrants have now as versions, and making those that play ready."""

from collections.abc import Mapping, Sequence

import trio
from msgspec.structs import replace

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
_NEIGHBOURS = (
    "It plays from a copy of its own files: if it needs others, such as a neighbouring folder, "
    "name them in sources."
)


class VersionIntake:
    def __init__(self, active: ActiveRun) -> None:
        from tdarena.stats.ratings import MOST_BOTS

        self._active = active
        self._run = run = active.run
        self._admission = active.admission
        self._watcher = active.admission.watcher
        shows_all = not run.settings.plays_only_latest
        self._register = Register(run.entries, shows_all=shows_all, most_rated=MOST_BOTS)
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
        failures = await self._try(list(news.values()))
        for entry, _ in news.values():
            is_known = any(entry.name == it.name and not it.reason for it in self._run.entries)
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

    async def _try(self, kept: Sequence[tuple[Entry, Bot]]) -> dict[str, Unplayable]:
        """Admit and start these versions. Gives why each that cannot play cannot."""
        admission = self._admission
        new = [(entry, bot) for entry, bot in kept if entry.name not in admission.programs]
        failures = await admission.admit([admission.read(bot, entry.owner) for entry, bot in new])
        built = [entry.name for entry, _ in kept if entry.name not in failures]
        for name, error in (await self._active.check_start_up(built)).items():
            failures[name] = error
            logs.write_build_log(self._run.folder, name, error.for_log)
            admission.retire(name)
        for _, bot in kept:
            if bot.name in failures and bot.sources is None and bot.folder and bot.is_trusted:
                problem = failures[bot.name].problem
                cure = f"{problem.cure} {_NEIGHBOURS}".strip()
                failures[bot.name].problem = problem._replace(cure=cure)
        return failures

    def _tell_broken(self, entry: Entry, error: Unplayable) -> None:
        current = self._register.current(entry.entrant or "")
        rest = f" {current.name} plays on." if current and current.name != entry.name else ""
        said = "".join(f"\n  | {line}" for line in error.log.splitlines()[-_MOST_LINES:])
        self._watcher.warn(f"{entry.name} cannot play: {error.in_full}{rest}{said}")

    async def admit_playing(self) -> tuple[str, ...]:
        """Admit just the versions that play, and name them. No match may be under way."""
        wanted, admitted = playing(self._run.entries), self._admission.programs
        kept, lost = [], {}
        for entry in wanted:
            if entry.name in admitted or entry.name in self._sitting_out:
                continue
            if bot := stored.kept_in_run(self._run.folder, entry.name, entry.fingerprint or ""):
                kept.append((entry, bot))
            else:
                lost[entry.name] = Unplayable(entry.name, "its files are not in the run's folder.")
        # It did play once, so the machine may be at fault: it neither forfeits nor loses its place.
        for name, error in (lost | await self._try(kept)).items():
            self._sitting_out.add(name)
            self._watcher.warn(f"{name} keeps its rating, but cannot play now: {error.in_full}")
        for name in admitted.keys() - {entry.name for entry in wanted}:
            self._admission.retire(name)
        return tuple(entry.name for entry in wanted if entry.name in admitted)
