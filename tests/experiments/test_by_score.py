"""`regress` in games that are played for score."""

import shlex
import sys

import pytest

from tdarena.store.run import Run
from tests.command import script
from tests.experiments import wager
from tests.experiments.repository import commit

PLUG_IN = f"{wager.__file__}:Wager"
REFEREE = f"referee:{shlex.join([sys.executable, wager.__file__])}"
SAFE, BOLD = script("'safe'"), script("'bold'")
WIDE = ("--elo0", -60, "--elo1", 0)
#: Kuhn's equilibrium in which the first seat never opens. A card is 0, 1 or 2.
EQUILIBRIUM = script(
    "('Bet' if dice.random() < BETS[view['information_state']] else 'Pass')",
    """
    BETS = {"0": 0, "1": 0, "2": 0, "0pb": 0, "1pb": 1 / 3, "2pb": 1}
    BETS |= {"0p": 1 / 3, "1p": 0, "2p": 1, "0b": 0, "1b": 1 / 3, "2b": 1}
    """,
)


def regress(*words, game=PLUG_IN):
    return ("regress", *words, "--game", game, "--seed", 1, "--jobs", 1)


@pytest.fixture(autouse=True)
def bots(arena):
    arena.write("safe.py", SAFE)
    arena.write("bold.py", BOLD)


@pytest.mark.slow
@pytest.mark.parametrize("question", [(), ("--gain",)])
def test_in_kuhn_poker_a_bot_that_always_bets_fails_against_the_equilibrium(arena, question):
    pytest.importorskip("pyspiel")
    arena.write("bets.py", script("'Bet'"))
    arena.write("nash.py", EQUILIBRIUM)
    words = regress("bets.py", "nash.py", *question, game="openspiel:kuhn_poker")
    result = arena.json(*words, code=1)
    assert result["wins"] > result["losses"]
    # What it loses, the equilibrium wins.
    assert result["score_low"] < -2 / 9 < result["score_high"] < 0
    assert result["deals"] >= 1808


@pytest.mark.parametrize("game", [PLUG_IN, REFEREE], ids=["plug-in", "referee"])
@pytest.mark.parametrize("question", [WIDE, ("--elo0", 0, "--elo1", 60)])
def test_a_bot_that_wins_more_matches_and_fewer_chips_fails(arena, game, question):
    result = arena.json(*regress("bold.py", "safe.py", *question, game=game), code=1)
    assert (result["rate_by"], result["question"]["model"]) == ("score", "normalized")
    assert result["score_low"] < -2 < result["score_high"]
    assert result["nelo"] < 0 < result["elo"]
    assert result["wins"] + result["losses"] == 2 * result["deals"]
    assert result["pentanomial"] is None
    assert [(it["share"], it["lead"]) for it in result["swings"]] == [(None, -18)] * 3


def test_against_rivals_the_lead_is_in_each_bots_own_score(arena):
    words = ("bold.py", "safe.py", "--against", "rival=safe.py", *WIDE)
    result = arena.json(*regress(*words), code=1)
    assert result["score_low"] < -1 < result["score_high"]
    assert result["swings"][0]["lead"] == -9


def test_like_bots_at_three_seats_pass_with_every_deal_level(arena):
    words = ("new=builtin:random", "old=builtin:random", "--players", 3, *WIDE)
    result = arena.json(*regress(*words))
    assert (result["deals"], result["nelo"], result["score"]) == (35, 0, 0)


def test_the_logistic_model_needs_places(arena):
    words = regress("bold.py", "safe.py", *WIDE, "--model", "logistic")
    assert "--rate-by place" in arena.refusal(*words)
    assert arena.json(*words, "--rate-by", "place")["score"] is None


def test_a_resumed_test_keeps_its_measure(arena):
    words = regress("bold.py", "safe.py", *WIDE, "--out", "run")
    arena(*words, "--rate-by", "place", "--max-deals", 2, code=3)
    result = arena.json(*words)
    assert (result["rate_by"], result["question"]["model"]) == ("place", "logistic")
    with Run(arena.folder / "run") as run:
        assert run.settings.rate_by == "place"


def test_the_best_commit_and_a_skipped_test_are_by_the_same_measure(arena):
    commit(arena, {"bot/bot.py": SAFE})
    commit(arena, {"bot/bot.py": BOLD})
    nightly = regress("repo/bot", "repo/bot@:best", *WIDE, "--skip-tested")
    by_place = (*nightly, "--rate-by", "place", "--model", "normalized")
    assert arena.json(*by_place)["low"] > 0
    first, again = (arena.json(*nightly, code=1) for _ in range(2))
    assert (first["skipped"], again["skipped"]) == (False, True)
    assert first["baseline"]["commit"] != first["candidate"]["commit"]
    assert arena.json(*by_place)["skipped"]


def test_a_gain_in_score_makes_the_best_commit_though_it_wins_fewer_matches(arena):
    commit(arena, {"bot/bot.py": BOLD})
    commit(arena, {"bot/bot.py": SAFE})
    nightly = regress("repo/bot", "repo/bot@:best", "--elo0", -30)
    gain = arena.json(*nightly)
    assert gain["high"] < 0 < gain["score_low"]
    next_night = arena.json(*nightly, "--max-deals", 1, code=3)
    assert next_night["baseline"]["commit"] == gain["candidate"]["commit"]
