"""Small contests, each played once for all the tests that look at it."""

import json

from tests.command import script
from tests.machine import ROOT
from tests.prizes.cup import GAME
from tests.site.making import MARKUP, NOISY_BOT, SECRET

CAMBRIDGE = [f"Team Cambridge {number}" for number in range(1, 15)]
CHINESE = ["虎与龙", "北京大学队"]
#: Plays its first legal move, and divides by zero at its third.
CRASHING_BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        left = 3
    if "legal" in message:
        left -= 1
        1 / left
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": message.get("legal", [0])[0]}), flush=True)
"""
#: Plays the moves that it is given, each when it is the first that is legal.
SCRIPTED_BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        script, moves = message["params"]["moves"], []
    if message["type"] == "start":
        moves = script.split(",")
    if "id" in message:
        move = next((it for it in moves if it in message.get("legal", ())), None)
        if move:
            moves.remove(move)
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
"""
FILES = {
    "noisy.py": NOISY_BOT,
    "crashing.py": CRASHING_BOT,
    "scripted.py": SCRIPTED_BOT,
    "high.py": GAME,
}


def _scripted(moves):
    return dict.fromkeys(_PAIR, f"{{ run = 'scripted.py', params = {{ moves = '{moves}' }} }}")


def _contest(game, players, rules, bots, more="deals = 4\nopening = 2"):
    named = "\n".join(f"{json.dumps(name, ensure_ascii=False)} = {it}" for name, it in bots.items())
    return f"""
        game = '{game}'
        players = {players}
        seed = 2
        {more}
        rules = {{ {rules} }}
        limits = {{ move_ms = 30000 }}
        [bots]
        {named}
    """


_GREEDY, _RANDOM, _CRASHING = "'builtin:greedy'", "'builtin:random'", "'crashing.py'"
_PAIR = {"able": _GREEDY, "baffled": _RANDOM}
_TEAMS = {name: (_GREEDY, _RANDOM)[at % 2] for at, name in enumerate(CAMBRIDGE + CHINESE)}
_ONCE = "deals = 1"
CONTESTS = {
    "tiger-dragon": _contest("tiger-dragon", 2, "target = 5", _PAIR),
    "partners": _contest("tiger-dragon", 4, "partners = true, target = 5", _PAIR),
    "tiger": _contest("tiger", 2, "", _PAIR),
    "retire": _contest("tiger", 3, "variant = 'retire'", _PAIR),
    "pai-sho": _contest("pai-sho", 2, "max_turns = 15", _PAIR),
    "plugged in": _contest(
        f"{ROOT}/docs/examples/pig.py:Pig", 2, "",
        _PAIR | {"able": _scripted("roll,roll,hold," * 30)["able"]},
    ),
    "chess": _contest("openspiel:chess", 2, "", _scripted("f3,e5,g4,Qh4#"), _ONCE),
    "go": _contest(
        "openspiel:go(board_size=9)", 2, "",
        _scripted("B d6,W d5,B c5,W e4,B d4,W g3,B e5,W PASS,B PASS"), _ONCE,
    ),
    "connect four": _contest("openspiel:connect_four", 2, "", _scripted("x3,o4," * 4), _ONCE),
    "grid": _contest(
        "openspiel:misere(game=connect_four())", 2, "", _scripted("x3,o4," * 4), _ONCE
    ),
    "poker": _contest(
        "openspiel:repeated_leduc_poker", 2, "num_hands = 2",
        _scripted("Call,Raise,Call,Call,Call"), _ONCE,
    ),
    "referee": _contest(
        f"referee:node {ROOT}/docs/examples/pig.js", 2, "target = 20", _PAIR | {"able": _RANDOM},
        _ONCE,
    ),
    "knockout": _contest("tiger-dragon", 4, "target = 4", _TEAMS, "format = 'knockout'\ndeals = 1"),
    "cup": _contest(
        "tiger-dragon", 2, "target = 4", _TEAMS | {CAMBRIDGE[4]: _CRASHING},
        "format = 'knockout'\ndeals = 2\nthird_place = true",
    ),
    "swiss": _contest("tiger-dragon", 2, "target = 1", _TEAMS, "format = 'swiss'\ndeals = 2"),
    # Its standings have every column. Its first match is then played again on appeal.
    "prizes": _contest(
        "high.py:High", 2, "", dict.fromkeys(CAMBRIDGE[8:], _RANDOM),
        f"format = 'knockout'\ndeals = 6\nthird_place = true\nhouse = ['{CAMBRIDGE[8]}']",
    ),
    # A crash leaves the others playing at four seats and five, and ends a match of two sides.
    **{
        f"crash of {game} at {players}": _contest(
            game, players, rules,
            dict(zip(CAMBRIDGE, [_CRASHING, *[_RANDOM] * (players - 1)], strict=False)),
            _ONCE,
        )
        for game, players, rules in [
            ("tiger-dragon", 2, ""), ("tiger-dragon", 4, ""), ("tiger-dragon", 5, ""),
            ("tiger", 2, ""), ("pai-sho", 2, ""), ("pai-sho", 4, "max_turns = 12"),
        ]
    },
    # Its bot's every word is markup.
    "rowdy": f"""
        name = "<i id=injected>Cup"
        game = "tiger-dragon"
        players = 3
        deals = 4
        seed = 5
        rules = {{ card = "cliff", target = 5 }}
        limits = {{ move_ms = 30000 }}
        [bots]
        greedy = "builtin:greedy"
        random = "builtin:random"
        "{"../Long name " * 7}é" = "builtin:greedy"
        {json.dumps(MARKUP)} = {{ run = "noisy.py", env = {{ TOKEN = "{SECRET}" }} }}
    """,
}  # fmt: skip

LEAGUE = f"""
    game = "high.py:High"
    format = "league"
    deals = 16
    seed = 3
    limits = {{ move_ms = 30000 }}
    bots = {{ ada = "ada.py", "{CAMBRIDGE[0]}" = "bob.py", random = "builtin:random" }}
"""


def _saying(numbers):
    return script(f"dice.choice('{numbers}')")


#: Call by call. Ada's second version is worse, her third is broken, and her fourth is the best.
HANDED_IN = [
    {"ada": _saying("3456"), "bob": _saying("2468")},
    {"ada": _saying("1234"), "bob": _saying("3579")},
    {"ada": "def broken(:"},
    {"ada": _saying("6789")},
]
