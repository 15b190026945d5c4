"""What works on this machine, and the cure for what does not."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from tdarena.process.cores import usable_cores
from tdarena.process.sandbox import Sandbox, open_sandbox
from tdarena.process.sandbox.probes import cure_for, toolchain_failure
from tdarena.process.sandbox.unavailable import SandboxUnavailable
from tdarena.process.toolchains import works_unconfined
from tdarena.process.tree import HAS_FAIR_CLOCK, WALL_CLOCK
from tdarena.store.file_system import NETWORK_WARNING, file_system_of, is_network
from tdarena.support.text import counted, printable

#: Each language's programs, and the Debian package that has them.
_LANGUAGES = {
    "Python": (("python3",), "python3"),
    "JavaScript": (("node",), "nodejs"),
    "Shell": (("jq",), "jq"),
    "C": (("cc",), "gcc"),
    "C++": (("c++",), "g++"),
    "Java": (("java", "javac"), "default-jdk-headless"),
    "Rust": (("rustc",), "rustc"),
    "Go": (("go",), "golang-go"),
}


class Diagnosis(NamedTuple):
    subject: str
    state: Literal["ok", "limited", "missing", "broken"]
    #: What was found, with the cure unless it is ok.
    detail: str

    def __str__(self) -> str:
        # What follows a blank line is to be pasted into a shell as it is.
        prose, gap, commands = printable(self.detail).partition("\n\n")
        label = f"{self.subject:<13}{self.state:<9}"
        lines = textwrap.wrap(prose, 78, break_long_words=False, break_on_hyphens=False)
        return label + f"\n{' ' * len(label)}".join(lines) + gap + commands + gap[:1]


def examine(folder: Path) -> Iterator[Diagnosis]:
    """Try each thing for real. `folder` is where runs are to be kept."""
    if HAS_FAIR_CLOCK:
        yield Diagnosis("Fair clock", "ok", "A bot is not charged for waiting for a core.")
    else:
        yield Diagnosis("Fair clock", "limited", WALL_CLOCK)
    yield _pinning()
    yield _file_system(folder)
    sandbox = None
    try:
        sandbox = open_sandbox()
    except SandboxUnavailable as error:
        reason = error.reason.strip()
        yield Diagnosis("Sandbox", "broken" if shutil.which("bwrap") else "missing", reason)
    else:
        said = " ".join(sandbox.warnings) or f"{sandbox.bwrap}, with a system-call filter."
        yield Diagnosis("Sandbox", "limited" if sandbox.warnings else "ok", said)
    for language in _LANGUAGES:
        yield _language(language, sandbox)


def _pinning() -> Diagnosis:
    cores = counted(usable_cores(), "core")
    try:
        if sys.platform == "linux":
            allowed = os.sched_getaffinity(0)
            os.sched_setaffinity(0, allowed)
            if len(allowed) > usable_cores():
                cores += f" of {len(allowed)}, by this container's quota"
            return Diagnosis("Pinning", "ok", f"{cores}. Each worker gets its own.")
    except OSError:
        pass
    cure = "Workers cannot be pinned here, so quick bots play more slowly than they could."
    return Diagnosis("Pinning", "limited", f"{cores}. {cure}")


def _file_system(folder: Path) -> Diagnosis:
    folder = Path(os.path.abspath(folder))
    kind = file_system_of(folder)
    nearest = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        cure = "Keep runs elsewhere, with --out."
        return Diagnosis("File system", "broken", f"{folder} cannot be written. {cure}")
    if is_network(kind):
        return Diagnosis("File system", "limited", NETWORK_WARNING.format(folder, kind))
    free_gb = shutil.disk_usage(nearest).free / 1e9
    found = f"{folder} is on {kind or 'a local disk'}, with {free_gb:,.1f} GB free."
    if free_gb < 1:
        return Diagnosis("File system", "limited", f"{found} A million matches take about 0.5 GB.")
    return Diagnosis("File system", "ok", found)


def _language(language: str, sandbox: Sandbox | None) -> Diagnosis:
    programs, package = _LANGUAGES[language]
    inside = sandbox.path if sandbox else ""
    for name in programs:
        outside, confined = shutil.which(name), shutil.which(name, path=inside)
        if not (outside or confined):
            cure = f'"apt install {package}" installs it on Debian and Ubuntu.'
            return Diagnosis(language, "missing", f"{name} is not on the PATH. {cure}")
        if outside and not works_unconfined(name):
            return Diagnosis(language, "broken", f"{outside} fails a trial. Install it again.")
        if sandbox and (failure := toolchain_failure(sandbox, name)):
            said = f"The sandbox cannot run {name} ({failure}). {cure_for(name)}"
            return Diagnosis(language, "broken", said)
        if not outside and confined:
            cure = f"For unconfined bots, add {os.path.dirname(confined)} to the PATH."
            return Diagnosis(language, "limited", f"{name} works in the sandbox only. {cure}")
    where = shutil.which(programs[-1])
    return Diagnosis(language, "ok", f"{where}{', in the sandbox too' if sandbox else ''}.")
