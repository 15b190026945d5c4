"""Running a bot's build, within a time limit and with bounded output."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

import trio

from tdarena.process.launch import full_disk
from tdarena.process.opens import FileWatch
from tdarena.process.sandbox import CAPTURED, Sandbox
from tdarena.process.sandbox.build_limits import BuildLimits
from tdarena.process.sandbox.probes import prove_toolchains
from tdarena.process.supervisor import supervised
from tdarena.support.errors import MachineError
from tdarena.support.problems import Problem
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import BuildFailed, Unplayable

_KEPT_BYTES = 32 << 10
#: How long to wait for the rest of the output, if something that escaped holds the pipe open.
_DRAIN_SECONDS = 1
_OUT_OF_RESOURCES = re.compile(
    "No space left on device|Disk quota exceeded|File size limit exceeded|File too large"
    "|Read-only file system|Input/output error|Cannot allocate memory|Too many open files"
    "|Killed signal terminated program"
)


class _BuildLog:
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


async def run_build(
    bot: Bot,
    limit_ms: int,
    sandbox: Sandbox | None,
    top: Path | None = None,
    watch: FileWatch | None = None,
) -> str:
    """Build `bot` in its folder, within the copy `top`, and give what the build said.

    Raises `BuildFailed` only for what is surely the bot's own fault.
    """
    output, status = _BuildLog(), None
    limits = sandbox and BuildLimits(sandbox, str(top or bot.folder))
    with _start(bot, sandbox, str(top or bot.folder), watch) as build:
        assert build.stdout
        async with trio.open_nursery() as nursery:
            nursery.start_soon(output.read, build.stdout.fileno())
            if limits:
                nursery.start_soon(limits.enforce, build)
            try:
                with trio.move_on_after(limit_ms / 1000):
                    status = await trio.to_thread.run_sync(build.wait, abandon_on_cancel=True)
            finally:
                _end(build)
            nursery.cancel_scope.deadline = trio.current_time() + _DRAIN_SECONDS
    if limits and (excess := limits.excess()):
        raise BuildFailed(bot.name, Problem.of("build", excess), log=str(output), place=bot.place)
    if status == 0:
        return str(output)
    if trouble := _machines_trouble(bot, status, str(output), sandbox):
        raise MachineError(
            f"The build of {bot.name} failed, but through the machine: {trouble}. Mend that and "
            f"run the command again.\n{str(output).rstrip()}".rstrip()
        )
    if sandbox:
        await trio.to_thread.run_sync(prove_toolchains, sandbox, bot.folder, bot.build)
    if status == 127:
        reason, cure = "its build needs a program that is not installed.", "Install it."
    elif status is None:
        reason = f"its build did not finish within build_ms = {limit_ms}."
        cure = "Raise it under [limits]."
    else:
        reason, cure = f"its build failed with status {status}.", ""
    failure = Unplayable if status == 127 else BuildFailed
    problem = Problem.of("build", reason, cure=cure)
    raise failure(bot.name, problem, log=str(output), place=bot.place)


def _machines_trouble(
    bot: Bot, status: int | None, said: str, sandbox: Sandbox | None
) -> str | None:
    if not os.path.isdir(bot.folder) and (sandbox or bot.is_trusted):
        return f"its folder {bot.folder} is gone"
    if full := full_disk(bot.folder, said):
        return full
    if sandbox and "bwrap: " in said:
        sandbox.check()
    # A stranger could say these words, or be killed on purpose, to stop the whole run.
    if sandbox or not bot.is_trusted:
        return None
    if found := _OUT_OF_RESOURCES.search(said):
        return f'it said "{found[0]}"'
    if status in (128 + signal.SIGKILL, 128 + signal.SIGXFSZ):
        return "it was killed, as happens when memory or space runs out"
    return None


def in_sandbox(command: Sequence[str], folder: str, top: str) -> tuple[str, ...]:
    """The sandbox starts a program at the `top` of a copy, which may be above the bot's folder."""
    if (home := os.path.relpath(folder, top)) == ".":
        return tuple(command)
    return ("/bin/sh", "-c", 'cd "$0" && exec "$@"', f"./{home}", *command)


def _start(
    bot: Bot, sandbox: Sandbox | None, top: str, watch: FileWatch | None
) -> subprocess.Popen[bytes]:
    command = bot.build
    if re.search(r"\bjavac .*-d classes\b", " ".join(command)):
        # JDK 8 does not make this folder. Not in the command, which is part of a fingerprint.
        command = ("/bin/sh", "-c", 'mkdir -p classes; exec "$@"', "build", *command)
    if sandbox:
        command = in_sandbox(command, bot.folder, top)
        return sandbox.start(command, folder=top, env=bot.env, build=True, **CAPTURED)
    # Through `env`, so that a bot's PYTHONHOME or PYTHONPATH cannot break the supervisor.
    variables = [f"{key}={value}" for key, value in {"PWD": bot.folder, **bot.env}.items()]
    shell = ("/usr/bin/env", "--", *variables, "/bin/sh", "-c", 'exec "$@"', "build")
    with watch.starting(bot.name) if watch else contextlib.nullcontext() as before_exec:
        return subprocess.Popen(
            supervised(*shell, *command),
            cwd=bot.folder,
            start_new_session=True,
            preexec_fn=before_exec,
            **{**CAPTURED, "stdin": subprocess.PIPE},
        )


def _end(build: subprocess.Popen[bytes]) -> None:
    """End all that it started: a supervisor does so when its input closes, a sandbox as it dies."""
    if build.stdin:
        build.stdin.close()
    else:
        build.kill()
