import itertools
import random
import runpy
from statistics import fmean, stdev

import pytest

from tdarena.core.measure import Measure
from tdarena.formats.draws.seating import lineups
from tdarena.stats.score_sheet import ScoreSheet
from tdarena.stats.scores import ScoreRatings
from tdarena.support.errors import InputError
from tests.machine import ROOT

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "scores.py"))
BY_SCORE = Measure("score")


def sheet_of(tables, seats=2, deals=5, is_zero_sum=False, unit=1.0):
    """With noise alone. Also gives each bot's scores."""
    dice, sheet, scores_of = random.Random(1), ScoreSheet(), {}
    for deal, (table, index) in enumerate(itertools.product(tables, range(deals))):
        for lineup in lineups(table, [[seat] for seat in range(seats)], index):
            scores = [dice.gauss(3, 2) * unit for _ in lineup]
            scores = [it - fmean(scores) * is_zero_sum for it in scores]
            sheet.add(deal, lineup, scores)
            for bot, score in zip(lineup, scores, strict=True):
                scores_of.setdefault(bot, []).append(score)
    return sheet, scores_of


@pytest.mark.parametrize("is_zero_sum", [True, False])
@pytest.mark.parametrize(
    ("bots", "seats"), [(2, 2), (3, 2), (5, 2), (2, 3), (3, 4), (4, 3), (6, 4)]
)
def test_in_a_full_round_robin_a_score_is_the_plain_mean(bots, seats, is_zero_sum):
    tables = itertools.combinations("abcdef"[:bots], min(bots, seats))
    sheet, scores_of = sheet_of(tables, seats, is_zero_sum=is_zero_sum)
    ratings = ScoreRatings(sheet, BY_SCORE)
    assert {bot.group for bot in ratings.bots} == {0}
    assert {bot.name: bot.score.value for bot in ratings.bots} == pytest.approx(
        {bot: fmean(scores) for bot, scores in scores_of.items()}, abs=1e-6
    )


def test_two_bots_get_the_t_interval_of_their_deals():
    sheet, scores_of = sheet_of(["ab"], deals=11)
    means = [fmean(scores_of["a"][at : at + 2]) for at in range(0, 22, 2)]
    value, _, high = next(it.score for it in ScoreRatings(sheet, BY_SCORE).bots if it.name == "a")
    assert high - value == pytest.approx(2.228 * stdev(means) / 11**0.5, rel=1e-3)


def test_a_zero_sum_gauntlet_is_rated_against_the_whole_field():
    sheet = ScoreSheet()
    for deal, (rival, won) in enumerate([("b", 1), ("c", 5)] * 3):
        sheet.add(deal, ["a", rival], [won, -won])
    rated = [(bot.name, bot.score.value) for bot in ScoreRatings(sheet, BY_SCORE).bots]
    assert rated == [("a", 3), ("b", 1.5), ("c", -4.5)]


def test_a_gauntlet_in_which_a_bot_holds_several_seats_gives_the_score_of_one():
    strengths, sheet = {"a": 3, "b": 0, "c": -3}, ScoreSheet()
    for deal, lineup in enumerate(["abab", "acac"] * 3):
        total = sum(map(strengths.get, lineup))
        sheet.add(deal, lineup, [strengths[it] - (total - strengths[it]) / 3 for it in lineup])
    rated = [(bot.name, bot.score.value) for bot in ScoreRatings(sheet, BY_SCORE).bots]
    assert rated == [("a", 4.5), ("b", 0), ("c", -4.5)]


def test_another_gauntlet_ranks_only_those_who_met_the_same_rivals():
    sheet, scores_of = sheet_of(itertools.product("ab", "xyz"))
    ratings = ScoreRatings(sheet, BY_SCORE)
    assert ratings.is_against_own_rivals
    assert {bot.name: bot.group for bot in ratings.bots} == dict(
        zip("xyzab", (0, 0, 0, 1, 1), strict=True)
    )
    assert [bot.score.value for bot in ratings.bots] == pytest.approx(
        [fmean(scores_of[bot.name]) for bot in ratings.bots]
    )
    assert ratings.difference("a", "x") is None
    assert ratings.difference("a", "b").low is not None


def test_one_deal_leaves_both_ends_open_and_level_deals_leave_a_margin():
    sheet = ScoreSheet()
    for deal in range(10):
        sheet.add(deal, "ab", [2, -2])
        sheet.add(deal, "ba", [2, -2])
        value, low, high = ScoreRatings(sheet, BY_SCORE).bots[0].score
        assert value == 0
        assert low < 0 < high if deal else (low, high) == (None, None)


@pytest.mark.parametrize("unit", [1e-9, 1e200])
def test_the_unit_of_the_scores_changes_nothing(unit):
    usual, other = (
        ScoreRatings(sheet_of(["ab", "bc", "ac", "cd"], unit=it)[0], BY_SCORE) for it in (1, unit)
    )
    assert [figure / unit for bot in other.bots for figure in bot.score] == pytest.approx(
        [figure for bot in usual.bots for figure in bot.score]
    )


def test_a_sheet_is_the_same_after_it_is_saved():
    sheet, _ = sheet_of(["ab", "bc", "ac"])
    sheet.add(99, "ab", [9, 9], faulted=[0])
    saved = ScoreSheet.frombytes(sheet.tobytes())
    assert ScoreRatings(saved, BY_SCORE).bots == ScoreRatings(sheet, BY_SCORE).bots


def test_no_results_rate_nobody():
    assert ScoreRatings(ScoreSheet(), BY_SCORE).bots == []


@pytest.mark.slow
@pytest.mark.parametrize("is_zero_sum", [True, False])
@pytest.mark.parametrize("format", BENCHMARK["FORMATS"])
def test_the_intervals_cover_the_truth(format, is_zero_sum):
    covered = BENCHMARK["coverage"](format, is_zero_sum, fields=60, deals=20)
    assert 0.93 <= covered.of_all <= 0.98


@pytest.mark.parametrize("is_zero_sum", [True, False])
def test_a_league_gives_its_further_deals_to_the_best_scorers(is_zero_sum):
    bots = BENCHMARK["Bots"](8, 3, is_zero_sum=is_zero_sum)
    bots.earns = {name: 1.5 * (name in ("b01", "b02", "b05", "b07")) for name in bots.names}
    bots.concedes = {name: -earns * is_zero_sum for name, earns in bots.earns.items()}
    seats = [bot for it in BENCHMARK["play"]("league", bots, 2, 60, 1) for bot in it.plan.bots]
    assert sum(bool(bots.earns[bot]) for bot in seats) > 0.65 * len(seats)


def test_a_swiss_seats_the_best_scorers_together():
    bots = BENCHMARK["Bots"](8, 3, is_zero_sum=False)
    bots.earns = {name: 100.0 * int(name[1:]) for name in bots.names}
    played = BENCHMARK["play"]("swiss", bots, 2, 1, 1)
    first_table = next(outcome for outcome in played if outcome.plan.round == 2)
    assert set(first_table.plan.bots) == {"b06", "b07"}


def test_one_huge_match_among_many_small_ones_is_refused_at_once():
    sheet, names = ScoreSheet(), [str(number) for number in range(1000)]
    for deal, pair in enumerate(itertools.combinations(names[:180], 2)):
        sheet.add(deal, pair, [1, 0])
    sheet.add(0, names, range(1000))
    with pytest.raises(InputError, match="Rate them in parts"):
        ScoreRatings(sheet, BY_SCORE)


def test_a_league_draws_its_field_together_but_leaves_a_hopeless_bot_where_it_is():
    names = "abcdefghij"
    sheet, _ = sheet_of(itertools.combinations(names, 2), is_zero_sum=True)
    for deal, rival in enumerate(names, 1000):
        sheet.add(deal, ["hopeless", rival], [-50, 50])
    plain, league = (ScoreRatings(sheet, BY_SCORE, is_league) for is_league in (False, True))
    ends = plain.bots[0].name, plain.bots[-2].name
    assert 0 < league.difference(*ends).value < 0.8 * plain.difference(*ends).value
    assert league.bots[-1].score.value == pytest.approx(-50, abs=0.1)
