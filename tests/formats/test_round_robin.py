import math
from collections import Counter
from itertools import combinations, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.simulation import (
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
def test_every_choice_of_bots_plays_the_same_deals(bots, teams, deals):
    run = finished("round-robin", field(bots, teams, deals))
    played = {(deal, frozenset(lineup)) for deal, lineup in run.stored}
    tables = combinations(names(bots), min(bots, len(teams)))
    assert played == {(deal + 1, frozenset(table)) for table in tables for deal in range(deals)}
    assert {outcome.plan.round for outcome in run.stored.values()} == {0}


def test_all_tables_play_ten_deals_before_any_plays_the_eleventh():
    deals = list(iter(planner("round-robin", field(3, TWO, deals=12), None).next, None))
    assert [deal.number for deal in deals] == [*range(1, 11)] * 3 + [11, 12] * 3


def test_a_round_robin_too_large_to_list_starts_at_once():
    entrants = field(500, FOUR, deals=10**9)
    assert count_matches("round-robin", entrants) == math.comb(500, 4) * 4 * 10**9
    first = islice(iter(planner("round-robin", entrants, None).next, None), 3)
    assert [deal.number for deal in first] == [1, 2, 3]


@pytest.mark.parametrize("teams", LAYOUTS)
def test_a_late_entrant_and_more_deals_play_only_what_is_new(teams):
    run = finished("round-robin", field(5, teams, deals=3))
    larger = field(("a-late", *names(5)), teams, deals=5)
    assert all(deal > 3 or "a-late" in lineup for deal, lineup in run.play(larger))
    assert run.stored == finished("round-robin", larger).stored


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
