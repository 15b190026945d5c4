"""Observing which files a program opens, on Linux.

Between fork and exec, the child puts a seccomp filter on itself, which all its descendants
inherit. The kernel then holds each of their calls to open or execute a file until a thread of ours
has noted the path. So we know who opened what, also in a static program, and an editor that has
the same file open does not count. This is for the user's own bots, and confines nobody.
"""

import contextlib
import ctypes
import errno
import fcntl
import functools
import os
import re
import select
import socket
import stat
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from tdarena.support.errors import InputError

SWITCH = "TDARENA_WATCH"

#: `updated` is both read and written. `unwatchable` is a program that would lose its privileges
#: under the filter, or whose memory we may not read.
Kind = Literal["read", "updated", "written", "missing", "unwatchable"]


class Opened(Struct, frozen=True, array_like=True):
    """One attempt to open a file. The figures are of the file as it was then."""

    bot: str
    kind: Kind
    #: With every link followed.
    path: bytes
    size: int = 0
    mtime_ns: int = 0


class _Calls(NamedTuple):
    """The numbers of the system calls on one kind of processor."""

    architecture: int
    seccomp: int
    execve: int
    openat: int
    open: int | None


_CALLS = {
    "x86_64": _Calls(0xC000003E, seccomp=317, execve=59, openat=257, open=2),
    "aarch64": _Calls(0xC00000B7, seccomp=277, execve=221, openat=56, open=None),
}
_IO_URING_SETUP, _OPENAT2 = 425, 437
#: From this version, the kernel tells us when the last process under a filter has gone.
_LEAST_KERNEL = (5, 8)

_LOAD, _IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY, _FAIL_WITH = 0x7FFF0000, 0x7FC00000, 0x00050000
_NO_NEW_PRIVILEGES, _SET_FILTER = 38, 1
#: Without the first, some kernels would slow the bot down to guard against Spectre.
_ALLOW_SPECULATION, _NEW_LISTENER, _IGNORE_SIGNALS = 1 << 2, 1 << 3, 1 << 5
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
#: The kernel's seccomp_notif, with the call's number and its first three arguments, and the answer.
_NOTICE, _ANSWER = struct.Struct("=QI4xi12x3Q24x"), struct.Struct("=QqiI")
_CURRENT_FOLDER = -100
_LONGEST_PATH = 4096
_NO_FILES = (b"/proc/", b"/sys/", b"/dev/")
_MOST_REMEMBERED = 100_000


class _Filter(ctypes.Structure):
    """The kernel's sock_fprog."""

    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


def _compile(calls: _Calls) -> _Filter:
    answers = dict.fromkeys((calls.execve, calls.openat, calls.open, _OPENAT2), _NOTIFY)
    # It could open files unseen. Runtimes fall back on plain calls.
    answers[_IO_URING_SETUP] = _FAIL_WITH | errno.ENOSYS
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, calls.architecture), (_RETURN, 0, 0, _ALLOW)]
    steps.append((_LOAD, 0, 0, 0))
    for call, answer in answers.items():
        if call is not None:
            steps += [(_IF_EQUAL, 0, 1, call), (_RETURN, 0, 0, answer)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    return _Filter(len(steps), b"".join(struct.pack("=HBBI", *step) for step in steps))


@functools.cache
def _installer() -> Callable[[socket.socket], None]:
    """What the child runs. All is loaded now, since an import after a fork can deadlock."""
    calls, libc = _CALLS[os.uname().machine], ctypes.CDLL(None, use_errno=True)
    prctl, syscall, code = libc.prctl, libc.syscall, _compile(calls)

    def install(parent: socket.socket) -> None:
        prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        # The last flag came with Linux 5.19.
        for optional in (_IGNORE_SIGNALS, 0):
            flags = _ALLOW_SPECULATION | _NEW_LISTENER | optional
            if (listener := syscall(calls.seccomp, _SET_FILTER, flags, ctypes.byref(code))) >= 0:
                rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", listener))
                parent.sendmsg([b"."], [rights])
                os.close(listener)
                return
        raise OSError(ctypes.get_errno(), "seccomp")

    return install


class FileWatch:
    """Collects what some programs open. Each thing is told once."""

    def __init__(self) -> None:
        self._news: deque[Opened] = deque()
        self._told: set[Opened] = set()

    @contextlib.contextmanager
    def starting(self, bot: str) -> Iterator[Callable[[], None]]:
        """Gives what one new process of `bot` must call last before its exec."""
        install = _installer()
        ours, theirs = socket.socketpair()
        threading.Thread(target=self._listen, args=(bot, ours), daemon=True).start()
        with theirs:
            yield functools.partial(install, theirs)

    def take(self) -> list[Opened]:
        """What is new. A file is here before the call that opens it returns."""
        return [self._news.popleft() for _ in range(len(self._news))]

    def _listen(self, bot: str, child: socket.socket) -> None:
        with child:
            _, listeners, _, _ = socket.recv_fds(child, 1, 1)
        for listener in listeners:
            try:
                self._answer_all(bot, listener)
            finally:
                os.close(listener)

    def _answer_all(self, bot: str, listener: int) -> None:
        calls, poller = _CALLS[os.uname().machine], select.poll()
        poller.register(listener, select.POLLIN)
        while poller.poll()[0][1] != select.POLLHUP:
            # Either fails if the caller was interrupted or killed meanwhile.
            with contextlib.suppress(FileNotFoundError, InterruptedError):
                ticket, *call = _NOTICE.unpack(fcntl.ioctl(listener, _RECEIVE, bytes(_NOTICE.size)))
                with contextlib.suppress(OSError, OverflowError, struct.error):
                    self._note(_opened(bot, calls, *call))
                fcntl.ioctl(listener, _SEND, _ANSWER.pack(ticket, 0, 0, _CONTINUE))

    def _note(self, opened: Opened | None) -> None:
        if opened and opened not in self._told:
            if len(self._told) > _MOST_REMEMBERED:
                self._told.clear()
            self._told.add(opened)
            self._news.append(opened)


def _opened(bot: str, calls: _Calls, pid: int, call: int, *arguments: int) -> Opened | None:
    if call in (calls.openat, _OPENAT2):
        folder, address, flags = ctypes.c_int(arguments[0]).value, arguments[1], arguments[2]
    else:
        folder, address = _CURRENT_FOLDER, arguments[0]
        flags = os.O_RDONLY if call == calls.execve else arguments[1]
    try:
        memory = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
    except PermissionError:
        with open(f"/proc/{pid}/comm", "rb") as name:
            return Opened(bot, "unwatchable", name.read().strip())
    try:
        path = os.pread(memory, _LONGEST_PATH, address).partition(b"\0")[0]
        if call == _OPENAT2:
            (flags,) = struct.unpack("=Q", os.pread(memory, 8, flags))
    finally:
        os.close(memory)
    if not path.startswith(b"/"):
        start = b"cwd" if folder == _CURRENT_FOLDER else b"fd/%d" % folder
        path = os.readlink(b"/proc/%d/%s" % (pid, start)) + b"/" + path
    if path.startswith(_NO_FILES) and not path.startswith(b"/dev/shm/"):
        return None
    is_written = flags & os.O_TRUNC or flags & os.O_ACCMODE == os.O_WRONLY
    try:
        real, found = _resolved(path)
    except (FileNotFoundError, NotADirectoryError):
        return Opened(bot, "written" if flags & os.O_CREAT else "missing", os.path.realpath(path))
    if not stat.S_ISREG(found.st_mode):
        return None
    if is_written:
        return Opened(bot, "written", real)
    if call == calls.execve and os.geteuid() and _is_privileged(real, found):
        return Opened(bot, "unwatchable", real)
    if flags & os.O_ACCMODE == os.O_RDWR:
        return Opened(bot, "updated", real, found.st_size, found.st_mtime_ns)
    return Opened(bot, "read", real, found.st_size, found.st_mtime_ns)


def _resolved(path: bytes) -> tuple[bytes, os.stat_result]:
    """The kernel follows links several times as fast as `realpath`."""
    handle = os.open(path, os.O_PATH)
    try:
        return os.readlink(b"/proc/self/fd/%d" % handle), os.fstat(handle)
    finally:
        os.close(handle)


def _is_privileged(program: bytes, found: os.stat_result) -> bool:
    return bool(found.st_mode & stat.S_ISUID) or "security.capability" in os.listxattr(program)


#: Of all the bots that this process starts.
BOTS = FileWatch()


def can_watch() -> bool:
    setting = os.environ.get(SWITCH) or "on"
    if setting not in ("on", "off"):
        raise InputError(f'{SWITCH} is "{setting}". Set it to on or off.')
    return setting == "on" and _works()


@functools.cache
def _works() -> bool:
    """Tried once, since a container or a security policy may forbid any part of it."""
    if sys.platform != "linux" or os.uname().machine not in _CALLS or sys.maxsize < 1 << 32:
        return False
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < _LEAST_KERNEL:
        return False
    watch = FileWatch()
    try:
        with watch.starting("") as before_exec:
            subprocess.run(["/bin/sh", "-c", ":"], preexec_fn=before_exec, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return any(opened.path == os.path.realpath(b"/bin/sh") for opened in watch.take())
