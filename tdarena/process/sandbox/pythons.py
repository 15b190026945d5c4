"""Pythons in the sandbox: those that the organiser offers, our own, and the SDK."""

import functools
import itertools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

import tdarena
from tdarena.process.launch import python_command
from tdarena.process.sandbox.bubblewrap import Sandbox
from tdarena.process.sandbox.mounts import links_to
from tdarena.support.errors import MachineError

_IMPORTS_SDK = re.compile(rb"^[ \t]*(from|import) tdarena\b", re.MULTILINE)
_PACKAGES = (tdarena.__path__[0], msgspec.__path__[0])


class Support(NamedTuple):
    """What a bot is given beyond what every bot has."""

    env: dict[str, str]
    needs: tuple[str, ...]

    def under(self, own: dict[str, str]) -> dict[str, str]:
        """With a bot's own variables laid over these."""
        paths = [env["PYTHONPATH"] for env in (own, self.env) if "PYTHONPATH" in env]
        return self.env | own | ({"PYTHONPATH": ":".join(paths)} if paths else {})


def is_python(folder: str) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in ("pyvenv.cfg", "bin/python3"))


def base_pythons(folders: Sequence[str]) -> Iterator[str]:
    """For each virtual environment, the Python that it was made from and the links to that."""
    for folder in map(Path, folders):
        python, settings = folder / "bin" / "python3", folder / "pyvenv.cfg"
        if not (settings.is_file() and python.exists()):
            continue
        home = re.search(r"^home *= *(/.*?)\s*$", settings.read_text(errors="replace"), re.M)
        # Its program may be a copy, and then only its settings say where it came from.
        for program in [python, *([Path(home[1], "python3")] if home else [])]:
            prefix = program.resolve().parent.parent
            if program.exists() and prefix != folder.resolve() and not _is_home(prefix):
                yield str(prefix)
                for link in links_to(str(program)):
                    if Path(link).resolve().is_relative_to(prefix):
                        yield link


def _is_home(folder: Path) -> bool:
    return Path.home().resolve().is_relative_to(folder)


def own_python() -> tuple[str, ...]:
    """What must be shown for this Python to run tdarena."""
    packages = os.path.dirname(msgspec.__path__[0])
    paths = (sys.executable, sys.prefix, sys.base_prefix, packages, *_PACKAGES)
    return tuple({path: None for path in (*paths, *base_pythons([sys.prefix])) if path.strip("/")})


@functools.lru_cache(16)
def prove_own_python(sandbox: Sandbox, needs: tuple[str, ...]) -> None:
    """Raise `MachineError` unless the built-in bots can run."""
    command = python_command("tdarena.builtin.main")
    importing = [*command[:-1], command[-1].rpartition(";")[0]]
    if failure := sandbox.failure_of(importing, needs=needs):
        raise MachineError(
            f"The sandbox cannot run {sys.executable} ({failure}), which the built-in bots need. "
            "Make that Python and its packages readable by all, or offer the folder that it "
            "lacks with [sandbox] read."
        )


def prove_offered(sandbox: Sandbox) -> None:
    """Raise `MachineError` unless each offered Python starts, and as itself."""
    check = "import json, os, sys; assert os.path.samefile(sys.prefix, sys.argv[1]), sys.prefix"
    for folder in sandbox.pythons:
        is_environment = os.path.exists(f"{folder}/pyvenv.cfg")
        command = [f"{folder}/bin/python3", "-c", check if is_environment else "import json"]
        if failure := sandbox.failure_of([*command, folder]):
            raise MachineError(
                f"The Python in {folder} cannot run in the sandbox ({failure}), so no bot was "
                "run. Make it again, readable by all, or add the folder that it lacks to "
                "[sandbox] read."
            )


def sdk_support(sandbox: Sandbox, folder: str, own: tuple[str, ...]) -> Support:
    """What lets the bot in `folder` import the SDK, if it does. `own` is what our Python needs."""
    return _sdk_support(sandbox, own) if _imports_sdk(folder) else Support({}, ())


def _imports_sdk(folder: str) -> bool:
    for parent, folders, files in itertools.islice(os.walk(folder), 200):
        if "pyvenv.cfg" in files:
            folders.clear()
        for path in (Path(parent, name) for name in files):
            if path.suffix in (".py", "") and path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    if _IMPORTS_SDK.search(file.read(1 << 16)):
                        return True
    return False


@functools.lru_cache(16)
def _sdk_support(sandbox: Sandbox, own: tuple[str, ...]) -> Support:
    lent = {"PYTHONPATH": ":".join(dict.fromkeys(map(os.path.dirname, _PACKAGES)))}
    ours = Support({**lent, "PATH": f"{os.path.dirname(sys.executable)}:{sandbox.path}"}, own)
    # An offered Python comes first, since the bot may need its libraries too.
    offered = [Support({}, _PACKAGES), Support(lent, _PACKAGES)] if sandbox.pythons else []
    for support in (*offered, ours):
        failure = sandbox.failure_of(["python3", "-c", "import tdarena.sdk"], *support)
        if not failure:
            return support
    raise MachineError(
        f"No Python in the sandbox can import the SDK ({failure}), which a bot needs. Install "
        "tdarena in a virtual environment, and offer that with [sandbox] read."
    )
