"""The search that any game gets, on small games whose best play is known."""

import math

import pytest

from tdarena.builtin import tree_search
from tdarena.games import Game, Result, Rules, View, places_by
from tdarena.games.registry import load_game
from tests.builtin.table import duel, turn_of
from tests.machine import ROOT


class SoFar(View):
    moves: list[str]


class Tree(Game):
    """A game given by its `steps`, each the seats' choices, and the `scores` of its endings."""

    name, view_type = "tree", SoFar

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.moves, self.step = [], 0

    def to_move(self):
        return [] if self.scores() else list(self.steps[self.step])

    def legal(self, seat):
        return self.steps[self.step][seat]

    def play(self, moves):
        self.moves += moves.values()
        self.step += 1

    def view(self, seat):
        return SoFar(self.moves)

    def result(self):
        scores = self.scores() or [0] * self.players
        return Result(places_by(scores), scores)

    @classmethod
    def sample(cls, rules, players, seat, view, rng):
        return cls(rules, players, rng.getrandbits(32))


def choices(kind, players=2, effort=600):
    turns = (turn_of(kind(Rules(), players, 0), 0, seed=seed) for seed in range(5))
    return {tree_search.search(turn, effort, math.inf).move for turn in turns}


def test_it_avoids_a_move_that_has_one_refutation():
    class Trap(Tree):
        steps = ({0: ["tempting", "draw"]}, {1: ["a", "b", "c", "refute"]})

        def scores(self):
            if self.moves == ["draw"]:
                return [0, 0]
            return self.step == 2 and ([0, 1] if "refute" in self.moves else [1, 0])

    assert choices(Trap) == {"draw"}


def test_it_does_not_count_on_knowing_a_hidden_coin():
    class Guess(Tree):
        has_chance = True
        steps = ({0: ["guess", "settle"]}, {0: ["heads", "tails"]})

        def scores(self):
            if self.moves == ["settle"]:
                return [1, 0] if self.seed % 5 else [0, 1]
            is_right = ["heads", "tails"][self.seed % 2] in self.moves
            return self.step == 2 and [is_right, not is_right]

    assert choices(Guess) == {"settle"}


def test_a_rival_who_moves_at_once_cannot_react():
    class Duel(Tree):
        steps = ({0: ["duel", "draw"]}, {0: list("abcd"), 1: list("abcd")})

        def scores(self):
            if self.moves == ["draw"]:
                return [0, 0]
            return self.step == 2 and ([0, 1] if self.moves[1] == self.moves[2] else [1, 0])

    assert choices(Duel) == {"duel"}


def test_it_trusts_a_partner_to_find_the_win():
    class Assist(Tree):
        steps = ({0: ["assist", "draw"]}, {2: ["a", "b", "c", "goal"]})

        @classmethod
        def teams(cls, rules, players):
            return [[0, 2], [1, 3]]

        def scores(self):
            if self.moves == ["draw"]:
                return [0] * 4
            return self.step == 2 and ([1, 0, 1, 0] if "goal" in self.moves else [0, 1, 0, 1])

    assert choices(Assist, players=4) == {"assist"}


def test_it_answers_in_a_game_with_no_end_and_never_gives_up():
    class Endless(Tree):
        concessions = frozenset({"resign"})

        def to_move(self):
            return [0]

        def legal(self, seat):
            return ["resign", "left", "right"]

        def scores(self):
            assert "resign" not in self.moves

    assert choices(Endless, effort=10) <= {"left", "right"}


@pytest.mark.slow
def test_it_beats_random_at_a_plugged_in_game_of_dice():
    pig = load_game(f"{ROOT / 'docs' / 'examples' / 'pig.py'}:Pig")
    rules = pig.rules_type(target=25)
    share, margin = duel(pig, "search", "random", deals=60, players=3, rules=rules, effort=40)
    assert share - margin > 0.5
