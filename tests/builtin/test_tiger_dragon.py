"""The bots that play Tiger & Dragon."""

import io
import math
import runpy
from itertools import islice
from random import Random
from unittest.mock import patch

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings

from tdarena.builtin.tiger_dragon.greedy import INDEX, count, greedy
from tdarena.builtin.tiger_dragon.guesses import Guesser
from tdarena.builtin.tiger_dragon.history import Bout, retrace
from tdarena.builtin.tiger_dragon.playouts import Rounds
from tdarena.builtin.tiger_dragon.policy import fitted
from tdarena.builtin.tiger_dragon.search import play_out, search
from tdarena.core.match import Setup
from tdarena.games.tiger_dragon import TigerDragon
from tdarena.games.tiger_dragon.tiles import PARTS
from tests.builtin.table import duel, play, turn_of
from tests.games.test_tiger_dragon import position
from tests.games.test_tiger_dragon_properties import SEEDS, positions, setups
from tests.machine import ROOT


@pytest.mark.parametrize(
    ("hand", "situation", "move"),
    [
        ("1 3 6 6 6 tiger", {}, "attack 6"),
        ("1 3 6 6 8 dragon tiger", {}, "bury 8"),
        ("4 6 tiger", {"facing": "4"}, "defend 4"),
        ("4 6 tiger", {"facing": "2"}, "defend tiger"),
        ("1 5 6", {"facing": "dragon"}, "defend 5"),
        ("1 2", {}, "attack 2"),
        ("3 4", {"card": "storm"}, "attack 4"),
        ("3 4", {"card": "swamp"}, "attack 3"),
        ("5 5*", {"card": "cliff"}, "attack 5"),
    ],
)
def test_greedy_keeps_what_will_score_and_spends_a_wild_last(hand, situation, move):
    assert greedy(turn_of(position(hand, **situation), 0)) == move


@pytest.mark.parametrize(("hand", "move"), [("3 4 7", "pass"), ("7", "defend 7")])
def test_greedy_answers_its_partner_only_to_go_out(hand, move):
    turn = turn_of(position(hand, facing="7", partners=True, down=(0, 0, 0, 0)), 0)
    turn.view.attack = msgspec.structs.replace(turn.view.attack, seat=2)
    assert greedy(turn) == move


@pytest.mark.parametrize("players", [2, 4])
def test_greedy_beats_random(players):
    share, margin = duel(TigerDragon, "greedy", "random", deals=30, players=players)
    assert share - margin > 0.75


@pytest.mark.slow
def test_search_beats_greedy():
    rules = TigerDragon.rules_type(target=3)
    share, margin = duel(TigerDragon, "search", "greedy", deals=50, rules=rules, effort=60)
    assert share - margin > 0.5


def test_the_plain_example_beats_random(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    choose = runpy.run_path(ROOT / "bots" / "shedder.py")["choose"]

    def shedder(turn):
        return choose(msgspec.to_builtins(turn.view), turn.legal)

    share, margin = duel(TigerDragon, shedder, "random", deals=30)
    assert share - margin > 0.75


@settings(max_examples=20)
@given(setups(), SEEDS)
def test_the_bots_move_legally_under_any_rules(setup, seed):
    bots = ["search", "greedy", "random", "greedy", "random"][: setup.players]
    Random(seed).shuffle(bots)
    assert max(play(setup, seed, bots, effort=1).result().scores) >= setup.rules.target


def test_search_takes_the_sure_win_that_greedy_gambles_away():
    turn = turn_of(position("1 3", scores=[8, 9, 9]), 0)
    turn.view.face_up[1].append("dragon")
    assert (greedy(turn), search(turn, 400, math.inf).move) == ("attack 3", "attack 1")


def test_search_needs_neither_events_nor_memory():
    def forgetful(turn):
        turn.events = turn.memory = None
        return search(turn, 30, math.inf)

    setup = Setup(TigerDragon, TigerDragon.rules_type(), 2)
    first, second = (play(setup, 1, [bot, bot], effort=30).game for bot in ("search", forgetful))
    assert first.view(0) == second.view(0)


def test_a_rival_who_lets_a_common_tile_by_is_suspected_of_bluffing():
    def after_passing_on(tile):
        game = TigerDragon(TigerDragon.rules_type(), 2, 1)
        before = (Guesser(turn_of(game, 0)).hands(500)[0][1, INDEX[tile]] > 0).mean()
        game.play({0: f"attack {tile}"})
        game.play({1: "pass"})
        guesser = Guesser(turn_of(game, 0))
        assert (guesser.hands(500)[0][1, INDEX[tile]] > 0).mean() < before
        return guesser.frankness[1]

    hand = [tile for tile in TigerDragon(TigerDragon.rules_type(), 2, 1).hands[0] if tile.isdigit()]
    assert after_passing_on(hand[-1]) < after_passing_on(hand[0])


@given(setups(), SEEDS)
def test_the_table_tells_the_whole_round_if_nobody_bluffs(setup, seed):
    game, rng, bouts = TigerDragon(setup.rules, setup.players, seed), Random(seed), []
    while not game.finishes:
        moves = {}
        for seat in game.to_move():
            assert retrace(game.view(seat), seat) == bouts
            moves[seat] = move = rng.choice(
                [m for m in game.legal(seat) if m != "pass"] or ["pass"]
            )
            if move.startswith("attack"):
                bouts.append(Bout(seat, PARTS[move][2], []))
            elif move == "pass":
                bouts[-1].passers.append(seat)
        game.play(moves)


@given(setups(), SEEDS)
def test_a_round_with_bluffs_is_retraced_with_all_its_attacks(setup, seed):
    for game in islice(positions(setup, seed), 150):
        for seat in game.to_move():
            view = game.view(seat)
            attackers = [bout.attacker for bout in retrace(view, seat)]
            for each, row in enumerate(view.face_up):
                played = len(row) + view.face_down[each] + (each == view.starter)
                assert attackers.count(each) == played // 2


@settings(max_examples=25)
@given(setups(), SEEDS)
def test_a_playout_makes_legal_moves_and_ends_as_the_engine_does(setup, seed):
    rng = Random(seed)
    for real in islice(positions(setup, seed), 3, 100, 17):
        if len(real.to_move()) == 1:
            play_out_in_step(turn_of(real, real.to_move()[0]), rng)


def play_out_in_step(turn, rng):
    """Make each move of one playout on the engine too, which refuses an illegal one."""
    game, move, guesser = turn.simulate(), rng.choice(turn.legal), Guesser(turn)
    hands = np.array(list(map(count, game.hands)), np.int16)[:, :, None]
    guesser.hands = lambda _: (hands, np.zeros((turn.players, 1), bool))
    game.play({turn.seat: move})
    made, foreseen = [], []

    class Watched(Rounds):
        def _attack(self, leader, tiles):
            made.append((leader[0], tiles[0]))
            super()._attack(leader, tiles)

        def _shed(self, seat, tiles, is_buried):
            made.append((seat[0], tiles[0]))
            super()._shed(seat, tiles, is_buried)
            foreseen[:] = [(self.finishers[0], self.points[0])]

    with patch("tdarena.builtin.tiger_dragon.search.Rounds", Watched):
        play_out(turn, fitted(turn.players, turn.rules.partners), guesser, [move], 1)
    for seat, tile in made[move != "pass" :]:
        while game.to_move()[0] != seat:
            game.play({game.to_move()[0]: "pass"})
        # The plain tile comes first, so a revealed twin is kept.
        fitting = [each for each in game.legal(seat) if INDEX.get(each.split()[-1]) == tile]
        game.play({seat: fitting[0]})
    assert foreseen == [(finish.seat, finish.points) for finish in game.finishes]
