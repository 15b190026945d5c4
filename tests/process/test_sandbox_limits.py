"""The filter, and the bounds on memory and builds."""

import errno
import fcntl
import json
import subprocess

import pytest
from msgspec.structs import replace

from tdarena.process.sandbox import open_sandbox
from tests.command import script
from tests.machine import need_sandbox

#: Makes harmless calls, and prints the error number of each.
CALLS = """
import ctypes, json, socket
libc, seccomp = ctypes.CDLL(None, use_errno=True), ctypes.CDLL("libseccomp.so.2")
def call(name, *arguments):
    number = seccomp.seccomp_syscall_resolve_name(name.encode())
    arguments = map(ctypes.c_long, (*arguments, 0, 0, 0, 0, 0, 0)[:6])
    return ctypes.get_errno() if libc.syscall(number, *arguments) < 0 else 0
print(json.dumps({
    "ptrace": call("ptrace", 2, -1),
    "clone3": call("clone3"),
    "shmget": call("shmget", 1),
    "inotify": call("inotify_init1"),
    "netlink": call("socket", socket.AF_NETLINK, socket.SOCK_RAW, 15),
    "unix": call("socket", socket.AF_UNIX, socket.SOCK_STREAM),
}))
"""
LOCK = """
import fcntl
file = open("shared")
fcntl.flock(file, fcntl.LOCK_SH)
fcntl.lockf(file, fcntl.LOCK_SH)
print(flush=True)
input()
"""


@pytest.fixture(scope="module")
def sandbox():
    need_sandbox()
    return open_sandbox()


def start(sandbox, code, folder=None):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return sandbox.start(["python3", "-c", code], folder=folder, env={}, **pipes)


def test_the_filter_denies_what_no_bot_needs(sandbox):
    filtered, unfiltered = (
        json.loads(start(it, CALLS).communicate()[0])
        for it in (sandbox, replace(sandbox, bot_filter=b""))
    )
    assert filtered == {
        "ptrace": errno.EPERM,
        **dict.fromkeys(("clone3", "shmget", "inotify"), errno.ENOSYS),
        "netlink": errno.EAFNOSUPPORT,
        "unix": 0,
    }
    assert [name for name in filtered if filtered[name] == unfiltered[name]] == ["unix"]


@pytest.mark.parametrize("is_filtered", [True, False])
def test_no_lock_of_a_bots_can_be_seen_by_another_process(sandbox, tmp_path, is_filtered):
    tmp_path.chmod(0o755)
    (tmp_path / "shared").write_text("")
    sandbox = sandbox if is_filtered else replace(sandbox, bot_filter=b"")
    seen = 0
    with start(sandbox, LOCK, str(tmp_path)) as bot, (tmp_path / "shared").open("w") as file:
        assert bot.stdout.readline() == b"\n"
        for lock in (fcntl.flock, fcntl.lockf):
            try:
                lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                seen += 1
        bot.communicate(b"\n")
    assert seen == (0 if is_filtered else 2)


def test_with_no_libseccomp_it_confines_and_says_so(monkeypatch):
    need_sandbox()
    monkeypatch.setattr("tdarena.process.sandbox.syscalls._LIBRARY", "libabsent.so.2")
    assert open_sandbox().warnings == (
        "The sandbox filters no system calls, since libseccomp is missing "
        '("apt install libseccomp2" installs it).',
    )


@pytest.mark.parametrize(("megabytes", "faults"), [(60, []), (120, [("hog", "memory")] * 2)])
def test_memory_in_a_memfd_counts_and_counts_once(arena, sandbox, megabytes, faults):
    hold = f"""
        import ctypes, mmap, os, time
        file = ctypes.CDLL(None).memfd_create(b"held", 0)
        for _ in range({megabytes}): os.write(file, bytes(1 << 20))
        mapped = mmap.mmap(file, 60 << 20)
        if {not faults}: mapped[::4096]
        """
    arena.write("hog.py", script(before=hold))
    options = "--isolation", "sandbox", "--memory-mb", 100, "--rule", "target=1"
    arena.match("hog.py", "builtin:random", *options)
    assert arena.faults() == faults


@pytest.mark.slow
def test_a_build_that_takes_too_much_is_ended_and_the_others_play(arena, sandbox):
    builds = {
        "memory": "held = b'x' * (150 << 20); time.sleep(600)",
        "one-file": "open('big', 'wb').write(bytes(20 << 20))",
        "files": "[open(str(n), 'wb').write(bytes(1 << 20)) for n in range(9)]; time.sleep(600)",
        "deleted": "files = [tempfile.TemporaryFile(dir='.') for _ in range(9)]\n"
        "for file in files: file.write(bytes(1 << 20))\ntime.sleep(600)",
        "modest": "open('small', 'wb').write(bytes(4 << 20))",
        "nothing": "",
    }
    for name, code in builds.items():
        arena.write(f"entries/{name}/make.py", f"import tempfile, time\n{code}")
        arena.write(f"entries/{name}/bot.py", script())
        arena.write(f"entries/{name}/bot.toml", 'build = "python3 make.py"\nrun = "python3 bot.py"')
    limits = "[sandbox]\nbuild_memory_mb = 100\nbuild_disk_mb = 5"
    arena.write("cup.toml", f'game = "tiger"\ndeals = 1\nsubmissions = "entries"\n{limits}')
    said = arena("run", "cup.toml", "--out", "run").stderr
    cure = "The organiser can raise that under [sandbox]."
    assert sorted(line for line in said.splitlines() if "does not play" in line) == [
        f"Warning: {name} does not play: its build {what}. {cure}"
        for name, what in [
            ("deleted", "wrote more than build_disk_mb = 5"),
            ("files", "wrote more than build_disk_mb = 5"),
            ("memory", "used more memory than build_memory_mb = 100"),
            ("one-file", "wrote more than build_disk_mb = 5"),
        ]
    ]
    assert sorted(arena.standings()) == ["modest", "nothing"]
