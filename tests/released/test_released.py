"""What commit 5de8849 stored still opens and resumes, and what it offered is still there."""

import fcntl
import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.machine import linux_only, need, need_sandbox
from tests.released.cases import ARCHIVE, CASES, HOME, STATES, command, regress
from tests.released.interface import command_words, python_names

FIGURES = ("verdict", "elo", "low", "high", "llr", "deals", "seed")
_FILTER = {"filter": "tar"} if hasattr(tarfile, "tar_filter") else {}  # from Python 3.11.4


def unpack(folder, *parts):
    with tarfile.open(ARCHIVE) as archive:
        members = [it for it in archive if it.name[2:].partition("/")[0] in (*parts, "slow")]
        archive.extractall(folder, members, **_FILTER)
    for member in members:
        written = int(member.pax_headers["mtime"].replace(".", ""))
        os.utime(folder / member.name, ns=(written, written))


def as_released(found, released):
    """`found` without the fields that have been added since."""
    if isinstance(found, dict) and isinstance(released, dict):
        return {key: as_released(found[key], released[key]) for key in found.keys() & released}
    if isinstance(found, list) and isinstance(released, list) and len(found) == len(released):
        return list(map(as_released, found, released))
    return found


def resumes(arena, folder, case, state, cwd):
    if case == "submissions":
        need_sandbox()
    if case in ("git", "regress"):
        need("git")
    words = command(case, state, Path(os.path.relpath(folder, cwd)))
    found = arena.json(*words, "--jobs", 1, cwd=cwd)
    released = json.loads((folder / "results" / "finished.json").read_text())
    if case == "regress":
        assert [found[key] for key in FIGURES] == [released[key] for key in FIGURES]
    else:
        rows = [{key: row[key] for key in ("name", "elo", "matches")} for row in released["bots"]]
        assert as_released(found["bots"], rows) == rows
        assert found.get("winner") == released.get("winner")
    run = folder / "results" / state
    assert arena.export(run) == (folder / "results" / "finished.export").read_text()
    assert arena("verify", run).stdout.endswith("Seed: 1\n")


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("case", CASES)
def test_a_run_reads_as_it_did_and_is_left_alone(arena, case, state):
    unpack(arena.folder, case)
    folder, run = arena.folder / case, f"results/{state}"
    store = [it for it in (folder / run).glob("run.sqlite*") if not it.name.endswith("-shm")]
    before = [path.read_bytes() for path in store]
    released = json.loads((folder / f"{run}.standings").read_text())
    assert as_released(arena.json("standings", run, cwd=folder), released) == released
    exported = (folder / f"{run}.export").read_text()
    assert arena.export(folder / run) == exported
    count = exported.count("\n")
    assert arena("verify", folder / run).stdout.startswith(f"Verified {count} match")
    arena("replay", folder / run, json.loads(exported.partition("\n")[0])["match"])
    arena("report", folder / run, "--replays", 1, "--out", "site")
    assert [path.read_bytes() for path in store] == before


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_runs_resume_in_another_folder_with_no_cache(arena, case):
    unpack(arena.folder, case)
    folder = arena.folder / case
    resumes(arena, folder, case, "interrupted", cwd=arena.folder)
    resumes(arena, folder, case, "finished", cwd=folder)


@pytest.fixture
def home():
    """The folder in which the runs were written, which one test at a time may have."""
    lock = os.open(HOME.parent, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(mode=0o700)
    yield HOME
    shutil.rmtree(HOME)
    os.close(lock)


@linux_only
@pytest.mark.parametrize("case", ["submissions", "built", "writer", "git", "plug-in", "regress"])
@pytest.mark.slow
def test_a_run_resumes_where_it_was_with_the_cache_that_it_left(arena, home, case):
    unpack(home, case, "cache")
    arena.env["TDARENA_CACHE"] = str(home / "cache")
    resumes(arena, home / case, case, "interrupted", cwd=home / case)


def test_a_history_reads_as_it_did_and_names_the_same_best_commit(arena):
    need("git")
    unpack(arena.folder, "regress")
    folder = arena.folder / "regress"
    before = arena.read("regress/results/history.jsonl")
    released = json.loads(arena.read("regress/results/history.json"))
    assert as_released(arena.json("history", cwd=folder), released) == released
    assert arena.read("regress/results/history.jsonl") == before
    tested = arena.json(*regress(":best"), "--jobs", 1, cwd=folder)
    assert tested["baseline"]["commit"] == released["tests"][-1]["candidate"]["commit"]
    assert arena.read("regress/results/history.jsonl").startswith(before)
    assert len(arena.json("history", cwd=folder)["tests"]) == len(released["tests"]) + 1


@pytest.fixture
def interface(tmp_path):
    unpack(tmp_path, "interface.json")
    return json.loads((tmp_path / "interface.json").read_text())


def test_every_command_and_flag_is_still_there(interface):
    assert set(interface["commands"]) <= set(command_words())


def test_every_public_name_still_imports_and_takes_the_same_calls(interface):
    now = python_names()
    assert interface["python"].keys() <= now.keys()
    for name, released in interface["python"].items():
        if released is not None:
            by_place = [it for it in released if it[1].startswith("POSITIONAL")]
            assert now[name][: len(by_place)] == by_place, name
            assert all(it in now[name] for it in released), name
            added = [it for it in now[name] if it not in released]
            assert all(default or kind.startswith("VAR") for _, kind, default in added), name
