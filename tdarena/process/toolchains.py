"""This machine's languages: where they really live, behind their shims, and how to try them."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple


class Toolchain(NamedTuple):
    #: A shell script that succeeds if it works, given an empty folder.
    probe: str
    #: Whether it is used to build a bot, and not to run one.
    builds: bool = False


def _compiler(command: str, file: str, source: str) -> Toolchain:
    return Toolchain(f"printf '%b' '{source}' >{file}; {command} -o probe {file}; ./probe", True)


_C = "#include <stdio.h>\\nint main(void) { return 0; }\\n"
_CPP = "#include <cstdio>\\nint main() {}\\n"
TOOLCHAINS = {
    **{name: Toolchain(f"{name} -c 'import json, random'") for name in ("python3", "pypy3")},
    "node": Toolchain("node -e 'require(\"readline\")'"),
    "java": Toolchain("java -version"),
    "jq": Toolchain("jq -n 1"),
    "ruby": Toolchain("ruby -rjson -e 1"),
    **{name: _compiler(name, "probe.c", _C) for name in ("cc", "gcc", "clang")},
    **{name: _compiler(name, "probe.cpp", _CPP) for name in ("c++", "g++", "clang++")},
    "rustc": _compiler("rustc", "probe.rs", "fn main() {}"),
    "cargo": Toolchain("cargo --version", True),
    "javac": Toolchain(
        "echo 'class P { public static void main(String[] a) {} }' >P.java; javac P.java; java P",
        True,
    ),
    "go": Toolchain("go list fmt", True),
    **{name: Toolchain(f"{name} --version", True) for name in ("make", "cmake", "mvn")},
}

#: How to make a shim name the installation behind it, or a program in that one's `bin`.
_WHERE_AM_I = {
    "python3": ("-I", "-S", "-c", "import sys; print(sys.base_prefix)"),
    "node": ("-p", "process.execPath"),
    "java": ("-XshowSettings:properties", "-version"),
    "rustc": ("--print", "sysroot"),
    "go": ("env", "GOROOT"),
    "ruby": ("-e", "puts RbConfig.ruby"),
}
_MANAGERS = ("mise", "volta-shim", "snap")
_PROBE_SECONDS = 120
_ANSWER = re.compile(r"^(?: *java\.home = )?(/.*)$", re.MULTILINE)
#: Streams for a program that reads nothing and whose words are all kept.
CAPTURED: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
}


def java_memory(memory_mb: int) -> dict[str, str]:
    """Variables without which a JVM sizes its heap by the machine, and its garbage passes a limit.

    These options are in every JDK from 8u191 on, and give way to a bot's own -Xmx or -Xms.
    """
    most = f"-XX:ErgoHeapSizeLimit={memory_mb * 1024 * 6 // 10}k -XX:MaxRAMPercentage=60.0"
    return {"JAVA_TOOL_OPTIONS": f"{most} -XX:InitialRAMPercentage=0.0"}


def find_toolchains() -> tuple[list[str], list[str]]:
    """What a sandbox must show, and the folders for its PATH, so that the usual languages run."""
    shown: dict[str, None] = {}
    on_path: dict[str, None] = {}
    for program in _real_programs():
        prefix = _installation(program)
        if prefix in (Path("/usr"), Path("/usr/local"), Path("/")):
            continue
        # A program in ~/bin or ~/.local/bin must not bring its owner's files along.
        is_installation = program.parent.name == "bin" and not _is_personal(prefix)
        shown[str(prefix if is_installation else program)] = None
        on_path[str(program.parent)] = None
    return list(shown), list(on_path)


def _real_programs() -> list[Path]:
    found = {name: Path(where) for name in TOOLCHAINS if (where := shutil.which(name))}
    java_home = Path(os.environ.get("JAVA_HOME") or os.devnull)
    if "javac" not in found and (java_home / "bin/java").is_file():
        found["java"] = java_home / "bin/java"
    asked = {}
    for name, path in found.items():
        # A Python may be an environment's copy of the real one.
        if name in _WHERE_AM_I and (name == "python3" or _is_shim(path)):
            with contextlib.suppress(OSError):
                asked[name] = _start([str(path), *_WHERE_AM_I[name]])
    programs = []
    for name, path in found.items():
        if name in asked:
            answers = map(Path, _ANSWER.findall(output_of(asked[name])))
            places = (place for it in answers for place in (it / "bin" / name, it))
            programs += [place for place in places if place.is_file()][:1]
        # What pip installed, as it may CMake, would bring the whole environment along.
        elif not (_is_shim(path) or (path.resolve().parent.parent / "pyvenv.cfg").exists()):
            programs.append(path)
    return [_beside_javac(program.resolve()) for program in programs]


def _is_shim(path: Path) -> bool:
    """Whether it only passes the call on, as do those of asdf, mise, pyenv, rustup and Volta."""
    real = path.resolve()
    rustup = real.with_name("rustup")
    if "shims" in (path.parent.name, real.parent.name) or real.name in _MANAGERS:
        return True
    if rustup.exists() and rustup.samefile(real):
        return True
    with contextlib.suppress(OSError), real.open("rb") as file:
        return path.name in _WHERE_AM_I and file.read(2) == b"#!"
    return False


def _beside_javac(program: Path) -> Path:
    """JDK 8 has a second `java`, in a runtime that lies inside it and has no compiler."""
    outer = program.parent.parent.parent / "bin" / program.name
    return outer if program.match("jre/bin/java") and outer.is_file() else program


def _installation(program: Path) -> Path:
    # In a conda environment, a JDK's libraries lie outside the JDK.
    conda = (folder for folder in program.parents if os.path.isdir(folder / "conda-meta"))
    return next(conda, program.parent.parent)


def _is_personal(folder: Path) -> bool:
    home = Path.home().resolve()
    return home.is_relative_to(folder) or folder in (home / ".local", home / ".cargo")


def works_unconfined(name: str) -> bool:
    if not shutil.which(name):
        return False
    with tempfile.TemporaryDirectory() as folder:
        probe = _start(["/bin/sh", "-ec", TOOLCHAINS[name].probe], folder)
        output_of(probe)
    return probe.returncode == 0


def _start(command: list[str], folder: str | None = None) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, cwd=folder, start_new_session=True, **CAPTURED)


def output_of(process: subprocess.Popen[bytes]) -> str:
    """All that a process says. It must lead a session, which is killed if it takes too long."""
    with process:
        try:
            return process.communicate(timeout=_PROBE_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            return f"no answer in {_PROBE_SECONDS} s"
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
