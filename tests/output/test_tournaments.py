"""Playing a tournament, and reading it."""

import shutil
import sqlite3

import pytest

from tests.command import script
from tests.machine import ROOT, need_sandbox

PLAY = "--seed 1 --jobs 1 --out run"
SHORT = f"tiger-dragon builtin:greedy builtin:random --rule target=3 {PLAY}"
FIELD = """
[rules]
target = 3

[bots]
greedy = "builtin:greedy"
ada = "builtin:random"
bob = "builtin:random"
cy = "builtin:random"
"""


def test_match(tdarena):
    tdarena(f"match {SHORT} --deals 10")
    tdarena(f"match {SHORT} --deals 12 --format markdown")
    tdarena(f"match {SHORT} --deals 12 --redo random --format csv")
    tdarena(f"match {SHORT} --deals 12 --opening 2")
    for format in ("table", "markdown", "csv", "json"):
        tdarena(f"standings run --format {format} --versus --anchor random=0")
    tdarena("matches run --bot greedy --lost")
    tdarena("matches run --faults")
    tdarena("verify run")
    tdarena("report run")


def test_replay(tdarena):
    tdarena(f"match {SHORT} --deals 1 --opening 1 --format json")
    tdarena("replay run 1")
    tdarena("replay run 1 --seat 1")
    tdarena("replay run 1 --seat 1 --wire")
    tdarena("replay run 3")
    for format in ("csv", "jsonl", "steps"):
        tdarena(f"export run --format {format}")
    with sqlite3.connect(tdarena.arena.folder / "run" / "run.sqlite") as store:
        store.execute("DELETE FROM transcripts WHERE rowid = (SELECT max(rowid) FROM transcripts)")
    store.close()
    tdarena("verify run")


@pytest.mark.parametrize(
    ("game", "words"),
    [
        pytest.param("tiger", "--players 3", id="tiger"),
        pytest.param("pai-sho", "--rule max_turns=3", id="pai_sho"),
        pytest.param("pig.py:Pig", "--rule target=10", id="plug_in"),
    ],
)
def test_replay_of(tdarena, game, words):
    shutil.copy(ROOT / "docs" / "examples" / "pig.py", tdarena.arena.folder)
    tdarena(f"match {game} ada=builtin:random bob=builtin:random {words} --deals 1 {PLAY}")
    tdarena(f"replay run 1{' --every-move' * ('pig' in game)}")


def test_faults(tdarena):
    tdarena.arena.write("cheat.py", script("'win'"))
    tdarena.arena.write("crash.py", script("sys.exit('no model file')"))
    tdarena(f"match tiger-dragon cheat.py crash.py builtin:random --rule target=1 --deals 1 {PLAY}")
    tdarena("standings run --format json")
    tdarena("matches run --faults --bot cheat")
    tdarena("replay run 1")
    tdarena("export run")
    tdarena.file("run/logs/cheat/faults.txt")
    tdarena.file("run/logs/crash/faults.txt")


FORMATS = {
    "round_robin": "players = 3",
    "sample": "tables = 4",
    "gauntlet": 'format = "gauntlet"\nchallengers = ["greedy"]',
    "swiss": 'format = "swiss"\nrounds = 2',
    "knockout": 'format = "knockout"',
}


@pytest.mark.parametrize("format", FORMATS)
def test_run(tdarena, format):
    tdarena.arena.write("cup.toml", f'game = "tiger-dragon"\ndeals = 3\n{FORMATS[format]}\n{FIELD}')
    tdarena("run cup.toml --dry-run")
    tdarena("run cup.toml --seed 1 --jobs 1 --versus")
    tdarena("matches results/cup")


def test_expect(tdarena):
    expect = """
        [expect]
        greedy = { above = "ada", max_faults = 0 }
        ada = { above = "bob" }
        cy = { above = "greedy" }
    """
    tdarena.arena.write("cup.toml", f'game = "tiger-dragon"\ndeals = 30\n{FIELD}{expect}')
    tdarena(f"run cup.toml {PLAY}")
    tdarena(f"run cup.toml {PLAY} --dry-run")


def test_submissions(tdarena):
    need_sandbox()
    write = tdarena.arena.write
    write("cup.toml", 'game = "tiger-dragon"\ndeals = 1\nsubmissions = "entries"\n')
    write("entries/ada/bot.py", script())
    write("entries/bob.py", script("legal[-1]"))
    write("entries/cy/bot.toml", 'run = "./bot"\nbuild = "echo no compiler >&2; exit 1"\n')
    write("entries/dee/notes.txt", "To do.\n")
    tdarena("run cup.toml --dry-run")
    tdarena(f"run cup.toml {PLAY}")
    tdarena("standings run --format json")


def test_results_file(tdarena):
    games = [("ada", "bob"), ("ada", "cy"), ("bob", "cy"), ("cy", "ada"), ("dee", "eve")] * 2
    rows = "".join(f"{n},{won},1\n{n},{lost},2\n" for n, (won, lost) in enumerate(games, 1))
    tdarena.arena.write("results.csv", f"match,bot,place\n{rows}")
    for format in ("table", "markdown", "csv", "json"):
        tdarena(f"standings results.csv --format {format}")


def test_refusals(tdarena):
    tdarena.arena.write("cup.toml", f'game = "tiger-dragon"\ndaels = 3\n{FIELD}')
    tdarena("run cup.toml")
    tdarena("match tigre builtin:greedy builtin:random")
    tdarena("match tiger")
    tdarena(f"match tiger builtin:gredy builtin:random {PLAY}")
    tdarena(f"match tiger ./missing builtin:random {PLAY}")
    tdarena("match tiger builtin:greedy builtin:random --rule arm=long")
    tdarena("standings nowhere")
