"""A game that exits or hangs is named, is never a verdict, and leaves nothing running."""

import pytest

from tests.command import script, wait_until
from tests.machine import ROOT, linux_only

PIG = (ROOT / "docs/examples/pig.py").read_text()


def game(arena, play="pass", top=""):
    body = f"class Odd(Pig):\n    def play(self, moves):\n        {play}\n"
    arena.write("odd.py", f"{PIG}\nimport os, re, sys, time\n{top}\n{body}")
    arena.write("bot.py", script())
    return ("regress", "bot.py", "bot.py", "--game", "odd.py:Odd", "--jobs", 1, "--out", "run")


def no_verdict(arena, *words):
    done = arena(*words, code=4)
    assert (done.stdout, arena.stored()) == ("", 0)
    assert not (arena.folder / "results/history.jsonl").exists()
    return done.stderr


def test_an_exit_as_it_is_imported(arena):
    said = no_verdict(arena, *game(arena, top="sys.exit(0)"))
    assert said.startswith(f"Error: The game {arena.folder}/odd.py:Odd could not be loaded:\n")
    assert said.endswith("    sys.exit(0)\nSystemExit: 0\n")


def test_an_exit_in_play(arena):
    said = no_verdict(arena, *game(arena, "sys.exit(0)"))
    assert "Error: The game pig failed in match 1, move 1. No bot is at fault.\n" in said
    assert said.endswith("    sys.exit(0)\nSystemExit: 0\n")


@pytest.mark.parametrize(("play", "how"), [("os._exit(0)", "status 0"), ("os.abort()", "SIGABRT")])
def test_a_game_that_ends_its_process_is_not_put_down_to_memory(arena, play, how):
    assert no_verdict(arena, *game(arena, play)).endswith(
        "Error: A worker died 5 times in match 1 (bot, bot-2), which was not scored. It ended with "
        f"{how}, so look for an exit or a crash in the code of the game pig, which runs there.\n"
    )


@pytest.mark.slow
def test_play_that_never_returns_is_stopped_with_its_stack(arena):
    said = no_verdict(arena, *game(arena, "time.sleep(600)"), "--game-ms", 1)
    assert "Error: The game pig failed in match 1, move 1. No bot is at fault.\n" in said
    assert ", in play\n    time.sleep(600)\n" in said
    assert said.endswith(
        "it did not return within game_ms = 1. If it is only slow, raise that under [limits].\n"
    )


@pytest.mark.parametrize(
    "play",
    [
        "sum(range(10**15))",
        "while True:\n            try: time.sleep(600)\n            except BaseException: pass",
    ],
    ids=["in compiled code", "catching everything"],
)
@pytest.mark.slow
def test_play_that_cannot_be_interrupted_is_stopped_with_its_stack(arena, play):
    said = no_verdict(arena, *game(arena, play), "--game-ms", 1)
    assert 'odd.py", line' in said
    assert said.endswith(
        "Error: The game pig did not return within game_ms = 1. No bot is at fault. Its worker "
        "wrote the game's stack to standard error.\n"
    )


@linux_only
def test_nothing_is_left_of_a_hung_game_whose_runner_is_killed(arena):
    with arena.start(*game(arena, "open('hung', 'w'); sum(range(10**15))")) as run:
        wait_until((arena.folder / "hung").exists)
        assert len(arena.processes()) >= 5
        run.kill()
    wait_until(lambda: not arena.processes(), seconds=10)
