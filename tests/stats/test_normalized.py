import math
from collections import Counter
from itertools import repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.stats.normalized import PENTANOMIAL, DealScale, NormalizedHypothesis
from tdarena.stats.sprt import Question, Sprt
from tests.stats import leads

BY_PLACE, BY_SCORE = DealScale(2), DealScale(2, is_by_score=True)
USUAL = Question(model="normalized")
any_lead = st.integers(-50, 50).map(float) | st.sampled_from([0.0, 1e-3, -1e4])
tallies = st.dictionaries(any_lead, st.integers(1, 9) | st.integers(1, 10**5), min_size=1)


def decided(question, scale, scores):
    test = Sprt(question, scale)
    for score in scores:
        test.add(score)
        if test.verdict:
            break
    return test


@pytest.mark.parametrize(
    ("pentanomial", "nelo0", "nelo1", "expected"),
    [
        ([365, 16618, 36229, 16974, 390], 0, 2, 2.2504),
        ([127, 4883, 10712, 5150, 104], -1.75, 0.25, 3.0102),
    ],
)
def test_the_ratio_is_the_one_in_the_tests_of_fastchess(pentanomial, nelo0, nelo1, expected):
    counts = dict(zip(PENTANOMIAL, pentanomial, strict=True))
    assert BY_PLACE.llrs(counts, nelo0, [nelo1]) == pytest.approx([expected], abs=1e-3)
    in_chips = {(score - 0.5) * 1e200: count for score, count in counts.items()}
    assert BY_SCORE.llrs(in_chips, nelo0, [nelo1]) == pytest.approx([expected], abs=1e-3)


@given(st.integers(1, 10**4), st.integers(1, 10**4), st.integers(-2000, 2000))
def test_two_scores_leave_one_distribution_for_each_strength(wins, losses, nelo):
    t, deals = BY_SCORE.t_of(nelo), wins + losses
    chance = (1 + t / math.hypot(1, t)) / 2
    misfit = wins * math.log(wins / deals / chance)
    misfit += losses * math.log(losses / deals / (1 - chance))
    fitted = NormalizedHypothesis(nelo, BY_SCORE).fit({1.0: wins, -1.0: losses})
    assert fitted == pytest.approx(misfit, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("counts", "nelo", "misfit"),
    [
        ({2.0: 146, -2.0: 18054, -50.0: 5}, -300, 8.57),
        ({0.3: 52, -2.0: 550, -20.0: 4}, -300, 0.0074),
    ],
)
def test_skewed_scores_get_the_likeliest_distribution(counts, nelo, misfit):
    """As a search over every distribution on three scores finds it."""
    assert NormalizedHypothesis(nelo, BY_SCORE).fit(counts) == pytest.approx(misfit, abs=1e-3)


@given(tallies, st.sampled_from([2, 10, 100, 2000]))
def test_any_scores_have_a_ratio_and_their_mirror_image_has_its_opposite(counts, nelo):
    (ratio,) = BY_SCORE.llrs(counts, -nelo, [nelo])
    mirrored = {-score: count for score, count in counts.items()}
    assert math.isfinite(ratio)
    assert BY_SCORE.llrs(mirrored, -nelo, [nelo]) == pytest.approx([-ratio], rel=1e-4, abs=1e-4)


def test_normalised_elo_is_the_lead_over_its_spread():
    # A mean of 0.6 and a deviation of 0.3, in pairs of games.
    nelo = BY_PLACE.nelo({0.3: 50, 0.9: 50})
    assert nelo == pytest.approx((81.89, 33.74, 130.04), abs=0.01)
    assert BY_SCORE.nelo({-2.0: 50, 4.0: 50}) == pytest.approx(nelo)
    assert BY_SCORE.nelo({0.0: 100}) == pytest.approx((0, -48.15, 48.15), abs=0.01)
    assert BY_SCORE.nelo({1.0: 100}) is BY_SCORE.nelo({}) is None


@pytest.mark.parametrize(
    ("elos", "lead", "verdict"),
    [((-10, 0), 0, "pass"), ((0, 10), 0, "fail"), ((-10, 0), -1, "fail"), ((0, 10), 3, "pass")],
)
def test_by_score_there_is_no_verdict_before_the_floor(elos, lead, verdict):
    question = Question(*elos, model="normalized")
    test = decided(question, BY_SCORE, repeat(lead, 20_000))
    assert (test.verdict, test.deals) == (verdict, 1808)
    assert decided(question, BY_SCORE, repeat(lead, 808)).deals_to_go() >= 1000


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("scale", [BY_PLACE, BY_SCORE])
def test_the_verdict_comes_at_the_first_crossing(scale, seed):
    rng, question = np.random.default_rng(seed), Question(-50, 0, model="normalized")
    scores = rng.standard_t(2, 3000) if scale.is_by_score else rng.choice(PENTANOMIAL, 3000)
    test = decided(question, scale, scores.tolist())
    lower, upper = question.bounds
    crossed = [
        deals
        for deals in range(max(1, test.fewest_deals), test.deals + 1)
        if not lower < scale.llrs(Counter(scores[:deals].tolist()), -50, [0])[0] < upper
    ]
    assert crossed == [test.deals]


def test_a_long_test_with_every_score_distinct_is_seldom_fitted(monkeypatch):
    fits, fit = [], NormalizedHypothesis.fit
    monkeypatch.setattr(NormalizedHypothesis, "fit", lambda *args: fits.append(1) or fit(*args))
    scores = np.random.default_rng(1).normal(size=10_000)
    level = np.stack([scores, -scores], axis=1).ravel()
    test = decided(Question(-5, 5, model="normalized"), BY_SCORE, level.tolist())
    assert (test.verdict, len(test.counts)) == (None, 20_000)
    assert len(fits) < 100


@pytest.mark.slow
@pytest.mark.parametrize("shape", [leads.poker, leads.rare(50, -50)], ids=["poker", "rare losses"])
@pytest.mark.parametrize(("nelo", "wrong"), [(-20, "pass"), (0, "fail")])
def test_by_score_it_errs_at_most_7_times_in_100_at_a_bound(shape, nelo, wrong):
    rng, question = np.random.default_rng(1), Question(-20, 0, model="normalized")
    verdicts = Counter(leads.decided(question, shape, nelo, rng).verdict for _ in range(400))
    assert verdicts[None] == 0
    assert 0 < verdicts[wrong] / 400 <= 0.07
