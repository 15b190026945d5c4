"""The store, as people really treat it."""

import shutil

import pytest

from tests.command import wait_until, zoo

BOTS = (f"a={zoo('first')}", f"b={zoo('seeded')}")


def endless():
    slow = f"a={zoo('sleeps', 1)}"
    return ("match", "tiger", slow, BOTS[1], "--deals", 100_000, "--jobs", 1, "--out", "run")


def test_an_export_that_is_held_open_does_not_stop_a_resume_nor_see_it(arena):
    arena.match(*BOTS, deals=10)
    whole = arena.export(format="steps")
    assert len(whole) > 200_000  # more than a pipe holds
    with arena.start("export", "run", "--format", "steps") as pager:
        seen = pager.stdout.readline()
        arena.match(*BOTS, deals=11)
        assert seen + pager.stdout.read() == whole
    assert arena.stored() == 22
    arena("verify", "run")


def test_after_a_kill_the_file_alone_holds_all_but_the_last_moment(arena):
    (arena.folder / "copy").mkdir()
    bots = f"a={zoo('sleeps_in_match', 7, 60_000)}", BOTS[1]
    words = ("match", "tiger", *bots, "--move-ms", 90_000, "--jobs", 1, "--out", "run")

    def in_the_file_alone():
        shutil.copy(arena.folder / "run/run.sqlite", arena.folder / "copy")
        return arena.stored("copy")

    with arena.start(*words) as run:
        wait_until(lambda: arena.stored() == 6)
        wait_until(lambda: in_the_file_alone() == 6)
        run.kill()
    assert "Verified 6 matches" in arena("verify", "copy").stdout


@pytest.mark.parametrize("lost", [1, 100, 4096])
def test_a_store_that_lacks_its_end_is_damaged(arena, lost):
    arena.match(*BOTS, deals=10)
    path = arena.folder / "run/run.sqlite"
    path.write_bytes(data := path.read_bytes()[:-lost])
    why = "database disk image is malformed" if lost == 4096 else "its end is cut off"
    resume = ("match", "tiger-dragon", *BOTS, "--seed", 1, "--out", "run")
    for words in (("standings", "run"), ("verify", "run"), resume):
        assert arena.refusal(*words) == (
            f"Error: run/run.sqlite is damaged ({why}), and has been left as it is. Restore it "
            "from a backup, or start afresh with another --out.\n"
        )
    assert path.read_bytes() == data


def test_a_folder_that_is_moved_in_mid_run_is_named_and_resumes_where_it_is(arena):
    with arena.start(*endless()) as run:
        wait_until(arena.stored)
        (arena.folder / "run").rename(arena.folder / "moved")
        said = run.communicate()[1]
    assert run.returncode == 4
    assert said.endswith(
        "Error: run was moved or deleted during the run, so the run has stopped. If it was moved, "
        "what was finished is in it: move it back or name it with --out, and run the same command "
        "again.\n"
    )
    assert not (arena.folder / "run").exists()
    deals = arena.stored("moved") // 2 + 2
    arena(*endless(), "--out", "moved", "--deals", deals)
    assert arena.stored("moved") == 2 * deals


def test_a_command_that_a_message_suggests_is_quoted(arena):
    arena.match(*BOTS, out="cup $(id)")
    assert arena.refusal("replay", "cup $(id)", 9) == (
        "Error: cup $(id) has no match 9. To list the 2 that it has: tdarena matches 'cup $(id)'\n"
    )
