"""Running a bot's build, within a time limit and with bounded output."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time

from tdarena.bots.bot import Bot, BuildFailed
from tdarena.process.sandbox import CAPTURED, Sandbox

_KEPT_BYTES = 32 << 10
#: Runs its arguments, and kills their process group when our end of the pipe closes. So a build
#: does not outlive a runner that is killed.
_TETHERED = 'exec 3<&0 </dev/null; ({ read -r _ <&3; kill -s KILL 0; } >&- 2>&- &); exec "$@" 3<&-'


def run_build(bot: Bot, limit_ms: int, sandbox: Sandbox | None, stop: threading.Event) -> str:
    """Build `bot` in its folder and give what the build said. Raises `BuildFailed`."""
    if sandbox:
        build = sandbox.start(bot.build, folder=bot.folder, env=bot.env, build=True, **CAPTURED)
    else:
        build = subprocess.Popen(
            ["/bin/sh", "-c", _TETHERED, "build", *bot.build],
            cwd=bot.folder,
            env={**os.environ, "PWD": bot.folder, **bot.env},
            start_new_session=True,
            **{**CAPTURED, "stdin": subprocess.PIPE},
        )
    with build:
        try:
            said = _listen(build, time.monotonic() + limit_ms / 1000, stop)
            status = build.poll()
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(build.pid, signal.SIGKILL)
    if status == 0:
        return said
    if status is None:
        reason = f"its build did not finish within build_ms = {limit_ms}. Raise it under [limits]."
    elif status == 127:
        reason = "its build needs a program that is not installed. Install it."
    else:
        reason = f"its build failed with status {status}."
    raise BuildFailed(bot.name, reason, log=said, place=bot.place)


def _listen(build: subprocess.Popen[bytes], deadline: float, stop: threading.Event) -> str:
    """The start and the end of its output, until it exits: a child may keep the pipe open."""
    assert build.stdout
    poller = select.poll()
    poller.register(build.stdout, select.POLLIN)
    head = tail = b""
    total = 0
    while time.monotonic() < deadline and not stop.is_set():
        has_exited = build.poll() is not None
        if poller.poll(0 if has_exited else 50):
            data = os.read(build.stdout.fileno(), 65536)
            total += len(data)
            room = _KEPT_BYTES - len(head)
            head, tail = head + data[:room], (tail + data[room:])[-_KEPT_BYTES:]
            if not data:
                time.sleep(0.002)
        if has_exited:
            break
    gap = b"\n[...]\n" if total > len(head) + len(tail) else b""
    return (head + gap + tail).decode(errors="replace")
