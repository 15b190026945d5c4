"""`check_game` on encodings, and the figures that the manual gives of the built-in ones."""

import random

import pytest

from tdarena import envs
from tdarena.testing import check_game
from tests.envs.games import Stakes, Unordered


def encoding(function):
    return {"encode_view": classmethod(lambda cls, rules, players, seat, view: function(view))}


def listing(actions):
    return {"actions": classmethod(lambda cls, rules, players: actions)}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (listing(["1"]), "actions() lacks the move '3'"),
        (listing(["1", "3", "1"]), "lists '1' twice"),
        (listing({"1", "3"}), "in a fixed order"),
        (encoding(lambda view: [0, sum(view.stakes) * 2]), "at [1] for seat 0. Scale each"),
        (encoding(lambda view: [float("nan")]), "gave nan at [0]"),
        (encoding(lambda view: [1] + [0] * len(view.stakes)), "shape (2,), and earlier (1,)"),
        (encoding(lambda view: [[0], [0, 1]]), "gave no array"),
        (encoding(lambda view: None), "gave None. Return a list."),
        (encoding(lambda view: [random.random()]), "use no chance"),
        (encoding(lambda view: view.stakes.append(0) or [0]), "changed the view"),
    ],
)
def test_check_game_names_the_fault_of_an_encoding(members, message):
    with pytest.raises(AssertionError) as caught:
        check_game(type("Variant", (Stakes,), members), matches=3)
    assert message in str(caught.value)


def test_actions_must_have_the_same_numbers_in_another_process():
    with pytest.raises(AssertionError, match="a trained bot would play other moves"):
        check_game(Unordered, matches=3)


@pytest.mark.parametrize(
    ("game", "rules", "actions", "size"),
    [
        ("tiger-dragon", {}, 59, 51 + 3 * 35),
        ("tiger", {}, 20, 3 + 5 + 7 + 2 + 3 * 5 + 3 + 3 * 13),
        ("tiger", {"variant": "retire"}, 11, 3 + 5 + 7 + 2 + 3 * 3 + 3 + 3 * 14),
        ("pai-sho", {}, pytest.approx(16_000, abs=500), (3 * 12 + 4) * 289 + 3 * 16 + 1),
    ],
)
def test_the_sizes_are_those_of_the_manual(game, rules, actions, size):
    env = envs.aec(game, players=3, rules=rules)
    assert len(env.actions) == actions
    assert env.observation_space("player_0")["observation"].shape == (size,)


def test_a_tile_of_pai_sho_is_in_its_owners_plane_as_each_seat_counts():
    env = envs.aec("pai-sho")
    env.reset(seed=1)
    env.step(env.action_of("place lily -8,0"))
    for agent, plane in (("player_0", 1), ("player_1", 12 + 1)):
        planes = env.observe(agent)["observation"][: 24 * 289].reshape(-1, 17, 17)
        assert [axis.tolist() for axis in planes.nonzero()] == [[plane], [8], [0]]
