"""Finding out how this machine can confine programs, or why it cannot."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tdarena.process.sandbox.bubblewrap import (
    BUILD_DISK_MB,
    BUILD_MEMORY_MB,
    SCRATCH_MB,
    SYSTEM_PATH,
    Sandbox,
    in_etc,
)
from tdarena.process.sandbox.pythons import base_pythons, is_python, prove_offered
from tdarena.process.sandbox.unavailable import SandboxUnavailable
from tdarena.process.toolchains import find_toolchains

_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
_SYSTEM_FILES = (
    *("alternatives", "ld.so.cache", "ld.so.conf*", "java*", "localtime", "python3*"),
    *("maven/m2.conf", "maven/logging"),  # not its settings, which may hold passwords
)


def open_sandbox(
    read: Sequence[str] = (),
    hidden: Iterable[str] = (),
    *,
    build_network: bool = False,
    build_memory_mb: int = BUILD_MEMORY_MB,
    build_disk_mb: int = BUILD_DISK_MB,
) -> Sandbox:
    """Find bubblewrap and the toolchains, and try it and the offered Pythons.

    Raises `MachineError`.
    """
    bwrap = shutil.which("bwrap")
    if sys.platform != "linux":
        raise SandboxUnavailable("it needs Linux. ")
    if not bwrap:
        raise SandboxUnavailable(
            'bubblewrap is not installed ("apt install bubblewrap" installs it). '
        )
    toolchains, bins = find_toolchains()
    offered_bins = [f"{folder}/bin" for folder in read if os.path.isdir(f"{folder}/bin")]
    usage = subprocess.run([bwrap, "--help"], capture_output=True, text=True).stdout
    sandbox = Sandbox(
        bwrap,
        frozenset(re.findall(r"--[\w-]+", usage)),
        shown=(*_SYSTEM_FOLDERS, *in_etc(_SYSTEM_FILES), *toolchains, *read, *base_pythons(read)),
        hidden=tuple(map(os.path.realpath, hidden)),
        path=":".join([*offered_bins, *bins, *SYSTEM_PATH]),
        pythons=tuple(filter(is_python, read)),
        build_network=build_network,
        build_memory_mb=build_memory_mb,
        build_disk_mb=build_disk_mb,
    )
    sandbox = _with_filters(sandbox)
    if "--size" not in sandbox.known_options:
        warning = (
            "This bubblewrap cannot bound scratch space. No file of a bot can pass "
            f"{SCRATCH_MB} MB, but many can fill the machine's memory. Version 0.7 bounds it."
        )
        sandbox = replace(sandbox, warnings=(*sandbox.warnings, warning))
    prove_offered(sandbox)
    return sandbox


def _with_filters(sandbox: Sandbox) -> Sandbox:
    """`sandbox`, tried, and with its system-call filters if they work here."""
    from tdarena.process.sandbox.syscalls import compile_filter  # ctypes is slow to load

    try:
        for_bots, for_builds = compile_filter(build=False), compile_filter(build=True)
    except OSError:
        why = 'libseccomp is missing ("apt install libseccomp2" installs it)'
    else:
        filtered = replace(sandbox, bot_filter=for_bots, build_filter=for_builds)
        if not (said := filtered.failure_of(["true"])):
            return filtered
        why = f"this kernel refuses a filter ({said})"
    sandbox.check()
    return replace(sandbox, warnings=(f"The sandbox filters no system calls, since {why}.",))
