"""Taking what entrants have now as versions, and making those that play ready."""

from collections.abc import Mapping, Sequence

import trio
from msgspec.structs import replace

from tdarena.build.program import Entrant
from tdarena.contest.changes import Sighting
from tdarena.contest.register import Register, playing
from tdarena.process.cores import usable_cores
from tdarena.runner.active_run import ActiveRun
from tdarena.store import logs
from tdarena.store.run import Entry
from tdarena.store.writer import RunWriter
from tdarena.submissions.anonymity import without_output
from tdarena.support.nurseries import plain_nursery
from tdarena.support.text import one_line
from tdarena.versions import stored
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable

_MOST_LINES = 10
_NEIGHBOURS = (
    "It plays from a copy of its own files: if it needs others, such as a neighbouring folder, "
    "name them in sources."
)


class VersionIntake:
    def __init__(self, active: ActiveRun, run: RunWriter) -> None:
        from tdarena.stats.ratings import MOST_BOTS

        self._active = active
        self._run = run
        self._watcher = active.watcher
        shows_all = active.options.versions == "all"
        self._register = Register(run.entries, shows_all=shows_all, most_rated=MOST_BOTS)
        self.foreign = active.entrants.foreign
        #: How each entrant of the league looked when it was last read; None if it has not been.
        self.taken: dict[str, Sighting | None] = dict.fromkeys(self._register.entrants)
        self._built: dict[str, Entrant] = {}
        #: What each version that cannot play wrote. A reason is published, and so has none of it.
        self._last_words: dict[str, str] = {}
        self._told: set[str] = set()
        self._in_pool: set[str] = set()
        #: Old versions that could not be made ready in this call.
        self._sitting_out: set[str] = set()

    def changed(self, sightings: Mapping[str, Sighting | None]) -> list[str]:
        """The entrants that are not as the league last took them. Nothing is noted."""
        names = []
        for name, sighting in sightings.items():
            last, found = self._register.last_handed_in(name), sighting and self._read(sighting)
            fingerprint = found.fingerprint if isinstance(found, Entrant) else None
            if not last or not found or last.fingerprint != fingerprint:
                names.append(name)
        return names

    async def take_in(self, sightings: Mapping[str, Sighting | None]) -> None:
        """Note these entrants as they are now. None stands for one that has withdrawn."""
        news: dict[str, tuple[Entry, Bot]] = {}
        for name, sighting in sightings.items():
            await trio.lowlevel.checkpoint()
            if not sighting:
                self._register.withdraw(name)
                del self.taken[name]
                self._watcher.warn(f"{name} has withdrawn. Its matches stay evidence for the rest.")
                continue
            found = self._read(sighting)
            version = self._keep(found) if isinstance(found, Entrant) else None
            if Sighting.of(sighting.described, self.foreign) != sighting:
                self._watcher.warn(f"{name} changed as it was read, so it is not taken in yet.")
                continue
            self.taken[name] = sighting
            if version:
                news[name] = version
            elif isinstance(found, Unplayable):
                entry = self._register.reject_unread(name, found.reason)
                told = f"{found.reason}\n\n{found.log}".strip()
                logs.write_build_log(self._run.folder, entry.name, told)
                self._last_words[entry.name] = found.log
                self._tell_broken(entry, found.reason)
        reasons = await self._try([version for _, version in news.values()])
        for entry, _ in news.values():
            is_known = any(entry.name == it.name and not it.reason for it in self._run.entries)
            # One that has played is not rejected, which would lose its matches. It sits out.
            if not is_known and (reason := reasons.get(entry.name)):
                self._register.reject(entry, reason)
                self._tell_broken(entry, reason)
            else:
                self._register.accept(entry)
                self._watcher.say(f"{'Back to' if is_known else 'New version'}: {entry.name}")
        self._run.save_entries(self._register.entries())
        for warning in (it for it in self._active.entrants.warnings() if it not in self._told):
            self._told.add(warning)
            self._watcher.warn(warning)

    def _read(self, sighting: Sighting) -> Entrant | Unplayable:
        try:
            return self._active.entrants.read(sighting.described)
        except Unplayable as error:
            return error

    def _keep(self, found: Entrant) -> tuple[Entry, Bot] | None:
        """Its entry and its files as the run holds them, unless it is the version that plays."""
        entry = self._register.version(found.name, found.fingerprint, found.described.description())
        if entry.is_current:
            self._register.accept(entry)  # it may have withdrawn since, or sent a broken one
            self._warn_of_other_commit(entry, found)
            return None
        version = replace(found.version, name=entry.name, place="")
        return entry, stored.keep_in_run(self._run.folder, version, found.fingerprint)

    def _warn_of_other_commit(self, entry: Entry, found: Entrant) -> None:
        then, now = entry.described.get("commit"), found.described.commit
        if then and now and then != now and found.described.sources is None:
            self._watcher.warn(
                f"{found.name} has the same files at {now[:10]} as at {then[:10]}, so it is still "
                f"{entry.name}. If files outside its folder matter, name them in sources."
            )

    async def _try(self, bots: Sequence[Bot]) -> dict[str, str]:
        """Build and start these versions. Gives why each that cannot play cannot."""
        reasons = await self._build([bot for bot in bots if bot.name not in self._built])
        built = [self._built[bot.name] for bot in bots if bot.name not in reasons]
        for name, what in (await self._active.check_start_up(built)).items():
            did, _, output = what.partition("\n")
            reasons[name] = one_line(f"it {without_output(did)}.", 600)
            if without_output(did) != did:
                output = f"{output}\nIt {did}.".strip()
            logs.write_build_log(self._run.folder, name, f"{reasons[name]}\n\n{output}")
            self._last_words[name] = output
            self._active.entrants.retire(self._built.pop(name))
        for bot in bots:
            if bot.name in reasons and bot.sources is None and bot.folder and not bot.submitted_as:
                reasons[bot.name] += f" {_NEIGHBOURS}"
        return reasons

    async def _build(self, bots: Sequence[Bot]) -> dict[str, str]:
        cores, reasons = trio.CapacityLimiter(usable_cores()), {}

        async def build(bot: Bot) -> None:
            async with cores:
                try:
                    self._built[bot.name] = await self._active.entrants.add(bot, _entrant_of(bot))
                except Unplayable as error:
                    reasons[bot.name], self._last_words[bot.name] = error.reason, error.log

        async with plain_nursery() as nursery:
            for bot in bots:
                nursery.start_soon(build, bot)
        return reasons

    def _tell_broken(self, entry: Entry, reason: str) -> None:
        current = self._register.current(entry.entrant or "")
        rest = f" {current.name} plays on." if current and current.name != entry.name else ""
        lines = self._last_words.pop(entry.name, "").splitlines()[-_MOST_LINES:]
        said = "".join(f"\n  | {line}" for line in lines)
        self._watcher.warn(f"{entry.name} cannot play: {reason}{rest}{said}")

    async def fill_pool(self) -> tuple[str, ...]:
        """Give the pool just the versions that play, and name them. No match may be under way."""
        wanted = {entry.name: entry for entry in playing(self._run.entries)}
        kept = {
            name: stored.kept_in_run(self._run.folder, name, entry.fingerprint or "")
            for name, entry in wanted.items()
            if name not in self._built and name not in self._sitting_out
        }
        lost = {name: "its files are not in the run's folder." for name in kept if not kept[name]}
        # It did play once, so the machine may be at fault: it neither forfeits nor loses its place.
        for name, why in (lost | await self._try([bot for bot in kept.values() if bot])).items():
            self._sitting_out.add(name)
            self._watcher.warn(f"{name} keeps its rating, but cannot play now: {why}")
        retired = [self._built.pop(name) for name in list(self._built) if name not in wanted]
        joining = [it for name, it in sorted(self._built.items()) if name not in self._in_pool]
        await self._active.admit(joining, [it.name for it in retired if it.name in self._in_pool])
        for entrant in retired:
            self._active.entrants.retire(entrant)
        self._in_pool = set(self._built)
        return tuple(name for name in wanted if name in self._built)


def _entrant_of(version: Bot) -> str:
    return version.name.rpartition(".")[0]
