"""No choice hangs on the last digits, which differ from one processor or library to the next.

Swiss, knockout and sampled tables are drawn with whole numbers and fractions alone.
"""

import contextlib
import math
import random

import numpy as np
import pytest

from tdarena.stats import bisection, matchmaking, ratings, safe_ranges, search, sprt
from tdarena.stats.comparisons import Tally
from tdarena.stats.normalized import DealScale
from tdarena.stats.results import Results
from tdarena.stats.ties import ascending, first_best
from tests.formats import bowls, histories
from tests.formats import test_league as leagues


@contextlib.contextmanager
def disturbed(seed):
    """Linear algebra, fits and likelihoods are off by about 1e-12, relative and absolute."""
    rng = np.random.default_rng(seed)

    def shake(value):
        if isinstance(value, tuple):
            return shake(value[0]), *value[1:]
        relative, absolute = rng.uniform(-1e-12, 1e-12, (2, *np.shape(value)))
        return value * (1 + relative) + absolute

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in (
            (np.linalg, "solve"),
            (np.linalg, "inv"),
            (np.linalg, "cholesky"),
            (matchmaking, "strengths"),
            (ratings, "fit"),
            (safe_ranges, "_log_likelihood"),
            (sprt._Hypothesis, "fit"),
        ):
            real = getattr(owner, name)
            patch.setattr(owner, name, lambda *given, real=real: shake(real(*given)))
        yield


def assert_steady(choose, seeds=3):
    expected = choose()
    for seed in range(seeds):
        with disturbed(seed):
            assert choose() == expected


def test_equals_on_a_round_number_are_tied_and_small_real_gaps_are_not():
    values = np.array([0.5 - 1e-12, 0.5 + 1e-12, 0.5, 0.49999])
    assert first_best(values) == first_best(values * 1e-9) == 0
    assert first_best(values[::-1]) == 1
    assert ascending(-values).tolist() == [0, 1, 2, 3]
    assert ascending(values).tolist() == [3, 0, 1, 2]


@pytest.mark.parametrize(("seats", "podium"), [(2, 3), (3, 0), (4, 1)])
def test_league(seats, podium):
    def tables():
        leagues.call(past := leagues.Past(), leagues.ELO, 100, seats=seats, podium=podium)
        leagues.call(past, leagues.ELO | {"new": 0, "newer": 0}, 100, seats=seats, podium=podium)
        return past.deals

    assert_steady(tables)


@pytest.mark.parametrize("bots", [9, 300])
def test_league_of_equals_with_some_kept_apart(bots):
    ring = np.arange(bots)
    tally = Tally.of_pairs(ring, (ring + 1) % bots, np.full(bots, 4.0), np.full(bots, 2.0))
    apart = [[str(bot) if bot % 3 else "" for bot in range(bots)]]
    assert_steady(
        lambda: matchmaking.Matchmaker(
            matchmaking.belief_by_place(tally, bots, bots), 3, 1, 1, apart=apart
        ).settle(8, 0)
    )


@pytest.mark.parametrize("results", range(4))
def test_league_with_groups_that_have_not_met(results):
    """The fit magnifies the rounding of its sums into a gap between the groups."""
    a, b = (np.append(it, it + 6) for it in np.triu_indices(6, 1))
    played, won = np.full(30, 9.0), np.tile(np.random.default_rng(results).integers(0, 10, 15), 2)

    def tables(seed):
        tally = Tally.of_pairs(a, b, played, won + np.random.default_rng(seed).normal(0, 1e-12, 30))
        choosing = matchmaking.Matchmaker(matchmaking.belief_by_place(tally, 14, 14), 2, 2, 1)
        return choosing.place([4] * 14), choosing.settle(32, 0)

    assert all(tables(seed) == tables(0) for seed in range(1, 5))


@pytest.mark.parametrize("losses", [{20: 100}, {5: 150, 25: 150}])
def test_bisect(losses):
    def pairs():
        planner, _ = histories.played_out(losses, random.Random(1))
        return planner.deals_of, planner.answer, planner.bisection.belief().step

    assert_steady(pairs)


@pytest.mark.parametrize("table", [{}, {"rivals": [0]}, {"unbuilt": {15, 16, 17}}])
def test_bisect_resumes_a_run_that_broke_ties_in_another_way(table, monkeypatch):
    def run(past):
        planner, _ = histories.played_out({9: 200}, random.Random(1), past=past, **table)
        return planner.deals_of, planner.answer

    with monkeypatch.context() as patch:
        patch.setattr(bisection, "TIE", -1e-7)
        patch.setattr(bisection, "first_best", lambda it: len(it) - 1 - first_best(it[::-1]))
        then = run(past := histories.Past())
    stored = dict(past)
    assert run(histories.Past()) != then
    assert run(past) == then
    assert past == stored


@pytest.mark.parametrize("size", [1, 4])
def test_tune_does_not_magnify_rounding(size):
    def course():
        found = bowls.tune(bowls.Bowl(size, 1), 300, faults=lambda point, rng: point[0] > 0.8)
        return [(it.course, it.safe, it.good) for it in found.params]

    assert_steady(course)


def test_tune_of_a_param_that_does_nothing():
    """Level scores give a fit of zero, which rounding can turn into one of nearly zero."""

    def duels():
        searching = search.ParamSearch([0.5], [0.25], 1, DealScale())
        proposed = []
        for count in range(200, 801, 200):
            proposed += searching.propose(200).tolist()
            for first, second in proposed[-200:]:
                searching.tell(0.5, (first == [0], second == [0]))
            searching.advance(count)
        return proposed

    assert_steady(duels, 6)


def test_tune_with_faults_that_two_params_explain_as_well():
    points = np.repeat([[0.2, 0.2], [0.8, 0.8]], 20, axis=0)
    assert_steady(lambda: safe_ranges.safe_ranges(points, points[:, 0] > 0.5).high.tolist(), 8)


def test_sprt_that_lands_on_its_bound():
    def verdict():
        # Each win makes the stronger hypothesis ten times as likely, and ten times is the bound.
        test = sprt.Sprt(sprt.Question(-400, 400, alpha=0.09, beta=0.1))
        test.add(1.0)
        assert math.isclose(test.llr, test.question.bounds[1])
        return test.verdict

    assert_steady(verdict, 8)


@pytest.mark.parametrize("elo", [0.0000005, 1500.0000005])
def test_equally_rated_bots_are_level_and_in_the_order_of_their_names(elo):
    """The anchor is where rounding to six places could go either way."""
    results = Results()
    for deal, bots in enumerate(["ab", "bc", "cd", "da"]):
        results.add(deal, bots, (1, 2))
    for seed in range(4):
        with disturbed(seed):
            rated = ratings.rate(results, ("a", elo)).bots
        assert [it.name for it in rated] == list("abcd")
        assert len({it.elo for it in rated}) == 1
