"""Moves that are checked, not listed."""

import json
from typing import Any, Literal

import jsonschema
import pytest
from msgspec import Struct

from tdarena.core.match import Match, Setup
from tdarena.games import FreeformGame, IllegalMove, Result, Rules, places_by
from tdarena.games.freeform import MOST_MOVE_BYTES, Examples
from tdarena.games.registry import load_game
from tdarena.testing import check_game
from tests.command import script
from tests.machine import ROOT

SWARM = f"{ROOT}/docs/examples/swarm.py:Swarm"


class Order(Struct):
    unit: int
    to: str = "home"


class Say(FreeformGame):
    """Each seat says a word in turn, and scores its length."""

    name, view_type = "say", str

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.said = []

    def to_move(self):
        return [len(self.said) % 2] if len(self.said) < 4 else []

    def check(self, seat, move):
        if " " in move:
            raise IllegalMove("say one word")

    def random_move(self, seat, dice):
        return "a" * (1 + dice.below(1000))

    def play(self, moves):
        self.said += moves.values()

    def view(self, seat):
        return " ".join(self.said)

    def result(self):
        scores = [sum(map(len, self.said[seat::2])) for seat in range(2)]
        return Result(places_by(scores), scores)


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("move_type", "reply", "stored"),
    [
        (Order, {"unit": 7, "psst": "to my partner"}, '{"unit":7,"to":"home"}'),
        (Order, ' {"to": "é", "unit": 7}', '{"unit":7,"to":"é"}'),
        (Order | Literal["pass"], "pass", '"pass"'),
        (Order | Literal["pass"], '"pass"', '"pass"'),
        (Any, nested(32), "[" * 32 + "]" * 32),
        (list[str], ["["] * 40, json.dumps(["["] * 40).replace(" ", "")),
        (str, ' {"a": [1', ' {"a": [1'),
        (str, "", ""),
        (None, {"unit": 7}, '{"unit":7}'),
        (None, "[" * 99, "[" * 99),
    ],
)
def test_a_move_is_a_value_or_its_text_and_is_stored_as_a_string(move_type, reply, stored):
    assert Examples([], move_type).spell(reply) == stored


@pytest.mark.parametrize(
    ("move_type", "reply", "why"),
    [
        (Order, {"unit": "7"}, "it does not decode: Expected `int`, got `str` - at `$.unit`"),
        (Order, "{", "it does not decode: Input data was truncated"),
        (Order, None, 'the reply has no "move"'),
        (Any, nested(33), "it is nested over 32 deep"),
        (list, "[" * 33 + "]" * 33, "it is nested over 32 deep"),
        (list, "[" * 30_000 + "]" * 30_000, "it is nested over 32 deep"),
        (float, float("inf"), "it holds a number that is not finite"),
        (str, 7, "a move of this game is a string"),
        (str, "\ud800", "it holds half of a surrogate pair, which is no text"),
        (str, "é" * MOST_MOVE_BYTES, "it has 131,072 bytes, and a move may have 65,536"),
    ],
    ids=lambda it: ascii(it)[:20],
)
def test_a_move_that_does_not_decode_is_illegal(move_type, reply, why):
    with pytest.raises(IllegalMove) as refusal:
        Examples([], move_type).spell(reply)
    assert str(refusal.value) == why


def test_the_example_is_fixed_by_the_deal_the_move_and_the_seat_and_never_forced():
    def examples(seed, move):
        turns = Match(Setup(Say, Rules(), 2), seed).turns()
        return [turns.send(reply)[1][0] for reply in (None, move, move, move)]

    assert examples(1, "x") == examples(1, "y") != examples(2, "x")
    assert len(set(examples(1, "x"))) == 4


def test_the_examples_pass_check_game():
    check_game(Say, matches=2)
    check_game(load_game(SWARM), rules={"units": 5, "turns": 3}, matches=1)


def sample(cls, rules, players, seat, view, rng):
    game = cls(rules, players, rng.getrandbits(64))
    game.said = view.split(" ") if view else []
    return game


def refuse_after_noting(game, seat, move):
    if " " in move:
        game.said.append("oops")
    Say.check(game, seat, move)


BROKEN = {
    "random_move(0) gave 'a b', which is illegal: say one word": {
        "random_move": lambda game, seat, dice: "a b"
    },
    "check() raised IndexError": {"check": lambda game, seat, move: move[0]},
    "Make it accept all that check() lets through": {
        "play": lambda game, moves: game.said.extend(move[0] for move in moves.values())
    },
    "a move that it refused changed the match": {"check": refuse_after_noting},
    "Use only `dice` and what the seat sees": {
        "sample": classmethod(sample),
        "random_move": lambda game, seat, dice: str(game.seed),
    },
    "types that JSON can carry": {"move_type": Say},
}


@pytest.mark.parametrize("cure", BROKEN)
def test_a_broken_freeform_game_is_told_its_cure(cure):
    with pytest.raises(AssertionError) as failure:
        check_game(type("Variant", (Say,), BROKEN[cure]), matches=1)
    assert cure in str(failure.value)


def test_four_seats_order_fifty_units_each_in_requests_under_20_kb(arena):
    arena("new", "kit")
    arena.write("east.py", script("dict.fromkeys(view['units'][0], 'east')"))
    arena.write(
        "typed.py",
        f"""
        from tdarena import sdk
        def choose(turn):
            assert turn.freeform
            return dict.fromkeys(turn.view.units[turn.seat], "south"), "all south"
        sdk.run(choose, game={SWARM!r})
        """,
    )
    arena.match("east.py", "kit", "typed.py", "builtin:random", "--players", 4, game=SWARM)
    first, *others = played = arena.matches()
    assert [len(json.loads(move)) for _, move in first["moves"][:4]] == [50] * 4
    assert {len(match["moves"]) for match in played} == {80}
    # It orders seat 0's units from every seat, and a stand-in plays on.
    assert (first["faults"], arena.faults()) == ([], [("east", "illegal")] * len(others))
    assert others[0]["faults"][0]["detail"].endswith("which is not legal: unit 0 is not yours")
    assert "Verified 4 matches" in arena("verify", "run").stdout
    assert '"all south"' in arena("replay", "run", 2).stdout
    lines = arena("replay", "run", 1, "--seat", 1, "--wire").stdout.splitlines()
    assert 5000 < max(map(len, lines)) < 20_000
    schema = json.loads(arena("schema", SWARM).stdout)
    act = json.loads(lines[3])
    assert (act["freeform"], len(act["legal"])) == (True, 1)
    jsonschema.validate(act, schema)
    answer = jsonschema.Draft202012Validator({**schema, "anyOf": [{"$ref": "#/$defs/Answer"}]})
    moves = (act["legal"][0], {"7": "east"}, {"7": "up"})
    assert [answer.is_valid({"id": 1, "move": move}) for move in moves] == [True, True, False]
