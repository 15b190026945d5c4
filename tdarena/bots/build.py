"""Running a bot's build, within a time limit and with bounded output."""

import os
import subprocess

import trio

from tdarena.bots.bot import Bot, BuildFailed
from tdarena.process.sandbox import CAPTURED, Sandbox
from tdarena.process.supervisor import supervised

_KEPT_BYTES = 32 << 10
#: How long to wait for the rest of the output, if something that escaped holds the pipe open.
_DRAIN_SECONDS = 1


class _Output:
    """The start and the end of what a build says."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._total = 0

    async def read(self, pipe: int) -> None:
        async with trio.lowlevel.FdStream(os.dup(pipe)) as stream:
            async for data in stream:
                self._total += len(data)
                room = _KEPT_BYTES - len(self._head)
                self._head += data[:room]
                self._tail = (self._tail + data[room:])[-_KEPT_BYTES:]

    def __str__(self) -> str:
        gap = b"\n[...]\n" if self._total > len(self._head) + len(self._tail) else b""
        return (self._head + gap + self._tail).decode(errors="replace")


async def run_build(bot: Bot, limit_ms: int, sandbox: Sandbox | None) -> str:
    """Build `bot` in its folder and give what the build said. Raises `BuildFailed`."""
    output, status = _Output(), None
    with _start(bot, sandbox) as build:
        assert build.stdout
        async with trio.open_nursery() as nursery:
            nursery.start_soon(output.read, build.stdout.fileno())
            try:
                with trio.move_on_after(limit_ms / 1000):
                    status = await trio.to_thread.run_sync(build.wait, abandon_on_cancel=True)
            finally:
                _end(build)
            nursery.cancel_scope.deadline = trio.current_time() + _DRAIN_SECONDS
    if status == 0:
        return str(output)
    if status is None:
        reason = f"its build did not finish within build_ms = {limit_ms}. Raise it under [limits]."
    elif status == 127:
        reason = "its build needs a program that is not installed. Install it."
    else:
        reason = f"its build failed with status {status}."
    raise BuildFailed(bot.name, reason, log=str(output), place=bot.place)


def _start(bot: Bot, sandbox: Sandbox | None) -> subprocess.Popen[bytes]:
    if sandbox:
        return sandbox.start(bot.build, folder=bot.folder, env=bot.env, build=True, **CAPTURED)
    # Through `env`, so that a bot's PYTHONHOME or PYTHONPATH cannot break the supervisor.
    variables = [f"{key}={value}" for key, value in {"PWD": bot.folder, **bot.env}.items()]
    return subprocess.Popen(
        supervised(
            "/usr/bin/env", "--", *variables, "/bin/sh", "-c", 'exec "$@"', "build", *bot.build
        ),
        cwd=bot.folder,
        start_new_session=True,
        **{**CAPTURED, "stdin": subprocess.PIPE},
    )


def _end(build: subprocess.Popen[bytes]) -> None:
    """End all that it started: a supervisor does so when its input closes, a sandbox as it dies."""
    if build.stdin:
        build.stdin.close()
    else:
        build.kill()
