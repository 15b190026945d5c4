import shlex
import subprocess

import pytest

from tests.command import JQ_BOT, script, zoo
from tests.machine import need

QUICK = ("--game", "tiger-dragon", "--start-ms", 1000, "--move-ms", 400)
SHEBANG = "#!/usr/bin/env python3\n"
GOOD = script()

BROKEN = {
    "output not flushed": (GOOD.replace(", flush=True", ""), "handshake", "not flushed"),
    "pretty-printed JSON": (GOOD.replace("})", "}, indent=2)"), "handshake", "pretty-printed"),
    "a prompt": (GOOD.replace("sys.stdin", "iter(lambda: input('> '), '')"), "handshake", "prompt"),
    "the wrong stream": (
        GOOD.replace("flush=True", "file=sys.stderr"),
        "handshake",
        "is on standard error",
    ),
    "a fixed id": (GOOD.replace('message["id"]', "0"), "ids and legal moves", "with id 0"),
    "an illegal move": (script("'fly'"), "ids and legal moves", '"fly"'),
    "one match only": (
        GOOD + "    assert message.get('match', 1) == 1\n",
        "several matches",
        "AssertionError",
    ),
    "strict fields": (
        GOOD + "    assert 'added_later' not in message\n",
        "unknown fields",
        "Ignore fields",
    ),
    "strict types": (
        GOOD + "    assert len(message['type']) < 6\n",
        "unknown messages",
        "Ignore a message",
    ),
    "a small buffer": (
        GOOD.replace("sys.stdin", "iter(lambda: sys.stdin.readline(65536), '')"),
        "very long lines",
        "however long",
    ),
    "no exit": (GOOD + "import time; time.sleep(60)", "exit at the end of input", "input closed"),
    "too slow": (
        script("(time.sleep(1) or legal[0])", "import time\n"),
        "ids and legal",
        "move_ms",
    ),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_failure_is_named_with_its_cause(arena, cause):
    source, check, words = BROKEN[cause]
    arena.write("bot.py", source)
    shown = arena("check", "bot.py", *QUICK, code=1).stdout
    assert f"FAIL  {check}" in shown
    assert words in shown


@pytest.mark.parametrize(
    ("name", "source", "executable", "words"),
    [
        ("bot", SHEBANG + GOOD, False, "no run bit"),
        ("bot", (SHEBANG + GOOD).replace("\n", "\r\n"), True, "CRLF"),
        ("bot.sh", "exec cat\r\n", False, "CRLF"),
        ("bot", "#!/usr/bin/env pythonn\n", True, 'interpreter "pythonn"'),
        ("bot", "#!/no/such/python\n", True, 'interpreter "/no/such/python"'),
        ("bot", GOOD, True, "#!/bin/sh"),
        ("bot.toml", 'run = "cd src && ./bot"', False, "no shell runs"),
        ("bot.toml", 'run = "rubyy bot.rb"', False, 'interpreter or program "rubyy"'),
        ("bot.toml", 'build = "echo line 3: oops; false"\nrun = "./bot"', False, "line 3: oops"),
    ],
)
def test_a_program_that_cannot_start_is_named_with_its_cause(
    arena, name, source, executable, words
):
    arena.write(f"mine/{name}", source, executable)
    assert words in arena("check", f"mine/{name}", code=1).stdout


def test_loose_dice_and_chatter_are_only_warnings(arena):
    arena.write("bot.py", script("random.choice(legal)", before="print('loading')\n"))
    shown = arena("check", "bot.py", *QUICK).stdout
    assert "warn  the same play from the same seed" in shown
    assert 'It wrote "loading"' in shown


def test_leaving_after_each_match_is_only_a_warning(arena):
    shown = arena("check", zoo("leaves_after_each_match"), *QUICK).stdout
    assert "warn  several matches in one process\n        It exited after a match." in shown


def test_the_one_line_bot_passes(arena):
    need("jq")
    assert "0 failures, 0 warnings" in arena("check", JQ_BOT).stdout


def test_a_mistyped_path_is_a_wrong_call(arena):
    assert "does not exist" in arena("check", "bots/nowhere", code=2).stderr


def test_the_wire_of_a_fault_reproduces_it(arena):
    bot = zoo("raises_in_match", 1, 2)
    summary = arena.match(f"mine={bot}", "builtin:random").stdout
    command = summary.split("What it was sent: tdarena ")[1].splitlines()[0]
    again = subprocess.run(
        shlex.split(bot), input=arena(*shlex.split(command)).stdout, text=True, capture_output=True
    )
    assert "a rare position" in again.stderr
    for filter in ("--lost", "--faults"):
        listed = arena("matches", "run", "--bot", "mine", filter).stdout.splitlines()
        assert [line.split()[0] for line in listed[1:]] == ["1", "2"]
        assert arena("matches", "run", "--bot", "random", filter).stdout == ""
