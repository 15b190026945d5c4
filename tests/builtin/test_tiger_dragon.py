"""The bots that play Tiger & Dragon."""

import io
import math
import runpy
from itertools import islice
from random import Random
from statistics import mean

import msgspec
import pytest
from hypothesis import given

from tdarena.builtin.tiger_dragon import greedy, search
from tdarena.builtin.tiger_dragon.guesses import Guesser
from tdarena.builtin.tiger_dragon.history import Bout, retrace
from tdarena.builtin.tiger_dragon.lookahead import Trees
from tdarena.builtin.tiger_dragon.playouts import RoundInPlay, pack
from tdarena.builtin.tiger_dragon.rollout_policy import INDEX, PASS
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
    share, margin = duel(TigerDragon, "search", "greedy", deals=80, rules=rules, effort=150)
    assert share - margin > 0.5


def test_the_plain_example_beats_random(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    choose = runpy.run_path(ROOT / "bots" / "shedder.py")["choose"]

    def shedder(turn):
        return choose(msgspec.to_builtins(turn.view), turn.legal)

    share, margin = duel(TigerDragon, shedder, "random", deals=30)
    assert share - margin > 0.75


@given(setups(), SEEDS)
def test_the_bots_move_legally_under_any_rules(setup, seed):
    bots = ["search", "greedy", "random", "greedy", "random"][: setup.players]
    Random(seed).shuffle(bots)
    assert max(play(setup, seed, bots, effort=1).result().scores) >= setup.rules.target


def test_search_takes_the_sure_win_that_greedy_gambles_away():
    turn = turn_of(position("1 3", scores=[8, 9, 9]), 0)
    turn.view.face_up[1].append("dragon")
    assert (greedy(turn), search(turn, 400, math.inf).move) == ("attack 3", "attack 1")


def test_the_tree_learns_a_later_move_that_the_rollout_policy_would_miss():
    game = position("1 3 5", facing="5", down=(0, 0), scores=[8, 9])
    game.face_up[1].insert(0, "dragon")  # so nothing answers the 1
    turn = turn_of(game, 0)
    guesser, ahead = Guesser(turn), RoundInPlay(turn, safe=[])

    def wins(trees):
        return trees.explore(guesser.hands(), "defend 5") == 1

    assert mean(wins(Trees(turn, ahead)) for _ in range(200)) < 0.9
    grown = Trees(turn, ahead)
    assert mean([wins(grown) for _ in range(400)][200:]) > 0.98


def test_search_needs_neither_events_nor_memory():
    def forgetful(turn):
        turn.events = turn.memory = None
        return search(turn, 30, math.inf)

    setup = Setup(TigerDragon, TigerDragon.rules_type(), 2)
    first, second = (play(setup, 1, [bot, bot], effort=30).game for bot in ("search", forgetful))
    assert first.view(0) == second.view(0)


def test_a_rival_who_passed_is_seldom_guessed_to_hold_that_tile():
    game = TigerDragon(TigerDragon.rules_type(), 2, 1)

    def guesses_with_a_6():
        guesser = Guesser(turn_of(game, 0))
        return sum(guesser.hands()[1] & 15 * pack("6") > 0 for _ in range(100))

    assert guesses_with_a_6() > 80
    game.play({0: "attack 6"})
    game.play({1: "pass"})
    assert guesses_with_a_6() < 40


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


@given(setups(), SEEDS)
def test_a_playout_offers_the_legal_moves_and_ends_as_the_engine_does(setup, seed):
    rng = Random(seed)
    for real in islice(positions(setup, seed), 0, None, 13):
        if real.to_move():
            play_out_in_step(turn_of(real, real.to_move()[0]), rng)


def play_out_in_step(turn, rng):
    """Make random choices in a playout, and the same ones on the engine."""
    game, move, ahead = turn.simulate(), rng.choice(turn.legal), RoundInPlay(turn, safe=[])
    hands = list(map(pack, game.hands))
    game.play({seat: game.legal(seat)[-1] for seat in game.to_move()} | {turn.seat: move})

    def choose(sight, default):
        while game.legal(game.to_move()[0]) == ("pass",):
            game.play({game.to_move()[0]: "pass"})
        (seat,) = game.to_move()
        # Backwards, so that a plain tile stands in for its revealed twin.
        legal = {INDEX.get(m.partition(" ")[2], PASS): m for m in reversed(game.legal(seat))}
        assert sight[:2] == (seat, pack(game.hands[seat]))
        assert sorted(ahead.choices(sight)) == sorted(legal)
        assert default in legal
        choice = rng.choice(list(legal))
        game.play({seat: legal[choice]})
        return choice

    foreseen = ahead.play_out(hands, move, [True] * turn.players, choose)
    assert [foreseen] == [(finish.seat, finish.points) for finish in game.finishes]


def test_a_rivals_node_shows_neither_our_hand_nor_what_we_buried():
    turn = turn_of(position("2 3 4 5 5", down=(0, 0)), 0)

    def rivals_sight(hand, burial, attack):
        sights = []

        def choose(sight, default):
            sights.append(sight)
            return INDEX[attack] if len(sights) == 1 else default

        RoundInPlay(turn, safe=[]).play_out([pack(hand), pack("457")], burial, [True, True], choose)
        return sights[1]

    assert rivals_sight("23455", "bury 2", "5") == rivals_sight("34566", "bury 3", "5")
    assert rivals_sight("23455", "bury 2", "5") != rivals_sight("23455", "bury 2", "4")
