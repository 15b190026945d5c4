"""Each move of the three games, and each change of a score, is told in a sentence."""

import copy
import re
import textwrap
from collections import Counter
from random import Random

import pytest

from tdarena.games import Played
from tdarena.games.game import playable
from tdarena.games.played import with_names
from tdarena.testing import check_game
from tests.games import test_pai_sho as pai_sho
from tests.games.telling import NAMES, recorded, story, told
from tests.machine import ROOT
from tests.test_testing import Pig

TABLES = [
    ("tiger", 2, {}, 12),
    ("tiger", 3, {"arm": 12}, 12),
    ("tiger", 3, {"variant": "retire", "arm": 20}, 12),
    ("tiger-dragon", 2, {"card": "market"}, 2),
    ("tiger-dragon", 3, {"card": "cliff"}, 2),
    ("tiger-dragon", 4, {"card": "cave", "partners": True}, 2),
    ("pai-sho", 2, {"max_turns": 90}, 1),
    ("pai-sho", 4, {"max_turns": 40}, 1),
]


def at_random(seed):
    """A verb first, so that the rare ones are played too."""
    rng = Random(seed)

    def choose(match, legal):
        moves = playable(legal, match.game.concessions | ({"pass"} if legal[20:] else set()))
        verb = rng.choice(sorted({move.split()[0] for move in moves}))
        return rng.choice([move for move in moves if move.split()[0] == verb])

    return choose


def points_told(text):
    """The signed numbers of a sentence belong to the seat that it names first."""
    points = Counter()
    for sentence in text.split(". "):
        for sign, size in re.findall(r"(?<!has )([+−])(\d+)", sentence):
            points[int(re.search(r"\{(\d)\}", sentence)[1])] += int(size) * (-1, 1)[sign == "+"]
    return points


@pytest.mark.parametrize(("spec", "players", "rules", "matches"), TABLES)
def test_every_move_and_every_change_of_a_score_has_its_sentence(spec, players, rules, matches):
    changes = 0
    for seed in range(matches):
        scores, explained = [0] * players, Counter()
        for step in told(*recorded(spec, players, at_random(seed), seed, **rules), seed):
            was, scores = scores, step.game.result().scores
            changes += was != scores
            for seat in step.passages:
                text = step.text(seat)
                assert text.endswith("."), text
                assert all(f"{{{made.seat}}}" in text for made in step.frame.steps), text
                points = points_told(text)
                assert [was[it] + points[it] for it in range(players)] == scores, text
            # Each word is explained once, and with the first sentence that has it.
            explained.update(word for passage in step.passages[None] for word in passage.words)
            for forms, meaning in step.game.explain_words(step.game.rules, players).items():
                is_used = re.search(rf"\b({forms.replace(', ', '|')})s?\b", step.text(), re.I)
                assert explained[meaning] == 1 if is_used else explained[meaning] <= 1
    assert changes >= 4


@pytest.mark.parametrize("card", ["dojo", "cliff", "market"])
def test_a_seat_is_told_the_same_whatever_the_others_hold_or_have_buried(card):
    def disguised(game, seat):
        twin = copy.deepcopy(game)
        for other in {0, 1, 2} - {seat}:
            for tiles in twin.hands[other], twin.buried[other]:
                tiles[:] = ["1"] * len(tiles)
        return twin

    names, before, secrets = ["{0}", "{1}", "{2}"], None, 0
    for step in told(*recorded("tiger-dragon", 3, at_random(1), card=card, target=5)):
        for seat in range(3):
            heard = {made.seat: step.frame.heard(made, seat) for made in step.frame.steps}
            earlier = disguised(before or step.game, seat)
            played = Played(seat, names, heard, step.frame.news(seat), lambda it=earlier: it)
            assert (
                disguised(step.game, seat).explain_move(played).split() == step.text(seat).split()
            )
            secrets += step.text(seat) != step.text()
            if any(move == "bury" for move in heard.values()):
                assert re.fullmatch(
                    r"\{\d\} buries a tile, and will attack again\.", step.text(seat)
                )
        before = copy.deepcopy(step.game)
    assert secrets > 10


def test_a_match_of_tiger_in_full():
    moves = "go red, go green, give red, sneak blue, bait green blue, pass, go red, go red"
    assert story("tiger", moves) == [
        "Whoever claims the most treasure wins, unless the tiger eats them. Each turn, all spend"
        " a card at once to pick a tower or to hide. ann collects red and bob collects green.",
        "ann loots the red tower: it claims +1. bob loots the green tower: it claims +1. ann "
        "robs bob, who must pay from its supply.",
        "ann claims the red treasure that bob pays it: +1.",
        "ann sneaks a blue treasure from its supply: +1. The tiger walks 1 step toward the thief"
        " on red, and stops 2 short. Nobody hid, so its speed rises to 2. The bank adds a "
        "treasure to the blue tower, which nobody visited.",
        "ann baits the blue tower with a green treasure. bob lays no bait.",
        "ann and bob meet on the red tower, so nobody loots it. The tiger walks 2 steps toward "
        "the crowd on red, and eats ann and bob.",
    ]


@pytest.mark.parametrize(
    ("tiles", "move", "sentence"),
    [
        (
            "lily 0,-6; jade 3,-5",
            "move 3,-5 0,-5",
            "ann moves its jade 3 steps west, beside its lily: a harmony of jade and lily, +1. "
            "ann now has 1.",
        ),
        (
            "lily 0,-6; jade 0,-5",
            "move 0,-5 3,-5",
            "ann moves its jade 3 steps east: a harmony of jade and lily ends, −1. ann now has 0.",
        ),
        (
            "dragon 0,-6; their rose 0,-3; their lotus 5,5",
            "move 0,-6 0,-3",
            "ann moves its dragon 3 steps north onto bob's rose, and sends it to the Pot: the "
            "fewest tiles in the Pot, +25. ann now has 25.",
        ),
        (
            "boat 0,1; their lily 0,2",
            "push 0,1 north 2",
            "ann pushes bob's lily 2 steps north with its boat.",
        ),
        (
            "boat -1,1; their lily 0,1",
            "push -1,1 east 1",
            "ann pushes bob's lily 1 step east with its boat. bob's lily cannot stand on red, "
            "where it lands, and goes back to the reserve.",
        ),
        (
            "knotweed 0,1; rock 0,2; their boat 1,1",
            "kill 0,1",
            "ann uses its knotweed to send its rock and bob's boat to the Pot.",
        ),
        (
            "wheel 0,7; their boat 0,6",
            "turn 0,7 ccw",
            "ann turns bob's boat anticlockwise round its wheel.",
        ),
        (
            "lily 0,-6",
            "resign",
            "ann resigns. ann's tiles leave the board. For bob: the fewest tiles in the Pot, "
            "+25. bob now has 25. The game ends, since only bob is left.",
        ),
    ],
)
def test_pai_sho_names_the_tile_what_it_did_and_the_score_that_counts(tiles, move, sentence):
    before, after = pai_sho.position(tiles), pai_sho.position(tiles)
    after.play({0: move})
    assert after.explain_move(Played(None, NAMES[:2], {0: move}, [], lambda: before)) == sentence


def test_a_name_is_put_in_as_it_is_and_a_seat_that_is_not_there_is_left():
    assert with_names("{0} beats {1} and {2}", ["{1}", r"\1"]) == r"{1} beats \1 and {2}"


def test_a_game_whose_sentence_fails_is_found_by_the_check():
    class Mute(Pig):
        def explain_move(self, played):
            return None if "hold" in played.moves.values() else f"{played.before.at_stake}"

    with pytest.raises(AssertionError, match=r"make explain_move\(\) return a string"):
        check_game(Mute)


def test_the_manuals_example_tells_a_match_of_pig(tmp_path):
    page = (ROOT / "docs/games/sentences.md").read_text("utf-8")
    methods = "\n".join(re.findall(r"```python\n(.*?)```", page, re.S))
    source = (ROOT / "docs/examples/pig.py").read_text() + "\n" + textwrap.indent(methods, "    ")
    (tmp_path / "pig.py").write_text(source)
    spec = f"{tmp_path}/pig.py:Pig"
    steps = list(told(*recorded(spec, 2, lambda match, legal: "hold", target=1)))
    assert steps[0].text() == "The first to 1 wins."
    assert steps[-1].text().endswith(f" banks its stake: +{max(steps[-1].game.scores)}.")
    assert "To bank is to score the stake." in steps[-1].passages[1][0].words
