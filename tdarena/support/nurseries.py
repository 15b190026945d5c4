"""Trio nurseries whose errors reach the caller as they are, and not in a group."""

import contextlib
from collections.abc import AsyncIterator

import trio


@contextlib.asynccontextmanager
async def plain_nursery() -> AsyncIterator[trio.Nursery]:
    """The block waits for its tasks. The first error cancels them all, and is raised."""
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
        return
    except BaseExceptionGroup as group:
        first: BaseException = group.split(trio.Cancelled)[1] or group
    while isinstance(first, BaseExceptionGroup):
        first = first.exceptions[0]
    raise first


@contextlib.asynccontextmanager
async def background() -> AsyncIterator[trio.Nursery]:
    """A `plain_nursery` whose tasks are cancelled when the block ends."""
    async with plain_nursery() as nursery:
        yield nursery
        nursery.cancel_scope.cancel()
