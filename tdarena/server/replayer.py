"""The server's end of the process that makes an entrant's replays, inputs and logs.

A replay runs the game's own code, which may be slow or may hang. In the server's process it would
hold up every upload.
"""

import socket
import subprocess
import threading
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec
from msgspec import Struct

from tdarena.process.launch import python_command
from tdarena.server import bounds
from tdarena.server.errors import HttpError
from tdarena.support.errors import MachineError

#: It loads each spar's copy of the game, so it is replaced after this many requests.
_REQUESTS_IN_A_LIFE = 500


class SeatOfMatch(Struct, frozen=True):
    entrant: str
    #: None for a match of the ladder.
    spar: str | None
    match: int
    seat: int


class ReplayWanted(Struct, tag=True):
    of: SeatOfMatch
    #: Where the page is served.
    path: str


class InputWanted(Struct, tag=True):
    of: SeatOfMatch


class ViewerWanted(Struct, tag=True):
    season: int


class VersionsLogWanted(Struct, tag=True):
    entrant: str
    version: int


class SparsLogWanted(Struct, tag=True):
    entrant: str
    spar: str


Wanted = ReplayWanted | InputWanted | ViewerWanted | VersionsLogWanted | SparsLogWanted


class Made(Struct):
    body: bytes = b""
    #: Why there is none: for the entrant, or else for the organiser alone.
    not_found: str = ""
    failure: str = ""


class Replayer:
    """Its process is started when it is first needed, and ends when the server does."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._requests = 0

    def make(self, wanted: Wanted) -> bytes:
        with self._lock:
            if self._running and self._running[0].poll() is not None:
                self.stop()
            _, pipe = self._running = self._running or self._start()
            self._requests += 1
            try:
                pipe.send_bytes(msgspec.msgpack.encode(wanted))
                if not pipe.poll(bounds.REPLAY_SECONDS):
                    raise TimeoutError
                made = msgspec.msgpack.decode(pipe.recv_bytes(), type=Made)
            except (OSError, EOFError):
                self.stop()
                raise MachineError(
                    "The process that makes replays died, or took too long."
                ) from None
            if self._requests % _REQUESTS_IN_A_LIFE == 0:
                self.stop()
        if made.not_found:
            raise HttpError(404, made.not_found)
        if made.failure:
            raise MachineError(made.failure)
        return made.body

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            command = python_command("tdarena.server.replayer_main", str(self._folder))
            process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
            )
            return process, Connection(ours.detach())

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            process, pipe = running
            process.kill()
            process.wait()
            pipe.close()
