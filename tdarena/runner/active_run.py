"""A run that is being played, new or resumed: from a `Tournament` to a `Runner`."""

import contextlib
import importlib
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from tdarena.build.program import Builder, Entrant
from tdarena.config.tournament import Surroundings, Tournament
from tdarena.core.settings import seed_hash
from tdarena.formats.planner import Field
from tdarena.formats.registry import AnyPlanner, options_of, planner_of
from tdarena.games.registry import source_of
from tdarena.process.cores import usable_cores
from tdarena.process.tree import HAS_FAIR_CLOCK, WALL_CLOCK
from tdarena.replays.stored_game import game_folder
from tdarena.runner import changes
from tdarena.runner.admission import Entrants
from tdarena.runner.pools.link import check_start_up
from tdarena.runner.pools.local import LocalPool
from tdarena.runner.pools.messages import Brief
from tdarena.runner.pools.pool import Pool
from tdarena.runner.runner import Runner
from tdarena.runner.watcher import Watcher
from tdarena.store import database
from tdarena.store.file_system import NETWORK_WARNING, file_system_of, is_network
from tdarena.store.run import Run
from tdarena.store.writer import LOCK, RunWriter, sole_runner
from tdarena.support.errors import ArenaError, InputError, check_is_bot
from tdarena.support.nurseries import background
from tdarena.support.text import counted
from tdarena.versions import copies

#: A schedule this long is more often a mistake than a plan.
_PLAINLY_LARGE = 1_000_000


class Machines(NamedTuple):
    """Where the matches are played. None of this changes a result."""

    jobs: int | None = None
    pin: bool = True
    cluster: str | None = None


class ActiveRun:
    def __init__(self, tournament: Tournament, folder: Path, watcher: Watcher) -> None:
        self.tournament = tournament
        self.folder = folder
        self.watcher = watcher
        self.settings = tournament.settings
        self.planner_type = planner_of(self.settings)
        self.options = options_of(self.settings)
        #: The changed bots whose matches are played again without being named.
        self._changed: list[str] = []

    @contextlib.asynccontextmanager
    async def opened(self, redo: Sequence[str] = ()) -> AsyncIterator[RunWriter]:
        """Check the stored run, make the bots ready, and note who plays."""
        with contextlib.ExitStack() as stack:
            is_new = not (self.folder.is_dir() and any(self.folder.iterdir()))
            stack.enter_context(sole_runner(self.folder))
            stack.callback(self._tidy_up, is_new)
            run = None
            if (self.folder / database.FILE).exists():
                run = stack.enter_context(RunWriter(self.folder))
            await self.make_ready(run, redo, stack)
            run = run or stack.enter_context(RunWriter.create(self.folder, self.settings))
            for warning in changes.met_before_apart(run, self.settings):
                self.watcher.warn(warning)
            self.begin(run, [*redo, *self._changed])
            run.save_note(Surroundings.note, self.tournament.surroundings)
            yield run

    def begin(self, run: RunWriter, redo: Sequence[str]) -> None:
        run.begin(self.settings, self.entrants.entries(run.entries), self.planned, redo)
        self.entrants.begin()

    def _tidy_up(self, is_new: bool) -> None:
        """Leave nothing behind of a run that never began."""
        if not (self.folder / database.FILE).exists():
            (self.folder / LOCK).unlink(missing_ok=True)
            if is_new:
                copies.remove(self.folder / "game")
                with contextlib.suppress(OSError):
                    self.folder.rmdir()

    async def make_ready(
        self, run: Run | None, redo: Sequence[str], stack: contextlib.ExitStack
    ) -> None:
        """Build the bots, unless the stored `run` cannot go on with them. It is only read.

        Their copies last until `stack` is closed.
        """
        names = [entrant.name for entrant in self.tournament.entrants]
        for name in redo:
            check_is_bot(name, names, "--redo")
        self.keep_secret_seed(run)
        self.entrants = stack.enter_context(Entrants(self.tournament, self.folder))
        played = run if run and run.has_begun else None
        if played:
            changes.check_settings(played, self.settings)
            self.entrants.resume(played, redo)
            if self.tournament.redoes_changed:
                self._changed = changes.changed_bots(played, self.entrants.fingerprints)
                redo = [*redo, *self._changed]
                self.watcher.say(f"Changed since playing: {', '.join(self._changed) or 'none'}.")
            changes.check_bots(played, self.entrants.fingerprints, redo)
        await self.prepare()
        if played:
            changes.check_field(played, self.field.bots, self.entrants.unplayable, redo)
            for name in (name for name in played.playing if name not in names):
                self.watcher.warn(f"{name} has withdrawn, so its matches leave the standings.")
        drawn = played.rounds() if played else []
        self.planned = self.planner_type.count(self.field, self.options, drawn)
        for name, fingerprint in self.entrants.fingerprints.items():
            if self.tournament.seeded_as.get(name, fingerprint) != fingerprint:
                self.watcher.warn(f"{name} has changed since the run that seeded it.")

    def keep_secret_seed(self, run: Run | None) -> None:
        """A seed that was drawn just now gives way to the stored one."""
        if not (run and self.settings.secret):
            return
        if run.settings.secret or not self.tournament.wants_secret:
            then = run.settings
            self.settings = replace(self.settings, seed=then.seed, secret=then.secret)

    async def prepare(self) -> None:
        # Played from a copy, so that an edit cannot change the game in mid-run.
        spec = source_of(self.settings.game).copy_to(game_folder(self.folder))
        self.builder: Builder = await self.entrants.prepare(spec, usable_cores())
        doubts = (*self.entrants.warnings(), *self.entrants.doubts.take())
        for warning in (*self._machine_warnings(), *self.tournament.warnings, *doubts):
            self.watcher.warn(warning)
        settings, bots = self.settings, tuple(entrant.name for entrant in self.entrants.ready)
        self.field = Field.of(settings, bots)
        if lacking := self.planner_type.lacking(self.field, self.options):
            said = "".join(f"\n\n{error}" for error in self.entrants.unplayable)
            raise InputError(f"{lacking} can play. Mend those that cannot, or add others.{said}")

    def _machine_warnings(self) -> Iterator[str]:
        if sys.platform == "linux" and not HAS_FAIR_CLOCK:
            yield WALL_CLOCK
        if is_network(kind := file_system_of(self.folder)):
            yield NETWORK_WARNING.format(self.folder, kind)
        yield from self.builder.sandbox.warnings if self.builder.sandbox else ()

    def announce(self) -> None:
        settings, planned, bots = self.settings, self.planned, self.field.bots
        who = f"among {len(bots)} bots" if len(bots) != 1 else f"by {bots[0]} alone"
        self.watcher.say(
            f"{settings.name}: {counted(planned, 'match', 'matches')} of {settings.game_name} "
            f"{who}, at {settings.players} seats."
        )
        if planned >= _PLAINLY_LARGE:
            cure = self.planner_type.cure_for_size(self.field)
            self.watcher.warn(f"This run is very large. {cure}, unless you mean it.")

    @contextlib.asynccontextmanager
    async def playing(
        self, run: RunWriter, planner: AnyPlanner, machines: Machines
    ) -> AsyncIterator[Runner]:
        """A runner with a pool of workers. No process of theirs outlives the block."""
        try:
            async with background() as nursery:
                self._pool = await self._open_pool(nursery, machines)
                await self.admit(self.entrants.ready)
                nursery.start_soon(_import_ratings)
                yield (runner := Runner(run, planner, self._pool, self.watcher))
                await runner.finish()
        except (ArenaError, OSError):
            run.check_in_place()  # a folder that has gone is the cause of whatever else failed
            raise
        finally:
            # An error that the caller keeps would keep a referee running.
            source_of(self.builder.game_spec).stop()
            self._leave()

    def _brief(self, machines: Machines) -> Brief:
        settings = replace(self.settings, game=self.builder.game_spec)
        cores = usable_cores()
        jobs = machines.jobs or max(1, cores // settings.limits.cores)
        return Brief(settings, self.builder.sandbox, machines.pin, jobs, cores)

    async def _open_pool(self, nursery: trio.Nursery, machines: Machines) -> Pool:
        brief = self._brief(machines)
        if not machines.cluster:
            return LocalPool(nursery, brief)
        from tdarena.runner.pools.cluster import ClusterPool

        pool = ClusterPool(machines.cluster, brief, self.tournament.sandbox, self.watcher)
        await nursery.start(pool.serve)
        return pool

    async def admit(self, entrants: Sequence[Entrant], retired: Sequence[str] = ()) -> None:
        """Let bots that are built join the pool, which may be playing already."""
        if entrants or retired:
            await self._pool.admit([(it, it.launch(self.builder)) for it in entrants], retired)

    async def check_start_up(self, entrants: Sequence[Entrant]) -> dict[str, str]:
        """Start each once, on this machine. Gives those that fail to, with what each did."""
        launches = [entrant.launch(self.builder) for entrant in entrants]
        return await check_start_up(self._brief(Machines(jobs=1)), launches) if launches else {}

    def _leave(self) -> None:
        self.entrants.leave()
        for warning in self.entrants.doubts.take():
            self.watcher.warn(warning)


async def _import_ratings() -> None:
    """Numpy is needed at the end, and loads at no cost while the workers start."""
    await trio.sleep(0.01)
    await trio.to_thread.run_sync(importlib.import_module, "tdarena.stats.ratings")


async def play(active: ActiveRun, machines: Machines, redo: Sequence[str] = ()) -> None:
    """Play what is missing of a tournament."""
    async with active.opened(redo) as run:
        for error in active.entrants.unplayable:
            active.watcher.warn(f"{error.bot} does not play: {error.reason}")
        active.announce()
        active.watcher.say(f"Run: {active.folder}")
        active.watcher.say(f"Seed hash: {seed_hash(active.settings.seed)}")
        planner = active.planner_type(active.field, active.options, run)
        async with active.playing(run, planner, machines) as runner:
            await runner.play()
        run.finish()
