"""Whether a folder is on a network file system, where SQLite's write-ahead log is unsafe."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MOUNTS = "/proc/self/mounts"
#: Folders that a virtual machine shares with its host count too.
_NETWORK = re.compile(
    r"nfs\d?|cifs|smb\w*|afs|afpfs|webdav|davfs|ceph|lustre|gpfs|beegfs|panfs|gfs2|ocfs2|9p|drvfs"
    r"|vboxsf|fuse\.(sshfs|glusterfs|ceph\S*|rclone|s3fs|gcsfuse|juicefs|vmhgfs-fuse|gvfsd-fuse)"
)
NETWORK_WARNING = (
    "{} is on a network file system ({}), so a run there is written more slowly, and waits for "
    "any command that reads it. To avoid that, use --out on a local disk and copy the run after."
)


def file_system_of(folder: Path) -> str:
    """Its type, such as `ext4` or `nfs4`, or "" if that cannot be told. It need not exist yet."""
    real = Path(os.path.realpath(folder))
    kinds = {Path(place): kind for place, kind in _mounts()}
    return next((kinds[place] for place in (real, *real.parents) if place in kinds), "")


def is_network(file_system: str) -> bool:
    return bool(_NETWORK.fullmatch(file_system))


def _mounts() -> Iterator[tuple[str, str]]:
    if sys.platform != "linux":
        import psutil

        yield from ((disk.mountpoint, disk.fstype) for disk in psutil.disk_partitions(all=True))
        return
    try:
        lines = os.fsdecode(Path(MOUNTS).read_bytes()).split("\n")[:-1]
    except OSError:
        return
    for line in lines:
        _, place, kind, *_ = line.split(" ")
        yield re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place), kind
