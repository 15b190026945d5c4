"""Which program of an entry plays, and how it is built."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from tdarena.layouts import recognise
from tests.machine import need, need_sandbox
from tests.submissions.entries import (
    JAVA,
    POM,
    PROJECTS,
    PYTHON,
    SHELL,
    C,
    pom_with_gson,
    under,
    write,
    zip_of,
)

HELPERS = "def best(legal): return legal[0]\n"
USES_BOT = "import sys, bot\nfor line in sys.stdin: bot.act(line)\n"


def build(bot):
    return subprocess.run(bot.build or ["true"], cwd=bot.folder, capture_output=True, text=True)


def plays(bot):
    built = build(bot)
    assert built.returncode == 0, built.stdout + built.stderr
    act = '{"type":"act","id":7,"legal":["pass","go"]}\n'
    done = subprocess.run(bot.run, cwd=bot.folder, input=act, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout) == {"id": 7, "move": "pass"}


def test_an_old_copy_never_plays_in_place_of_the_entry(take):
    files = {"agent.py": "import helpers\n" + PYTHON, "helpers.py": HELPERS, "old/bot.py": PYTHON}
    assert take(under("ada", files)).account == [
        "from: ada/",
        "took: agent.py, helpers.py, old/bot.py",
        "run: python3 ./agent.py",
    ]


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"agent.py": PYTHON, "helpers.py": HELPERS, "test_agent.py": PYTHON}, "./agent.py"),
        ({"agent.py": "import loop\nloop.go()", "loop.py": HELPERS + "input()"}, None),
        ({"main.py": USES_BOT, "bot.py": HELPERS}, "./main.py"),
        ({"main.py": "import bot\nbot.train()", "bot.py": PYTHON + "'__main__'"}, "./bot.py"),
        ({"bot.py": PYTHON, "train.py": "import bot"}, "./bot.py"),
        ({"bot.py": PYTHON, "run.sh": "python3 bot.py"}, "./bot.py"),
        ({"bot.py": PYTHON, "Makefile": "zip:\n\tzip bot.zip bot.py"}, "./bot.py"),
        ({"bot.py": PYTHON, "old.zip": zip_of({"bot.py": "old"})}, "./bot.py"),
        ({"bot.py.txt": PYTHON, "old/main.py": PYTHON}, "./bot.py"),
        ({"index.js": "require('./ai'); process.stdin", "ai.js": ""}, "./index.js"),
        ({"src/bot.py": PYTHON, "weights.json": "[]"}, "./src/bot.py"),
        ({"src/bot.py": PYTHON, "README.md": "", "tools/plot.py": ""}, "./bot.py"),
        ({"mine/bot.py": PYTHON, "mine.zip": zip_of({"mine/bot.py": PYTHON})}, "./bot.py"),
        ({"src/Player.java": JAVA, "bin/Player.class": b"\xca\xfe\xba\xbe"}, "Player"),
        ({"Bot.sln": "", "Bot/main.cpp": C, "Bot/Debug/main.o": b"\x7fELF"}, "./bot"),
        ({"old/bot.py": PYTHON, "report.pdf": ""}, "./bot.py"),
        ({"gold/bot.py": PYTHON, "scores.txt": ""}, "./bot.py"),
        ({"Bot.java": "class Bot {}", "Player.java": JAVA, "Player.jar": b"PK"}, "Player"),
    ],
    ids=lambda it: " ".join(it) if isinstance(it, dict) else "",
)
def test_the_main_file_is_told_from_helpers_tests_and_tools(take, files, main):
    assert take(under("ada", files)).bot.run[-1] == (main or "./agent.py")


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"a.py": PYTHON, "b.py": PYTHON, "old/bot.py": PYTHON}, "a.py, b.py"),
        ({"new.py": "print('to do')", "backup.py": PYTHON}, "backup.py, new.py"),
        ({"bot.py": PYTHON, "bot.c": C}, "bot.c, bot.py"),
        ({"bot.py": PYTHON, "main.py": PYTHON}, "bot.py, main.py"),
        ({"v1/bot.py": PYTHON, "v2/bot.py": "pass"}, "v1/bot.py, v2/bot.py"),
        ({"agent.py": "print('to do')", "old/bot.py": PYTHON}, "agent.py, old/bot.py"),
        ({"a.zip": zip_of({"bot.py": ""}), "b/bot.c": C}, "b/bot.c, a.zip/bot.py"),
        ({"new/Bot.cs": "", "old/bot.py": PYTHON}, "new/, old/bot.py"),
        ({"final.rar": "Rar!", "v1/bot.py": PYTHON}, "v1/bot.py, final.rar"),
        ({**PROJECTS["make"], "agent.py": PYTHON}, "Makefile, agent.py"),
        ({**PROJECTS["make"], "bot.py": PYTHON}, "Makefile, bot.py"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_two_programs_are_never_guessed_between(refusal, files, found):
    assert refusal(under("ada", files)) == (
        f"it holds several programs ({found}), and nothing says which plays. Keep one, or add a "
        'bot.toml with run = "…".'
    )


@pytest.mark.parametrize("old", ["old", "Backup 2", "bot_old", "old.zip"])
def test_an_old_copy_never_plays_beside_what_was_not_understood(refusal, old):
    copy = {old: zip_of({"bot.py": PYTHON})} if "." in old else {f"{old}/bot.py": PYTHON}
    assert refusal(under("ada", {**copy, "new/agent.txt": PYTHON})) == (
        f"its only program, {old}/bot.py, looks like an old copy, and there is none in "
        "new/agent.txt. Hand in the one that is to play, at the top."
    )


@pytest.mark.parametrize(
    ("main", "line", "module"),
    [("__main__", "from . import ai", "mine"), ("bot", "import mine.ai", "mine.bot")],
)
def test_a_python_package_runs_as_one(take, main, line, module):
    bot = take(under("ada/mine", {f"{main}.py": f"{line}\n{PYTHON}", "ai.py": HELPERS})).bot
    assert bot.run == ("python3", "-m", module)
    assert plays(bot)


def test_a_second_program_beside_the_named_one_is_pointed_out(take):
    assert take({"ada/bot.py": PYTHON, "ada/v2.py": PYTHON}).account[-1] == "not run: v2.py"


def test_a_folder_of_ones_own_keeps_the_order_bot_main_run(tmp_path):
    write(tmp_path, {"main.py": PYTHON, "bot.py": PYTHON})
    assert recognise(tmp_path)["run"] == ["python3", "./bot.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "tools"),
    [("make", ["cc"]), ("cmake", ["cmake"]), ("cargo", ["cargo"]), ("go", ["go"]), ("maven", [])],
)
def test_a_project_builds_and_plays_with_all_its_files(take, kind, tools):
    taken = take({"ada.zip": zip_of(under("project", PROJECTS[kind]))})
    need(*tools, *taken.tools)
    assert all(Path(taken.bot.folder, name).exists() for name in PROJECTS[kind])
    assert plays(taken.bot)


def test_a_folder_of_ones_own_is_built_by_the_makefile_in_its_src(tmp_path):
    need("make", "cc")
    makefile = "player: main.c\n\tsleep 0.05; $(CC) -DBUILT_BY_MAKE -o $@ $<\n"
    write(tmp_path, {"src/Makefile": makefile, "src/main.c": PROJECTS["make"]["src/main.c"]})
    keys = recognise(tmp_path)
    assert plays(
        SimpleNamespace(folder=tmp_path, build=["sh", "-c", keys["build"]], run=keys["run"])
    )


def test_a_program_that_came_with_a_make_project_is_built_again(take):
    need("make", "cc")
    assert plays(take(under("ada", {**PROJECTS["make"], "player": b"\x7fELF, but old"})).bot)


def test_a_build_that_makes_two_programs_names_them(take):
    need("make")
    makefile = "all:\n\tsleep 0.05; for x in one two run_tests; do cp /bin/sh $$x; done\n"
    built = build(take({"ada/Makefile": makefile, "ada/main.c": C}).bot)
    assert built.returncode == 1
    assert built.stdout.endswith('Call one "bot", or add a bot.toml:\n./one\n./two\n')


@pytest.mark.slow
def test_maven_fetches_the_libraries_of_a_project_in_the_sandbox(arena):
    need_sandbox()
    need("mvn")
    source = "new com.google.gson.Gson(); java.util.Scanner in"
    files = {"src/main/java/Player.java": JAVA.replace("java.util.Scanner in", source)}
    write(arena.folder, {"ada.zip": zip_of({**files, "pom.xml": pom_with_gson()})})
    said = arena("check", "ada.zip", "--game", "tiger").stdout
    assert "build: mvn compile" in said
    assert "\n0 failures" in said


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Player.java", "src/edu/ann/Player.java"])
def test_java_with_a_package_line_and_a_byte_order_mark_plays(take, name):
    need("javac")
    bot = take({f"ada/{name}": f"package edu.ann;\n{JAVA}".encode("utf-8-sig")}).bot
    assert bot.run[-1] == "edu.ann.Player"
    assert plays(bot)


@pytest.mark.parametrize(
    ("name", "content", "mended"),
    [
        (
            "bot.sh",
            SHELL.replace("\n", "\r\n").encode("utf-8-sig"),
            "byte-order mark, line endings",
        ),
        ("bot.sh", SHELL.replace("\n", "\r"), "line endings"),
        ("bot.py", PYTHON.replace("\n", "\r\n").encode("utf-16"), "from UTF-16"),
        ("bot.py", f"'Zoë'\n{PYTHON}".encode("cp1252"), "from Windows-1252"),
        ("bot.py", f"'山田、'\n{PYTHON}".encode("shift-jis"), "from Windows-1252"),
        ("bot.c", C.encode("utf-16"), "from UTF-16"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_sources_play_as_windows_editors_save_them(take, name, content, mended):
    taken = take({f"ada/{name}": content})
    need(*taken.tools)
    assert f"mended: {name} ({mended})" in taken.account
    assert plays(taken.bot)


def test_what_needs_no_mending_keeps_its_bytes(take):
    files = {"bot.py": f"#!/usr/bin/python3\n{PYTHON}".replace("\n", "\r\n").encode("utf-8-sig")}
    files |= {"data.txt": "Zoë\r\n".encode("utf-16"), "x.py": b"# coding: latin-1\n'\xeb'"}
    folder = Path(take(under("ada", files)).bot.folder)
    assert {name: (folder / name).read_bytes() for name in files} == files


def test_a_refusal_says_what_was_found_and_what_is_lacking(refusal, monkeypatch):
    assert refusal({"ada/report.pdf": b"%PDF"}) == (
        "it holds no program, only report.pdf. Hand in a bot.toml, a project, or a main file such "
        "as bot.py, bot.js, bot.c, bot.cpp, bot.rs or Bot.java."
    )
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert refusal({"ada/Bot.csproj": "", "ada/Program.cs": "", "ada/old/bot.py": PYTHON}) == (
        "it is C# (Bot.csproj, Program.cs), which needs a bot.toml that says how to build and run "
        "it, and dotnet, which is not installed here."
    )
    assert refusal({"ada/bot.toml": "", "ada/bot.py": ""}).startswith("its bot.toml does not say")
    assert refusal({"ada.rar": "Rar!"}).startswith("a .rar file is not taken")
    assert refusal({"ada.zip": zip_of({})}).startswith("it is empty")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"bot.py": PYTHON, "requirements.txt": "numpy==2\n# x\nscipy"}, "numpy, scipy, .* read"),
        (
            {**PROJECTS["go"], "go.mod": "module m\nrequire example.org/dice v1.2.0"},
            "example.org/dice, .* build_network",
        ),
        (
            {"Cargo.toml": '[package]\nname="b"\n[dependencies]\nrand="0.8"', "src/main.rs": ""},
            "rand, .* build_network",
        ),
        (
            {**PROJECTS["maven"], "pom.xml": POM.replace("junit", "gson").replace("test", "")},
            "gson, .* build_network",
        ),
    ],
    ids=["python", "go", "cargo", "maven"],
)
def test_the_libraries_that_an_entry_asks_for_are_named_with_the_cure(take, files, said):
    assert re.search(f"asks for {said}", take(under("ada", files)).lacks)
