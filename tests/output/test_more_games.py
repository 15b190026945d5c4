"""Freeform games, referees and OpenSpiel, as a user reads of them."""

import shutil

import pytest

from tests.command import script
from tests.machine import ROOT, need, need_openspiel

ONCE = "--deals 1 --seed 1 --jobs 1"


@pytest.fixture(autouse=True)
def games(arena):
    for path in ("docs/examples/pig.js", "docs/examples/swarm.py", "tests/referee_program/bids.py"):
        shutil.copy(ROOT / path, arena.folder)
    arena.write("five.py", script("'5'"))
    arena.write("ten.py", script("10"))


def test_not_a_game(tdarena):
    need_openspiel()
    for name in ("tigre", "chess", "openspiel:hanabi"):
        tdarena(f"match {name} five.py ten.py")
    tdarena("check")


def test_openspiel(tdarena):
    need_openspiel()
    tdarena("games 'openspiel:go(board_size=9)'")
    tdarena(f"match openspiel:phantom_ttt builtin:random builtin:random {ONCE} --out run")
    tdarena("replay run 1 --seat 1 --wire")
    tdarena("play openspiel:chess builtin:random --seat 1 --seed 1", input="e4\nquit\n")


@pytest.mark.slow
def test_referee(tdarena):
    need("node")
    tdarena("games 'referee:node pig.js'")
    tdarena("check --game 'referee:node pig.js' --players 2 --rule target=8")
    tdarena(f"match 'referee:python3 bids.py' five.py ten.py builtin:random {ONCE} --out run")
    tdarena("replay run 1 --seat 0")
    tdarena("play 'referee:python3 bids.py' five.py --rule rounds=1", input="?\nten\n9\n")


@pytest.mark.slow
def test_referee_that_fails(tdarena):
    for flaw in ("exits", "dies", "chatters"):
        tdarena(f"match 'referee:python3 bids.py {flaw}' five.py five.py {ONCE} --out {flaw}")
    tdarena(
        f"match 'referee:python3 bids.py hangs' five.py five.py {ONCE} --out run --game-ms 1500"
    )
    tdarena("check --game 'referee:python3 bids.py exits' --players 2")


def test_a_referee_that_is_not_deterministic_is_named(arena):
    said = arena.match("five.py", "five.py", game="referee:python3 bids.py random", code=4).stderr
    assert "The game bids is not deterministic" in said


def test_freeform_faults(tdarena):
    arena, game = tdarena.arena, "swarm.py:Swarm --rule units=2 --rule turns=2"
    arena.write("thief.py", script("{'0': 'east', '2': 'east'}"))
    deep = script("'DEEP'").replace(
        "}), flush", "}).replace('\"DEEP\"', '[' * 5000 + ']' * 5000), flush"
    )
    arena.write("deep.py", deep)
    tdarena(f"match {game} thief.py deep.py ten.py {ONCE} --out run")
    tdarena("verify run")
    tdarena(f"check thief.py --game {game}")


def test_a_game_that_fails_on_a_bot_s_move_names_both(arena):
    trusting = arena.read("swarm.py").replace(
        "if unit not in self.units[seat]:", "if not self.units[seat][unit]:"
    )
    arena.write("swarm.py", trusting)
    arena.write("wild.py", script("{'999': 'east'}"))
    said = arena.match("builtin:random", "wild.py", game="swarm.py:Swarm", code=4).stderr
    assert said.endswith(
        "KeyError: 999\nIt failed on this move. Mend it, or withdraw the bot.\n"
        '  wild in seat 1: {"999":"east"}\n'
    )
    assert arena.matches() == []


@pytest.mark.slow
def test_check_interrupts_a_game_that_hangs(arena):
    endless = arena.read("swarm.py").replace("self.turns_left -= 1", "while True: pass")
    arena.write("swarm.py", endless)
    said = arena("check", "--game", "swarm.py:Swarm", "--game-ms", 1, code=1).stdout
    assert "TimeoutError: it did not return within game_ms = 1" in said
