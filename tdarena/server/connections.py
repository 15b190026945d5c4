"""uvicorn in a thread of its own, with a bound on how long a connection may hold its place."""

import asyncio
import contextlib
import logging
import os
import resource
import socket
import threading
import time
from collections.abc import Iterator

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from tdarena.server import bounds
from tdarena.server.address import AddressOptions
from tdarena.support.errors import MachineError

_LAST_REQUESTS_SECONDS = 3


class TimedProtocol(H11Protocol):
    """uvicorn would wait for ever for headers, for a reader, or for the end of a refused body."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle_since = time.monotonic()
        self._unsent = 0
        self._timer = self.loop.call_later(bounds.HEADER_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._idle_since = time.monotonic()
        super().on_response_complete()

    def _check(self) -> None:
        before, self._unsent = self._unsent, self.transport.get_write_buffer_size()
        if self._unsent or (self.cycle and not self.cycle.response_complete):
            is_stuck, seconds = 0 < self._unsent == before, float(bounds.SILENT_SECONDS)
        else:
            seconds = self._idle_since + bounds.HEADER_SECONDS - time.monotonic()
            is_stuck = seconds <= 0
        if is_stuck:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(seconds, self._check)


@contextlib.contextmanager
def answering(app: ASGIApp, listener: socket.socket, options: AddressOptions) -> Iterator[None]:
    """Outside the main thread, uvicorn sets no signal handler."""
    _allow_files(3 * bounds.CONNECTIONS)
    config = uvicorn.Config(
        app,
        loop="asyncio",
        http=TimedProtocol,
        ws="none",
        log_config=None,
        log_level=logging.CRITICAL,
        access_log=False,  # an invitation is part of its link's path
        proxy_headers=False,
        server_header=False,
        limit_concurrency=bounds.CONNECTIONS,
        timeout_keep_alive=bounds.HEADER_SECONDS,
        timeout_graceful_shutdown=_LAST_REQUESTS_SECONDS,
        h11_max_incomplete_event_size=bounds.HEADER_BYTES,
        ssl_certfile=options.cert and os.fspath(options.cert),
        ssl_keyfile=options.key and os.fspath(options.key),
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise MachineError("The web server did not start. Its error is above.")
            time.sleep(0.01)
        yield
    finally:
        server.should_exit = True
        thread.join(_LAST_REQUESTS_SECONDS + 2)


def _allow_files(count: int) -> None:
    """An upload holds a socket and a file, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
