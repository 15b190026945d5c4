import csv
import math
from collections import Counter
from itertools import cycle, islice, repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.core.records import MatchPlan, Outcome
from tdarena.formats.draws.matchup import Matchup
from tdarena.stats.repeats import Repeats
from tdarena.stats.sprt import Question, Sprt, llr
from tdarena.support.errors import InputError
from tests.machine import reference_data

quarters = st.sampled_from([0.0, 0.25, 0.5, 0.75, 1.0])
bounds = st.sampled_from([(-10, 0), (0, 10), (-100, 50), (-1500, -500), (300, 2000)])


def simulated(rng, elo, seats):
    """With Gumbel noise, the candidate is ahead of a rival just as often as `elo` says."""
    while True:
        showings = rng.gumbel(size=(1000, seats, seats))
        ahead = showings[:, :, :1] + elo * math.log(10) / 400 > showings[:, :, 1:]
        yield from ahead.mean(axis=(1, 2)).tolist()


def decided(question, scores):
    test = Sprt(question)
    for score in islice(scores, 20_000):
        test.add(score)
        if test.verdict:
            break
    return test


def llr_by_bisection(counts, elo0, elo1):
    def divergence(elo):
        mean = 1 / (1 + 10 ** (-elo / 400))
        low, high = -1 / (1 - mean), 1 / mean
        for _ in range(48):
            tilt = (low + high) / 2
            slope = sum(n * (x - mean) / (1 + tilt * (x - mean)) for x, n in counts.items())
            low, high = (tilt, high) if slope > 0 else (low, tilt)
        return sum(n * math.log1p(tilt * (x - mean)) for x, n in counts.items())

    return divergence(elo0) - divergence(elo1)


def test_the_ratio_is_the_one_that_chess_engine_tests_publish():
    rows = list(csv.DictReader(reference_data("llr_vectors.csv").read_text().splitlines()))
    assert len(rows) >= 10
    for row in rows:
        counts = {percent / 100: int(row[f"n{percent}"]) for percent in range(0, 101, 25)}
        ratio = llr(counts, float(row["elo0"]), float(row["elo1"]))
        assert ratio == pytest.approx(float(row["llr"]), abs=1e-6), row["source"]


@given(st.dictionaries(quarters, st.integers(1, 9) | st.integers(1, 10**5)), bounds)
def test_newton_agrees_with_bisection(counts, elos):
    assert llr(counts, *elos) == pytest.approx(llr_by_bisection(counts, *elos), rel=1e-7, abs=1e-7)


@given(st.lists(quarters, min_size=1, max_size=9), st.sampled_from([(-60, 0), (-400, 200)]))
def test_the_verdict_comes_at_exactly_the_first_crossing(pattern, elos):
    question = Question(*elos)
    lower, upper = question.bounds
    test, counts = Sprt(question), Counter()
    for score in islice(cycle(pattern), 150):
        test.add(score)
        counts[score] += 1
        ratio = llr(counts, *elos)
        assert test.verdict == ("pass" if ratio >= upper else "fail" if ratio <= lower else None)
        if test.verdict:
            break


def test_deals_after_the_verdict_change_nothing():
    test = decided(Question(), repeat(0.5))
    ratio = test.llr
    test.add(0.0)
    assert (test.verdict, test.deals, test.counts, test.llr) == ("pass", 101, {0.5: 101}, ratio)
    assert test.deals_to_go() == 0


@pytest.mark.parametrize(
    ("question", "score", "verdict"),
    [
        (Question(), 1.0, "pass"),
        (Question(), 0.0, "fail"),
        (Question(0, 10), 0.5, "fail"),
        (Question(-1500, -500), 0.0, "fail"),
        (Question(-2000, 2000, 1e-300, 0.5), 1.0, "pass"),
    ],
)
def test_a_candidate_that_always_scores_the_same_gets_a_verdict(question, score, verdict):
    test = decided(question, repeat(score))
    assert (test.verdict, math.isfinite(test.llr)) == (verdict, True)


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize(("elo", "wrong"), [(-80, "pass"), (0, "fail")])
def test_at_a_bound_it_errs_no_more_often_than_it_promises(seats, elo, wrong):
    scores = simulated(np.random.default_rng(seats), elo, seats)
    verdicts = Counter(decided(Question(-80, 0), scores).verdict for _ in range(2000))
    assert verdicts[None] == 0
    assert 0 < verdicts[wrong] / 2000 <= 0.05 + 3 * math.sqrt(0.05 * 0.95 / 2000)


@pytest.mark.parametrize(("elo", "seen"), [(0, 10), (0, 150), (-15, 150), (-100, 20)])
def test_the_deals_to_go_are_about_those_that_it_then_takes(elo, seen):
    scores = simulated(np.random.default_rng(1), elo, 2)
    guessed = taken = 0
    for _ in range(60):
        test = decided(Question(-30, 0), islice(scores, seen))
        guessed += test.deals_to_go()
        taken -= test.deals
        while not test.verdict:
            test.add(next(scores))
        taken += test.deals
    assert taken / 2.5 < guessed < taken * 2.5


@given(st.lists(quarters, max_size=12), bounds)
def test_there_is_an_estimate_however_few_the_deals(scores, elos):
    test = decided(Question(*elos), scores)
    assert test.verdict or 1 <= test.deals_to_go() < 20_000


def test_a_deal_is_scored_over_every_pair_in_every_rotation():
    def deal_score(matches, candidate):
        plans = ((MatchPlan(1, 0, 1, tuple(bots), 2), places) for bots, places in matches)
        return Matchup(candidate, "B").score([Outcome(*it, (), (), (), b"") for it in plans])

    assert deal_score([("CB", [1, 2]), ("BC", [1, 2])], "C") == 0.5
    assert deal_score([("CBBB", [2, 1, 2, 4]), ("BCBB", [2, 1, 3, 4])], "C") == 0.75
    assert deal_score([("CBCB", [1, 3, 1, 3]), ("BCBC", [1, 1, 1, 1])], "C") == 0.75


def test_the_bounds_follow_from_the_error_rates():
    assert Question(alpha=0.01, beta=0.1).bounds == pytest.approx((-2.2925, 4.4998), abs=1e-4)


@pytest.mark.parametrize(
    ("question", "flag"),
    [
        (Question(0, 0), "--elo0 0 must be below --elo1 0"),
        (Question(5, -5), "--elo0 5 must be below"),
        (Question(0, 1e-9), "--elo0 0 must be below"),
        (Question(math.nan, 0), "--elo0 nan"),
        (Question(0, math.inf), "--elo1 inf"),
        (Question(-1e6, 0), "--elo0"),
        (Question(alpha=0), "--alpha 0"),
        (Question(alpha=math.nan), "--alpha nan"),
        (Question(beta=1), "--beta 1"),
        (Question(beta=-0.1), "--beta -0.1"),
        (Question(alpha=0.5, beta=0.5), "--alpha 0.5 and --beta 0.5"),
    ],
)
def test_a_question_with_no_answer_is_refused_by_its_flag(question, flag):
    with pytest.raises(InputError, match=flag):
        question.check()


def test_repeats_slow_the_test_as_they_widen_the_interval():
    """Wins that come in threes pass after as many distinct deals as single wins do."""

    def deals_to_pass(copies):
        test, repeats = Sprt(Question(0, 50)), Repeats()
        while not test.verdict:
            repeats.add(test.deals // copies)
            test.add(1.0, repeats.design_effect)
        return test.deals

    assert deals_to_pass(3) == pytest.approx(3 * deals_to_pass(1), abs=3)
