"""What an organiser and an entrant read."""

import pytest

from tests.machine import need_sandbox
from tests.submissions.entries import PYTHON, SHELL, tar_of, write, zip_of

CUP = """\
game = "tiger-dragon"
submissions = "download.zip"
roster = "roster.csv"
isolation = "fresh"
seed = 31337
deals = 2
rules.target = 1
limits.move_ms = 900

[bots]
easy = "builtin:random"

[expect]
"*" = [
  { name = "plays", max_faults = 0 },
  { name = "holds its own", wins = 0.2, against = "easy" },
  { name = "strong", above = "easy", estimate = true },
]
"""
DOWNLOAD = {
    "lovelaceada_101_901_agent.sh": SHELL.replace("\n", "\r\n"),
    "lovelaceada_101_902_notes.txt": "",
    "babbagecharles_102_903_hw.tar.gz": tar_of({"hw/bot.sh": SHELL, "report.pdf": ""}),
    "hoppergrace_103_904_bot.sh": "echo 'line 1: my_secret_source' >&2; exit 3",
    "turingalan_104_905_turingalan.pdf": "%PDF",
    "strangersam_999_906_bot.sh": SHELL,
}
ROSTER = "id,name\n101,Owl\n102,=Yak\n103,Elk\n104,Eel\n105,Emu\n"


def hand_in(tdarena):
    files = {"cup.toml": CUP, "download.zip": zip_of(DOWNLOAD), "roster.csv": ROSTER}
    write(tdarena.arena.folder, files)


def test_dry_run_of_a_download(tdarena):
    hand_in(tdarena)
    tdarena("run cup.toml --dry-run")


@pytest.mark.slow
def test_grades_and_what_is_announced(tdarena):
    hand_in(tdarena)
    done = tdarena("run cup.toml --jobs 1 --deals 4 --format markdown")
    assert "my_secret_source" not in done.stdout
    tdarena.file("results/cup/grades.csv")


@pytest.mark.slow
def test_starter_pack(tdarena):
    venv = {"course/lib/python3.11/site-packages/numpy-2.1.0.dist-info/RECORD": ""}
    write(tdarena.arena.folder, {"cup.toml": CUP + '[sandbox]\nread = ["course"]', **venv})
    tdarena("new pack --for cup.toml")
    tdarena.file("pack/contest.toml")
    tdarena.file("pack/README.md")
    tdarena.file("pack/GAME.md")
    tdarena("check pack --for pack/contest.toml")


@pytest.mark.slow
def test_check_of_entries(tdarena):
    need_sandbox()
    two = {"a.py": PYTHON, "b.py": PYTHON}
    write(tdarena.arena.folder, {"ada.zip": zip_of({"hw/bot.py": PYTHON}), "bob.tgz": tar_of(two)})
    tdarena("check ada.zip --game tiger")
    tdarena("check bob.tgz")
    write(tdarena.arena.folder, {"cup.toml": CUP, "cy/hw.zip": zip_of({"bot.sh": "exit 3"})})
    tdarena("check cy --for cup.toml")
    tdarena("check cy --for cup.toml --game tiger")
    tdarena("check cy.zip --for cup.toml")


def test_results_from_elsewhere(tdarena):
    games = "home,away,home_goals,away_goals\nAjax,PSV,2,1\nPSV,Ajax,0,0\nPSV,Ajax,,\n"
    write(tdarena.arena.folder, {"games.csv": games, "odd.csv": "a1,b2,c3\n1,Ann,25\n1,Bo,18\n"})
    tdarena("standings games.csv")
    tdarena("standings odd.csv")
    tdarena("standings odd.csv --column match=a1 --column bot=b2 --column score=c3 --format csv")
    tdarena("standings odd.csv --column match")
