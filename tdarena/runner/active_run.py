"""A run that is open, and the workers that play it."""

import contextlib
import importlib
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

import trio
from msgspec.structs import replace

from tdarena.core.settings import MOST_SEED
from tdarena.formats.registry import AnyPlanner
from tdarena.games.registry import source_of
from tdarena.process.cores import usable_cores
from tdarena.runner.admission import Admission
from tdarena.runner.pools.link import check_start_up
from tdarena.runner.pools.local import LocalPool
from tdarena.runner.pools.messages import Brief
from tdarena.runner.pools.pool import Pool
from tdarena.runner.runner import Runner
from tdarena.store.writer import RunWriter
from tdarena.support.errors import ArenaError
from tdarena.support.nurseries import background, plain_nursery
from tdarena.versions.unplayable import Unplayable


class Machines(NamedTuple):
    """Where the matches are played. None of this changes a result."""

    jobs: int | None = None
    pin: bool = True
    cluster: str | None = None


def brief_for(admission: Admission, machines: Machines) -> Brief:
    builder, cores = admission.builder, usable_cores()
    settings = replace(admission.tournament.settings, game=builder.game_spec)
    jobs = machines.jobs or max(1, cores // settings.limits.cores)
    return Brief(settings, builder.sandbox, machines.pin, jobs, cores)


class ActiveRun(NamedTuple):
    run: RunWriter
    admission: Admission

    @contextlib.asynccontextmanager
    async def playing(self, planner: AnyPlanner, machines: Machines) -> AsyncIterator[Runner]:
        """A runner with a pool of workers. No process of theirs outlives the block."""
        try:
            async with background() as nursery:
                pool = await self._open_pool(nursery, machines)
                nursery.start_soon(_import_ratings)
                yield (runner := Runner(self.run, planner, pool, self.admission))
                await runner.finish()
                self.admission.oversight.check_at_end()
        except (ArenaError, OSError):
            self.run.check_in_place()  # a folder that has gone is the cause of whatever else failed
            raise
        finally:
            # An error that the caller keeps would keep a referee running.
            source_of(self.admission.builder.game_spec).stop()
            self.admission.leave()

    async def _open_pool(self, nursery: trio.Nursery, machines: Machines) -> Pool:
        brief = brief_for(self.admission, machines)
        if not machines.cluster:
            return LocalPool(nursery, brief)
        from tdarena.runner.pools.cluster import ClusterPool

        self.admission.oversight.play_remotely()
        offered = self.admission.tournament.sandbox
        pool = ClusterPool(machines.cluster, brief, offered, self.admission.watcher)
        await nursery.start(pool.serve)
        return pool

    async def try_out(self, names: Sequence[str], on_trial: Sequence[str]) -> dict[str, Unplayable]:
        """Start each bot on this machine, and give those `on_trial` a trial match as well.

        Gives the bots that fail, with what each did. The run's own workers may play meanwhile.
        """
        brief, failures = brief_for(self.admission, Machines()), dict[str, Unplayable]()
        # Not the run's own seed, or a bot would see a deal that it is going to play.
        brief = replace(brief, settings=replace(brief.settings, seed=MOST_SEED))
        launches = list(map(self.admission.launch, names))
        workers = min(brief.jobs, len(on_trial)) or bool(launches)

        async def try_share(first: int) -> None:
            absent, opens = await check_start_up(brief, launches[first::workers], on_trial)
            self.admission.oversight.check(opens)
            failures.update(absent)

        async with plain_nursery() as nursery:
            for first in range(workers):
                nursery.start_soon(try_share, first)
        return failures


async def _import_ratings() -> None:
    """Numpy is needed at the end, and loads at no cost while the workers start."""
    await trio.sleep(0.01)
    await trio.to_thread.run_sync(importlib.import_module, "tdarena.stats.ratings")
