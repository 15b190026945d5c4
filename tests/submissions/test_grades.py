"""Thresholds by share of wins, and for every entrant."""

import pytest

from tdarena.ratings.expect import Expectation, findings_for
from tdarena.ratings.standings import standings_of_file

CUP = 'game = "tiger"\nbots = { a = "builtin:random", b = "builtin:greedy" }\n[expect]\n'


@pytest.fixture
def standings(tmp_path):
    """Ann wins 70 of 100: all 40 against Cy, and 30 of 60 against Bo, with 10 of those drawn."""
    games = ["Ann,Cy,Ann"] * 40 + ["Ann,Bo,Ann"] * 30 + ["Ann,Bo,draw"] * 10 + ["Ann,Bo,Bo"] * 20
    (tmp_path / "games.csv").write_text("\n".join(["white,black,winner", *games]))
    return standings_of_file(tmp_path / "games.csv")


@pytest.mark.parametrize(
    ("keys", "verdict", "said"),
    [
        ({"wins": 0.6}, "pass", "has 70.0% (95% interval 60.4% to 78.1%)"),
        ({"wins": 0.65}, "undecided", "More deals would narrow that."),
        ({"wins": 0.7, "estimate": True}, "pass", "has 70.0%"),
        ({"wins": 0.79}, "fail", "has 70.0%"),
        ({"wins": 0.6, "against": "Bo", "estimate": True}, "fail", "from Bo, and has 58.3%"),
        ({"wins": 0.9, "against": "Cy"}, "pass", "from Cy, and has 100.0%"),
    ],
)
def test_a_share_is_judged_by_its_whole_interval_or_its_estimate(standings, keys, verdict, said):
    (finding,) = findings_for("Ann", Expectation(**keys), standings, 1)
    assert finding.verdict == verdict
    assert said in finding.sentence


def test_the_matches_of_one_deal_are_one_trial(standings):
    (finding,) = findings_for("Ann", Expectation(wins=0.6), standings, 2)
    assert finding.verdict == "undecided"
    assert "56.2% to 80.9%" in finding.sentence


def test_two_that_never_met_have_no_share(standings):
    (finding,) = findings_for("Bo", Expectation(wins=0.5, against="Cy"), standings, 1)
    assert finding.verdict == "undecided"
    assert finding.sentence.endswith("but the two did not meet.")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('"*" = []', "must be a table"),
        ('"*" = { wins = 60 }', "wins = 60"),
        ('"*" = { against = "b" }', "against needs wins"),
        ('"*" = { above = "bb" }', 'Did you mean "b"'),
        ('"*" = { name = "pass" }', "needs above ="),
        ('"*" = [{ name = "x", wins = 0.1 }, { name = "X", wins = 0.2 }]', "a short name of its"),
    ],
)
def test_a_threshold_that_says_nothing_clear_is_refused(arena, line, message):
    arena.write("cup.toml", CUP + line)
    assert message in arena.refusal("run", "cup.toml")
