"""One bot's process. It alone reads and writes the pipes; its codec says what the bytes mean."""

import contextlib
import fcntl
import io
import os
import select
import signal
import subprocess
import termios
import time
from time import monotonic_ns
from typing import Any, cast

import trio

from tdarena.arena.deal_set import DealSet
from tdarena.arena.faults import BotFault, BrokenProtocol
from tdarena.arena.output import Output
from tdarena.arena.spawn import spawn, tree_of
from tdarena.core.settings import Limits
from tdarena.process.launch import Launch
from tdarena.process.orphans import kill_tagged
from tdarena.process.sandbox import Sandbox
from tdarena.process.tree import send_signal
from tdarena.protocols.codec import Codec, Reply
from tdarena.protocols.lines import ProtocolError
from tdarena.protocols.messages import Answer

_PIPE_SIZE = 65536
_SHORT_REPLY = 448  # small enough for Python's fast allocator
#: A plain poll is far cheaper than a trip through trio, and this long holds up no other task. It
#: outlasts the usual tick: a shorter one resets a timer, which is slow in a virtual machine.
POLL_MS = 5
#: With less time for a move than this, the clock must look at the bot sooner.
_AMPLE_US = 8 * POLL_MS * 1000
_CPU_FRESH_NS = 500_000  # reading a CPU clock before each of a run of instant moves costs 5%


class BotProcess:
    """No method blocks for more than a few milliseconds. Those that judge raise `BotFault`."""

    def __init__(
        self,
        launch: Launch,
        params: dict[str, Any],
        codec: type[Codec],
        limits: Limits,
        sandbox: Sandbox | None,
        tag: str | None,
    ) -> None:
        self.launch = launch
        #: Those that it is greeted with.
        self.params = params
        self.limits = limits
        self.output = Output()
        self.codec = codec(self.output.add)
        self._tag = tag
        self._popen = spawn(launch, sandbox, limits.memory_mb, tag)
        self.tree = tree_of(self._popen.pid)
        streams = (self._popen.stdin, self._popen.stdout, self._popen.stderr)
        self._stdin, self._stdout, self._stderr = cast("tuple[io.FileIO, ...]", streams)
        self._poller = select.poll()
        for stream in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(stream.fileno(), False)
        for stream in (self._stdout, self._stderr):
            self._poller.register(stream, select.POLLIN)
        #: Not yet written: a `start` that waits for its `act`, or what the pipe had no room for.
        self._outbox = b""
        #: What `ask` read but could not judge.
        self._inbox = b""
        self.asked_at = self._cpu_read_at = monotonic_ns()
        self._cpu_read = 0
        self.took_us = 0
        #: Set when a pipe was found full, since the bot then waited for us.
        self.was_blocked = False
        self.closed_stream: str | None = None
        #: A fault that was found while the bot was not being asked.
        self.pending_fault: BotFault | None = None
        #: The match and seat that its output belongs to.
        self.place = (0, 0)
        #: The deals that it has been dealt into, where it may not meet one twice.
        self.deals = DealSet()
        #: The bytes that it held at the last look, and in the sandbox after its first match.
        self.resident = self.first_resident = 0
        self.has_replied = self.is_awaited = self.is_suspended = False
        self.cpu_inspected = -1
        self._cpu_reported = 0

    def queue(self, data: bytes) -> None:
        """Have `data` sent with the next request, or by `flush`."""
        self._outbox += data

    @property
    def has_unsent(self) -> bool:
        return bool(self._outbox)

    def request(self, data: bytes) -> None:
        """Start the clock on a request whose reply `read_reply` is to give."""
        self._outbox += data
        self._cpu_read = self.tree.cpu_ns()
        self.asked_at = self._cpu_read_at = monotonic_ns()

    def ask(self, line: bytes | bytearray, limit_us: int) -> Answer | None:
        """Ask for a move, and give the answer if a plain one comes at once.

        This is the hot path. On None, `read_reply` carries on from where it stopped.
        """
        self.asked_at = asked_at = monotonic_ns()
        if asked_at - self._cpu_read_at > _CPU_FRESH_NS:
            self._cpu_read, self._cpu_read_at = self.tree.cpu_ns(), asked_at
        if self._outbox:
            line, self._outbox = self._outbox + line, b""
        try:
            sent = self._stdin.write(line)
        except BrokenPipeError:
            sent = None
        if sent != len(line):
            self._outbox = bytes(line[sent or 0 :])
            return None
        # On a shared core the write has usually let the bot run and answer already.
        data = self._stdout.read(_SHORT_REPLY)
        if data is None:
            self._poller.poll(POLL_MS if limit_us >= _AMPLE_US else 1)
            data = self._stdout.read(_SHORT_REPLY)
        if not data:
            return None
        self.took_us = took_us = (monotonic_ns() - asked_at) // 1000
        if took_us <= limit_us and (answer := self.codec.quick_answer(data)) is not None:
            return answer
        self._inbox = data
        return None

    @property
    def cpu_before(self) -> int:
        """Its CPU time when it was asked, with any doubt in its favour."""
        return self._cpu_read + self.asked_at - self._cpu_read_at

    def read_reply(self) -> Reply | None:
        """Move bytes along all three pipes, and give the awaited reply if it has come."""
        self.flush()
        self.drain_stderr()
        read = self._read(self._stdout)
        if read == b"":
            self.closed_stream = self.closed_stream or "output"
        data, self._inbox = self._inbox + (read or b""), b""
        try:
            if self._outbox:  # until the whole request has gone, nothing can be its answer
                self.codec.receive_early(data)
                return None
            return self.codec.receive(data)
        except ProtocolError as error:
            raise BrokenProtocol(error.kind, error.detail, error.hint) from None

    def flush(self) -> None:
        if self._outbox and not self._stdin.closed:
            try:
                sent = self._stdin.write(self._outbox) or 0
            except BrokenPipeError:
                self.closed_stream = self.closed_stream or "input"
                return
            self._outbox = self._outbox[sent:]
            self.was_blocked |= bool(sent and self._outbox)

    async def deliver(self, seconds: float) -> None:
        """Send what is queued, and wait for the bot to begin to read it."""
        size, began = len(self._outbox), time.monotonic()
        self.flush()
        while self.unread() == size > 0 and self.status is None:
            if (waited := time.monotonic() - began) > seconds:
                return
            if waited < 0.002:
                time.sleep(0.00002)  # trio's shortest sleep is a millisecond
            else:
                await trio.sleep(0.001)

    def drain_stderr(self) -> None:
        if self._stderr.closed:
            return
        if data := self._read(self._stderr):
            self.output.add_error(data)
        elif data is not None:
            self._poller.unregister(self._stderr)
            self._stderr.close()

    def drain(self) -> None:
        """Log all that is waiting, when no reply is awaited any more."""
        if self.codec.lines.pending:
            self.output.add(self.codec.lines.pending[:_PIPE_SIZE].rstrip(b"\n") + b"\n")
            self.codec.lines.pending = b""
        if data := self._read(self._stdout):
            self.output.add(data)
        self.drain_stderr()

    def _read(self, stream: io.FileIO) -> bytes | None:
        data: bytes | None = stream.read(_PIPE_SIZE)
        self.was_blocked |= len(data or b"") >= _PIPE_SIZE // 2
        return data

    def has_output(self, wait_ms: int = 0) -> bool:
        return bool(self._poller.poll(wait_ms))

    async def until_ready(self, seconds: float) -> None:
        """Wait until a pipe can move, for at most `seconds`."""
        waits = [(trio.lowlevel.wait_readable, self._stdout)]
        if not self._stderr.closed:
            waits.append((trio.lowlevel.wait_readable, self._stderr))
        if self._outbox:
            waits.append((trio.lowlevel.wait_writable, self._stdin))

        async def wake(wait: Any, stream: io.FileIO) -> None:
            await wait(stream)
            nursery.cancel_scope.cancel()

        with trio.move_on_after(max(0, seconds)):
            async with trio.open_nursery() as nursery:
                for wait, stream in waits:
                    nursery.start_soon(wake, wait, stream)

    def unread(self) -> int:
        """How many of the bytes sent to it the bot has not read, where the system tells."""
        try:
            waiting = fcntl.ioctl(self._stdin, termios.FIONREAD, b"\0\0\0\0")
        except OSError:
            return len(self._outbox)
        return len(self._outbox) + memoryview(waiting).cast("i")[0]

    @property
    def status(self) -> int | None:
        """Its exit status, or None while it runs. It stays unreaped, so its id stays its own."""
        if self._popen.returncode is not None or not hasattr(os, "waitid"):
            return self._popen.poll()
        ended = os.waitid(os.P_PID, self._popen.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None:
            return None
        return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status

    async def until_exit(self, seconds: float) -> int | None:
        """Wait for it to exit, logging what it writes."""
        pause = 0.0005
        with trio.move_on_after(seconds):
            while self.status is None:
                self.drain()
                await trio.sleep(pause)
                pause = min(pause * 1.3, 0.02)
        self.drain()
        return self.status

    async def close_input(self) -> int | None:
        """Ask it to exit, and give it a moment to. Gives its status if it has."""
        self.resume()
        self._outbox += self.codec.quit()
        with trio.move_on_after(1):
            while self._outbox and not self.closed_stream:
                self.flush()
                self.drain()
                await trio.sleep(0.001)
        self._stdin.close()
        return await self.until_exit(self.codec.exit_seconds)

    def new_cpu_us(self) -> int:
        """The CPU time that it has used since the last call."""
        total = (self.tree.cpu_ns() + self.tree.reaped_ns) // 1000
        new = max(0, total - self._cpu_reported)
        self._cpu_reported += new
        return new

    def suspend(self) -> None:
        self.is_suspended = True
        send_signal(self.tree.members, signal.SIGSTOP)

    def resume(self) -> None:
        if self.is_suspended:
            self.is_suspended = False
            send_signal(self.tree.members, signal.SIGCONT)

    def kill(self) -> None:
        """Kill it and close its pipes. With no tag, `sweep` must then find its orphans."""
        self.tree.kill()
        if self._tag:
            kill_tagged(self._tag)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._popen.wait(5)
        self.drain()
        for stream in (self._stdin, self._stdout, self._stderr):
            stream.close()
