"""Bots that play outside a run, in this process."""

import contextlib
from collections.abc import AsyncIterator
from typing import TypeVar

import trio
from msgspec.structs import replace

from tdarena.arena.pool import PlayerPool
from tdarena.config.tournament import Tournament
from tdarena.runner.entrants import Entrants, scratch_folder

Pool = TypeVar("Pool", bound=PlayerPool)


@contextlib.asynccontextmanager
async def open_pool(tournament: Tournament, kind: type[Pool]) -> AsyncIterator[Pool]:
    """A pool of the tournament's bots, built and watched. No process of theirs outlives it."""
    with scratch_folder() as scratch, contextlib.ExitStack() as stack:
        entrants = stack.enter_context(Entrants(tournament, scratch / "run"))
        builder = await entrants.prepare(tournament.settings.game, 1)
        launches = {}
        for entrant in entrants.ready:
            stack.callback(entrant.leave)
            launches[entrant.name] = replace(entrant.launch(builder), watched=())
        pool = kind(tournament.settings, launches, builder.sandbox)
        stack.callback(pool.kill_all)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(pool.watch)
                yield pool
                nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            raise group.exceptions[0] from None
        await pool.close()
