"""What the benchmarks of the whole command share."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tdarena.store.run import Run

PROGRAMS = Path(__file__).absolute().parent / "programs"
ROOT = PROGRAMS.parent.parent
TDARENA = str(Path(sys.executable).with_name("tdarena"))

# An installed package has its bytecode, so let a checkout have it too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@contextlib.contextmanager
def workplace() -> Iterator[Path]:
    """A scratch folder on the checkout's disk, as the current one."""
    folder = Path(tempfile.mkdtemp(prefix="bench-", dir=ROOT / "results"))
    try:
        with contextlib.chdir(folder):
            yield folder
    finally:
        shutil.rmtree(folder)


def compiled(name: str) -> str:
    if not shutil.which("cc"):
        sys.exit("This benchmark needs a C compiler, as cc.")
    Path(name).mkdir()
    subprocess.run(["cc", "-O2", "-o", f"{name}/{name}", PROGRAMS / f"{name}.c"], check=True)
    return str(Path(name, name).absolute())


def output(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds(*command: object) -> float:
    began = time.perf_counter()
    output(*command)
    return time.perf_counter() - began


def match(game: str, bots: list[str], deals: int, *options: object, out: str = "run") -> list[str]:
    """The command for a new run in `out`."""
    shutil.rmtree(out, ignore_errors=True)
    words = [TDARENA, "match", game, *bots, "--deals", deals, "--seed", 1, "--out", out, *options]
    return [str(word) for word in words]


def decisions(out: str = "run") -> int:
    """The moves that bots were asked for, in a run that had no fault."""
    with Run(Path(out)) as run:
        if any(run.faulted_outcomes()):
            sys.exit(output(TDARENA, "standings", out))
        return sum(effort.asked for outcome in run.outcomes() for effort in outcome.efforts)


def extracted(commit: str) -> Path:
    folder = Path(commit).absolute()
    folder.mkdir()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit, "tdarena"])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder
