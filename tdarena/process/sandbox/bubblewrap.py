"""The command that puts a program in a sandbox."""

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from tdarena.errors import MachineError

BOT_FOLDER = "/bot"
NOBODY = 65534
SCRATCH_MB = 64
BUILD_SCRATCH_MB = 1024
#: Threads count too, and a JVM needs about 32.
PROCESSES = 128
BUILD_PROCESSES = 1024

#: Streams for a program that reads nothing and whose words are all kept.
CAPTURED: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
}

_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_SYSTEM_LINKS = ("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
_SYSTEM_FILES = ("alternatives", "ld.so.cache", "ld.so.conf*", "java*", "localtime", "python3*")
_NETWORK_FILES = ("resolv.conf", "hosts", "nsswitch.conf", "ssl", "pki", "ca-certificates*")


class Sandbox(Struct, frozen=True):
    """A way to confine programs that is known to work on this machine."""

    bwrap: str
    #: Read-only in every sandbox.
    shown: tuple[str, ...]
    #: Covered up wherever they lie inside something that is shown.
    hidden: tuple[str, ...]
    path: str
    build_network: bool
    can_disable_userns: bool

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
        # Through a descriptor and with no environment: a bot can read both in /proc/1.
        with open(os.memfd_create("options"), "w+b") as hidden:
            hidden.write(_options(self, folder, tuple(needs), build))
            hidden.seek(0)
            return subprocess.Popen(
                [self.bwrap, "--args", str(hidden.fileno()), *self._inside(argv, env, build)],
                env={},
                pass_fds=[hidden.fileno()],
                start_new_session=True,
                **streams,
            )

    def check(self) -> None:
        """Raise `MachineError` unless a program can be confined."""
        probe = self.start(["true"], folder=None, env={}, **CAPTURED)
        said = probe.communicate()[0].decode(errors="replace").strip()
        if probe.returncode:
            raise _unavailable(
                f"bubblewrap cannot start here ({said}). It needs version 0.7 or later and user "
                "namespaces, which a container or an AppArmor policy may forbid"
            )

    def shows(self, path: str) -> bool:
        return any(Path(path).is_relative_to(top) for top in (*self.shown, *_SYSTEM_LINKS))

    def _namespaces(self, build: bool) -> list[str]:
        options = ["--die-with-parent", "--cap-drop", "ALL"]
        options += ["--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"]
        options += ["--hostname", "arena", "--setenv", "PATH", ":".join(_SYSTEM_PATH)]
        if not (build and self.build_network):
            options.append("--unshare-net")
        if os.geteuid() == 0:
            return [*options, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        return [*options, "--unshare-user", *["--disable-userns"] * self.can_disable_userns]

    def _mounts(self, folder: str | None, needs: Sequence[str], build: bool) -> Iterator[str]:
        yield from ("--proc", "/proc", "--dev", "/dev")
        for scratch in ("/tmp", "/dev/shm"):
            size = (BUILD_SCRATCH_MB if build else SCRATCH_MB) << 20
            yield from ("--perms", "1777", "--size", str(size), "--tmpfs", scratch)
        shown = _outermost([*self.shown, *needs])
        if build and self.build_network:
            shown += _in_etc(_NETWORK_FILES)
        for link in _SYSTEM_LINKS:
            if os.path.islink(link):
                yield from ("--symlink", os.readlink(link), link)
            elif os.path.isdir(link):
                shown.append(link)
        for path in shown:
            yield from _bind(path)
        for secret in _outermost(self.hidden):
            covers = (
                str(path / Path(secret).relative_to(real))
                for path, real in ((Path(top), os.path.realpath(top)) for top in shown)
                if Path(secret).is_relative_to(real) and secret != real
            )
            for cover in covers:
                yield from self._cover(cover, [*self.shown, *needs])
        if folder:
            yield from ("--bind" if build else "--ro-bind", folder, BOT_FOLDER)
        yield from ("--chdir", BOT_FOLDER if folder else "/tmp")
        yield from ("--remount-ro", "/dev", "--remount-ro", "/")

    @staticmethod
    def _cover(path: str, wanted: Sequence[str]) -> Iterator[str]:
        if os.path.isfile(path):
            yield from ("--ro-bind", os.devnull, path)
        elif os.path.isdir(path):
            yield from ("--tmpfs", path)
            for inner in wanted:
                if Path(inner).is_relative_to(path):
                    yield from _bind(inner)
            yield from ("--remount-ro", path)

    def _inside(self, argv: Sequence[str], env: Mapping[str, str], build: bool) -> list[str]:
        command = []
        if os.geteuid() == 0:
            # Root is above the limit on processes, so become nobody. A user namespace of its own
            # then gives each sandbox its own count.
            command += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            command += ["--inh-caps=-all", "unshare", "--map-current-user"]
        command += ["prlimit", f"--nproc={BUILD_PROCESSES if build else PROCESSES}", "--core=0"]
        # A bot's variables come last, so that none can steer the programs that confine it.
        clean = {"PATH": self.path, "HOME": "/tmp", "TMPDIR": "/tmp", "LANG": "C.UTF-8", **env}
        command += ["env", "-i", "--", *(f"{key}={value}" for key, value in clean.items())]
        if "=" in argv[0]:
            command += ["/usr/bin/nice", "-n0"]  # or `env` would take the program for a variable
        return [*command, *argv]


@functools.lru_cache(1024)
def _options(sandbox: Sandbox, folder: str | None, needs: tuple[str, ...], build: bool) -> bytes:
    options = (*sandbox._namespaces(build), *sandbox._mounts(folder, needs, build))
    return b"".join(os.fsencode(option) + b"\0" for option in options)


def open_sandbox(
    read: Sequence[str] = (), hidden: Iterable[str] = (), *, build_network: bool = False
) -> Sandbox:
    """Find bubblewrap and the toolchains, and try them. Raises `MachineError`."""
    from tdarena.process.sandbox.toolchains import find_toolchains

    bwrap = shutil.which("bwrap")
    if sys.platform != "linux":
        raise _unavailable("it needs Linux")
    if not bwrap:
        raise _unavailable('bubblewrap is not installed ("apt install bubblewrap" installs it)')
    toolchains, bins = find_toolchains()
    offered_bins = [f"{folder}/bin" for folder in read if os.path.isdir(f"{folder}/bin")]
    usage = subprocess.run([bwrap, "--help"], capture_output=True).stdout
    sandbox = Sandbox(
        bwrap,
        shown=("/usr", *_in_etc(_SYSTEM_FILES), *toolchains, *read, *base_pythons(read)),
        hidden=tuple(map(os.path.realpath, hidden)),
        path=":".join([*offered_bins, *bins, *_SYSTEM_PATH]),
        build_network=build_network,
        can_disable_userns=b"--disable-userns" in usage,
    )
    sandbox.check()
    return sandbox


def base_pythons(read: Sequence[str]) -> Iterator[str]:
    """A virtual environment is of no use without the Python that it was made from."""
    for folder in map(Path, read):
        python = folder / "bin" / "python3"
        if (folder / "pyvenv.cfg").is_file() and python.exists():
            prefix = python.resolve().parent.parent
            if not Path.home().is_relative_to(prefix):
                yield str(prefix)


def _in_etc(patterns: Sequence[str]) -> list[str]:
    found = (path for pattern in patterns for path in Path("/etc").glob(pattern))
    return sorted(str(path) for path in found if path.exists())


def _outermost(paths: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for path in sorted(set(paths), key=len):
        if not any(path.startswith(f"{outer}/") for outer in kept):
            kept.append(path)
    return kept


def _bind(path: str) -> Iterator[str]:
    # Left to bubblewrap, the parents would be closed to any user but the caller.
    for parent in reversed(Path(path).parents[:-1]):
        yield from ("--dir", str(parent))
    yield from ("--ro-bind", path, path)


def _unavailable(reason: str) -> MachineError:
    return MachineError(
        f"The sandbox is unavailable: {reason}. No bot was run unconfined. If you trust every "
        'bot, set isolation = "fresh" or pass --isolation fresh.'
    )
