"""`search` as a critic, and on the clock, in every kind of game."""

import time
from functools import cache
from random import Random

import pytest

from tdarena.builtin.main import chooser
from tdarena.games import Game, Result, View, places_by
from tdarena.games.registry import BUILT_IN, load_game
from tests.builtin.table import turn_of
from tests.builtin.test_catalogue import PIG, decision

every_game = pytest.mark.parametrize("spec", [*BUILT_IN, PIG], ids=[*BUILT_IN, "pig"])
LINES = "012", "345", "678", "036", "147", "258", "048", "246"


class Marks(View):
    board: str


class TicTacToe(Game):
    name, view_type, board = "tic-tac-toe", Marks, "." * 9

    def to_move(self):
        left = self.board.count(".")
        return [(9 - left) % 2] if left and not any(self.result().scores) else []

    def legal(self, seat):
        return [str(cell) for cell, mark in enumerate(self.board) if mark == "."]

    def play(self, moves):
        ((seat, move),) = moves.items()
        self.board = self.board[: int(move)] + "xo"[seat] + self.board[int(move) + 1 :]

    def view(self, seat):
        return Marks(self.board)

    def result(self):
        return judge(self.board)

    @classmethod
    def sample(cls, rules, players, seat, view, rng):
        return at(view.board)


@cache
def judge(board):
    rows = {"".join(board[int(cell)] for cell in line) for line in LINES}
    scores = [int("xxx" in rows), int("ooo" in rows)]
    return Result(places_by(scores), scores)


def at(board):
    game = TicTacToe(TicTacToe.rules_type(), 2, 0)
    game.board = board
    return game


@cache
def minimax(board, move):
    """1000 if `move` wins with best play, 0 if it draws and -1000 if it loses."""
    game = at(board)
    game.play({game.to_move()[0]: move})
    if not game.to_move():
        return 1000 * any(game.result().scores)
    return -max(minimax(game.board, reply) for reply in game.legal(0))


def weighed_in_random_games(games, effort):
    """Each position's evaluations, and the true ones."""
    rng, choose = Random(1), chooser("search", TicTacToe)
    for _ in range(games):
        game = at("." * 9)
        while movers := game.to_move():
            evals = choose(turn_of(game, movers[0], rng=rng, effort=effort)).evals
            yield evals, {move: minimax(game.board, move) for move in game.legal(0)}
            game.play({movers[0]: rng.choice(game.legal(0))})


def test_in_tic_tac_toe_the_numbers_tell_blunders_from_sound_moves():
    sound, blunders = [], []
    for evals, truth in weighed_in_random_games(6, effort=200):
        if len(truth) <= 6:
            assert evals == truth
        for move in truth:
            costs = sound if truth[move] == max(truth.values()) else blunders
            costs.append(max(evals.values()) - evals[move])
    assert max(sound) < 1000
    assert sum(cost >= 1000 for cost in blunders) > len(blunders) / 2


def test_with_more_effort_every_reply_to_a_corner_has_its_exact_number():
    evals = chooser("search", TicTacToe)(turn_of(at("x" + "." * 8), 1, effort=4000)).evals
    assert evals == dict.fromkeys("1235678", -1000) | {"4": 0}


def test_it_wins_at_once_when_it_can():
    choose = chooser("search", TicTacToe)
    assert {choose(turn_of(at("xx.xoo.o."), 0, seed=seed)).move for seed in range(9)} <= set("26")
    assert {choose(turn_of(at("x.x.o.o.."), 0, seed=seed)).move for seed in range(9)} == {"1"}


@every_game
def test_the_move_and_the_best_others_have_numbers(spec):
    kind = load_game(spec)
    turn = turn_of(*decision(kind))
    choice = chooser("search", kind)(turn)
    assert choice.eval == choice.evals[choice.move]
    assert abs(choice.eval) < 400  # the match has only begun
    assert len(choice.evals) >= min(len(turn.legal), 4)
    assert set(choice.evals) <= set(turn.legal)
    assert all(type(number) is int and abs(number) <= 1000 for number in choice.evals.values())


@every_game
@pytest.mark.parametrize("asked", [slice(1), slice(-1, None), slice(2), slice(-2, None)])
def test_it_weighs_just_the_moves_that_it_is_sent(spec, asked):
    kind = load_game(spec)
    turn = turn_of(*decision(kind), effort=40)
    turn.legal = turn.legal[asked]
    choice = chooser("search", kind)(turn)
    assert choice.move in turn.legal
    assert sorted(choice.evals) == sorted(turn.legal)


@every_game
@pytest.mark.parametrize(
    ("effort", "ms", "bank_ms", "least", "most"),
    [
        ("clock", 200, 0, 140, 190),
        ("clock", 2050, 2000, 110, 160),
        ("clock", 2000, 2000, 60, 110),
        (10**9, 9000, 8900, 40, 90),
        (10**9, 2000, 2000, 60, 110),
    ],
)
def test_it_keeps_to_its_share_of_the_clock(spec, effort, ms, bank_ms, least, most, monkeypatch):
    kind = load_game(spec)
    choose = chooser("search", kind)
    turn = turn_of(*decision(kind), ms=ms, bank_ms=bank_ms, effort=effort)
    tick = 10 if spec == "tiger-dragon" else 2  # which looks only between batches
    clock = iter(range(0, most, tick))  # in milliseconds; it raises when `most` are gone
    monkeypatch.setattr(time, "monotonic", lambda: next(clock) / 1000)
    assert choose(turn).move in turn.legal
    assert next(clock, most) > least


@every_game
def test_it_has_a_move_when_it_has_no_time(spec):
    kind = load_game(spec)
    turn = turn_of(*decision(kind), ms=1, effort="clock")
    assert chooser("search", kind)(turn).move in set(turn.legal) - kind.concessions
