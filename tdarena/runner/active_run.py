"""A run that is being played, new or resumed: from a `Tournament` to a `Runner`."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from tdarena.bots import copies
from tdarena.bots.entrant import Builder
from tdarena.config.tournament import Tournament
from tdarena.errors import InputError, suggest
from tdarena.games.registry import game_file, with_file
from tdarena.planners import FORMATS, count_matches
from tdarena.planners.planner import Field, Schedule
from tdarena.process.cores import usable_cores
from tdarena.results.stored_game import game_copy
from tdarena.runner import changes
from tdarena.runner.entrants import Entrants, scratch_folder
from tdarena.runner.plans import Plans
from tdarena.runner.pools.link import check_start_up
from tdarena.runner.pools.local import LocalPool
from tdarena.runner.pools.messages import Brief, Pool
from tdarena.runner.runner import Runner, Watcher
from tdarena.settings import seed_hash
from tdarena.store import database
from tdarena.store.run import Run
from tdarena.store.writer import LOCK, RunWriter, sole_runner
from tdarena.text import counted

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

    @contextlib.contextmanager
    def opened(self, redo: tuple[str, ...] = ()) -> Iterator[RunWriter]:
        """Check the stored run, make the bots ready, and note who plays."""
        with contextlib.ExitStack() as stack:
            is_new = not (self.folder.is_dir() and any(self.folder.iterdir()))
            stack.enter_context(sole_runner(self.folder))
            stack.callback(self._tidy_up, is_new)
            run = None
            if (self.folder / database.FILE).exists():
                run = stack.enter_context(RunWriter(self.folder))
            self.make_ready(run, redo, stack.enter_context(scratch_folder()))
            run = run or stack.enter_context(RunWriter.create(self.folder, self.settings))
            run.begin(self.settings, self.entrants.entries(run.entries), self.count(), redo)
            self.entrants.write_logs()
            yield run

    def _tidy_up(self, is_new: bool) -> None:
        """Leave nothing behind of a run that never began."""
        if not (self.folder / database.FILE).exists():
            (self.folder / LOCK).unlink(missing_ok=True)
            if is_new:
                for made in ("copies", "game"):
                    copies.remove(self.folder / made)
                with contextlib.suppress(OSError):
                    self.folder.rmdir()

    def make_ready(self, run: Run | None, redo: tuple[str, ...], staging: Path) -> None:
        """Build the bots, unless the stored `run` cannot go on with them. It is only read."""
        names = [entrant.name for entrant in self.tournament.entrants]
        for name in redo:
            if name not in names:
                raise InputError(f'--redo: "{name}" is not one of the bots. {suggest(name, names)}')
        if (
            run
            and self.settings.secret
            and (run.settings.secret or not self.tournament.wants_secret)
        ):
            self.settings = replace(
                self.settings, seed=run.settings.seed, secret=run.settings.secret
            )
        self.entrants = Entrants(self.tournament, self.folder, staging)
        played = run if run and run.count() else None
        if played:
            changes.check_settings(played, self.settings)
            changes.check_bots(played, self.entrants.fingerprints, redo)
        self._prepare()
        if played:
            changes.check_field(played, self.field.bots, self.entrants.unplayable, redo)
            for name in (name for name in played.playing if name not in names):
                self.watcher.warn(f"{name} has withdrawn, so its matches leave the standings.")
        for name, fingerprint in self.entrants.fingerprints.items():
            if self.tournament.seeded_as.get(name, fingerprint) != fingerprint:
                self.watcher.warn(f"{name} has changed since the run that seeded it.")

    def _prepare(self) -> None:
        spec = self.settings.game
        if file := game_file(spec):
            # Played from a copy, so that an edit cannot change the game in mid-run.
            copy = game_copy(self.folder.absolute(), self.settings)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
            copy.chmod(0o644)  # for a built-in bot in the sandbox
            spec = with_file(spec, copy)
        self.builder: Builder = trio.run(self.entrants.prepare, spec, usable_cores())
        for warning in self.tournament.warnings:
            self.watcher.warn(warning)
        settings, bots = self.settings, tuple(entrant.name for entrant in self.entrants.ready)
        challengers = tuple(name for name in settings.challengers if name in bots)
        if len(bots) < 2 or (settings.challengers and not challengers):
            lacking = "Fewer than two entrants" if len(bots) < 2 else "None of the challengers"
            said = "".join(f"\n\n{error}" for error in self.entrants.unplayable)
            raise InputError(f"{lacking} can play. Mend those that cannot, or add others.{said}")
        self.field = Field(
            bots,
            settings.teams,
            settings.deals,
            settings.seed,
            settings.tables,
            challengers,
            settings.rounds,
        )

    def count(self) -> int:
        if self.settings.format == "regress":
            return self.settings.deals * len(self.settings.teams)
        return count_matches(self.settings.format, self.field)

    def announce(self) -> None:
        settings, planned = self.settings, self.count()
        self.watcher.say(
            f"{settings.name}: {counted(planned, 'match', 'matches')} of {settings.game_name} "
            f"among {len(self.field.bots)} bots, at {settings.players} seats."
        )
        if planned >= _PLAINLY_LARGE:
            cure = "Lower deals"
            if settings.format == "round-robin" and len(self.field.bots) > len(settings.teams):
                cure += ", or set tables = N to play a balanced sample of N tables"
            self.watcher.warn(f"This run is very large. {cure}, unless you mean it.")

    @contextlib.contextmanager
    def runner(self, run: RunWriter, schedule: Schedule, machines: Machines) -> Iterator[Runner]:
        with contextlib.ExitStack() as stack:
            pool = self._pool(machines, stack)
            stack.callback(pool.close)
            yield Runner(run, Plans(schedule, run), pool, self.watcher)

    def _pool(self, machines: Machines, stack: contextlib.ExitStack) -> Pool:
        stack.callback(self._leave)
        heartbeat = self.folder.absolute() / LOCK
        launches = {it.name: it.launch(self.builder, heartbeat) for it in self.entrants.ready}
        settings = replace(self.settings, game=self.builder.game_spec)
        cores = usable_cores()
        jobs = machines.jobs or max(1, cores // settings.limits.cores)
        brief = Brief(settings, launches, self.builder.sandbox, machines.pin, jobs, cores)
        return self._cluster(machines.cluster, brief) if machines.cluster else LocalPool(brief)

    def _cluster(self, address: str, brief: Brief) -> Pool:
        from tdarena.runner.pools import bundles
        from tdarena.runner.pools.cluster import ClusterPool

        packed: dict[str, bytes] = {}
        shipment = bundles.Shipment(
            brief.settings,
            bundles.pack_game(brief.settings.game, packed),
            bundles.pack_bots(self.entrants.ready, packed),
            self.tournament.sandbox,
            brief.pin,
            non_starters=tuple(check_start_up(brief)),
        )
        return ClusterPool(address, shipment, packed, self.watcher)

    def _leave(self) -> None:
        for entrant in self.entrants.ready:
            if rewritten := entrant.leave():
                self.watcher.warn(
                    f"{', '.join(rewritten)} of {entrant.name} changed during the run. That is "
                    f"taken as the bot's own writing; if it was yours, use --redo {entrant.name}."
                )


def play(active: ActiveRun, machines: Machines, redo: tuple[str, ...] = ()) -> None:
    """Play what is missing of a tournament."""
    with active.opened(redo) as run:
        for error in active.entrants.unplayable:
            active.watcher.warn(f"{error.bot} does not play: {error.reason}")
        active.announce()
        active.watcher.say(f"Run: {active.folder}")
        active.watcher.say(f"Seed hash: {seed_hash(active.settings.seed)}")
        schedule = FORMATS[active.settings.format](active.field, run)
        with active.runner(run, schedule, machines) as runner:
            runner.play()
        run.finish()


def dry_run(
    tournament: Tournament, folder: Path, watcher: Watcher, redo: tuple[str, ...] = ()
) -> tuple[ActiveRun, int]:
    """Check and build everything, but play and keep nothing. Also gives what `folder` holds."""
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        run = stack.enter_context(Run(folder)) if (folder / database.FILE).exists() else None
        active = ActiveRun(tournament, scratch / "run", watcher)
        active.folder.mkdir()
        active.make_ready(run, redo, scratch)
        active.announce()
        return active, run.count() if run else 0
