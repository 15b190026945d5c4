"""Getting every entrant of a run ready to play."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import trio

from tdarena.bots import copies
from tdarena.bots.bot import Bot, Unplayable
from tdarena.bots.cache import cache_folder
from tdarena.bots.entrant import Builder, Entrant, check_builtin
from tdarena.bots.submissions import Submission, take_in
from tdarena.config.tournament import Tournament
from tdarena.process.sandbox import Sandbox, open_sandbox
from tdarena.store import logs
from tdarena.store.run import Entry


class Entrants:
    """A named bot that is unplayable stops everything. A submission that is, is set aside."""

    def __init__(self, tournament: Tournament, folder: Path, staging: Path) -> None:
        self._tournament = tournament
        self._folder = folder
        self.ready: list[Entrant] = []
        self.unplayable: list[Unplayable] = []
        self._foreign = {os.path.realpath(path) for path in (*tournament.private, folder)}
        for index, described in enumerate(tournament.entrants):
            try:
                self._admit(described, staging / str(index))
            except Unplayable as error:
                if not isinstance(described, Submission):
                    raise
                self.unplayable.append(error)
        self.fingerprints = {entrant.name: entrant.fingerprint for entrant in self.ready}

    def _admit(self, described: Bot | Submission, staging: Path) -> None:
        bot = take_in(described, staging) if isinstance(described, Submission) else described
        if bot.kind == "builtin":
            check_builtin(bot, self._tournament.game)
        notes = logs.bot_folder(self._folder, bot.name).name
        self.ready.append(Entrant(bot, self._foreign, self._folder / "ledgers" / f"{notes}.json"))

    async def prepare(self, game_spec: str, jobs: int) -> Builder:
        """Open the sandbox if there is one, build every bot and look its program up."""
        tournament = self._tournament
        builder = Builder(
            tournament.game,
            game_spec,
            self._folder.absolute() / "copies",
            self._sandbox() if tournament.settings.isolation == "sandbox" else None,
            tournament.settings.limits.build_ms,
        )
        cores = trio.CapacityLimiter(jobs)
        # Bots of one folder take turns, since a build holds the folder's lock.
        turns = defaultdict[str, trio.Lock](trio.Lock)
        failures: dict[str, Unplayable] = {}

        async def prepare(entrant: Entrant) -> None:
            async with turns[os.path.realpath(entrant.bot.folder)], cores:
                try:
                    await entrant.prepare(builder)
                except Unplayable as error:
                    failures[entrant.name] = error

        try:
            async with trio.open_nursery() as nursery:
                for entrant in self.ready:
                    nursery.start_soon(prepare, entrant)
        except BaseExceptionGroup as group:
            raise group.exceptions[0] from None
        for entrant in [it for it in self.ready if it.name in failures]:
            if not entrant.bot.submitted_as:
                raise failures[entrant.name]
            self.ready.remove(entrant)
            self.unplayable.append(failures[entrant.name])
        for entrant in self.ready:
            entrant.check_own_build()
        return builder

    def _sandbox(self) -> Sandbox:
        offered = self._tournament.sandbox
        hidden = [*self._foreign, str(cache_folder(""))]
        for bot in (entrant.described for entrant in self.ready):
            if bot.kind != "builtin" and not bot.submitted_as:
                hidden.append(os.path.join(bot.folder, bot.run[-1] if bot.kind == "file" else ""))
        return open_sandbox(offered.read, hidden, build_network=offered.build_network)

    def entries(self, before: list[Entry]) -> list[Entry]:
        """Today's entrants in their order, then those that have withdrawn."""
        known = {entry.name: entry for entry in before}
        entries = {}
        for entrant in self.ready:
            described = msgspec.to_builtins(entrant.described)
            entries[entrant.name] = Entry(entrant.name, "playing", entrant.fingerprint, described)
        for error in self.unplayable:
            played_as = known[error.bot].fingerprint if error.bot in known else None
            entries[error.bot] = Entry(error.bot, "unplayable", played_as, reason=error.reason)
        gone = (entry for entry in before if entry.name not in entries and entry.fingerprint)
        return [*entries.values(), *(msgspec.structs.replace(e, status="withdrawn") for e in gone)]

    def write_logs(self) -> None:
        (self._folder / "ledgers").mkdir(exist_ok=True)
        for entrant in self.ready:
            logs.start_log(self._folder, entrant.name)
            if entrant.build_log:
                logs.write_build_log(self._folder, entrant.name, entrant.build_log)
        for error in self.unplayable:
            logs.write_build_log(self._folder, error.bot, f"{error.reason}\n\n{error.log}")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="tdarena-"))
    try:
        yield folder
    finally:
        copies.remove(folder)
