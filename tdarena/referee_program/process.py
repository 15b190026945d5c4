"""A referee's process: one request at a time, each answered within a limit."""

import codecs
import contextlib
import os
import re
import select
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tdarena.core.settings import Limits
from tdarena.process.supervisor import supervised_with_input
from tdarena.referee_program.messages import VERSION, Facts, request
from tdarena.support.errors import GameError
from tdarena.support.text import one_line, printable

T = TypeVar("T")

#: In a copy, the list of its files. So they can be checked before any of them is run.
MANIFEST = "tdarena-files.json"
#: How the usual languages say that a file, a class or a module is not there.
_NOT_FOUND = re.compile(
    r"not ?found|no ?such ?file|NoClassDef|ENOENT|can(no|')t (find|open|load)", re.I
)
_MOST_REPLY_BYTES = 16 << 20
_KEPT_OUTPUT_BYTES = 4000
#: A wait counts for no more than this, so that a suspended run is not taken for a hung referee.
_SLICE_SECONDS = 0.25


class RefereeFailed(GameError):
    """The referee crashed, hung or wrote nonsense."""


class _Envelope(msgspec.Struct):
    id: int
    error: str | None = None


class RefereeProcess:
    """It starts at the first request, and ends when it fails or nothing refers to it any more."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self._command = command
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        self.limit_ms = Limits().game_ms
        #: Whoever talks to it holds this.
        self.lock = threading.Lock()
        #: The caller's mark for the position that it is in. A failure clears it.
        self.mark: object = None

    def start(self) -> Facts:
        self.close()
        pipe = subprocess.PIPE
        # In our session, where a worker never takes it for something that a bot left behind.
        self._process = process = subprocess.Popen(
            supervised_with_input(*self._command),
            cwd=self._folder,
            env={**os.environ, "PWD": str(self._folder)},
            stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, process_group=0,
        )  # fmt: skip
        self._end = weakref.finalize(self, _end, process)
        assert process.stdin and process.stdout and process.stderr  # noqa: PT018
        streams = (process.stdin, process.stdout, process.stderr)
        self._stdin, self._stdout, self._stderr = (stream.fileno() for stream in streams)
        for stream in streams:
            os.set_blocking(stream.fileno(), False)
        self._poller = select.poll()
        for source in (self._stdout, self._stderr):
            self._poller.register(source, select.POLLIN)
        self._last_id = -1
        self._unread, self._logged = bytearray(), b""
        # A limit that suits a move may not suit the start of a virtual machine.
        limit_ms = max(self.limit_ms, Limits().game_ms)
        return self._ask("hello", {"protocol": VERSION}, Facts, lambda _: None, limit_ms)

    def close(self) -> None:
        if self._process:
            self._end()
        self._process = self.mark = None

    def ask(
        self, kind: str, fields: dict[str, Any], reply: type[T], validate: Callable[[T], None]
    ) -> T:
        """Raises `RefereeFailed`, also if `validate` raises `ValueError`."""
        if not self._process:
            self.start()
        return self._ask(kind, fields, reply, validate, self.limit_ms)

    def _ask(
        self,
        kind: str,
        fields: dict[str, Any],
        reply: type[T],
        validate: Callable[[T], None],
        limit_ms: int,
    ) -> T:
        self._last_id += 1
        self._request = request(kind, self._last_id, fields)
        try:
            line = self._exchange(self._request + b"\n", limit_ms)
            try:
                return self._decode(line, reply, validate)
            except (ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
                raise self.failure(f"gave a reply that cannot be used: {error}.", line) from None
        except BaseException:
            self.close()  # or a late reply would be taken for the next one
            raise

    def _decode(self, line: bytes, reply: type[T], validate: Callable[[T], None]) -> T:
        if not line.startswith(b"{"):
            cure = "Standard output is for replies. Send all else to standard error."
            raise self.failure(f"wrote a line that is no JSON object. {cure}", line)
        envelope = msgspec.json.decode(line, type=_Envelope)
        if envelope.id != self._last_id:
            raise ValueError(f'its "id" is {envelope.id}, not {self._last_id}')
        if envelope.error:
            raise self.failure(f"gave up: {one_line(envelope.error, 500)}")
        decoded = msgspec.json.decode(line, type=reply)
        validate(decoded)
        return decoded

    def _exchange(self, unsent: bytes, limit_ms: int) -> bytes:
        left = limit_ms / 1000
        while True:
            if unsent:
                with contextlib.suppress(BlockingIOError, BrokenPipeError):
                    unsent = unsent[os.write(self._stdin, unsent) :]
            while (end := self._unread.find(b"\n")) >= 0:
                line = bytes(self._unread[:end]).removeprefix(codecs.BOM_UTF8).strip()
                del self._unread[: end + 1]
                if line:
                    return line
            if len(self._unread) > _MOST_REPLY_BYTES:
                raise self.failure(f"wrote a line of over {_MOST_REPLY_BYTES >> 20} MiB.")
            if left <= 0:
                raise self.failure(
                    f"did not answer within game_ms = {limit_ms}. End each reply with a newline, "
                    "and flush it. If it is only slow, raise that under [limits]."
                )
            began = time.monotonic()
            self._read(0.001 if unsent else min(left, _SLICE_SECONDS))
            left -= min(time.monotonic() - began, 2 * _SLICE_SECONDS)

    def _read(self, seconds: float) -> None:
        for source, _ in self._poller.poll(seconds * 1000):
            if source == self._stderr:
                self._read_log()
            elif data := os.read(source, 1 << 16):
                self._unread += data
            else:
                raise self.failure(self._how_it_ended())

    def _read_log(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._logged = (self._logged + os.read(self._stderr, 1 << 20))[-_KEPT_OUTPUT_BYTES:]

    def _how_it_ended(self) -> str:
        assert self._process
        status = self._process.wait()  # the supervisor holds the pipe, so it has ended too
        if status - 128 in set(signal.Signals):
            return f"was killed by signal {signal.Signals(status - 128).name}."
        cure = {
            0: " A referee reads lines in a loop until its input closes.",
            126: " Check that its program has the run bit (chmod +x).",
            127: " A program that it needs was not found.",
        }
        return f"exited with status {status}.{cure.get(status, '')}"

    def failure(self, what: str, reply: bytes = b"") -> RefereeFailed:
        """`what` follows "The referee"."""
        if self._process:
            self._read_log()
        lines = [f"The referee {what}", f"It was sent: {_shown(self._request)}"]
        if written := reply or bytes(self._unread[:2000]).strip():
            lines.append(f"It wrote: {_shown(written)}")
        if logged := self._logged.decode(errors="replace").strip().splitlines()[-20:]:
            lines += ["Its last output:", *(f"| {printable(line)}".rstrip() for line in logged)]
        if (self._folder / MANIFEST).exists() and _NOT_FOUND.search("\n".join([what, *logged])):
            lines.append(
                "A run plays a copy of the referee. If that lacks a file, such as a jar that a "
                'manifest names, list it as "files" in the reply to hello.'
            )
        return RefereeFailed("\n".join(lines))


def _shown(line: bytes) -> str:
    return one_line(line[:2000].decode(errors="replace"), 400)


def _end(process: subprocess.Popen[bytes]) -> None:
    """The supervisor ends the referee, and all that it started, once its input has closed."""
    with process:
        pass
