"""What is published, what each entrant is sent, and deals that are played after they were shown."""

import json
import re
import subprocess
import sys

import pytest

from tdarena import api
from tdarena.store.run import Run
from tests.command import Arena, script
from tests.prizes.cup import bot, files_in, play, store_digest, write_cup

SHOWN = "a report has shown"


def seed_of(arena):
    with Run(arena.folder / "run") as run:
        return str(run.settings.seed)


@pytest.mark.slow
def test_a_report_with_no_replays_keeps_the_seed_and_any_other_is_remembered(arena):
    write_cup(arena, ada=7, bob=5)
    play(arena)
    before, seed = store_digest(arena), seed_of(arena)
    arena("report", "run", "--replays", 0)
    assert seed not in "".join(files_in(arena.folder / "run/report").values())
    arena("report", "run", "--private", "sent")
    assert store_digest(arena) == before
    assert SHOWN not in play(arena, "--deals", 2).stderr  # only deal 1 was sent
    arena.write("bob/bot.py", bot(8))
    assert play(arena, "--deals", 2, "--redo-changed").stderr.count(SHOWN) == 1
    assert {tuple(sorted(it["scores"])) for it in arena.matches()} == {(7, 8)}

    arena("report", "run")
    assert seed in arena.read("run/report/index.html")
    assert SHOWN not in play(arena, "--deals", 2, "--redo-changed").stderr  # nothing is played
    assert f"{SHOWN} its seed" in play(arena, "--deals", 3).stderr


def telling(name, number):
    """A bot that repeats its secrets wherever it can."""
    told = f"print('{name}-logs', message, file=sys.stderr) or '{number}'"
    return script(told).replace('"move":', f'"note": "{name}-notes", "move":')


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    arena = Arena(tmp_path_factory.mktemp("cup"))
    write_cup(arena, 'players = 3\nhouse = ["boss"]', boss=9, ada=7, bob=5, cy=3)
    arena.write("ada/bot.py", telling("ada", 7))
    arena.write("bob/bot.py", telling("bob", 5))
    arena.write("bob/bot.toml", 'run = "python3 bot.py"\nparams.plan = "bob-params"')
    arena.write("cy/bot.py", script("cy_source_line()", "def cy_source_line(): raise KeyError\n"))
    play(arena)
    return arena


def test_an_entrants_folder_holds_all_of_its_own_and_nothing_of_anothers(cup, tmp_path):
    written = api.report(cup.folder / "run", private=tmp_path)
    assert (written.page, list(written.folders)) == (None, ["ada", "bob", "cy"])
    own = {"ada": ["ada-logs", "ada-notes"], "bob": ["bob-logs", "bob-notes", "bob-params"]}
    own["cy"] = ["cy_source_line"]
    seen = {}
    for step in api.open_run(cup.folder / "run").steps():
        seen[step.match, step.seat] = step.view.word
    for name, folder in written.folders.items():
        files = files_in(folder)
        text = "".join(files.values())
        assert [it for words in own.values() for it in words if it in text] == own[name]
        assert seed_of(cup) not in text
        assert str(cup.folder) not in text
        assert len(files["results.csv"].splitlines()) == 1 + 9
        matches = {it: re.findall(r"\d+", it) for it in files if it.startswith("matches/")}
        assert matches
        for file, (number, seat) in matches.items():
            assert set(re.findall(r"word\d+", files[file])) == {seen[int(number), int(seat)]}


def test_the_lines_in_a_folder_can_be_fed_to_the_bot(cup, tmp_path):
    cup("report", "run", "--private", tmp_path, "--replays", 1)
    (lines,) = tmp_path.glob("bob/matches/*.input")
    command = [sys.executable, cup.folder / "bob/bot.py"]
    done = subprocess.run(command, input=lines.read_bytes(), capture_output=True, check=True)
    assert json.loads(done.stdout.splitlines()[-1])["move"] == "5"


def test_writing_again_replaces_our_files_and_keeps_the_organisers(cup, tmp_path):
    cup("report", "run", "--private", tmp_path)
    (tmp_path / "ada/mark.txt").write_text("Well done")
    cup("report", "run", "--private", tmp_path, "--replays", 0)
    assert sorted(files_in(tmp_path / "ada")) == [
        "README.txt",
        "log.txt",
        "mark.txt",
        "results.csv",
    ]
    (tmp_path / "ada/matches").write_text("Mine")
    before = files_in(tmp_path)
    assert "matches was not written by tdarena" in cup.refusal(
        "report", "run", "--private", tmp_path
    )
    assert files_in(tmp_path) == before


def test_a_file_that_the_organiser_edited_is_not_overwritten(cup, tmp_path):
    cup("report", "run", "--private", tmp_path, "--replays", 0)
    (tmp_path / "ada/README.txt").write_text("Well done")
    refusal = cup.refusal("report", "run", "--private", tmp_path, "--replays", 0)
    assert "README.txt has been changed since tdarena wrote it" in refusal
    assert (tmp_path / "ada/README.txt").read_text() == "Well done"


def test_folders_that_were_listed_with_no_digests_are_still_replaced(cup, tmp_path):
    (tmp_path / "ada").mkdir()
    for name in ("README.txt", "faults.txt"):
        (tmp_path / "ada" / name).write_text("Old")
    (tmp_path / ".tdarena-private.json").write_text('["ada/README.txt","ada/faults.txt"]')
    cup("report", "run", "--private", tmp_path, "--replays", 0)
    assert sorted(files_in(tmp_path / "ada")) == ["README.txt", "log.txt", "results.csv"]
    assert (tmp_path / "ada/README.txt").read_text().startswith("ada in ")


@pytest.mark.parametrize(
    ("folder", "told"),
    [(".", "ada was not written by tdarena"), ("", "needs the name"), ("cup.toml", "cannot be")],
)
def test_private_folders_are_not_written_into_the_entries_or_over_a_file(cup, folder, told):
    assert told in cup.refusal("report", "run", "--private", folder, "--replays", 0)
    assert not (cup.folder / "ada/README.txt").exists()


def test_private_folders_never_end_up_in_a_site(cup, tmp_path):
    within = "report", "run", "--private", tmp_path / "site/sent"
    assert "would be published" in cup.refusal(*within, "--out", tmp_path / "site")
    cup(*within, "--replays", 0)
    assert "would be published" in cup.refusal("report", "run", "--out", tmp_path / "site")
    cup("report", "run", "--out", tmp_path / "other", "--replays", 0)
    assert "would be published" in cup.refusal("report", "run", "--private", tmp_path / "other/a/b")


def test_markdown_names_the_faults_but_quotes_no_bot_and_no_path(cup):
    done = cup("standings", cup.folder / "run", "--format", "markdown")
    assert "cy: 9 crash faults" in done.stdout
    assert "cy_source_line" not in done.stdout.replace("\\", "")
    assert "/" not in done.stdout
    assert "cy_source_line" in done.stderr


@pytest.mark.slow
def test_in_a_league_a_folder_has_every_version_and_no_seed(arena):
    write_cup(arena, 'format = "league"\ndeals = 1\nversions = "latest"', ada=3, bob=5)
    play(arena)
    arena.write("ada/bot.py", telling("ada", 4))
    play(arena)
    arena.write("ada/bot.py", "no python")
    play(arena)
    assert arena("report", "run", "--private", "sent", "--replays", 1).stderr == ""
    files = files_in(arena.folder / "sent/ada")
    for told in ("ada.2 is ranked 2 of 2", "ada.1 has retired", "ada.3 could not play"):
        assert told in files["README.txt"]
    assert "SyntaxError" in files["logs/ada.3/build.txt"]
    assert [it for it in files if it.endswith(".input")] == ["matches/3-seat-0.input"]
    assert seed_of(arena) not in "".join(files.values())
    assert "not for a league" in play(arena, "--redo-changed", code=2).stderr
