"""Trying a toolchain in the sandbox, so that no bot is blamed for a failure of ours."""

import functools
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from tdarena.core.settings import SANDBOX_MEMORY_MB
from tdarena.process.sandbox.bubblewrap import Sandbox
from tdarena.process.toolchains import (
    TOOLCHAINS,
    java_memory,
    works_unconfined,
)
from tdarena.support.errors import MachineError

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
#: Make calls these without their being named.
_IMPLICIT = ("cc", "c++")


def prove_toolchains(sandbox: Sandbox, folder: str, command: Sequence[str]) -> None:
    """Raise `MachineError` if a toolchain that `command` uses is installed, but fails inside."""
    for name in sorted(_programs_named(Path(folder), command) & TOOLCHAINS.keys()):
        if failure := toolchain_failure(sandbox, name):
            raise MachineError(
                f"The sandbox cannot run {name} ({failure}). That is no bot's fault, so nothing "
                f'more was played. {cure_for(name)} "tdarena doctor" tries every toolchain.'
            )


def cure_for(name: str) -> str:
    return (
        f"Put the real {name} first on the PATH, readable by all, and offer any other folder "
        "that it needs with [sandbox] read."
    )


@functools.lru_cache(256)
def toolchain_failure(sandbox: Sandbox, name: str) -> str | None:
    """Why a toolchain fails in the sandbox. None if it works, or is not installed at all."""
    if not shutil.which(name, path=sandbox.path):
        is_outside = works_unconfined(name)
        return f"{shutil.which(name)} lies outside it" if is_outside else None
    toolchain = TOOLCHAINS[name]
    env = {} if toolchain.builds else java_memory(SANDBOX_MEMORY_MB)
    return sandbox.failure_of(["sh", "-ec", toolchain.probe], env, build=toolchain.builds)


def _programs_named(folder: Path, command: Sequence[str]) -> set[str]:
    """The words of a command, and of the scripts and makefile that it runs."""
    words = _words(" ".join(command))
    scripts = [folder / word for word in " ".join(command).split()[:20]]
    if "make" in words:
        words.update(_IMPLICIT)
        scripts += [folder / name for name in _MAKEFILES]
    for script in scripts:
        if not (os.path.isfile(script) and script.resolve().is_relative_to(folder.resolve())):
            continue
        with script.open("rb") as file:
            text = file.read(1 << 16).decode(errors="replace")
        shebang = text.partition("\n")[0] if text.startswith("#!") else ""
        is_shell = script.suffix == ".sh" or script.name in _MAKEFILES or shebang.endswith("sh")
        words |= _words(text if is_shell else shebang)
    return words


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w+.-]+", text))
