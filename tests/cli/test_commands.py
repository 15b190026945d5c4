import os
import pty
import re
import subprocess
import sys

import pytest

import tdarena
from tests.command import zoo
from tests.machine import need


def test_the_version(arena):
    assert arena("--version").stdout == f"tdarena {tdarena.__version__}\n"


def test_help_imports_nothing_heavy():
    code = "import sys, tdarena.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "click" in loaded.split()
    assert not {"trio", "numpy", "msgspec", "rich", "tabulate", "sqlite3"} & set(loaded.split())


def test_each_match_gets_a_new_folder_and_prints_it(arena):
    for _ in range(2):
        done = arena("match", "tiger", "builtin:random", "builtin:greedy", "--deals", 1)
    assert len(list(arena.folder.glob("results/*/run.sqlite"))) == 2
    assert arena("standings", re.search("Run: (.*)", done.stderr)[1]).stdout == done.stdout


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (("match", "tiger"), "Missing argument 'BOT...'"),
        (("match", "tigger", "builtin:random", "builtin:random"), 'Did you mean "tiger"?'),
        (("match", "tiger", *["builtin:random"] * 4), "for 2 or 3 players, not 4"),
        (("match", "tiger", "a", "b", "--rule", "arm"), "KEY=VALUE"),
        (("match", "tiger", "a", "b", "--rule", "arm=long"), "must be a whole number"),
        (("match", "tiger", "a", "b", "--move-ms", 0), "--move-ms: with no bank, a move needs"),
        (("match", "game.py", "a", "b"), "game.py:YourGame"),
        (("run", "nowhere.toml"), "cannot be read"),
        (("standings", "nowhere"), "not a run's folder"),
        (("standings", "nowhere.csv"), "cannot be read"),
    ],
)
def test_a_wrong_call_names_its_cure(arena, words, cure):
    assert cure in arena.refusal(*words)


def test_a_wrong_question_about_a_run_names_its_cure(arena):
    arena.match("builtin:random", "builtin:greedy")
    assert 'Did you mean "run"?' in arena.refusal("standings", "rnu")
    assert "has no match 3" in arena.refusal("replay", "run", 3)
    assert "from 0 to 1" in arena.refusal("replay", "run", 1, "--seat", 2)
    assert "--seat" in arena.refusal("replay", "run", 1, "--wire")
    assert 'Did you mean "greedy"?' in arena.refusal("matches", "run", "--bot", "gredy")
    assert "greedy" in arena.refusal("standings", "run", "--anchor", "gredy=0")
    assert "BOT=ELO" in arena.refusal("standings", "run", "--anchor", "greedy=nan")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([f"{n},{bot},{place}" for n in range(20) for bot, place in ("A1", "B2")], "open"),
        ([f"{n},{bot},1" for n in range(20) for bot in "AB"], "1500"),
        (["1,A,1", "1,B,2"], "open"),
        (["1,A,1", "1,B,2", "2,C,1", "2,D,2"], "ranked apart"),
        ([], "No results yet"),
    ],
)
def test_thin_results_give_finite_ratings_or_say_so(arena, rows, expected):
    arena.write("results.csv", "\n".join(["match,bot,place", *rows]))
    assert expected in arena("standings", "results.csv", "--versus").stdout
    assert len(arena.json("standings", "results.csv")["bots"]) == len(
        {r.split(",")[1] for r in rows}
    )


def test_names_that_differ_only_by_a_stray_mark_are_warned_of(arena):
    arena.write("results.csv", "match,bot,place\n1,ada,1\n1,bob,2\n2,ada.,1\n2,bob,2")
    assert '"ada" and "ada." are rated as two bots' in arena("standings", "results.csv").stderr


def test_a_process_that_the_shell_left_us_is_not_swept_away(arena):
    need("bash")
    line = "tdarena match tiger builtin:random builtin:greedy --deals 1 > >(cat)"
    done = subprocess.run(
        ["bash", "-c", line], cwd=arena.folder, env=arena.env, capture_output=True
    )
    assert (done.returncode, b"Win rate" in done.stdout) == (0, True)


def slow_match():
    return ("match", "tiger-dragon", zoo("sleeps", 5), zoo("first"), "--deals", 100_000)


def test_in_a_pipe_progress_comes_in_plain_flushed_lines(arena):
    with arena.start(*slow_match()) as run:
        line = next(line for line in run.stderr if "a second" in line and "Leading" in line)
        run.terminate()
    assert re.fullmatch(r"\d+/200,000 matches, [\d.]+ a second, .* left. Leading .*%\n", line)


def test_on_a_terminal_progress_is_redrawn_in_place(arena):
    ours, theirs = pty.openpty()
    arena.env["TERM"] = "xterm"
    with arena.start(*slow_match(), stderr=theirs) as run:
        shown = b""
        while shown.count(b"Leading by win rate") < 2:
            shown += os.read(ours, 4096)
        run.terminate()
    for end in (ours, theirs):
        os.close(end)
    assert b"left" in shown
    assert b"\x1b[2K" in shown
