"""The system-call filter, compiled by libseccomp.

It denies what no bot needs, and allows the rest, so that a new runtime still works.
"""

import ctypes
import errno
import os
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

_LIBRARY = "libseccomp.so.2"
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_NOT_EQUAL, _GREATER, _MASKED_EQUAL = 1, 6, 7
_ON_OTHER_ARCHITECTURE = 2
_32_BIT = {"x86_64": b"x86", "aarch64": b"arm"}

_FORBIDDEN = """
    mount umount umount2 pivot_root chroot open_tree move_mount mount_setattr fsopen fsconfig
    fsmount fspick setns name_to_handle_at open_by_handle_at ptrace process_vm_readv
    process_vm_writev pidfd_getfd kcmp bpf perf_event_open userfaultfd add_key request_key keyctl
    init_module finit_module delete_module kexec_load kexec_file_load reboot swapon swapoff acct
    quotactl quotactl_fd syslog modify_ldt iopl ioperm move_pages migrate_pages fanotify_init
"""
#: Runtimes fall back on older calls for these. A filter cannot read the flags of clone3, and the
#: last five would hold memory that belongs to no process.
_ABSENT = """
    clone3 io_uring_setup io_uring_enter io_uring_register
    shmget msgget semget mq_open memfd_secret
"""
_NEW_USER = 0x10000000
#: Mount, cgroup, host name, IPC, process and network.
_NEW_OTHERS = (0x20000, 0x2000000, 0x4000000, 0x8000000, 0x20000000, 0x40000000)
_NEW_TIME = 0x80
_UNIX, _INET, _INET6, _NETLINK = 1, 2, 10, 16
#: F_SETLK, F_SETLKW, their 64-bit and open-file forms, F_SETLEASE and F_NOTIFY.
_LOCKS_AND_WATCHES = (6, 7, 13, 14, 37, 38, 1024, 1026)
_SET_DUMPABLE = 4


class _Test(ctypes.Structure):
    """libseccomp's scmp_arg_cmp."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("comparison", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


class _Rule(NamedTuple):
    call: str
    #: With 0 the call seems to succeed, and does nothing.
    error: int
    tests: tuple[_Test, ...] = ()


def _equals(argument: int, value: int) -> _Test:
    # The kernel ignores the upper half of an int, so the filter must too.
    return _Test(argument, _MASKED_EQUAL, 0xFFFFFFFF, value)


def _rules(build: bool) -> Iterator[_Rule]:
    yield from (_Rule(call, errno.EPERM) for call in _FORBIDDEN.split())
    yield from (_Rule(call, errno.ENOSYS) for call in _ABSENT.split())
    # Under root, the sandbox itself makes a user namespace once the filter is on.
    unshared = (*_NEW_OTHERS, _NEW_TIME, *([_NEW_USER] if os.geteuid() else []))
    for call, flags in (("clone", (*_NEW_OTHERS, _NEW_USER)), ("unshare", unshared)):
        yield from (_Rule(call, errno.EPERM, (_Test(0, _MASKED_EQUAL, bit, bit),)) for bit in flags)
    allowed = _UNIX, _INET, _INET6
    families = [(_equals(0, family),) for family in range(_NETLINK) if family not in allowed]
    beyond_routes = _equals(0, _NETLINK), _Test(2, _NOT_EQUAL, 0, 0)
    for tests in (*families, (_Test(0, _GREATER, _NETLINK, 0),), beyond_routes):
        yield from (_Rule(call, errno.EAFNOSUPPORT, tests) for call in ("socket", "socketpair"))
    # It would hide the process's open files from the memory count.
    yield _Rule("prctl", 0, (_equals(0, _SET_DUMPABLE),))
    if build:
        # It could fill the disk between two looks at the build's folder.
        yield _Rule("fallocate", errno.EOPNOTSUPP)
        return
    yield _Rule("sched_setaffinity", 0)
    # Through a lock or a watch on a file that both have, one process could tell another a deal.
    yield from (_Rule(call, errno.ENOSYS) for call in ("inotify_init", "inotify_init1"))
    yield _Rule("flock", 0)
    for call in ("fcntl", "fcntl64"):
        yield from (_Rule(call, 0, (_equals(1, command),)) for command in _LOCKS_AND_WATCHES)


def compile_filter(*, build: bool) -> bytes:
    """The filter as bubblewrap's --seccomp reads it. Raises `OSError` without libseccomp."""
    library = ctypes.CDLL(_LIBRARY)
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    try:
        _check(library.seccomp_attr_set(context, _ON_OTHER_ARCHITECTURE, _FAIL_WITH | errno.ENOSYS))
        if narrow := _32_BIT.get(os.uname().machine):
            _check(library.seccomp_arch_add(context, library.seccomp_arch_resolve_name(narrow)))
        for call, error, tests in _rules(build):
            if (number := library.seccomp_syscall_resolve_name(call.encode())) != -1:
                array = (_Test * len(tests))(*tests)
                action = _FAIL_WITH | error
                _check(library.seccomp_rule_add_array(context, action, number, len(tests), array))
        with tempfile.TemporaryFile() as file:
            _check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def _check(result: int) -> None:
    if result < 0:
        raise OSError(f"libseccomp: {os.strerror(-result)}")
