"""Finishes, the play-off for third, house bots, and brackets whose results are amended."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tdarena.ratings.finishes import finishes
from tdarena.support.errors import InputError
from tests.formats.simulation import (
    FOUR,
    LAYOUTS,
    THREE,
    TWO,
    Run,
    all_level,
    by_luck,
    by_name,
    count_matches,
    field,
    finished,
    names,
)
from tests.formats.test_knockout import bracket


@pytest.mark.parametrize(
    ("bots", "teams", "third_place", "expected"),
    [
        ("ABCDEFGH", TWO, False, "12335555"),
        ("ABCDEFGH", TWO, True, "12345555"),
        ("ABCDE", TWO, True, "12345"),
        ("ABC", TWO, True, "123"),
        ("AB", TWO, True, "12"),
        ("ABCDEFGHI", THREE, True, "123444444"),
        ("ABCDEFG", FOUR, False, "1233555"),
        ("ABCDEFG", FOUR, True, "1234555"),
    ],
)
def test_those_who_go_out_together_share_a_finish(bots, teams, third_place, expected):
    entrants = field(bots, teams, third_place=third_place)
    run = finished("knockout", entrants)
    assert finishes(run.rounds(), bots) == dict(zip(bots, map(int, expected), strict=True))
    assert len(run.stored) == count_matches("knockout", entrants)


@settings(max_examples=20)
@given(st.integers(2, 20), st.sampled_from(LAYOUTS), st.booleans())
def test_a_bot_that_went_further_finishes_higher(bots, teams, third_place):
    rounds = finished("knockout", field(bots, teams, third_place=third_place), by_luck).rounds()
    found = finishes(rounds, names(bots))
    assert [bot for bot in found if found[bot] == 1] == [rounds[-1].winner]
    for drawn in rounds:
        out = drawn.entered - drawn.through
        assert max(map(found.get, drawn.through)) < min(map(found.get, out))
    for place in found.values():
        assert sum(other < place for other in found.values()) == place - 1


def test_only_those_who_are_out_have_a_finish_so_far():
    run = Run("knockout")
    run.play(field("ABCD", TWO), stop_after=9)
    assert finishes(run.rounds(), "ABCD") == {"C": 3, "D": 3}


def test_the_play_off_can_be_added_to_a_finished_knockout():
    run = finished("knockout", field("ABCD", TWO))
    added = run.play(field("ABCD", TWO, third_place=True))
    assert {frozenset(lineup) for _, lineup in added} == {frozenset("CD")}
    assert run.rounds()[-1].winner == "A"


def test_a_level_play_off_goes_to_the_better_seed():
    run = finished("knockout", field("ABCD", TWO, third_place=True), all_level)
    assert run.tables()[-1].tie_break.endswith("so the better seed is third")
    assert finishes(run.rounds(), "ABCD") == {"A": 1, "B": 2, "C": 3, "D": 4}


def test_a_house_bot_has_no_place_in_the_bracket():
    entrants = field("ABCDE", TWO, house="A")
    run = finished("knockout", entrants)
    assert bracket(run) == [["BE", "CD"], ["BC"]]
    assert len(run.stored) == count_matches("knockout", entrants)


def test_a_changed_result_redraws_the_later_rounds_only_if_others_go_through():
    entrants = field("ABCD", TWO, deals=3)
    run = finished("knockout", entrants)
    of_a = [key for key, it in run.stored.items() if set(it.plan.bots) == set("AD")]

    def overturn(keys):
        for key in keys:
            run.stored[key] = replace(run.stored[key], places=run.stored[key].places[::-1])

    overturn(of_a[:1])
    assert run.play(entrants) == []
    assert run.tables()[0].mean_places == (7 / 6, 11 / 6)
    overturn(of_a[1:])
    assert len(run.play(entrants)) == 6
    assert bracket(run) == [["AD", "BC"], ["BD"]]
    assert run.rounds()[-1].winner == "B"


@pytest.mark.parametrize("stop_after", [0, 1, 4, 5])
def test_a_bracket_that_an_amendment_reopened_can_be_interrupted(stop_after):
    entrants = field("DABC", TWO, deals=1)
    run = finished("knockout", entrants, lambda deal, bots: [1 + (it != "D") for it in bots])
    assert run.rounds()[-1].winner == "D"
    run.void(1, "DC")
    run.game = by_name
    run.play(entrants, stop_after)
    run.play(entrants)
    assert (bracket(run)[-1], run.rounds()[-1].winner) == (["AC"], "A")


def test_a_table_whose_every_deal_is_void_plays_extra_deals():
    run = finished("knockout", field("BA", TWO, deals=1))
    run.void(1, "AB")
    assert [deal for deal, _ in run.play(field("BA", TWO, deals=1))] == [2, 2, 3, 3]
    assert run.rounds()[0].winner == "A"


@st.composite
def fields_with_groups(draw):
    teams = draw(st.sampled_from(LAYOUTS))
    bots = names(draw(st.integers(len(teams) + 4, len(teams) + 5)))
    group = st.sets(st.sampled_from(bots), min_size=2, max_size=2)
    return bots, teams, draw(st.lists(group, min_size=1, max_size=2))


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("round-robin", {}),
        ("round-robin", {"tables": 9}),
        ("swiss", {"rounds": 4}),
        ("gauntlet", {"challengers": names(3)}),
    ],
)
@settings(max_examples=15)
@given(fields_with_groups())
def test_bots_kept_apart_never_meet_and_all_still_play(format, options, drawn):
    bots, teams, apart = drawn
    entrants = field(bots, teams, deals=1, apart=apart, **options)
    counted = count_matches(format, entrants)
    run = finished(format, entrants, by_luck)
    tables = {frozenset(lineup) for _, lineup in run.stored}
    assert not [table for table in tables for group in apart if group <= table]
    assert frozenset().union(*tables) == set(bots)
    assert len(run.stored) <= counted if format == "swiss" else len(run.stored) == counted


def test_a_swiss_whose_byes_would_seat_them_together_leaves_nobody_out():
    run = finished("swiss", field("ABCDEFG", FOUR, apart=["EF"], rounds=3))
    assert not [table for table in run.tables() if {"E", "F"} <= set(table.bots)]
    assert {bot for table in run.tables() for bot in table.bots} == set("ABCDEFG")


@pytest.mark.parametrize("format", ["round-robin", "swiss"])
def test_a_field_that_cannot_be_kept_apart_is_refused(format):
    with pytest.raises(InputError, match="apart leaves A no table of 4 bots"):
        count_matches(format, field("ABCD", FOUR, apart=["AB"]))


def test_a_bracket_parts_them_for_as_long_as_it_can():
    assert bracket(finished("knockout", field("ABCD", TWO, apart=["AD"])))[0] == ["AC", "BD"]
    assert bracket(finished("knockout", field("ABCD", TWO, apart=["AB"])))[1] == ["AB"]
