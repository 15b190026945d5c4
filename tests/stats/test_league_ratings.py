"""Ratings and shares of wins where the matches were chosen by their results."""

from itertools import combinations

import numpy as np
import pytest

from tdarena.stats.elo import ELO, Share
from tdarena.stats.field_prior import field_prior
from tdarena.stats.ratings import rate
from tdarena.stats.results import Results
from tdarena.stats.whole_field import WinChances


def played(elos, tables, random, copies=1):
    """One deal at each table. Its `copies` of a match all end alike."""
    results, tables = Results(), np.array(tables)
    showings = np.array(elos)[tables] * ELO + random.gumbel(size=tables.shape)
    for deal, (table, places) in enumerate(zip(tables.tolist(), (-showings).tolist(), strict=True)):
        for _ in range(copies):
            results.add(deal, list(map(str, table)), places)
    return results


def pairs(bots, times):
    return list(combinations(range(bots), 2)) * times


@pytest.mark.parametrize(("hopeless", "copies"), [(0, 1), (3, 1), (0, 4)])
def test_those_who_lead_a_close_field_are_not_overrated(hopeless, copies):
    errors, covered = {False: [], True: []}, {False: [], True: []}
    for seed in range(60):
        random = np.random.default_rng(seed)
        elos = np.append(random.normal(0, 60, 24), [-3000] * hopeless)
        results = played(elos, pairs(len(elos), 2), random, copies)
        truth = 1500 + elos - elos[:24].mean()
        for is_league in (False, True):
            for bot in rate(results, is_league=is_league).bots[:3]:
                errors[is_league].append(bot.elo - truth[int(bot.name)])
                covered[is_league].append(bot.low < truth[int(bot.name)] < bot.high)
    assert np.mean(errors[False]) > 40
    assert abs(np.mean(errors[True])) < 15
    assert np.mean(covered[True]) > 0.9


def test_the_prior_has_the_spread_of_the_field_without_its_errors_or_its_outliers():
    field = np.random.default_rng(1).normal(0, 2**0.5, 2000)
    found = field_prior(np.append(field, [-9] * 200), np.ones(2200))
    assert found.precision == pytest.approx(1, abs=0.15)
    assert found.belongs[2000:].max() < 1e-3


def test_a_champion_far_above_a_level_field_keeps_its_lead():
    results = played([400] + [0] * 19, pairs(20, 4), np.random.default_rng(1))
    plain, league = (rate(results, is_league=it).bots[0] for it in (False, True))
    assert league.name == "0"
    assert league.elo == pytest.approx(plain.elo, abs=15)


@pytest.mark.parametrize("bots", [2, 3])
def test_a_league_of_three_or_fewer_is_rated_as_any_run(bots):
    results = played([0, 50, 200], pairs(bots, 20), np.random.default_rng(1))
    assert rate(results, is_league=True).bots == rate(results).bots


def test_a_league_with_no_results_has_no_ratings():
    assert rate(Results(), is_league=True).bots == []


def test_a_league_of_draws_leaves_all_level_and_in_doubt():
    results = Results()
    for deal, pair in enumerate(pairs(8, 3)):
        results.add(deal, list(map(str, pair)), [1, 1])
    for bot in rate(results, is_league=True).bots:
        assert bot.low < 1495 < bot.elo == 1500


def test_groups_that_never_met_and_a_bot_that_met_only_itself_are_rated_apart():
    tables = [*pairs(4, 10), *[(4, 5)] * 20, (6, 6)]
    ratings = rate(
        played([0, 100, 200, 300, 0, 0, 0], tables, np.random.default_rng(1)), is_league=True
    )
    assert [bot.group for bot in ratings.bots] == [0, 0, 0, 0, 1, 1, 2]
    assert all(bot.low < bot.elo < bot.high for bot in ratings.bots[:6])
    assert ratings.share_against("0", ["1", "4"], 2, Share(0.5, 0.4, 0.6)) is None


@pytest.mark.parametrize(
    ("rivals", "share"), [(1, (2 / 3 + 2 / 5) / 2), (2, (1 / 2 + 2 / 3 + 1 / 4) / 4)]
)
def test_the_chance_of_a_win_is_a_bots_part_of_its_tables_strength(rivals, share):
    chances, evenly = WinChances(np.log([1, 3]), rivals), np.ones(2)
    assert chances.shares_of(np.log([2]), evenly) == pytest.approx([share], abs=1e-4)
    assert chances.strengths_for(np.array([share]), evenly) == pytest.approx(np.log([2]), abs=1e-3)


def test_a_bot_that_met_the_whole_field_evenly_keeps_its_share():
    ratings = rate(played([0, 100, 300, 0], pairs(4, 20), np.random.default_rng(1)), is_league=True)
    measured = Share(0.3, 0.2, 0.42)
    assert ratings.share_against("0", ["1", "2", "3"], 2, measured) == pytest.approx(measured)
