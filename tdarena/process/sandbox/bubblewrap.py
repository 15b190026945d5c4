"""The command that puts a program in a sandbox."""

import contextlib
import functools
import os
import resource
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from tdarena.process.sandbox.mounts import mount_options
from tdarena.process.sandbox.unavailable import explain
from tdarena.process.toolchains import CAPTURED, output_of
from tdarena.support.text import one_line

BOT_FOLDER = "/bot"
NOBODY = 65534
SCRATCH_MB = 64
BUILD_SCRATCH_MB = 1024
BUILD_MEMORY_MB = 4096
BUILD_DISK_MB = 2048
#: Threads count too, and a JVM needs about 32.
PROCESSES = 128
BUILD_PROCESSES = 1024
OPEN_FILES = 1024
BUILD_OPEN_FILES = 8192

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_NETWORK_FILES = ("resolv.conf", "hosts", "nsswitch.conf", "ssl", "pki", "ca-certificates*")


class Sandbox(Struct, frozen=True):
    """A way to confine programs that is known to work on this machine."""

    bwrap: str
    #: The options that this version of bubblewrap has.
    known_options: frozenset[str]
    #: Read-only in every sandbox.
    shown: tuple[str, ...]
    #: Covered up wherever they lie inside something that is shown.
    hidden: tuple[str, ...]
    path: str
    #: The Pythons that the organiser offered, as the folders that hold their `bin`.
    pythons: tuple[str, ...] = ()
    #: Compiled system-call filters, or empty where there can be none.
    bot_filter: bytes = b""
    build_filter: bytes = b""
    build_network: bool = False
    build_memory_mb: int = BUILD_MEMORY_MB
    build_disk_mb: int = BUILD_DISK_MB
    #: What it cannot bound on this machine, each with its cure.
    warnings: tuple[str, ...] = ()

    def start(
        self,
        argv: Sequence[str],
        *,
        folder: str | None,
        env: Mapping[str, str],
        needs: Sequence[str] = (),
        build: bool = False,
        **streams: Any,
    ) -> subprocess.Popen[bytes]:
        """Start `argv` confined, in its own session. Only a `build` may write its folder."""
        # Through descriptors and with no environment: a bot can read both in /proc/1.
        passed = {
            "--args": _options(self, folder, tuple(needs), build),
            "--seccomp": self.build_filter if build else self.bot_filter,
        }
        with contextlib.ExitStack() as files:
            command, descriptors = [self.bwrap], []
            for option, data in passed.items():
                if data:
                    file = files.enter_context(tempfile.TemporaryFile())
                    file.write(data)
                    file.seek(0)
                    command += [option, str(file.fileno())]
                    descriptors.append(file.fileno())
            return subprocess.Popen(
                [*command, *self._inside(argv, env, build)],
                env={},
                pass_fds=descriptors,
                start_new_session=True,
                **streams,
            )

    def failure_of(
        self,
        argv: Sequence[str],
        env: Mapping[str, str] = {},
        needs: Sequence[str] = (),
        *,
        build: bool = False,
    ) -> str | None:
        """None if a short program of ours succeeds inside, and else the end of what it said."""
        process = self.start(argv, folder=None, env=env, needs=needs, build=build, **CAPTURED)
        said = output_of(process)
        if process.returncode == 0:
            return None
        lines = [line for line in said.splitlines() if not line.startswith("Picked up JAVA")]
        last = " ".join(map(str.strip, lines[-3:]))
        return one_line(last.strip(), 400) or f"status {process.returncode}"

    def check(self) -> None:
        """Raise `MachineError` unless a program can be confined."""
        if said := self.failure_of(["true"]):
            raise explain(self.bwrap, said)

    def shows(self, path: str) -> bool:
        return any(Path(path).is_relative_to(top) for top in self.shown)

    def _namespaces(self, build: bool) -> list[str]:
        options = ["--die-with-parent", "--cap-drop", "ALL"]
        options += ["--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"]
        options += ["--hostname", "arena", "--setenv", "PATH", ":".join(SYSTEM_PATH)]
        if not (build and self.build_network):
            options.append("--unshare-net")
        if os.geteuid() == 0:
            return [*options, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        return [*options, "--unshare-user", *self._if_known("--disable-userns")]

    def _mounts(self, folder: str | None, needs: Sequence[str], build: bool) -> Iterator[str]:
        yield from ("--proc", "/proc", "--dev", "/dev")
        for scratch in ("/tmp", "/dev/shm"):
            yield from self._if_known("--perms", "1777")
            yield from self._if_known("--size", (BUILD_SCRATCH_MB if build else SCRATCH_MB) << 20)
            yield from ("--tmpfs", scratch)
        network = in_etc(_NETWORK_FILES) if build and self.build_network else []
        yield from mount_options([*self.shown, *needs, *network], self.hidden)
        if folder:
            yield from ("--bind" if build else "--ro-bind", folder, BOT_FOLDER)
        yield from ("--chdir", BOT_FOLDER if folder else "/tmp")
        yield from ("--remount-ro", "/dev", "--remount-ro", "/")

    def _if_known(self, option: str, *values: object) -> list[str]:
        return [option, *map(str, values)] if option in self.known_options else []

    def _inside(self, argv: Sequence[str], env: Mapping[str, str], build: bool) -> list[str]:
        command = []
        if os.geteuid() == 0:
            # Root is above the limit on processes, so become nobody. A user namespace of its own
            # then gives each sandbox its own count.
            command += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            command += ["--inh-caps=-all", "unshare", "--map-current-user"]
        command += ["prlimit", "--core=0", *self._resource_limits(build)]
        # A bot's variables come last, so that none can steer the programs that confine it.
        clean = {"PATH": self.path, "HOME": "/tmp", "TMPDIR": "/tmp", "LANG": "C.UTF-8", **env}
        command += ["env", "-i", "--", *(f"{key}={value}" for key, value in clean.items())]
        if "=" in argv[0]:
            command += ["/usr/bin/nice", "-n0"]  # or `env` would take the program for a variable
        return [*command, *argv]

    def _resource_limits(self, build: bool) -> Iterator[str]:
        limits = {"nproc": PROCESSES, "nofile": OPEN_FILES}
        if build:
            limits = {"nproc": BUILD_PROCESSES, "nofile": BUILD_OPEN_FILES}
            limits["fsize"] = (self.build_disk_mb + 1) << 20
        elif "--size" not in self.known_options:
            limits["fsize"] = SCRATCH_MB << 20
        for name, wanted in limits.items():
            hard = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[1]
            yield f"--{name}={wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)}"


@functools.lru_cache(1024)
def _options(sandbox: Sandbox, folder: str | None, needs: tuple[str, ...], build: bool) -> bytes:
    options = (*sandbox._namespaces(build), *sandbox._mounts(folder, needs, build))
    return b"".join(os.fsencode(option) + b"\0" for option in options)


def in_etc(patterns: Sequence[str]) -> list[str]:
    found = (path for pattern in patterns for path in Path("/etc").glob(pattern))
    return sorted(str(path) for path in found if path.exists())
