from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.formats.draws.pairing import pair_up, rematches
from tests.formats.simulation import (
    FOUR,
    LAYOUTS,
    THREE,
    TWO,
    Run,
    by_luck,
    by_name,
    field,
    finished,
    names,
)


def splits(bots, size):
    """Every way to seat the bots at tables."""
    if not bots:
        yield []
    for mates in combinations(bots[1:], size - 1):
        for others in splits([bot for bot in bots[1:] if bot not in mates], size):
            yield [[bots[0], *mates], *others]


def seatings(drawn):
    return ["".join(table.bots) for table in drawn.tables]


@given(st.integers(5, 14), st.sampled_from(LAYOUTS), st.integers(1, 6))
def test_each_round_seats_all_that_it_can_and_byes_go_round(bots, teams, rounds):
    run = finished("swiss", field(bots, teams, deals=1, rounds=rounds), by_luck)
    assert [drawn.number for drawn in run.rounds()] == list(range(1, rounds + 1))
    byes = Counter(dict.fromkeys(names(bots), 0))
    for drawn in run.rounds():
        seated = [bot for table in drawn.tables for bot in table.bots]
        assert sorted([*seated, *drawn.byes]) == list(names(bots))
        assert len(drawn.byes) == bots % len(teams)
        byes.update(drawn.byes)
        assert max(byes.values()) - min(byes.values()) <= 1


@given(st.sampled_from([(8, 2), (10, 2), (9, 3), (8, 4), (10, 5)]), st.randoms())
def test_a_small_field_gets_the_fewest_rematches_that_there_can_be(shape, random):
    bots, size = shape
    met = [[0] * bots for _ in range(bots)]
    for a, b in combinations(range(bots), 2):
        met[a][b] = met[b][a] = random.choice([0, 0, 1, 1, 2])
    fewest = min(rematches(tables, met) for tables in splits(list(range(bots)), size))
    assert rematches(pair_up(range(bots), size, met), met) == fewest


@pytest.mark.parametrize(("bots", "teams"), [(5, TWO), (21, TWO), (31, THREE), (60, FOUR)])
def test_the_default_rounds_have_no_rematch(bots, teams):
    run = finished("swiss", field(bots, teams, deals=1), by_luck)
    pairs = [pair for table in run.tables() for pair in combinations(sorted(table.bots), 2)]
    assert len(set(pairs)) == len(pairs)


@pytest.mark.parametrize(
    ("bots", "teams", "rounds"),
    [(2, TWO, 1), (3, FOUR, 1), (4, TWO, 3), (16, TWO, 6), (60, FOUR, 8)],
)
def test_the_default_rounds_grow_with_the_field(bots, teams, rounds):
    assert len(finished("swiss", field(bots, teams, deals=1)).rounds()) == rounds


def test_the_top_half_meets_the_bottom_half_and_then_winners_meet_winners():
    first, second, third = finished("swiss", field("ABCDEFGH", TWO, rounds=3)).rounds()
    assert seatings(first) == ["AE", "BF", "CG", "DH"]
    assert seatings(second) == ["AB", "CD", "EF", "GH"]
    assert seatings(third)[0] == "AC"


def test_a_played_table_shows_its_order_and_mean_places():
    (table,) = finished("swiss", field("CAB", THREE)).tables()
    assert (table.order, table.mean_places) == (("A", "B", "C"), (1.0, 2.0, 3.0))


def test_a_late_entrant_joins_the_next_round_that_is_drawn_and_does_not_sit_it_out():
    run = Run("swiss")
    run.play(field("ABCD", TWO, rounds=2), stop_after=3)
    run.play(field("ABCDZ", TWO, rounds=3))
    first, second, third = run.rounds()
    assert (seatings(first), first.byes) == (["AC", "BD"], ())
    assert "Z" in "".join(seatings(second))
    assert "Z" not in third.byes


def test_more_rounds_continue_a_finished_swiss():
    run = finished("swiss", field(9, FOUR, rounds=2), by_luck)
    run.play(field(9, FOUR, rounds=4))
    assert run.rounds() == finished("swiss", field(9, FOUR, rounds=4), by_luck).rounds()


def test_after_a_redo_the_later_rounds_follow_from_the_new_results():
    def mended(deal, lineup):
        return by_name(deal, [bot.replace("H", "0") for bot in lineup])

    entrants = field("ABCDEFGH", TWO, rounds=3)
    run = finished("swiss", entrants)
    run.redo("H")
    run.game = mended
    run.play(entrants)
    assert run.rounds()[0].tables[3].order == ("H", "D")
    assert run.rounds() == finished("swiss", entrants, mended).rounds()
