import random
from collections import Counter

import pytest

from tdarena.core.records import AT_START
from tests.formats.histories import played_out, search
from tests.formats.stakes import RareLosses, Steady


def step_of(losses, **given):
    planner, _ = played_out(losses, random.Random(1), **given)
    return planner.answer, planner.bisection.belief().step, sorted(planner.skipped)


@pytest.mark.slow
def test_a_loss_of_30_elo_is_found_and_the_chance_is_no_boast():
    found = [search([30], seed) for seed in range(20)]
    named = [it for it in found if it.answer in ("right", "wrong")]
    right = sum(it.answer == "right" for it in named)
    assert right >= 18
    assert right >= sum(it.chance for it in named) - 1
    assert max(it.builds for it in found) < 20


@pytest.mark.slow
def test_no_commit_is_named_where_there_is_no_loss():
    assert Counter(search([], seed).answer for seed in range(12)) == {"no loss": 12}


@pytest.mark.parametrize("losses", [[150, 150], [20] * 8, [5] * 32])
def test_a_loss_at_several_commits_is_no_single_one(losses):
    assert {search(losses, seed).answer for seed in range(4)} == {"spread"}


@pytest.mark.parametrize("seats", [2, 3, 5])
@pytest.mark.parametrize("commit", [1, 17, 32])
def test_any_commit_is_found_at_any_seats(commit, seats):
    assert step_of({commit: 200}, seats=seats) == ("step", (commit - 1, commit), [])


def test_a_loss_is_found_by_results_against_rivals():
    assert step_of({12: 200}, rivals=[-100, 100]) == ("step", (11, 12), [])
    assert played_out({12: 200}, random.Random(1), rivals=[9000])[0].rivals.are_lopsided


def test_deals_under_way_change_nothing():
    runs = [played_out({9: 100}, random.Random(1), lag=lag)[0] for lag in (1, 50)]
    assert runs[0].deals_of == runs[1].deals_of


def test_commits_that_cannot_play_are_stepped_over():
    assert step_of({5: 200}, unbuilt={15, 16, 17})[:2] == ("step", (4, 5))
    assert step_of({16: 200}, unbuilt={15, 16}) == ("step", (14, 17), [15, 16])
    assert step_of({25: 200}, faults={16: 3}) == ("step", (24, 25), [16])
    assert step_of({9: 200}, unbuilt=set(range(1, 32)))[:2] == ("step", (0, 32))


def test_faults_are_the_loss_if_the_bad_end_has_them():
    crashing = dict.fromkeys(range(21, 33), 3)
    assert step_of({}, faults=crashing | {16: AT_START}) == ("step", (20, 21), [16])
    assert step_of({}, faults=dict.fromkeys(crashing, AT_START)) == ("step", (20, 21), [])


def test_under_a_bank_a_loss_on_time_is_a_lost_game():
    planner, _ = played_out({}, random.Random(1), faults={0: 3}, has_bank=True)
    assert (planner.broken, planner.answer) == (None, "no loss")
    late = dict.fromkeys(range(21, 33), 3)
    assert step_of({}, faults=late, has_bank=True) == ("step", (20, 21), [])


def test_a_good_end_or_a_rival_that_keeps_faulting_is_no_measure():
    assert played_out({}, random.Random(1), faults={0: 3})[0].broken == "0"
    assert played_out({}, random.Random(1), rivals=[0], faults={-1: 3})[0].broken == "-1"


@pytest.mark.slow
@pytest.mark.parametrize("stakes", [Steady(), RareLosses()])
def test_by_score_the_chance_is_no_boast(stakes):
    found = [search([100], seed, stakes=stakes) for seed in range(10)]
    assert Counter(it.answer for it in found) == {"right": 10}


def test_by_score_there_is_no_answer_before_a_rare_loss_could_show():
    planner, _ = played_out({9: 300}, random.Random(1), stakes=Steady(), rivals=[0])
    assert (planner.answer, planner.bisection.belief().step) == ("step", (8, 9))
    assert 1808 <= planner.deals < 2500


@pytest.mark.slow
def test_by_score_a_steady_loss_does_not_hide_a_larger_one_that_is_rare():
    class Both(Steady):
        def own_score(self, loss, dice):
            is_ruined = loss > 100 and dice.random() < 0.01
            return dice.random() - 0.1 * (loss > 0) - 100 * is_ruined

    assert step_of({5: 1, 20: 200}, stakes=Both()) == ("step", (19, 20), [])
