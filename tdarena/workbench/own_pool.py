"""Bots that play outside a run, in this process."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from tdarena.arena.pool import PlayerPool
from tdarena.build.program import Builder, Entrant
from tdarena.config.tournament import Tournament
from tdarena.core.settings import Settings
from tdarena.runner.admission import Entrants, scratch_folder
from tdarena.support.nurseries import background

Pool = TypeVar("Pool", bound=PlayerPool)


@contextlib.asynccontextmanager
async def open_pool(tournament: Tournament, kind: type[Pool]) -> AsyncIterator[Pool]:
    """A pool of the tournament's bots, built and watched. No process of theirs outlives it."""
    with scratch_folder() as scratch, contextlib.ExitStack() as stack:
        entrants = stack.enter_context(Entrants(tournament, scratch / "run"))
        builder = await entrants.prepare(tournament.settings.game, 1)
        for error in entrants.unplayable:
            raise error
        stack.callback(entrants.leave)
        async with watched_pool(entrants.ready, tournament.settings, builder, kind) as pool:
            yield pool


@contextlib.asynccontextmanager
async def watched_pool(
    built: Sequence[Entrant], settings: Settings, builder: Builder, kind: type[Pool]
) -> AsyncIterator[Pool]:
    with contextlib.ExitStack() as stack:
        launches = {it.name: replace(it.launch(builder), watched=()) for it in built}
        pool = kind(settings, launches, builder.sandbox)
        stack.callback(pool.kill_all)
        async with background() as nursery:
            nursery.start_soon(pool.watch)
            yield pool
        await pool.close()
