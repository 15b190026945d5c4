import math
import os
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from tdarena.builtin.pai_sho.bitboards import spelled
from tdarena.builtin.pai_sho.greedy import greedy
from tdarena.builtin.pai_sho.search import EFFORT, search
from tdarena.builtin.pai_sho.sketch import Sketch, Terms
from tdarena.builtin.pai_sho.tactics import US, Tactics
from tdarena.core.match import Setup
from tdarena.games.pai_sho import PaiSho, PaiShoRules
from tdarena.games.pai_sho.moves import legal_moves
from tdarena.games.pai_sho.notation import Slide, parse
from tdarena.games.pai_sho.position import Position
from tests.builtin import table
from tests.games.test_pai_sho import play, position

OPEN_RING = (
    "dragon 1,-1; dragon -1,5; rose 1,1; rose -1,-1; jade 0,1; jade 1,0; jade 0,-1; jade -1,0"
    "; dragon 8,4"
)


def searching(turn):
    return search(turn, EFFORT, math.inf).move


def choice(bot, game):
    return bot(table.turn_of(game, game.to_move()[0]))


both = pytest.mark.parametrize("bot", [greedy, searching])


@both
def test_a_ring_that_is_one_move_away_is_closed(bot):
    assert choice(bot, position(OPEN_RING)) == "move -1,5 -1,1"


@both
def test_a_free_capture_is_taken(bot):
    assert choice(bot, position("dragon 0,6; their rock 0,4")) == "move 0,6 0,4"


@both
def test_a_pass_is_answered_with_a_pass_only_when_that_wins(bot):
    assert choice(bot, play(position(mover=1, pot=[0, 1]), "pass")) == "pass"
    assert choice(bot, play(position(mover=1, pot=[1, 0]), "pass")) not in ("pass", "resign")


@both
@pytest.mark.parametrize(("win", "ends_it"), [("first", True), ("points", False)])
def test_the_target_is_not_reached_when_the_final_scores_would_lose(bot, win, ends_it):
    game = position("jasmine 0,-6; lily 0,-4", target=1, pot=[1, 0], win=win)
    assert (not play(game, choice(bot, game)).to_move()) == ends_it


def test_only_search_sees_that_a_capture_will_be_avenged():
    game = position("dragon 0,6; their rock 0,4; their dragon 3,4; their dragon 0,1")
    assert choice(greedy, game) == "move 0,6 0,4"
    assert choice(searching, game) != "move 0,6 0,4"


def test_search_saves_a_tile_from_knotweed():
    game = position("rose 0,8; their knotweed 0,7", pot=[0, 0])
    assert "kill 0,7" not in play(game, choice(searching, game)).legal(1)


def test_search_stops_a_rival_who_is_one_move_from_a_ring():
    game = position(OPEN_RING, mover=1)
    play(game, choice(searching, game))
    assert play(game, choice(greedy, game)).to_move()


def test_search_stops_a_rival_who_is_one_move_from_the_target():
    game = position("chrysanthemum 2,2; rhododendron 2,0", mover=1, target=2)
    assert not play(deepcopy(game), "pass", "move 2,0 2,1").to_move()
    play(game, choice(searching, game))
    assert play(game, choice(greedy, game)).to_move()


@pytest.mark.parametrize(
    ("tiles", "pot", "target", "ending", "turns"),
    [("", [0, 1], 25, "ring", 18), ("their jade -1,1", [0, 0], 14, "target", 26)],
)
def test_left_alone_search_builds_its_way_to_an_ending(tiles, pot, target, ending, turns):
    game = position("; ".join(filter(None, [tiles, "their rose 8,4"])), pot=pot, target=target)
    for _ in range(turns):
        if game.to_move():
            play(game, choice(lambda turn: search(turn, 1, math.inf).move, game))
        if game.to_move():
            game.position = Position(game.rules, replace(game.view(0), passes=0), mover=0)
    assert (game.ending(), game.result().places[0]) == (ending, 1)


def test_a_sketch_follows_the_rules_through_random_games():
    rng = Random(1)
    for players in 2, 4:
        real = PaiSho(PaiShoRules(), players, 0).position
        for _ in range(120):
            terms = Terms(real)
            tactics = Tactics(Sketch(terms, real))
            legal = legal_moves(real, real.mover)
            strikes = [strike.action for strike in tactics.strikes(US)]
            actions = strikes + [threat.action for threat in tactics.threats(US, 2)]
            assert set(map(spelled, actions)) <= set(legal)
            captures = [m for m in legal if type(s := parse(m)) is Slide and s.to in real.board]
            assert set(captures) == {m for m in map(spelled, strikes) if m.startswith("move")}
            for action in actions[:3]:
                quick = tactics.sketch.after(real.mover, action)
                exact = Sketch(terms, real.after(parse(spelled(action))))
                assert (quick.tiles, quick.kinds, quick.pot) == (
                    exact.tiles,
                    exact.kinds,
                    exact.pot,
                )
                assert quick.material == pytest.approx(exact.material)
            real = real.after(parse(rng.choice(legal[:-2])))


@pytest.mark.parametrize(("effort", "deadline"), [(1, math.inf), (10**9, -math.inf)])
def test_search_has_a_move_with_no_effort_or_no_time(effort, deadline):
    turn = table.turn_of(position(OPEN_RING), 0)
    assert search(turn, effort, deadline).move in turn.legal[:-1]


@pytest.mark.parametrize(("bot", "rival"), [("greedy", "random"), ("search", "greedy")])
@pytest.mark.slow
def test_each_bot_beats_the_one_below_it(bot, rival):
    rules = PaiShoRules(max_turns=25)
    share, margin = table.duel(PaiSho, bot, rival, deals=4, rules=rules, opening=4, effort=60)
    assert share - margin > 0.5


@pytest.mark.parametrize("bot", ["greedy", "search"])
@pytest.mark.parametrize(("players", "win"), [(3, "points"), (4, "first")])
def test_a_bot_wins_at_a_table_of_random_players_and_never_resigns(bot, players, win):
    setup = Setup(PaiSho, PaiShoRules(max_turns=25, win=win, chrysanthemum="lily"), players)
    match = table.play(setup, 1, ["random"] * (players - 1) + [bot], effort=60)
    assert match.result().places[-1] == 1
    assert "resign" not in match.moves


def test_the_moves_do_not_depend_on_the_order_of_hashes():
    script = (
        "from tests.builtin.table import Setup, play\n"
        "from tdarena.games.pai_sho import PaiSho, PaiShoRules\n"
        "setup = Setup(PaiSho, PaiShoRules(max_turns=15), 2)\n"
        "print(play(setup, 1, ['search', 'greedy'], effort=60).moves)"
    )
    games = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in ("1", "2")
    }
    assert len(games) == 1
