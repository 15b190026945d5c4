"""Bots that play outside a run, in this process."""

import contextlib
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

from msgspec.structs import replace

from tdarena.arena.pool import PlayerPool
from tdarena.config.tournament import Tournament
from tdarena.process import opens
from tdarena.runner.admission import Admission
from tdarena.runner.watcher import Watcher
from tdarena.support.nurseries import background
from tdarena.versions.copies import scratch_folder

PoolT = TypeVar("PoolT", bound=PlayerPool)


@contextlib.asynccontextmanager
async def open_pool(tournament: Tournament, kind: type[PoolT]) -> AsyncIterator[PoolT]:
    """A pool of the tournament's bots. No process of theirs outlives it."""
    with scratch_folder() as scratch, Admission(tournament, scratch, Watcher()) as admission:
        await admission.admit_field(admission.read_field())
        for error in admission.unplayable.values():
            raise error
        async with pool_of(admission, admission.programs, kind) as pool:
            yield pool


@contextlib.asynccontextmanager
async def pool_of(
    admission: Admission, names: Iterable[str], kind: type[PoolT], seed: int | None = None
) -> AsyncIterator[PoolT]:
    """A pool of some bots that are admitted. `seed` takes the place of the tournament's."""
    settings, builder = admission.tournament.settings, admission.builder
    settings = replace(settings, game=builder.game_spec, seed=seed or settings.seed)
    launches = {name: replace(admission.launch(name), watched=()) for name in names}
    pool = kind(settings, launches, builder.sandbox)
    try:
        async with background() as nursery:
            nursery.start_soon(pool.watch)
            yield pool
        await pool.close()
    finally:
        pool.kill_all()
        admission.oversight.check(opens.BOTS.take())
