import pytest

from tdarena.core.measure import Measure
from tdarena.core.records import Fault, MatchPlan, Outcome
from tdarena.games import places_by


def outcome(*scores, faulted=()):
    plan = MatchPlan(1, 0, 1, tuple("abcd"[: len(scores)]), 1)
    faults = tuple(Fault(seat, "crash", 1, "") for seat in faulted)
    return Outcome(plan, tuple(places_by(scores)), scores, faults, (), b"")


def test_by_place_a_seat_is_worth_the_share_of_sides_that_it_beat():
    assert Measure().worth(outcome(9, 1, 1)) == [1, 0.25, 0.25]
    assert Measure().lead(outcome(9, 1, 1), [1]) == 0.25
    assert Measure("place", (0, 1, 0, 1)).worth(outcome(2, 5, 2, 5)) == [0, 1, 0, 1]


def test_by_score_a_lead_is_the_mean_difference():
    assert Measure("score").lead(outcome(4, -1, -3), [0]) == 6


@pytest.mark.parametrize(
    ("worst", "earlier", "stood", "rated"),
    [
        (-13, (2, -2), (0, 0), [-13, 13]),
        (None, (2, -2), (0, 0), [-2, 2]),
        (-13, (2, -2), (-1, -1), [-13, 13]),  # the antes were still in the pot
        (-4, (2, -1, -1), (2, -2, 0), [-4, 1, 3]),
        (0, (7, 3), (4, 1), [0, 10]),  # a constant sum
        (-1, (2, -2), (-5, 5), [-5, 5]),
    ],
)
def test_the_rivals_share_what_a_crash_forfeits_in_a_zero_sum_game(worst, earlier, stood, rated):
    crash = outcome(*stood, faulted=[0])
    assert Measure("score", (), worst).knowing([outcome(*earlier), crash]).worth(crash) == rated


def test_in_another_game_the_rivals_keep_their_scores():
    crash = outcome(8, 6, faulted=[0])
    measure = Measure("score").knowing([outcome(3, 3), outcome(1, 9), crash])
    assert measure.worth(crash) == [1, 6]


def test_a_fault_costs_the_whole_side():
    crash = outcome(0, 0, 0, 0, faulted=[2])
    assert Measure("score", (0, 1, 0, 1), -5).knowing([crash]).worth(crash) == [-5, 5, -5, 5]
