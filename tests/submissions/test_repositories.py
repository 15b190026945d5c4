"""Entries from git, on repositories made here."""

import shutil
import signal
import socket
import subprocess
import time
from datetime import datetime
from pathlib import Path

import pytest

from tdarena.submissions.listing import Intake
from tdarena.versions.unplayable import Unplayable
from tests.command import wait_until
from tests.machine import need
from tests.submissions.entries import commit, write

DEADLINE = datetime.fromisoformat("2020-01-15T23:59:00+01:00")
BEFORE, AFTER = "2020-01-15T22:58:00Z", "2020-01-15T23:00:00Z"
FORGEABLE = (
    "The deadline rests on commit dates, which an entrant can forge, for {}. Only a fetch before "
    "it is proof."
)


@pytest.fixture
def repository(tmp_path):
    need("git")
    write(tmp_path, {"roster.csv": "id,name,git\n1,Owl,owl"})
    return tmp_path / "owl"


@pytest.fixture
def playing(opened):
    def playing(intake):
        assert intake.fetch() == []
        (submission,) = intake.listing().submissions
        return Path(opened(submission).bot.folder, "bot.py").read_text()

    return playing


def by_roster(repository, deadline=None):
    return Intake(roster=repository.parent / "roster.csv", deadline=deadline)


def test_each_fetch_brings_the_newest_commit_and_changes_the_paths_only_then(repository, playing):
    intake = by_roster(repository)
    commit(repository, {"bot.py": "one", ".gitattributes": "* export-ignore"}, BEFORE)
    assert playing(intake) == "one"
    before = intake.listing()
    intake.fetch()
    commit(repository, {"bot.py": "two"}, AFTER)
    assert intake.listing() == before
    assert playing(intake) == "two"
    assert intake.listing().submissions[0].paths != before.submissions[0].paths


def test_a_clone_among_the_submissions_plays_as_it_was_at_the_deadline(repository, playing):
    clone = repository.parent / "in/ada"
    commit(clone, {"bot.py": "in time"}, BEFORE)
    commit(clone, {"bot.py": "late"}, AFTER)
    commit(clone, {"bot.py": "backdated"}, BEFORE)
    write(clone, {"bot.py": "uncommitted"})
    intake = Intake(clone.parent, deadline=DEADLINE)
    assert playing(intake) == "in time"
    assert intake.listing().warnings == [FORGEABLE.format("ada")]
    assert intake.listing().submissions[0].origin.endswith("forged; later commits left out: 2")
    assert playing(Intake(clone.parent)) == "uncommitted"


def test_the_first_fetch_after_the_deadline_settles_it(repository, playing):
    commit(repository, {"bot.py": "in time"}, BEFORE)
    assert playing(by_roster(repository, DEADLINE)) == "in time"
    commit(repository, {"bot.py": "backdated"}, BEFORE)
    assert playing(by_roster(repository, DEADLINE)) == "in time"


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_a_fetch_before_the_deadline_is_proof(repository, playing, monkeypatch, is_rewritten):
    intake = by_roster(repository, DEADLINE)
    commit(repository, {"bot.py": "seen, from a clock that is fast"}, AFTER)
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: DEADLINE.timestamp() - 5)
        intake.fetch()
    if is_rewritten:
        shutil.rmtree(repository)
    commit(repository, {"bot.py": "late"}, AFTER)
    assert playing(intake) == "seen, from a clock that is fast"
    assert intake.listing().warnings == []


def test_a_repository_that_is_late_or_out_of_reach_says_so(repository, opened):
    intake = by_roster(repository)
    assert intake.fetch()[0].startswith("The repository of Owl could not be fetched (fatal: ")
    with pytest.raises(Unplayable, match=r"^Owl: its repository cannot be fetched. Check its URL"):
        opened(intake.listing().submissions[0])
    commit(repository, {"bot.py": "late"}, AFTER)
    for each in (intake, by_roster(repository, DEADLINE)):
        each.fetch()
    with pytest.raises(Unplayable, match="it has no commit from before the deadline"):
        opened(by_roster(repository, DEADLINE).listing().submissions[0])
    shutil.rmtree(repository)
    assert intake.fetch()[0].endswith("The commit fetched before plays.")
    assert opened(intake.listing().submissions[0])


def test_a_server_that_never_answers_does_not_hold_up_ctrl_c(arena):
    need("git")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        arena.write("roster.csv", f"id,git\nada,git://127.0.0.1:{silent.getsockname()[1]}/ada")
        arena.write("cup.toml", 'game = "tiger"\nroster = "roster.csv"')
        with arena.start("run", "cup.toml") as run, silent.accept()[0]:
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 130
            wait_until(lambda: not arena.processes())


def test_no_setting_of_an_entrants_repository_is_obeyed(repository, playing):
    clone, mark = repository.parent / "in/ada", repository.parent / "obeyed"
    commit(clone, {"bot.py": "plain", ".gitattributes": "* filter=own"}, BEFORE)
    for key in ("core.fsmonitor", "filter.own.smudge", "uploadpack.packObjectsHook"):
        subprocess.run(["git", "config", key, f"touch {mark}"], cwd=clone, check=True)
    assert playing(Intake(clone.parent, deadline=DEADLINE)) == "plain"
    assert not mark.exists()


def test_a_clone_cannot_borrow_a_rivals_commits(repository):
    commit(repository, {"bot.py": "a rival's"}, BEFORE)
    folder = write(repository.parent / "in", {"sly/.git": f"gitdir: {repository}/.git"})
    (warning,) = Intake(folder, deadline=DEADLINE).fetch()
    assert "its .git leads outside its folder" in warning
