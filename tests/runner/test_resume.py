"""Nothing is lost, and nothing stale is shown as new."""

import contextlib
import json
import os
import random
import resource
import signal
import sqlite3
import time

import psutil
import pytest

from tests.command import script, wait_until, zoo
from tests.machine import linux_only

SEEDED = script("dice.choice(legal)")


def cup(arena, top="deals = 2", bots="abc", more=""):
    for name in bots:
        if not (arena.folder / f"{name}.py").exists():
            arena.write(f"{name}.py", SEEDED + f"# {name}\n")
    listed = "\n".join(f'{name} = "{name}.py"' for name in bots)
    arena.write("cup.toml", f'game = "tiger-dragon"\nseed = 3\n{top}\n{more}\n[bots]\n{listed}\n')
    return ("run", "cup.toml", "--out", "run", "--jobs", 1)


def long_match(out, deals, jobs=2):
    bots = f"a={zoo('escapes_and_plays')}", f"b={zoo('seeded')}"
    return (
        "match",
        "tiger-dragon",
        *bots,
        "--seed",
        2,
        "--deals",
        deals,
        "--jobs",
        jobs,
        "--out",
        out,
    )


def test_the_same_command_again_starts_no_bot(arena):
    arena.write("a.py", "open('starts.txt', 'a').write('x')\n" + SEEDED)
    first = arena(*cup(arena))
    assert arena(*cup(arena)).stdout == first.stdout
    assert arena.read("starts.txt") == "xx"  # one for each of its seats in a deal


@pytest.mark.slow
def test_exports_are_the_same_bytes_at_any_number_of_jobs(arena):
    bots = zoo("seeded"), "builtin:greedy", "builtin:random", zoo("says", '{"id": ID, "move": "?"}')
    for jobs in (1, 4):
        arena.match(*bots[:3], "--rule", "target=1", deals=20, jobs=jobs, out=f"run{jobs}")
        arena.match(*bots[1:], "--rule", "target=1", deals=2, jobs=jobs, out=f"faults{jobs}")
    assert arena.export("run1") == arena.export("run4")
    assert arena.export("faults1") == arena.export("faults4")
    assert [match["match"] for match in arena.matches("run4")] == list(range(1, 61))


def test_two_copies_of_a_seed_only_bot_get_the_same_rating(arena):
    arena.match("builtin:random", "builtin:random", "--rule", "target=3", deals=30, jobs=2)
    assert {name: (row["rank"], row["elo"]) for name, row in arena.standings().items()} == {
        "random": (1, 1500),
        "random-2": (1, 1500),
    }


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seed = 3", "seed = 4", "the seed has changed"),
        ("seed = 3", "", "the seed has changed"),
        ("seed = 3", "seed = 3\nplayers = 3", "players was 2 and is now 3"),
        ("seed = 3", "seed = 3\nopening = 2", "opening was 0 and is now 2"),
        ("seed = 3", 'seed = 3\nrules.card = "fog"', '[rules] card was "dojo" and is now "fog"'),
        ("seed = 3", "seed = 3\nlimits.move_ms = 900", "[limits] move_ms was 1000"),
        ("tiger-dragon", "tiger", "the game was tiger-dragon and is now tiger"),
        ('b = "b.py"', 'b = { run = "b.py", params = { x = 1 } }', "--redo b"),
    ],
)
def test_a_change_is_named_and_stale_standings_are_not_shown(arena, old, new, words):
    command = cup(arena, "deals = 1", "ab")
    arena(*command)
    before = arena.export()
    arena.write("cup.toml", arena.read("cup.toml").replace(old, new))
    said = arena.refusal(*command)
    assert words in said
    assert "To start afresh" in said
    assert arena.export() == before


def test_a_late_entrant_and_more_deals_append_to_the_schedule(arena):
    arena(*cup(arena, bots="bc"))
    before = arena.export()
    arena(*cup(arena, "deals = 3", bots="abc"))
    assert arena.export().startswith(before)
    played = arena.matches()
    assert [match["match"] for match in played] == list(range(1, 19))
    assert len({(match["deal"], tuple(match["bots"])) for match in played}) == 18


def test_a_withdrawn_bot_leaves_the_standings_but_not_the_store(arena):
    arena(*cup(arena))
    before = arena.export()
    arena(*cup(arena, bots="ab"))
    assert {name: row["matches"] for name, row in arena.standings().items()} == {"a": 4, "b": 4}
    assert arena.export() == before
    arena(*cup(arena))
    assert set(arena.standings()) == {"a", "b", "c"}


@pytest.mark.parametrize("top", ["deals = 2", 'deals = 2\nformat = "swiss"\nrounds = 3'])
@pytest.mark.slow
def test_a_changed_bot_is_played_again_only_on_request(arena, top):
    command = cup(arena, top, bots="abcd", more="rules.target = 2")
    arena(*command)
    arena.write("b.py", script("legal[0]"))
    assert "b changed since playing" in arena.refusal(*command)
    arena(*command, "--redo", "b")
    arena("run", "cup.toml", "--out", "afresh")

    def unnumbered(run):
        return sorted(json.dumps(match | {"match": 0}) for match in arena.matches(run))

    assert unnumbered("run") == unnumbered("afresh")
    assert "swiss" in top or arena.export() == arena.export("afresh")
    with contextlib.closing(sqlite3.connect(arena.folder / "run/run.sqlite")) as store:
        assert store.execute("SELECT count(*) FROM superseded").fetchone()[0] >= 12
    arena("verify", "run")


def test_a_new_version_copied_in_during_the_run_never_plays_as_the_old(arena):
    arena.write("a.py", script("legal[0]"))
    with arena.start(*cup(arena, 'deals = 5000\nisolation = "fresh"', "ab")) as run:
        wait_until(arena.stored)
        arena.write("a.new", script("'illegal'")).replace(arena.folder / "a.py")
        assert "a changed during the run" in run.communicate()[1]
    assert run.returncode == 2
    assert arena.faults() == []


@linux_only
@pytest.mark.slow
def test_killed_at_random_moments_a_run_ends_as_an_unbroken_one(arena):
    arena(*long_match("whole", 300))
    dice = random.Random(1)
    for victim in ("runner", "group", "worker", "runner"):
        before = arena.stored()
        with arena.start(*long_match("run", 300), start_new_session=True) as run:
            wait_until(lambda: arena.stored() > before)  # noqa: B023
            time.sleep(dice.random() / 20)
            if victim == "worker":
                family = (worker := arena.workers()[0]).children(recursive=True)
                worker.kill()
                assert not psutil.wait_procs(family, timeout=2)[1]
            (os.killpg if victim == "group" else os.kill)(run.pid, signal.SIGKILL)
        wait_until(lambda: not arena.processes(), seconds=2)
    assert arena.stored() < 600
    arena(*long_match("run", 300))
    assert arena.export() == arena.export("whole")


@pytest.mark.slow
def test_a_lost_worker_costs_no_match_and_no_fault(arena):
    arena(*long_match("whole", 150))
    with arena.start(*long_match("run", 150)) as run:
        wait_until(arena.stored)
        arena.workers()[0].kill()
        assert "A worker was lost" in run.communicate()[1]
    assert run.returncode == 0
    assert arena.export() == arena.export("whole")


@pytest.mark.slow
def test_a_lost_fork_server_is_replaced_when_a_worker_is_needed(arena):
    arena(*long_match("whole", 150))
    with arena.start(*long_match("run", 150)) as run:
        wait_until(arena.stored)
        worker, (server,) = arena.workers()[0], arena.fork_servers()
        server.kill()
        wait_until(lambda: worker.ppid() != server.pid)
        worker.kill()
        assert run.communicate()[1].count("A worker was lost") == 1
    assert run.returncode == 0
    assert arena.export() == arena.export("whole")


@pytest.mark.slow
@pytest.mark.parametrize("words", [["--help"], ["tiger", "builtin:nobody"]])
def test_a_command_that_plays_nothing_leaves_no_fork_server(arena, words):
    arena("match", *words, code=None, process=True)
    assert not arena.processes()


@pytest.mark.slow
def test_killed_half_way_with_eight_jobs_each_match_is_stored_once(arena):
    bots = zoo("sleeps_in_match", 1, 60_000), zoo("sleeps", 1)
    command = (
        "match",
        "tiger-dragon",
        *bots,
        "--deals",
        5,
        "--jobs",
        8,
        "--out",
        "run",
        "--move-ms",
        90_000,
    )
    with arena.start(*command) as run:
        wait_until(lambda: arena.stored() >= 5)
        run.kill()
    assert arena.stored() < 10
    arena(*command)
    played = arena.matches()
    assert [(match["match"], match["deal"]) for match in played] == [
        (n, (n + 1) // 2) for n in range(1, 11)
    ]


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interruption_in_a_long_move_leaves_nobody_and_says_how_to_resume(arena, number, code):
    bots = zoo("escapes_and_hangs"), "builtin:random"
    with arena.start("match", "tiger-dragon", *bots, "--move-ms", 60_000) as run:
        wait_until((arena.folder / "asked").exists)
        run.send_signal(number)
        said = run.communicate(timeout=20)[1]
    assert run.returncode == code
    assert not arena.processes()
    (folder,) = (arena.folder / "results").iterdir()
    assert said.rstrip().endswith(f"--move-ms 60000 --out results/{folder.name}")
    assert arena.matches(folder) == []
    assert "No results yet" in arena("standings", folder).stdout
    assert arena.json("standings", folder) == {
        "bots": [],
        "rate_by": "place",
        "endings": {},
        "held": [],
        "disqualified": [],
    }


@linux_only
@pytest.mark.slow
def test_an_answer_counts_although_the_whole_run_was_suspended(arena):
    bots = zoo("sleeps", 30), zoo("thinks", 30)
    options = ("--deals", 2, "--move-ms", 200, "--out", "run", "--rule", "target=1")
    with arena.start("match", "tiger-dragon", *bots, *options, "--jobs", 1) as run:
        wait_until(arena.stored)
        everyone = arena.processes()
        for process in everyone:
            process.suspend()
        time.sleep(2)
        for process in everyone:
            process.resume()
        run.communicate()
    assert (len(arena.matches()), arena.faults()) == (4, [])


@pytest.mark.slow
def test_after_a_full_disk_the_same_command_finishes_the_run(arena):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    bots = [arena.write("a.py", script()), arena.write("b.py", script("dice.choice(legal)"))]
    command = ("match", "tiger-dragon", *bots, "--seed", 1, "--deals", 150)
    assert "free space" in arena.refusal(*command, "--out", "run", code=4, preexec_fn=small_disk)
    assert 0 < arena.stored() < 300
    for out in ("run", "whole"):
        arena(*command, "--out", out)
    assert arena.export() == arena.export("whole")


@pytest.mark.slow
def test_a_second_runner_is_refused_while_standings_read_freely(arena):
    with arena.start(*long_match("run", 100_000, jobs=1)) as run:
        wait_until(lambda: arena.stored() > 2)
        assert "already running" in arena.refusal(*long_match("run", 100_000))
        reading = arena("standings", "run")
        run.terminate()
    assert "is not finished" in reading.stderr
    assert "Elo" in reading.stdout


@pytest.mark.parametrize("harm", ["newer", "truncated", "garbage", "emptied", "scribbled"])
def test_a_store_that_cannot_be_read_is_named_and_left_alone(arena, harm):
    command = cup(arena, "deals = 10", "ab", "rules.target = 2")
    arena(*command)
    path = arena.folder / "run/run.sqlite"
    data = path.read_bytes()
    harmed = {
        "newer": data[:60] + (99).to_bytes(4) + data[64:],
        "truncated": data[: len(data) // 2],
        "garbage": b"not a database" * 999,
        "emptied": b"",
        "scribbled": data[:4096] + b"\xff" * (len(data) - 4096),
    }[harm]
    path.write_bytes(harmed)
    for words in (command, ("standings", "run"), ("export", "run", "--format", "jsonl")):
        assert ("newer tdarena" if harm == "newer" else "is damaged") in arena.refusal(*words)
    assert path.read_bytes() == harmed


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE matches SET places = '[1,1]' WHERE number = 2",
        "UPDATE matches SET scores = '[99,0]' WHERE number = 2",
        """UPDATE matches SET bots = '["b","b"]' WHERE number = 2""",
        "UPDATE matches SET deal = 9 WHERE number = 2",
        "UPDATE transcripts SET packed = (SELECT min(packed) FROM transcripts)",
        "UPDATE transcripts SET packed = x'00' WHERE number = 2",
        "UPDATE matches SET places = 'first' WHERE number = 2",
        "DELETE FROM matches WHERE number = 2",
        """UPDATE facts SET value = replace(value, '"seed":3', '"seed":4')""",
    ],
)
def test_verify_fails_on_a_record_that_was_tampered_with(arena, edit):
    arena(*cup(arena, bots="ab"))
    with contextlib.closing(sqlite3.connect(arena.folder / "run/run.sqlite")) as store, store:
        store.execute(edit)
    assert "Not verified" in arena("verify", "run", code=1).stdout
