"""Which built-in bots a game gets, and what holds for all of them."""

import os
import re
import subprocess
import sys

import msgspec
import pytest

from tdarena.builtin.catalogue import VERSIONS, bots_for, check_params
from tdarena.builtin.main import chooser, usual_effort
from tdarena.games import Game
from tdarena.games.registry import BUILT_IN, load_game
from tdarena.games.tiger_dragon import TigerDragon
from tdarena.protocols.messages import Act, Hello, Start
from tdarena.support.errors import InputError
from tests.builtin.table import turn_of
from tests.machine import ROOT

PIG = f"{ROOT / 'docs' / 'examples' / 'pig.py'}:Pig"


class Namesake(Game):
    name = "tiger"


def test_a_games_bots_follow_from_what_it_offers():
    for name in BUILT_IN:
        assert bots_for(load_game(name)) == ("random", "greedy", "search") == tuple(VERSIONS)
    assert bots_for(load_game(PIG)) == ("random", "search")
    assert bots_for(Namesake) == ("random",)


@pytest.mark.parametrize(
    ("bot", "params", "complaint"),
    [
        ("serch", {}, 'Did you mean "search"'),
        ("search", {"efort": 5}, 'Did you mean "effort"'),
        ("greedy", {"effort": 5}, "It takes none"),
        *(("search", {"effort": bad}, "whole number from 1") for bad in (0, -1, 1.5, "9", True)),
    ],
)
def test_a_wrong_bot_or_param_is_refused_with_the_cure(bot, params, complaint):
    with pytest.raises(InputError, match=complaint):
        check_params(bot, TigerDragon, params)


def test_random_never_resigns():
    kind = load_game("pai-sho")
    turn = turn_of(kind(kind.rules_type(), 2, 1), 0)
    turn.legal = ["place rock 0,0", "pass", "resign"]
    choose = chooser("random", kind)
    assert {choose(turn) for _ in range(50)} == {"place rock 0,0", "pass"}


def decision(kind):
    """A game at its first choice, and the seat that has it."""
    game = kind(kind.rules_type(), 2, 1)
    while len(game.legal(game.to_move()[0])) == 1:
        game.play({seat: game.legal(seat)[0] for seat in game.to_move()})
    return game, game.to_move()[0]


@pytest.mark.parametrize("spec", [*BUILT_IN, PIG], ids=[*BUILT_IN, "pig"])
def test_a_search_process_plays_the_same_whatever_the_hash_seed(spec):
    kind = load_game(spec)
    game, seat = decision(kind)
    messages = [
        Hello(0, 1, kind.name, {"effort": 20}),
        Start(1, kind.name, game.rules, 2, seat, [[0], [1]], 5),
        *(Act(id, game.view(seat), [], game.legal(seat), 60_000, 0) for id in range(1, 9)),
    ]
    source = f"from tdarena.builtin.main import main; main('search', {spec!r})"
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", source],
            input=msgspec.json.Encoder().encode_lines(messages),
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
        )
        for hash_seed in "12"
    )
    assert first == second
    moves = [reply["move"] for reply in msgspec.json.Decoder().decode_lines(first)[1:]]
    assert len(moves) == 8
    assert set(moves) <= set(game.legal(seat))


def test_the_manual_gives_each_default_effort():
    section = (ROOT / "docs/reference/built-in-bots.md").read_text().split("## ")[1]
    efforts = [usual_effort(load_game(spec)) for spec in [*BUILT_IN, PIG]]
    assert list(map(int, re.findall(r"\| (\d+) \|$", section, re.MULTILINE))) == efforts
