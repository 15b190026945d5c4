"""On a stand-in for the table of mounts, which calls the test's folder NFS."""

import signal
import subprocess
import sys

import pytest

from tdarena.store import database, file_system
from tdarena.store.file_system import file_system_of, is_network
from tdarena.store.writer import RunWriter
from tests.machine import linux_only

pytestmark = linux_only


@pytest.fixture
def mounted(arena, monkeypatch):
    table = f"/dev/a / ext4 rw 0 0\nhost:/home {arena.folder}/my\\040home nfs4 rw 0 0\n"
    monkeypatch.setattr(file_system, "MOUNTS", arena.write("mounts", table))
    (arena.folder / "my home").mkdir()
    return arena.folder / "my home"


def test_the_file_system_is_found_through_links_and_for_a_folder_yet_to_be_made(mounted):
    (mounted.parent / "link").symlink_to(mounted)
    kinds = [file_system_of(mounted.parent / name) for name in ("link/new/run", "my homework")]
    assert (kinds, list(map(is_network, kinds))) == (["nfs4", "ext4"], [True, False])


def test_a_run_there_has_no_write_ahead_log_and_outlives_a_kill_in_mid_write(arena, mounted):
    words = "builtin:greedy", "builtin:random", "--rule", "target=1"
    assert (
        "Warning: my home/run is on a network file system (nfs4), so a run there is written more "
        "slowly, and waits for any command that reads it. To avoid that, use --out on a local disk "
        "and copy the run after.\n"
    ) in arena.match(*words, out="my home/run").stderr
    with RunWriter(mounted / "run") as run:
        assert list(run._rows("PRAGMA journal_mode")) == [("delete",)]
    half_a_write = """
import os, sqlite3, sys
store = sqlite3.connect(sys.argv[1])
store.execute("PRAGMA cache_size = 1")
store.execute("DELETE FROM matches")
store.execute("INSERT INTO facts VALUES ('ballast', zeroblob(1000000))")
os.kill(os.getpid(), 9)
"""
    killed = subprocess.run([sys.executable, "-c", half_a_write, mounted / "run" / database.FILE])
    assert killed.returncode == -signal.SIGKILL
    assert (mounted / "run/run.sqlite-journal").exists()
    assert arena.stored("my home/run") == 2
    arena.match(*words, out="my home/run", deals=2)
    assert arena.stored("my home/run") == 4
