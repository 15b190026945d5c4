"""A process and all its descendants, as Linux shows them in /proc."""

import contextlib
import itertools
import os
import re
import signal
import time
from collections.abc import Iterable
from typing import NamedTuple

_NS_PER_TICK = 10**9 // os.sysconf("SC_CLK_TCK")
_PAGE = os.sysconf("SC_PAGE_SIZE")
_KILOBYTES = re.compile(rb"^(\w+): +(\d+) kB", re.MULTILINE)
_MOST_FILES = 8192


class Sample(NamedTuple):
    #: CPU time so far, that of reaped children included.
    cpu_ns: int
    #: For each thread, how long it has waited for a core so far.
    delays_ns: dict[int, int]
    #: Whether no thread is running, waiting for a core or a disk, or stopped.
    asleep: bool
    #: Whether some thread is waiting for a disk, or stopped.
    blocked: bool = False


def _read(path: str) -> bytes:
    """A file of /proc. A process can go at any moment, and its files are then empty."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""
    try:
        data = b""
        while more := os.read(descriptor, 8192):
            data += more
        return data
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def _threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return []


def _status_fields(path: str) -> list[bytes]:
    """The fields of a `stat` file from the state on. The name before it can hold anything."""
    return _read(path).rpartition(b") ")[2].split()


HAS_PROC = bool(_read("/proc/self/stat"))
_LISTS_CHILDREN = os.path.exists(f"/proc/self/task/{os.getpid()}/children")
#: Whether the kernel tells a bot's own time from time that the machine took. gVisor does not, and
#: some kernels have the file but leave it at zero.
HAS_FAIR_CLOCK = _LISTS_CHILDREN and bool(_read("/proc/self/schedstat").strip(b"0 \n"))
WALL_CLOCK = (
    "This system does not tell how long a bot waited for a core, so the wall clock times each "
    "move. Leave the machine idle, and keep --jobs within its cores."
)


def children_of(pid: int) -> list[int]:
    if not HAS_PROC:
        return []
    if not _LISTS_CHILDREN:
        everyone = map(int, filter(str.isdigit, os.listdir("/proc")))
        return [it for it in everyone if _status_fields(f"/proc/{it}/stat")[1:2] == [b"%d" % pid]]
    lists = (_read(f"/proc/{pid}/task/{thread}/children") for thread in _threads(pid))
    return [int(child) for listed in lists for child in listed.split()]


def with_variable(name: str, value: str) -> list[int]:
    """The processes that were started with this variable in their environment."""
    entry = f"{name}={value}\0".encode()
    pids = (int(pid) for pid in (os.listdir("/proc") if HAS_PROC else ()) if pid.isdecimal())
    return [pid for pid in pids if entry in _read(f"/proc/{pid}/environ")]


def send_signal(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _resident(pid: int) -> int:
    pages = _read(f"/proc/{pid}/statm").split()[1:2]
    return int(pages[0]) * _PAGE if pages else 0


def core_idle_ns() -> dict[int, int]:
    """For each core, how long it has had nothing to run, in steps of a clock tick."""
    rows = (line.split() for line in _read("/proc/stat").splitlines() if line.startswith(b"cpu"))
    return {int(row[0][3:]): int(row[4]) * _NS_PER_TICK for row in rows if row[0] != b"cpu"}


class ProcessTree:
    """The processes under `root`. `members` are those that the latest walk found."""

    #: Whether `sample` can tell a bot's own time from time that the machine took.
    has_scheduler_stats = HAS_FAIR_CLOCK

    def __init__(self, root: int) -> None:
        self.root = root
        self._remember([root])
        self.last_sample = Sample(0, {root: 0}, False)
        #: CPU time that the members' own clocks do not show: that of children who have gone.
        self.reaped_ns = 0

    def _remember(self, members: list[int]) -> None:
        self.members = members
        self._clocks = [(~pid << 3) | 2 for pid in members]  # as clock_getcpuclockid makes them

    def cpu_ns(self) -> int:
        """CPU time of the known members. It is read before every move, so it walks nothing."""
        total = 0
        for clock in self._clocks:
            try:
                total += time.clock_gettime_ns(clock)
            except OSError:
                continue
        return total

    def walk(self) -> list[int]:
        members = [self.root]
        for pid in members:
            members += children_of(pid)
        self._remember(members)
        return members

    def sample(self) -> Sample:
        delays, states, ticks = {}, set(), 0
        for pid in self.walk():
            ticks += sum(map(int, _status_fields(f"/proc/{pid}/stat")[13:15]))
            for thread in _threads(pid):
                task = f"/proc/{pid}/task/{thread}"
                # The state first: a delay is only added once the thread has got its core.
                states.update(_status_fields(f"{task}/stat")[:1] or [b"gone"])
                if waited := _read(f"{task}/schedstat").split():
                    delays[int(thread)] = int(waited[1])
        self.reaped_ns = ticks * _NS_PER_TICK
        awake = states - {b"S", b"Z"}
        cpu = self.cpu_ns() + self.reaped_ns
        self.last_sample = Sample(cpu, delays, asleep=not awake, blocked=bool(awake - {b"R"}))
        return self.last_sample

    def resident(self) -> int:
        """The bytes that the known members hold, with shared pages counted once for each."""
        return sum(map(_resident, self.members))

    def exceeds(self, limit: int) -> bool:
        """Whether the known members hold over `limit` bytes of memory, in memfds too."""
        in_files = sum(file.st_blocks * 512 for file in self.deleted_files("/memfd:"))
        if self.resident() + in_files <= limit:
            return False
        # Confirm with the slower PSS, which counts a shared page once.
        total = mapped = 0
        for pid in self.members:
            sizes = dict(_KILOBYTES.findall(_read(f"/proc/{pid}/smaps_rollup")))
            total += int(sizes[b"Pss"]) << 10 if b"Pss" in sizes else _resident(pid)
            mapped += int(sizes.get(b"Pss_Shmem", 0)) << 10
        return total + max(0, in_files - mapped) > limit

    def deleted_files(self, prefix: str) -> list[os.stat_result]:
        """The files with no name that the known members hold open, by how their old name began."""
        found = {}
        for pid in self.members:
            with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
                for entry in itertools.islice(entries, _MOST_FILES):
                    with contextlib.suppress(OSError):
                        name = os.readlink(entry)
                        if name.startswith(prefix) and name.endswith(" (deleted)"):
                            status = entry.stat()
                            found[status.st_dev, status.st_ino] = status
        return list(found.values())

    def kill(self) -> None:
        send_signal([-self.root, *self.walk()], signal.SIGKILL)
