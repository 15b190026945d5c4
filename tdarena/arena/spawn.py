"""Starting a bot's program, in a session of its own and with a pipe on each stream."""

import contextlib
import errno
import os
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

from tdarena.arena import faults
from tdarena.process import opens
from tdarena.process.launch import Launch
from tdarena.process.orphans import TAG_VARIABLE, bot_preexec
from tdarena.process.sandbox import Sandbox
from tdarena.process.toolchains import java_memory
from tdarena.process.tree import HAS_PROC, ProcessTree

_BOTS_OWN_ERRORS = ("ENOENT", "EACCES", "ENOEXEC", "E2BIG", "ENOTDIR", "ELOOP", "EISDIR", "ELIBBAD")


def tree_of(root: int) -> ProcessTree:
    if HAS_PROC:
        return ProcessTree(root)
    from tdarena.process.portable import PortableTree

    return PortableTree(root)


def spawn(
    launch: Launch, sandbox: Sandbox | None, memory: int | None, tag: str | None
) -> subprocess.Popen[bytes]:
    """`tag` is for `kill_tagged`. The sandbox needs none, since nothing can leave it."""
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    pipes["bufsize"] = 0
    env = launch.env
    if memory:
        env = {**java_memory(memory), **env}
    if sandbox:
        return sandbox.start(
            launch.argv, folder=launch.folder, env=env, needs=launch.needs, **pipes
        )
    # Inherited, it would hide a missing flush until the bot meets another machine.
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    if tag:
        inherited[TAG_VARIABLE] = tag
    try:
        with _before_exec(launch) as before_exec:
            # Not trio's open_process: the death signal would follow its thread, which soon retires.
            return subprocess.Popen(
                launch.argv,
                cwd=launch.folder,
                env={**inherited, "PWD": launch.folder or os.getcwd(), **env},
                start_new_session=True,
                preexec_fn=before_exec,
                **pipes,
            )
    except OSError as error:
        if errno.errorcode.get(error.errno or 0) not in _BOTS_OWN_ERRORS:
            raise
        raise faults.unstartable(error) from None


@contextlib.contextmanager
def _before_exec(launch: Launch) -> Iterator[Callable[[], object]]:
    adopt = bot_preexec()
    if not launch.reports_opens:
        yield adopt
        return
    with opens.BOTS.starting(launch.name) as watch:

        def adopt_and_watch() -> None:
            adopt()
            watch()

        yield adopt_and_watch
