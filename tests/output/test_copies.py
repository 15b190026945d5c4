"""`contest similar` and `contest sources`."""

import json
import shutil

import pytest

from tdarena import api
from tdarena.layouts.kits import kit_files
from tests.command import script
from tests.machine import ROOT, need_sandbox

KIT = kit_files("python")["bot.py"].read_text()
CUP = 'game = "tiger-dragon"\nsubmissions = "in"\nseed = 1\ndeals = 1\ntables = 9\nrules.target = 1'


def bot(worth, choice="moves[0]"):
    body = f"""\
    worth = lambda verb, tile="": {worth}
    best = max(worth(*move.split()) for move in legal)
    moves = [move for move in legal if worth(*move.split()) == best]
    return {choice}
"""
    return KIT.replace("    return rng.choice(moves or legal)\n", body)


LONG = 'view["hand"].count(tile) * (-1 if verb == "bury" else 1)'
ENTRIES = {
    "ada": bot(f'{LONG} - 3 * (tile == "8")'),
    "bob": bot(f'{LONG} - 3 * (tile == "8")').replace("worth", "value"),
    "cy": bot(f"{LONG} + 2 * tile.isalpha()", "rng.choice(moves)"),
    # As in another language, the same seed gives other dice.
    "di": bot(f"{LONG} + 2 * tile.isalpha()", "random.Random(rng.random()).choice(moves)"),
    "eve": bot(LONG, "moves[-1]"),
    "Flo B": bot(f'{LONG} + 3 * (tile == "1")'),
    "gus": KIT,
    "hal": f"# My first bot\n{KIT}",
    "ivy": bot("1 / 0"),
    "jo": "",
}


@pytest.mark.slow
def test_similar_and_sources(tdarena):
    need_sandbox()
    arena = tdarena.arena
    for name, text in ENTRIES.items():
        arena.write(f"in/{name}/bot.{'py' if text else 'rb'}", text)
    shutil.copy(kit_files("python")["bot.toml"], arena.folder / "in/gus")
    arena.write("cup.toml", CUP)
    arena("run", "cup.toml", "--out", "cup", "--isolation", "reuse", "--jobs", 1)
    shutil.rmtree(arena.folder / "in")
    stored = {path: path.read_bytes() for path in (arena.folder / "cup").rglob("*.*")}
    tdarena("contest similar cup --positions 80 --top 4")
    assert {path: path.read_bytes() for path in (arena.folder / "cup").rglob("*.*")} == stored
    tdarena("contest sources cup sources")
    written = {path.parent.name: path.read_text() for path in arena.folder.glob("sources/*/bot.py")}
    assert written == {name.replace(" ", "_"): text for name, text in ENTRIES.items() if text}
    tdarena("contest sources cup sources")


@pytest.mark.slow
def test_what_was_handed_in_is_asked_in_the_sandbox(arena):
    need_sandbox()
    mark = arena.folder / "mark"
    prying = f"import os\nos.path.isdir({str(arena.folder)!r}) and open({str(mark)!r}, 'w')\n"
    for name in ("ada", "bob"):
        arena.write(f"in/{name}/bot.py", prying + ENTRIES[name])
    arena.write("cup.toml", CUP.replace("tables = 9", ""))
    arena("run", "cup.toml", "--out", "cup", "--isolation", "reuse", "--jobs", 1)
    mark.unlink()
    found = arena("contest", "similar", "cup", "--positions", 30, "--format", "json").stdout
    pair = {"a": "ada", "b": "bob", "agreement": 1, "positions": 30, "same": 30, "alone": 30}
    assert json.loads(found)["pairs"] == [pair]
    assert not mark.exists()


@pytest.mark.slow
def test_a_freeform_move_is_compared_by_its_value_and_an_example_is_no_choice(arena):
    shutil.copy(ROOT / "docs/examples/swarm.py", arena.folder)
    orders = "{{ant: 'north' for ant in sorted(json.loads(legal[0]), reverse={})}}"
    for name, move in {
        "a": orders.format(False),
        "b": orders.format(True),
        "c": "legal[0]",
    }.items():
        arena.write(f"{name}.py", script(move))
    bots = "a.py", "b.py", "c.py", "builtin:random"
    arena("match", "swarm.py:Swarm", *bots, "--players", 2, "--deals", 1, "-j", 1, "--out", "run")
    found = api.similar(arena.folder / "run", positions=30)
    assert [(pair.a, pair.b, pair.same) for pair in found.pairs] == [("a", "b", 30)]
    assert [bot.name for bot in found.left_out] == ["c", "random"]
    written = api.sources(arena.folder / "run", arena.folder / "sources")
    assert (sorted(written.folders), written.missing) == (["a", "b", "c"], [])
