"""Trials, deadlines, and hand-ins that come through the record while the league is running."""

import os
import time

import pytest

from tdarena.store.contest_writer import NameTaken, reading_record, writing_record
from tdarena.support.errors import InputError
from tests.command import script, wait_until
from tests.experiments.repository import git
from tests.league.contests import in_seconds, says
from tests.machine import need, need_sandbox

PAST = "2020-01-01T00:00:00Z"


def test_a_copy_that_stalls_replaces_nothing_and_its_owner_gets_the_traceback(arena, cup):
    cup.hand_in(bob=1)
    arena.write("in/ada/bot.py", script())
    cup.run()
    arena.write("in/ada/bot.py", script("__import__('helper').MOVE"))
    cup.run("--private", "own", "--report", "site")
    assert (cup.board(), arena.faults()) == ({"ada": 1, "bob": 1}, [])
    told = arena.read("own/ada/hand-ins.txt")
    assert "Refused: at move 1 of a trial match it exited with status 1." in told
    assert "  | ModuleNotFoundError: No module named 'helper'" in told
    assert "helper" not in cup.texts_in("own/bob") + cup.texts_in("site")
    arena.write("in/ada/helper.py", "MOVE = '9'\n")
    cup.run()
    assert cup.states("ada") == ["accepted", "refused", "accepted"]
    assert cup.board() == {"ada": 3, "bob": 1}


def test_what_was_refused_is_tried_again_at_the_next_call(arena, cup):
    cup.hand_in(ada=1, bob=2)
    arena.write(
        "in/cy.sh", says(3).replace("echo '", f"[ -e {arena.folder}/tool ] || exit 1; echo '", 1)
    )
    cup.run()
    assert cup.states("cy") == ["refused"]
    arena.write("tool", "")
    cup.run()
    assert (cup.states("cy"), cup.board()["cy"]) == (["accepted"], 1)


def test_an_entrant_stays_on_the_board_until_its_new_version_has_played(arena, cup):
    cup.hand_in(ada=9, bob=2)
    cup.run()
    before = cup.standings()["bots"]
    cup.hand_in(ada=8)
    cup.run("--watch", "--max-minutes", 0, "--report", "site")
    assert cup.states("ada") == ["accepted", "accepted"]
    assert cup.standings()["bots"] == before
    assert '<bdi>ada</bdi></a> <span class="quiet version" title="Version">v1' in arena.read(
        "site/index.html"
    )
    assert "About to play" in arena.read("site/bots/ada.html")


def test_what_a_stopped_league_finds_after_its_deadline_is_held_until_an_extension(arena, cup):
    cup.hand_in(ada=1, bob=2)
    cup.run()
    cup.set(f"deadline = {in_seconds(0)}")
    cup.hand_in(ada=9, cy=8)
    os.utime(arena.folder / "in/ada.sh", (0, 0))
    assert "To admit it: tdarena contest extend run ada --until TIME" in cup.run().stderr
    assert (cup.board(), cup.held()) == ({"ada": 1, "bob": 1}, ["ada", "cy"])
    cup.rule("extend", "ada", "--until", in_seconds(0))
    cup.hand_in(ada=3)  # what is admitted is what was held, and not what lies there now
    assert "is in time and has not been tried" in arena.refusal(*cup.words("--close"))
    cup.run()
    assert cup.states("ada") == ["accepted", "accepted", "held"]
    cup.run("--close")
    assert list(cup.board().items()) == [("ada", 2), ("bob", 1)]
    cup.hand_in(bob=7)
    cup.run("--report", "site")


def test_a_league_that_begins_after_its_deadline_takes_what_it_finds_first(cup):
    cup.set(f"deadline = {PAST}")
    cup.hand_in(ada=1, bob=2)
    cup.run()
    cup.hand_in(ada=9)
    cup.run("--close")
    assert (cup.board(), cup.held()) == ({"ada": 1, "bob": 1}, ["ada"])


def push(arena, number, date):
    arena.write("repo/bot.sh", says(number))
    git(arena.folder / "repo", "add", ".")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", date)
        git(arena.folder / "repo", "commit", "-m", "Play better")


@pytest.fixture
def in_git(arena, cup):
    need("git")
    git(arena.folder, "init", "repo")
    push(arena, 1, "2019-01-01T00:00:00Z")
    arena.write("roster.csv", "id,name,git\nada,ada,repo\nbob,bob,\ncy,cy,\n")
    cup.hand_in(bob=2)


def test_such_a_league_takes_a_repository_by_its_dates(arena, cup, in_git):
    push(arena, 9, "2021-01-01T00:00:00Z")
    cup.set(f'roster = "roster.csv"\ndeadline = {PAST}')
    assert "The deadline rests on commit dates" in cup.run().stderr
    cup.run()
    assert (list(cup.board()), cup.held()) == (["bob", "ada"], ["ada"])


@pytest.mark.slow
def test_a_running_league_looks_and_fetches_at_its_deadline(arena, cup, in_git):
    cup.set('roster = "roster.csv"')
    with cup.watching() as await_text:
        await_text("New version", 2)
        push(arena, 3, PAST)  # it is fetched only once a minute
        cup.set(f'roster = "roster.csv"\ndeadline = {in_seconds(8)}')

        def deadline():
            with reading_record(cup.folder) as record:
                return record.deadline

        time.sleep(max(0, wait_until(deadline) - time.time() - 0.7))
        cup.hand_in(cy=4)  # too late for two looks to find it at rest
        await_text("New version: ada.2")
        await_text("New version: cy.1")
        push(arena, 9, PAST)
        cup.hand_in(bob=9)
        await_text("The hand-in of bob is held.")
    cup.run()
    assert (cup.board(), cup.held()) == ({"ada": 2, "bob": 1, "cy": 1}, ["bob", "ada"])


def upload(cup, entrant, source, name="bot.sh", at=None):
    path = cup.arena.write("upload", source)
    with writing_record(cup.folder) as record:
        return record.add_upload(entrant.id, path, name, "digest", at or time.time()).receipt


def verdict(cup, receipt):
    def judged():
        with reading_record(cup.folder) as record:
            hand_in = record.hand_in(receipt)
            return hand_in.state != "waiting" and (hand_in, record.log_of(receipt))

    return wait_until(judged)


@pytest.mark.slow
def test_a_served_league_judges_uploads_apart_and_closes_when_asked(arena, cup):
    need_sandbox()
    (arena.folder / "gate").mkdir()
    keys = 'game = "high.py:High"\nformat = "league"\ndeals = 2\n[limits]\nstart_ms = 60000\n'
    arena.write("cup.toml", f'{keys}[sandbox]\nread = ["gate"]\n[server]\n')
    with cup.watching() as await_text:
        await_text("Seed hash")
        with writing_record(cup.folder) as record:
            ada, bob, cy = map(record.enrol, ("ada", "bob", "cy"))
            with pytest.raises(NameTaken):
                record.enrol(" ADA ")
        wait = f"until [ -e {arena.folder}/gate/go ]; do sleep 0.1; done\n"
        slow = upload(cup, cy, says(3).replace("echo '", f"{wait}echo '", 1))
        broken, log = verdict(cup, upload(cup, ada, "def broken(\n", "bot.py"))
        assert (broken.state, broken.version, "SyntaxError" in log) == ("refused", None, True)
        arena.write("gate/go", "")
        receipts = [upload(cup, who, says(it)) for who, it in ((ada, 1), (ada, 9), (bob, 5))]
        assert [verdict(cup, receipt)[0].version for receipt in (*receipts, slow)] == [2, 3, 1, 1]
        with writing_record(cup.folder) as record:
            with pytest.raises(InputError, match=r"ada has no version 1 that can play"):
                record.go_back(ada.id, 1)
            record.go_back(ada.id, 2)
            in_time = time.time()
            record.ask_to_close(4)
            assert record.go_back(bob.id, 1).state == "held"
            assert not record.hold(bob.id, in_time)
        assert await_text.process.wait(timeout=60) == 0
    assert (cup.board(), cup.held()) == ({"ada": 2, "bob": 1, "cy": 1}, ["bob"])
    assert "Seed: secret" not in arena("verify", "run").stdout


def test_an_upload_that_is_not_recorded_leaves_nothing(arena, cup):
    cup.hand_in(ada=1, bob=2)
    cup.run()
    with (
        pytest.raises(InputError, match="no entrant with the id"),
        writing_record(cup.folder) as it,
    ):
        it.add_upload("nobody", arena.write("upload", ""), "../../bot.sh", "digest", time.time())
    assert not list(cup.folder.glob("hand-ins/*"))
