import math
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.formats.draws.seating import lineups
from tests.formats.simulation import FIVE, FOUR, LAYOUTS, PARTNERS, SINGLES, THREE, TWO, names


def spelled(table, teams, deal_index):
    return sorted("".join(lineup) for lineup in lineups(table, teams, deal_index))


def neighbours(teams, deals):
    return Counter(
        (lineup[seat - 1], lineup[seat])
        for index in range(deals)
        for lineup in lineups(names(len(teams)), teams, index)
        for seat in range(len(teams))
    )


@given(st.sampled_from(LAYOUTS), st.integers(2, 5), st.integers(0, 1000))
def test_within_a_deal_each_bot_has_every_seat_equally_often(teams, bots, deal_index):
    table = names(min(bots, len(teams)))
    deal = lineups(table, teams, deal_index)
    assert len(set(deal)) == len(deal)
    seats = [Counter(column) for column in zip(*deal, strict=True)]
    assert all(seat == seats[0] for seat in seats)
    assert set(seats[0]) == set(table)


@given(st.permutations(names(5)), st.integers(2, 5), st.integers(0, 1000))
def test_the_order_of_the_names_does_not_matter(shuffled, bots, deal_index):
    table = shuffled[:bots]
    assert lineups(table, FIVE, deal_index) == lineups(sorted(table), FIVE, deal_index)


@pytest.mark.parametrize("teams", SINGLES)
def test_successive_deals_go_through_every_seating(teams):
    table = names(len(teams))
    deals = range(math.factorial(len(teams) - 1))
    seen = [lineup for index in deals for lineup in lineups(table, teams, index)]
    assert sorted(seen) == sorted(permutations(table))


@pytest.mark.parametrize(("teams", "deals"), [(THREE, 2), (FOUR, 6), (FIVE, 4)])
def test_after_a_few_deals_each_bot_has_followed_each_other_equally_often(teams, deals):
    follows = neighbours(teams, deals)
    assert len(follows) == len(teams) * (len(teams) - 1)
    assert len(set(follows.values())) == 1


def test_partners_are_one_bot_and_swap_sides():
    assert spelled("AB", PARTNERS, 0) == ["ABAB", "BABA"]


def test_two_bots_alternate_at_four_seats():
    assert spelled("AB", FOUR, 0) == spelled("AB", FOUR, 1) == ["ABAB", "BABA"]


def test_the_spare_seat_goes_to_each_bot_in_turn():
    assert spelled("AB", THREE, 0) == ["AAB", "ABA", "BAA"]
    assert spelled("AB", THREE, 1) == ["ABB", "BAB", "BBA"]
    doubled = [Counter(lineups("ABC", FOUR, index)[0]).most_common(1)[0][0] for index in range(6)]
    assert doubled == list("ABCABC")


def test_a_bot_named_three_times_takes_three_sides():
    assert spelled("CBBB", FOUR, 7) == ["BBBC", "BBCB", "BCBB", "CBBB"]


def test_lineups_stay_as_stored_runs_know_them():
    firsts = ["".join(lineups("ABCD", FOUR, index)[0]) for index in range(4)]
    assert firsts == ["ADCB", "ACBD", "ABDC", "ACDB"]


def test_more_bots_than_sides_is_a_mistake():
    with pytest.raises(ValueError, match="3 bots cannot take 2 sides"):
        lineups("ABC", TWO, 0)
