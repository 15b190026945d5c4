"""Bots made with the SDK, as real subprocesses."""

import json
import re
import subprocess
import sys
from random import Random

import msgspec
import pytest

from tdarena.games.tiger_dragon import TigerDragon, TigerDragonRules
from tests.machine import ROOT

PIG = f"{ROOT / 'docs' / 'examples' / 'pig.py'}:Pig"
GAME = TigerDragon(TigerDragonRules(), 2, seed=1)
HELLO = {"type": "hello", "id": 0, "protocol": 1, "game": "tiger-dragon", "params": {"depth": 2}}
START = {
    "type": "start", "match": 1, "game": "tiger-dragon", "rules": {"card": "fog", "target": 10},
    "players": 2, "seat": 0, "teams": [[0], [1]], "seed": 7,
}  # fmt: skip
ACT = {
    "type": "act", "id": 1, "view": msgspec.to_builtins(GAME.view(0)), "legal": GAME.legal(0),
    "events": [{"type": "weather"}], "ms": 1500, "bank_ms": 500,
}  # fmt: skip
END = {"type": "end", "events": [], "places": [1, 2], "scores": [10, 0]}
PIG_MATCH = [
    HELLO | {"game": "pig"},
    START | {"game": "pig", "rules": {"target": 50}},
    ACT | {"view": {"scores": [0, 0], "at_stake": 9}, "legal": ["roll", "hold"]},
]


def talk(source, messages):
    lines = "".join(f"{m if isinstance(m, str) else json.dumps(m)}\n" for m in messages)
    command = [sys.executable, "-c", f"from tdarena import sdk\n{source}"]
    return subprocess.run(command, input=lines, capture_output=True, text=True, timeout=60)


def replies(source, messages=(HELLO, START, ACT, END)):
    bot = talk(source, messages)
    assert bot.returncode == 0, bot.stderr
    return [json.loads(line) for line in bot.stdout.splitlines()]


def notes(expression, messages=(HELLO, START, ACT, END), game=None):
    source = f"sdk.run(lambda turn: (turn.legal[0], str({expression})), game={game!r})"
    return [reply["note"] for reply in replies(source, messages) if "note" in reply]


def test_a_bot_is_one_function_and_exits_when_its_input_ends():
    assert replies("sdk.run(lambda turn: turn.legal[-1])") == [
        {"id": 0},
        {"id": 1, "move": "attack 8"},
    ]


def test_a_turn_has_the_typed_view_and_rules_and_all_else_that_was_said():
    asked = "turn.view.hand_sizes, turn.rules.card, turn.seat, turn.players, turn.teams, "
    asked += "turn.params, turn.events, turn.ms, turn.bank_ms"
    said = [14, 13], "fog", 0, 2, [[0], [1]], {"depth": 2}, [{"type": "weather"}], 1500, 500
    assert notes(f"({asked})") == [str(said)]


def test_dice_and_memory_start_afresh_in_each_match():
    messages = [HELLO, START, ACT, ACT | {"id": 2}, END, START, ACT | {"id": 3}]
    remember = "turn.memory.setdefault(len(turn.memory), turn.rng.random()), len(turn.memory)"
    rng = Random(7)
    first, second = str((rng.random(), 1)), str((rng.random(), 2))
    assert notes(f"({remember})", messages) == [first, second, first]


def test_every_kind_of_stray_print_goes_to_standard_error():
    source = """
import os, sys
kept = sys.stdout
def choose(turn):
    print("plain")
    kept.write("kept\\n")
    os.write(1, b"descriptor\\n")
    os.system("echo child")
    return turn.legal[0]
sdk.run(choose)
"""
    bot = talk(source, [HELLO, START, ACT])
    assert bot.stdout == '{"id":0}\n{"id":1,"move":"attack 3"}\n'
    assert {"plain", "kept", "descriptor", "child"} <= set(bot.stderr.splitlines())


def test_unknown_messages_and_fields_are_ignored_but_every_id_is_answered():
    messages = [
        HELLO | {"novel": 1},
        {"type": "weather", "view": 3},
        "",
        {"type": "ping", "id": 1, "legal": None},
        START | {"rules": {"card": "fog", "novel": 1}, "novel": 1},
        ACT | {"type": "ponder", "id": 2},
        ACT | {"id": 3, "view": ACT["view"] | {"novel": 1}, "novel": "x" * 300_000},
    ]
    assert replies("sdk.run(lambda turn: turn.view.hand[0])", messages) == [
        {"id": 0},
        {"id": 1},
        {"id": 2},
        {"id": 3, "move": "3"},
    ]


def test_a_move_may_be_another_librarys_kind_of_string():
    source = "class Text(str): pass\nsdk.run(lambda turn: Text(turn.legal[0]))"
    assert replies(source)[1] == {"id": 1, "move": "attack 3"}


def test_each_simulation_keeps_the_own_hand_and_guesses_the_other():
    guesses = "[len({str(turn.simulate().view(seat).hand) for _ in range(5)}) for seat in (0, 1)]"
    assert notes(guesses) == ["[1, 5]"]


def test_a_game_that_is_not_known_has_plain_views_and_no_simulation():
    assert notes("(turn.view['at_stake'], turn.rules['target'])", PIG_MATCH) == ["(9, 50)"]
    assert "game=" in talk("sdk.run(lambda turn: turn.simulate())", PIG_MATCH).stderr


def test_a_plugged_in_game_is_typed_once_it_is_named():
    asked = "(turn.view.at_stake, turn.simulate().legal(0))"
    assert notes(asked, PIG_MATCH, game=PIG) == ["(9, ['roll', 'hold'])"]


def test_a_view_that_its_type_cannot_read_arrives_plain():
    assert notes("turn.view", [HELLO, START, ACT | {"view": {"hand": 3}}]) == ["{'hand': 3}"]


@pytest.mark.parametrize(
    ("game", "messages", "complaint"),
    [
        ("tigr", [], 'Did you mean "tiger"?'),
        (PIG, [HELLO], 'plays "pig", but was asked to play "tiger-dragon"'),
        (None, [HELLO, ACT], 'before any "start"'),
        (None, ["hello"], "no message of the arena's"),
        (None, [HELLO, {"type": "start"}], "lacks 'seat'"),
        (None, [HELLO, START | {"rules": {"card": "moon"}}], "moon"),
        (None, [HELLO, START, {"type": "act", "id": 1}], "missing required field"),
    ],
)
def test_a_wrong_game_or_a_broken_message_is_explained(game, messages, complaint):
    bot = talk(f"sdk.run(lambda turn: turn.legal[0], game={game!r})", messages)
    assert bot.returncode == 1
    assert complaint in bot.stderr
    assert "Traceback" not in bot.stderr


def test_an_exception_in_the_bot_ends_it_with_its_own_traceback():
    bot = talk("sdk.run(lambda turn: 1 / 0)", [HELLO, START, ACT])
    assert (bot.returncode, bot.stdout) == (1, '{"id":0}\n')
    assert "ZeroDivisionError" in bot.stderr


def test_a_bot_starts_without_the_arenas_heavy_libraries():
    loaded = "{'click', 'trio', 'numpy', 'rich'} & set(__import__('sys').modules)"
    assert notes(loaded) == ["set()"]


def test_the_manuals_bots_play_legal_moves():
    bots = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/reference/sdk.md").read_text(), re.DOTALL
    )
    assert len(bots) == 2
    for source in bots:
        assert replies(source)[1]["move"] in ACT["legal"]


def test_a_choice_s_evaluations_are_sent_as_plain_numbers():
    source = (
        "import numpy as np\n"
        "evals = {'a': np.int64(2), 'b': -np.inf, 'c': np.nan}\n"
        "sdk.run(lambda turn: sdk.Choice('a', eval=np.float32(0.5), evals=evals))"
    )
    assert replies(source)[1] == {"id": 1, "move": "a", "eval": 0.5, "evals": {"a": 2, "b": -1e9}}
