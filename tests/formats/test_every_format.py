"""What holds whatever the format."""

from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.simulation import LAYOUTS, Run, by_luck, count_matches, field, finished

OWN_DEALS = [("round-robin", {"tables": 9}), ("swiss", {}), ("knockout", {})]
ALL = [("round-robin", {}), ("gauntlet", {"challengers": ("b01",)}), *OWN_DEALS]
each_format = pytest.mark.parametrize(("format", "options"), ALL)
fields = {"bots": st.integers(2, 9), "teams": st.sampled_from(LAYOUTS)}


@each_format
@settings(max_examples=25)
@given(**fields)
def test_the_count_is_the_number_played_and_each_bot_has_every_seat_alike(
    format, options, bots, teams
):
    entrants = field(bots, teams, deals=3, **options)
    run = finished(format, entrants)
    assert len(run.stored) == count_matches(format, entrants)
    seats = [Counter(column) for column in zip(*(key[1] for key in run.stored), strict=True)]
    assert all(seat == seats[0] for seat in seats)
    assert set(seats[0]) == set(entrants.bots)


@each_format
@settings(max_examples=25)
@given(**fields, step=st.integers(5, 60))
def test_a_run_that_is_interrupted_again_and_again_ends_as_an_unbroken_one(
    format, options, bots, teams, step
):
    entrants = field(bots, teams, **options)
    unbroken = finished(format, entrants, by_luck)
    broken = Run(format, by_luck, shuffle=step)
    while broken.play(entrants, stop_after=max(step, len(unbroken.stored) // 7)):
        pass
    assert list(broken.stored.items()) == list(unbroken.stored.items())
    assert broken.rounds() == unbroken.rounds()


@each_format
@pytest.mark.parametrize("teams", LAYOUTS)
def test_a_reordered_file_plays_nothing_new(format, options, teams):
    entrants = field(7, teams, deals=1, **options)
    run = finished(format, entrants, by_luck)
    rounds = run.rounds()
    assert run.play(field(entrants.bots[::-1], teams, deals=1, **options)) == []
    assert run.rounds() == rounds


@pytest.mark.parametrize(("format", "options"), OWN_DEALS)
@settings(max_examples=20)
@given(**fields)
def test_no_two_tables_have_the_same_deal(format, options, bots, teams):
    run = finished(format, field(bots, teams, **options), by_luck)
    numbers = [
        first + at for table in run.tables() for first, count in table.deals for at in range(count)
    ]
    assert sorted(numbers) == list(range(1, len(numbers) + 1))
    tables_of = defaultdict(set)
    for deal, lineup in run.stored:
        tables_of[deal].add(frozenset(lineup))
    assert all(len(tables) == 1 for tables in tables_of.values())


@each_format
@settings(max_examples=25)
@given(st.integers(6, 9), st.sampled_from(LAYOUTS), st.integers(0, 40), st.sampled_from([0, 2, 5]))
def test_a_withdrawn_bot_is_never_seated_again_and_the_run_ends(
    format, options, bots, teams, matches, leaver
):
    entrants = field(bots, teams, **options)
    run = Run(format, by_luck)
    run.play(entrants, stop_after=matches)
    gone, drawn = entrants.bots[leaver], len(run.rounds())
    rest = field([bot for bot in entrants.bots if bot != gone], teams, **options)
    assert not any(gone in lineup for _, lineup in run.play(rest))
    for later in run.rounds()[drawn:]:
        assert gone not in set(later.byes).union(*(table.bots for table in later.tables))
    assert run.play(rest) == []
    if format == "knockout":
        assert run.rounds()[-1].winner in rest.bots


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
@pytest.mark.parametrize("bots", [0, 1])
def test_a_lone_bot_plays_nothing(format, bots):
    entrants = field(bots, LAYOUTS[2])
    assert Run(format).play(entrants) == []
    assert count_matches(format, entrants) == 0
