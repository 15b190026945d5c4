"""Running a command in the tests' own process, which saves starting Python and importing."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from unittest import mock

import pytest

from tdarena import cli
from tests.fork_server import worker_command

_STREAMS = (("stdin", "r"), ("stdout", "w"), ("stderr", "w"))


def run_in_process(words, cwd, env, input, timeout):
    """As `subprocess.run` would. What the command's workers print is caught too."""
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile("w+", 1, "utf-8")) for _ in _STREAMS]
        print(input, end="", file=files[0], flush=True)
        files[0].seek(0)
        with (
            contextlib.chdir(cwd),
            mock.patch.dict(os.environ, env, clear=True),
            mock.patch.object(tempfile, "tempdir", None),
            mock.patch("tdarena.runner.pools.fork_server.python_command", worker_command),
            _standard_streams(files),
            _time_limit(timeout),
        ):
            code = cli.run(words)
        for file in files:
            file.seek(0)
        return subprocess.CompletedProcess(words, code, files[1].read(), files[2].read())


@contextlib.contextmanager
def _standard_streams(files):
    with contextlib.ExitStack() as stack:
        for number, (file, (name, mode)) in enumerate(zip(files, _STREAMS, strict=True)):
            saved = os.dup(number)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, number)
            os.dup2(file.fileno(), number)
            errors = "strict" if mode == "r" else "backslashreplace"
            stream = stack.enter_context(open(number, mode, 1, "utf-8", errors, closefd=False))
            stack.enter_context(mock.patch.object(sys, name, stream))
        yield


@contextlib.contextmanager
def _time_limit(seconds):
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the command never ended"))
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
