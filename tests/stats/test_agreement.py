"""How alike bots play."""

import random

import pytest

from tdarena.stats.agreement import Reply, is_random, pairs_of


def agreement(replies, a, b):
    return next(pair.agreement for pair in pairs_of(replies) if (pair.a, pair.b) == (a, b))


def steady(moves):
    return [Reply(move) for move in moves]


def test_a_move_weighs_less_the_more_others_make_it():
    replies = {"a": steady("xpq"), "b": steady("xpr"), "c": steady("xsq"), "d": steady("xtu")}
    # x is made by two others and p by none; q by one other and r by none.
    same, different = 1 / 3 + 1, (1 / 2 + 1) / 2
    assert pairs_of(replies)[0] == ("a", "b", round(same / (same + different), 4), 3, 2, 1)


def test_shared_quirks_outweigh_a_shared_strategy():
    """Each of the two pairs differs in five positions of a hundred."""
    rng, usual = random.Random(1), ["usual"] * 100
    replies = {
        f"other-{n}": steady(rng.choices(["usual", "odd"], [9, 1], k=100)) for n in range(20)
    }
    replies |= {"honest-a": steady(usual), "honest-b": steady(["own"] * 5 + usual[5:])}
    original = usual[:80] + ["quirk"] * 20
    replies |= {"copy": steady(["slip"] * 5 + original[5:]), "original": steady(original)}
    assert pairs_of(replies)[0][:2] == ("copy", "original")
    assert agreement(replies, "honest-a", "honest-b") < 0.7


def test_positions_that_dice_decide_are_not_held_against_a_port():
    sure = steady("abcdef")
    replies = {
        "original": [*sure, *[Reply("x", ("y",))] * 6],
        "port": [*sure, *[Reply("y", ("y", "x"))] * 6],
        "steady": [*sure, *steady("y" * 6)],
    }
    assert agreement(replies, "original", "port") == 1
    assert agreement(replies, "original", "steady") == pytest.approx((0.4 + 1) / 2)


def test_a_few_sure_moves_among_many_rolls_prove_little():
    replies = {name: [Reply("a"), *[Reply(name, ("z",))] * 29] for name in "xy"}
    assert agreement(replies, "x", "y") == pytest.approx(0.1)


def test_a_fault_is_no_agreement():
    assert pairs_of({"a": steady([None, "x"]), "b": steady([None, "y"])}) == [
        ("a", "b", 0, 1, 0, 0)
    ]
    assert pairs_of({"a": steady([None]), "b": steady([None])})[0].agreement == 0


@pytest.mark.parametrize(("weights", "expected"), [([1, 1, 1], True), ([8, 1, 1], False)])
def test_random_play_is_told_from_play_with_some_dice(weights, expected):
    rng = random.Random(2)
    rolls = (rng.choices("abc", weights, k=2) for _ in range(200))
    assert is_random([Reply(move, (again,)) for move, again in rolls], [3] * 200) == expected
