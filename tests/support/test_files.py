import threading

import pytest

from tdarena.support.files import locked, replacing, try_lock


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "notes"
    path.write_text("old")

    def fail():
        with replacing(path) as partial:
            partial.write_text("half")
            raise OSError("full")

    with pytest.raises(OSError, match="full"):
        fail()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"notes": "old"}


def test_a_sole_writer_clears_away_what_a_killed_one_left(tmp_path):
    (tmp_path / ".notes.partial").write_text("half")
    with replacing(tmp_path / "notes", sole_writer=True) as partial, partial.open("a") as file:
        file.write("new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"notes": "new"}


def test_a_lock_is_refused_until_its_holder_lets_go(tmp_path):
    with locked(tmp_path / "lock"):
        assert try_lock(tmp_path / "lock") is None
    with try_lock(tmp_path / "lock"):
        assert try_lock(tmp_path / "lock") is None


def test_whoever_waits_for_a_file_that_is_replaced_gets_the_new_one(tmp_path):
    path, read = tmp_path / "history", []

    def wait_and_read():
        with locked(path) as file:
            read.append(file.readall())

    waiter = threading.Thread(target=wait_and_read)
    with locked(path):
        waiter.start()
        waiter.join(0.1)
        with replacing(path) as partial:
            partial.write_text("new")
    waiter.join()
    assert read == [b"new"]
