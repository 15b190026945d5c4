import math
from collections import Counter
from itertools import combinations, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.support.errors import InputError
from tests.formats.simulation import (
    FIVE,
    FOUR,
    LAYOUTS,
    THREE,
    TWO,
    Run,
    count_matches,
    field,
    finished,
    names,
    planner,
)


def drawn(entrants, run=None):
    """The tables of a sample, which is stored before its first deal."""
    run = run or Run("round-robin")
    planner("round-robin", entrants, run).next()
    return [table.bots for table in run.tables()]


def table_counts(tables, bots):
    counts = Counter(bot for table in tables for bot in table)
    return [counts[bot] for bot in bots]


def meetings(tables, bots):
    counts = Counter(pair for table in tables for pair in combinations(sorted(table), 2))
    return [counts[pair] for pair in combinations(sorted(bots), 2)]


def spread(counts):
    return max(counts) - min(counts)


@given(st.integers(2, 7), st.sampled_from(LAYOUTS), st.integers(1, 12))
def test_every_choice_of_bots_plays_its_own_deals(bots, teams, deals):
    run = finished("round-robin", field(bots, teams, deals))
    played = {(deal, frozenset(lineup)) for deal, lineup in run.stored}
    tables = list(map(frozenset, combinations(names(bots), min(bots, len(teams)))))
    assert played == set(enumerate(tables * deals, 1))


@given(st.integers(2, 7), st.sampled_from(LAYOUTS), st.integers(1, 12))
def test_with_no_chance_every_choice_of_bots_plays_the_same_deals(bots, teams, deals):
    run = finished("round-robin", field(bots, teams, deals, shares_deals=True))
    played = {(deal, frozenset(lineup)) for deal, lineup in run.stored}
    tables = combinations(names(bots), min(bots, len(teams)))
    assert played == {(deal + 1, frozenset(table)) for table in tables for deal in range(deals)}
    assert {outcome.plan.round for outcome in run.stored.values()} == {0}


def test_all_tables_play_ten_deals_before_any_plays_the_eleventh():
    deals = list(iter(planner("round-robin", field(3, TWO, deals=12), Run(None)).next, None))
    first_ten = [*range(1, 31, 3), *range(2, 31, 3), *range(3, 31, 3)]
    assert [deal.number for deal in deals] == [*first_ten, 31, 34, 32, 35, 33, 36]


def test_a_round_robin_too_large_to_list_starts_at_once():
    entrants = field(500, FOUR, deals=10**9)
    assert count_matches("round-robin", entrants) == math.comb(500, 4) * 4 * 10**9
    first = islice(iter(planner("round-robin", entrants, Run(None)).next, None), 2)
    assert [deal.number for deal in first] == [1, 1 + math.comb(500, 4)]


def test_a_round_robin_too_large_to_number_is_refused():
    with pytest.raises(InputError, match=r"^700 bots at 5 seats make over .* Set tables = N"):
        count_matches("round-robin", field(700, FIVE))
    assert count_matches("round-robin", field(700, FIVE, deals=1, tables=3)) == 15


@pytest.mark.parametrize("teams", LAYOUTS)
def test_with_no_chance_a_late_entrant_and_more_deals_play_only_what_is_new(teams):
    run = finished("round-robin", field(5, teams, deals=3, shares_deals=True))
    larger = field(("a-late", *names(5)), teams, deals=5, shares_deals=True)
    assert all(deal > 3 or "a-late" in lineup for deal, lineup in run.play(larger))
    assert run.stored == finished("round-robin", larger).stored


def test_more_deals_are_those_that_a_longer_run_would_have_had():
    run = finished("round-robin", field(4, TWO, deals=3))
    assert len(run.play(field(4, TWO, deals=14))) == 6 * 11 * 2
    assert run.stored == finished("round-robin", field(4, TWO, deals=14)).stored


@pytest.mark.parametrize("format", ["round-robin", "gauntlet"])
@given(
    st.sampled_from(LAYOUTS),
    st.lists(
        st.tuples(
            st.lists(st.sampled_from("abcde"), min_size=2, unique=True),
            st.integers(1, 13),
            st.none() | st.integers(0, 60),
        ),
        min_size=1,
        max_size=5,
    ),
)
def test_whoever_comes_and_goes_a_deal_stays_with_one_table(format, teams, calls):
    run, most = Run(format), 0
    for bots, deals, stop_after in calls:
        challengers = tuple(bots[: len(bots) // 2]) if format == "gauntlet" else ()
        entrants, most = field(bots, teams, deals, challengers=challengers), max(most, deals)
        run.play(entrants, stop_after)
    run.play(entrants)
    assert run.play(entrants) == []
    played = {(deal, frozenset(lineup)) for deal, lineup in run.stored}
    assert len(played) == len(dict(played))
    # Had a stored deal lost its place, its table would have played one more.
    assert max(Counter(table for _, table in played).values()) <= most


@given(st.integers(5, 15), st.sampled_from(LAYOUTS), st.integers(1, 120), st.integers(0, 9))
def test_a_sample_is_even_in_bots_and_nearly_so_in_pairs(bots, teams, wanted, seed):
    tables = drawn(field(bots, teams, seed=seed, tables=wanted))
    assert len(set(tables)) == len(tables) == min(wanted, math.comb(bots, len(teams)))
    assert spread(table_counts(tables, names(bots))) <= 1
    assert spread(meetings(tables, names(bots))) <= 2


def test_seven_tables_of_three_let_seven_bots_meet_once_each():
    assert set(meetings(drawn(field(7, THREE, tables=7)), names(7))) == {1}


def test_two_thousand_tables_of_sixty_bots_are_balanced():
    tables = drawn(field(60, FOUR, tables=2000))
    assert set(table_counts(tables, names(60))) == {133, 134}
    assert spread(meetings(tables, names(60))) <= 2


def test_a_sample_follows_from_the_seed_and_not_from_the_order_of_the_file():
    tables = drawn(field(12, FOUR, tables=10))
    assert drawn(field(names(12)[::-1], FOUR, tables=10)) == tables
    assert drawn(field(12, FOUR, seed=2, tables=10)) != tables


@given(st.integers(9, 15), st.sampled_from(LAYOUTS), st.integers(1, 18), st.integers(1, 18))
def test_more_tables_are_added_to_the_stored_ones(bots, teams, first, more):
    run = Run("round-robin")
    before = drawn(field(bots, teams, tables=first), run)
    after = drawn(field(bots, teams, tables=first + more), run)
    assert after[:first] == before
    assert len(set(after)) == first + more
    assert spread(table_counts(after, names(bots))) <= 1


@given(st.integers(5, 13), st.sampled_from(LAYOUTS), st.integers(7, 40), st.integers(1, 4))
def test_late_entrants_get_as_many_tables_as_the_others(bots, teams, wanted, late):
    run = Run("round-robin")
    before = drawn(field(bots, teams, tables=wanted), run)
    larger = field(bots + late, teams, tables=wanted)
    after = drawn(larger, run)
    assert after[: len(before)] == before
    assert len(set(after)) == len(after)
    counts = table_counts(after, larger.bots)
    assert min(counts) >= 1
    assert spread(counts) <= 1
    assert drawn(larger, run) == after


def test_two_late_entrants_do_not_mostly_meet_each_other():
    run = Run("round-robin")
    drawn(field(30, FOUR, tables=150), run)
    tables = drawn(field(32, FOUR, tables=150), run)
    assert len(tables) < 200
    assert sum("b30" in table and "b31" in table for table in tables) <= 4


def test_more_deals_give_each_sampled_table_further_deals_of_its_own():
    run = finished("round-robin", field(6, THREE, deals=2, tables=4))
    assert len(run.play(field(6, THREE, deals=5, tables=4))) == 4 * 3 * 3
    assert [table.deals for table in run.tables()][:2] == [[(1, 2), (9, 3)], [(3, 2), (12, 3)]]
    assert run.play(field(6, THREE, deals=1, tables=2)) == []


def test_bots_that_a_tiny_sample_leaves_out_are_not_taken_for_late_entrants():
    entrants = field(9, TWO, tables=2)
    run = finished("round-robin", entrants)
    assert len(run.rounds()[0].byes) == 5
    assert run.play(entrants) == []
