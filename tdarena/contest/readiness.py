"""Which of a league's versions may play, and making them ready to."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from tdarena.build.boundary import NotItself
from tdarena.runner.active_run import ActiveRun
from tdarena.store import logs
from tdarena.store.run import Entry
from tdarena.versions import stored
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable

#: Older versions that were found not to be themselves, with the `ignore` of that day, and why.
_BARRED = "barred versions"
_Barred = dict[str, tuple[tuple[str, ...], str]]
#: A version, with its files as the run holds them.
Kept = tuple[Entry, Bot]


class Readiness:
    def __init__(self, active: ActiveRun) -> None:
        self._active = active
        self._run = active.run
        self._admission = active.admission
        #: By entrant, the `ignore` that the organiser's own bots have today.
        self.ignores: Mapping[str, tuple[str, ...]] = {}
        #: New versions that are being built or tried.
        self.on_trial: set[str] = set()
        #: Versions that have played, but could not be made ready in this call.
        self.sitting_out: set[str] = set()

    async def start(
        self, kept: Sequence[Kept], with_match: Collection[str] = ()
    ) -> dict[str, Unplayable]:
        """Admit and start these versions. Gives why each that cannot play cannot.

        Those `with_match` must also play a trial match with no fault. Raises `NotItself`.
        """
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
        tried = await self._active.try_out(built, [name for name in built if name in with_match])
        for name, error in tried.items():
            said = "\n".join(filter(None, (admission.programs[name].log.rstrip(), error.log)))
            failures[name] = Unplayable(name, error.problem, log=said)
            logs.write_build_log(self._run.folder, name, failures[name].for_log)
            admission.retire(name)
        return failures

    async def admit(self, names: Collection[str]) -> None:
        """Make these versions ready. One that cannot be sits out, since the machine may be why."""
        kept = []
        for entry in (entry for entry in self._run.entries if entry.name in names):
            if bot := stored.kept_in_run(self._run.folder, entry.name, entry.fingerprint or ""):
                kept.append((entry, bot))
            else:
                self._sit_out(entry.name, "its files are not in the run's folder.")
        while left := [it for it in kept if it[0].name not in self.sitting_out]:
            try:
                for name, error in (await self.start(left)).items():
                    self._sit_out(name, error.in_full)
                return
            except NotItself as error:
                if not self._is_superseded(error.bot):
                    raise
                self._sit_out(error.bot, str(error))

    def _is_superseded(self, name: str) -> bool:
        return any(entry.name == name and not entry.is_current for entry in self._run.entries)

    def _todays_ignore(self, entry: Entry) -> tuple[str, ...]:
        return self.ignores.get(entry.owner, ())

    def _sit_out(self, name: str, why: str) -> None:
        """It did play once, so it neither forfeits nor loses its place."""
        self.sitting_out.add(name)
        self._admission.watcher.warn(f"{name} keeps its rating, but cannot play now: {why}")
        self.retire(name)

    def retire(self, name: str) -> None:
        if name in self._admission.programs:
            self._admission.retire(name)

    def bar(self, error: NotItself) -> NotItself:
        """After a version was found out in mid-play. An older one can never be mended."""
        if not self._is_superseded(error.bot):
            return error
        entry = next(entry for entry in self._run.entries if entry.name == error.bot)
        barred = self._run.note(_BARRED, _Barred) or {}
        self._run.save_note(
            _BARRED, barred | {entry.name: (self._todays_ignore(entry), str(error))}
        )
        return NotItself(
            entry.name,
            f"{error}\nRun the command again. Unless ignore has changed by then, {entry.name} will "
            "keep its rating and play no more.",
        )

    def entitled(self) -> list[Entry]:
        """The versions that the record lets play."""
        out = self._run.contest.disqualified()
        return [it for it in self._run.entries if it.status == "playing" and it.owner not in out]

    def ruled_out(self) -> frozenset[str]:
        """The versions that may have played, and are now disqualified or held."""
        record = self._run.contest
        out, held = (
            record.disqualified(),
            {it.fingerprint for it in record.hand_ins() if it.state == "held"},
        )
        return frozenset(
            entry.name
            for entry in self._run.entries
            if entry.owner in out or (entry.status == "withdrawn" and entry.fingerprint in held)
        )

    def playable(self) -> tuple[str, ...]:
        """Those of them that can. Any other is retired, so no match may be under way."""
        barred, names = self._run.note(_BARRED, _Barred) or {}, []
        for entry in self.entitled():
            ignore, why = barred.get(entry.name, (None, ""))
            is_barred = ignore == self._todays_ignore(entry) and not entry.is_current
            if is_barred and entry.name not in self.sitting_out:
                self._sit_out(entry.name, why)
            if entry.name not in self.sitting_out:
                names.append(entry.name)
        for name in self._admission.programs.keys() - set(names) - self.on_trial:
            self._admission.retire(name)
        return tuple(names)
