import math
from random import Random

import numpy as np
import pytest
from msgspec.json import encode

from tdarena import sdk
from tdarena.builtin.tiger.equilibrium import solve
from tdarena.builtin.tiger.greedy import greedy, small_choice
from tdarena.builtin.tiger.search import search
from tdarena.builtin.tiger.tables import CHOICES, RETIRE, Tables
from tdarena.core.match import Match, Setup
from tdarena.games.tiger import Tiger, TigerRules
from tdarena.games.tiger.types import Spot
from tests.games.test_tiger_classic import pile, play, table
from tests.games.test_tiger_retire import after_bids


def turn_of(game, seat, rng):
    teams = game.teams(game.rules, game.players)
    view, legal = game.view(seat), game.legal(seat)
    return sdk.Turn(view, legal, [], seat, game.players, teams, game.rules, {}, 1000, 0, rng, Tiger)


def at_random(turn):
    return turn.rng.choice(turn.legal)


def searching(effort, deadline=math.inf):
    return lambda turn: search(turn, effort, deadline).move


def answers(bot, game, seat=0):
    return {bot(turn_of(game, seat, Random(seed))) for seed in range(8)}


def played(rules, lineup, seed):
    match, rng = Match(Setup(Tiger, rules, len(lineup)), seed), Random(seed)
    turns, move = match.turns(), None
    while True:
        try:
            seat, legal, _ = turns.send(move)
        except StopIteration:
            return match
        before = encode(match.game.view(seat))
        move = lineup[seat](turn_of(match.game, seat, rng))
        assert move in legal
        assert encode(match.game.view(seat)) == before


def test_greedy_goes_for_the_most_treasure_of_its_own_colour():
    game = table()
    game.towers["blue"] = pile(green=3)
    assert answers(greedy, game, seat=0) == {"go red"}
    assert answers(greedy, game, seat=1) == {"go blue"}


def test_greedy_keeps_out_of_the_tigers_reach():
    assert answers(greedy, table(tiger=Spot("red", 1), speed=2)) == {"go green", "go blue"}
    assert answers(greedy, table(speed=3)) == {"hide"}


def test_greedy_retires_when_no_card_is_safe():
    game = after_bids("middle middle", speed=4)
    game.cards[0]["hide"] = 0
    assert answers(greedy, game) == {"retire"}


def test_search_lets_a_rival_with_one_card_left_be_the_thief_and_be_eaten():
    game = table(speed=6, cards=[pile(1, 1, 1) | {"hide": 0}, pile(green=1) | {"hide": 0}])
    assert answers(searching(50), game) == {"go blue"}


@pytest.mark.parametrize(("claimed", "move"), [([0, 1], "sneak blue"), ([0, 3], "pass")])
def test_search_ends_the_game_with_its_last_treasure_only_when_ahead(claimed, move):
    game = play(table(claimed=claimed, supply=[pile(blue=1), pile(2, 2, 2)]), "go red, hide")
    game.cards[0]["hide"] = 0
    assert answers(searching(100), game) == {move}


@pytest.mark.parametrize("variant", ["classic", "retire"])
@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("arm", [1, 3, 30])
def test_the_tables_play_each_turn_as_the_engine_does(variant, players, arm):
    rng = Random(arm)
    for _ in range(6):
        game = Tiger(TigerRules(variant, arm), players, 0)
        if variant == "retire":
            game.play({seat: rng.choice(game.legal(seat)) for seat in game.movers})
        tables = Tables([game])
        while game.movers:
            moves = {seat: rng.choice(game.legal(seat)) for seat in game.movers}
            for seat in game.movers:
                legal = [CHOICES[index] for index in tables.legal()[seat, :, 0].nonzero()[0]]
                assert legal == list(game.legal(seat))
            choices = [[CHOICES.index(moves[s]) if s in moves else RETIRE] for s in range(players)]
            is_over = tables.play(np.array(choices, np.int16))
            game.play(moves)
            while game.movers and game.phase != "choose":
                game.play({seat: small_choice(game, seat) for seat in game.movers})
            assert is_over[0] == (not game.movers)
            assert tables.claimed[:, 0].tolist() == game.claimed
            assert tuple(tables.eaten[:, 0].nonzero()[0]) == game.eaten


def test_the_mixes_of_a_lopsided_game_of_pennies_are_its_equilibrium():
    first = np.array([[1, 0], [0, 0.5]], np.float32)[:, :, None]
    mixes = solve(np.array([first, 1 - first]), np.ones((2, 2, 1), bool), 60, np.zeros((2, 2, 1)))
    assert mixes[:, :, 0] == pytest.approx(np.array([[1, 2], [1, 2]]) / 3, abs=0.02)


def test_search_answers_when_its_time_is_already_up():
    game = table()
    assert answers(searching(10**9, deadline=0), game) <= set(game.legal(0))


@pytest.mark.parametrize("variant", ["classic", "retire"])
@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("arm", [1, 3, 8])
def test_the_bots_play_legally_and_alike_from_the_same_dice(variant, players, arm):
    rules, lineup = TigerRules(variant, arm), [searching(3), greedy, at_random][:players]
    for seed in range(3):
        assert played(rules, lineup, seed).moves == played(rules, lineup, seed).moves


@pytest.mark.parametrize("variant", ["classic", "retire"])
@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [(greedy, at_random), (searching(60), greedy)],
    ids=["greedy", "search"],
)
@pytest.mark.slow
def test_each_rung_of_the_ladder_beats_the_one_below(variant, stronger, weaker):
    wins = losses = 0
    for seed in range(30):
        seat = seed % 2
        lineup = [weaker, stronger] if seat else [stronger, weaker]
        places = played(TigerRules(variant), lineup, seed).result().places
        wins += places[seat] < places[1 - seat]
        losses += places[seat] > places[1 - seat]
    assert wins > losses + math.sqrt(wins + losses)
