"""The tuner's planner, on simulated bots. benchmarks/tune.py measures it at length."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tdarena.report.tuning import as_data, headline, remarks
from tdarena.stats.normalized import DealScale
from tdarena.stats.ranges import ParamRange
from tdarena.stats.safe_ranges import safe_ranges
from tdarena.stats.search import ParamSearch
from tests.formats.bowls import Bowl, checked_again, covers, played_out, tune
from tests.formats.stakes import RareLosses, Steady


def lost(bowl, found):
    return bowl.loss(bowl.point(found.best))


@pytest.mark.parametrize(
    ("size", "deals", "options", "most"),
    [
        (4, 2000, {}, 10),
        (12, 2000, {}, 35),
        (4, 600, {"seats": 4}, 10),
        (4, 2500, {"rival": 100}, 20),
    ],
)
def test_it_climbs_the_bowl_and_measures_what_it_gained(size, deals, options, most):
    bowl = Bowl(size, 1, skew=1)
    found = tune(bowl, deals, **options)
    assert lost(bowl, found) < most
    assert 0 < found.gain.low < bowl.loss(bowl.start) - lost(bowl, found) < found.gain.high
    assert (found.searched, found.checked) == (deals * 0.8, deals * 0.2)


def test_it_tells_the_params_that_matter_from_one_that_does_not():
    bowl = Bowl(4, 2)
    widths = [it.good[1] - it.good[0] for it in tune(bowl, 2000).params]
    assert np.argmax(widths) == np.argmin(bowl.curvatures)
    assert widths[np.argmax(bowl.curvatures)] < max(widths) / 3


@pytest.mark.slow
def test_the_interval_covers_the_gain_of_forty_params():
    bowl = Bowl(40, 1, at_top=True)
    checks = checked_again(bowl, played_out(bowl, 2000), 1000)
    assert 0.93 <= np.mean([covers(found, bowl.gain(found)) for found in checks]) <= 0.98


@pytest.mark.parametrize("stakes", [None, Steady()])
@pytest.mark.parametrize(("size", "at_top"), [(1, False), (4, False), (4, True)])
def test_the_parts_never_exceed_the_whole(size, at_top, stakes):
    for seed in range(4):
        found = tune(Bowl(size, seed, skew=6, at_top=at_top), 200, stakes=stakes)
        data = as_data(found, Path(), seed, None)
        whole, parts = data["score" if stakes else "elo"], [it.gain for it in found.params]
        assert whole - size * 10**-found.lead.digits < sum(parts) <= whole + 1e-9
        assert size > 1 or parts == [whole]


@pytest.mark.parametrize("table", [{}, {"seats": 3}, {"rival": 100}])
def test_by_score_it_follows_the_mean_and_not_the_places(table):
    bowl = Bowl(2, 1)
    assert lost(bowl, tune(bowl, 1500, stakes=RareLosses(), **table)) < 25


def test_by_score_the_games_unit_changes_nothing_but_the_figures():
    class InThousands(Steady):
        def own_score(self, loss, dice):
            return super().own_score(loss, dice) / 1000

    whole, small = (tune(Bowl(4, 1), 300, stakes=it) for it in (Steady(), InThousands()))
    assert small.best == whole.best
    assert np.array([*small.gain, small.tolerance]) * 1000 == pytest.approx(
        [*whole.gain, whole.tolerance]
    )


def test_by_score_a_crash_does_not_pay():
    bowl = Bowl(2, 1)
    edge = max(bowl.start[0], bowl.top[0]) + 0.05
    found = tune(bowl, 1000, stakes=RareLosses(), faults=lambda point, _: point[0] > edge)
    assert found.best["p0"] <= edge
    assert 0 < len(found.faults) < 80


@pytest.mark.slow
@pytest.mark.parametrize("stakes", [Steady(), RareLosses()])
def test_by_score_the_interval_covers_the_gain(stakes):
    bowls = [Bowl(2, seed) for seed in range(60)]
    runs = [(bowl, tune(bowl, 300, stakes=stakes)) for bowl in bowls]
    assert sum(covers(found, stakes.per_elo * bowl.gain(found)) for bowl, found in runs) >= 56


def test_no_gain_is_claimed_when_the_start_is_the_best():
    assert headline(tune(Bowl(4, 1, at_top=True), 500)).startswith("No gain")


def test_the_answer_does_not_depend_on_how_many_deals_are_under_way():
    assert tune(Bowl(4, 1), 300) == tune(Bowl(4, 1), 300, in_flight=1000)


def test_a_resume_ends_where_the_clock_did_whenever_it_ran_out(monkeypatch):
    for readings in range(32, 38):  # the second batch is planned among these
        clock = itertools.chain([0] * readings, itertools.repeat(50))
        monkeypatch.setattr("tdarena.formats.tune.time", SimpleNamespace(monotonic=clock.__next__))
        rounds = []
        timed = tune(Bowl(1, 1), 100, minutes=1, rounds=rounds)
        assert timed.searched < 80
        assert tune(Bowl(1, 1), 100, rounds=rounds) == timed


@pytest.mark.parametrize("chance", [1, 0.3])
def test_values_at_which_the_bot_faults_are_found_and_avoided(chance):
    bowl = Bowl(4, 1)
    edge = max(bowl.start[0], bowl.top[0]) + 0.05
    found = tune(bowl, 1000, faults=lambda point, rng: point[0] > edge and rng.random() < chance)
    assert edge - 0.03 < found.params[0].safe[1] < edge + 0.03
    assert [it.safe for it in found.params[1:]] == [(0, 1)] * 3
    assert len(found.faults) < 80
    assert not found.best_faults
    assert lost(bowl, found) < 20
    assert any(it.startswith("Higher values of p0 make the bot fault") for it in remarks(found))


def test_a_start_that_faults_is_left_behind():
    bowl = Bowl(2, 1)
    way = np.sign(bowl.start[0] - bowl.top[0])
    found = tune(bowl, 500, faults=lambda point, _: way * (point[0] - bowl.start[0]) > -0.03)
    assert (len(found.start_faults), found.best_faults) == (found.checked, [])


def tuned_on_a_clock(bowl, deals, runs_out, **clock):
    return tune(bowl, deals, faults=runs_out, fault="timeout", **{"has_bank": True} | clock)


def now_and_then(point, rng):
    return rng.random() < 0.03


def test_under_a_bank_a_loss_on_time_is_a_lost_game_and_hides_no_gain():
    found = tuned_on_a_clock(Bowl(4, 1), 1000, now_and_then)
    best, start = found.checked_time_losses
    assert min(best, start) > 0
    assert (found.is_gain, found.faults, found.start_faults) == (True, [], [])
    assert next(remarks(found)) == (
        f"The bot ran out of time {found.time_losses} times in 1,000 deals. Under a bank that is a "
        f"lost game, and no fault. In the check the best params had {best}, and the start {start}."
    )


@pytest.mark.parametrize("clock", [{"has_bank": False}, {"has_chess_customs": False}])
def test_with_no_bank_or_in_an_earlier_release_s_run_a_timeout_is_a_fault(clock):
    found = tuned_on_a_clock(Bowl(4, 1), 500, now_and_then, **clock)
    assert found.time_losses == 0
    assert headline(found).startswith("No gain to use: the best params found make the bot fault.")


def test_stronger_params_that_alone_lose_on_time_are_no_gain_to_use():
    bowl = Bowl(4, 1)
    found = tuned_on_a_clock(
        bowl, 2000, lambda point, rng: point is not bowl.start and rng.random() < 0.04
    )
    assert (found.gain.low > 0, found.is_gain) == (True, False)
    assert headline(found).startswith("No gain to use: the best params found lose on time more")


def test_faults_that_follow_no_param_cut_no_range():
    rng = np.random.default_rng(1)
    for share in (0.01, 0.1, 0.5) * 20:
        low, high, *_ = safe_ranges(rng.random((400, 5)), rng.random(400) < share)
        assert (low.max(), high.min()) == (0, 1)


@pytest.mark.parametrize(
    "ends", [(0, 1), (-3, 4), (0, 10**15), (0.0005, 0.9), (-1.0, 3.14159), (1e-9, 2e-9)]
)
@pytest.mark.parametrize("start", [None, 0, 0.7, 99])
def test_a_duel_is_of_two_values_of_the_range(ends, start):
    param = ParamRange("x", *ends, start)
    search = ParamSearch([param.first_place], [param.grain], 1, DealScale())
    for _ in range(3):
        for pair in search.propose(30).tolist():
            first, second = (param.value_at(place) for (place,) in pair)
            assert first != second
            assert all(ends[0] <= it <= ends[1] for it in (first, second))
            assert type(first) is type(ends[0])
            search.tell(float(first < second))
        search.advance(30)
