from hypothesis import given
from hypothesis import strategies as st

from tests.formats.simulation import (
    FOUR,
    LAYOUTS,
    TWO,
    Run,
    all_level,
    by_luck,
    by_name,
    field,
    finished,
    names,
)


def bracket(run):
    return [["".join(table.bots) for table in drawn.tables] for drawn in run.rounds()]


def through(drawn):
    return sorted([*drawn.byes, *(bot for table in drawn.tables for bot in table.advancing)])


@given(st.integers(2, 70), st.sampled_from(LAYOUTS))
def test_if_seeds_hold_the_best_are_left_after_each_round(bots, teams):
    rounds = finished("knockout", field(bots, teams, deals=1)).rounds()
    for drawn in rounds:
        assert tuple(through(drawn)) == names(len(through(drawn)))
    assert rounds[0].byes == names(len(rounds[0].byes))
    assert not any(drawn.byes for drawn in rounds[1:])
    assert [drawn.winner for drawn in rounds] == [None] * (len(rounds) - 1) + ["b00"]


@given(st.integers(2, 23), st.sampled_from(LAYOUTS))
def test_the_better_half_of_each_table_goes_on_until_one_is_left(bots, teams):
    left = list(names(bots))
    rounds = finished("knockout", field(bots, teams), by_luck).rounds()
    for drawn in rounds:
        assert sorted([*drawn.byes, *(bot for each in drawn.tables for bot in each.bots)]) == left
        for table in drawn.tables:
            assert sorted(table.order) == sorted(table.bots)
            assert list(table.mean_places) == sorted(table.mean_places)
            assert table.advancing == table.order[: len(table.bots) // 2]
        left = through(drawn)
    assert left == [rounds[-1].winner]


def test_the_top_two_of_eight_meet_only_in_the_final():
    run = finished("knockout", field("ABCDEFGH", TWO))
    assert bracket(run) == [["AH", "BG", "CF", "DE"], ["AD", "BC"], ["AB"]]


def test_seven_bots_at_four_seats_need_a_bye_and_a_short_table():
    run = finished("knockout", field("ABCDEFG", FOUR))
    assert bracket(run) == [["BDEG", "CF"], ["ABCD"], ["AB"]]
    assert run.rounds()[0].byes == ("A",)


def test_extra_deals_settle_a_tie_at_the_cut():
    def level_at_first(deal, lineup):
        return all_level(deal, lineup) if deal <= 12 else by_name(deal, lineup)

    (final,) = finished("knockout", field("BA", TWO, deals=12), level_at_first).rounds()
    assert final.winner == "A"
    assert final.tables[0].deals == [(1, 12), (13, 3)]
    assert final.tables[0].mean_places == (1.0, 1.0)
    assert final.tables[0].tie_break == "level, and settled by 3 extra deals: A 1.00, B 2.00"


def test_extra_deals_cannot_put_out_a_bot_that_was_clear():
    def game(deal, lineup):
        places = {"A": 1, "B": 2, "C": 2, "D": 4} if deal <= 2 else {"D": 1, "C": 2, "B": 3, "A": 4}
        return [places[bot] for bot in lineup]

    assert finished("knockout", field("ABCD", FOUR), game).tables()[0].advancing == ("A", "C")


def test_a_tie_away_from_the_cut_costs_no_extra_deal():
    def game(deal, lineup):
        return [1 if bot in "AB" else 3 for bot in lineup]

    table = finished("knockout", field("ABCD", FOUR), game).tables()[0]
    assert (table.deals, table.tie_break) == ([(1, 2)], "")


def test_between_identical_bots_the_better_seed_goes_through():
    (final,) = finished("knockout", field("ZA", TWO), all_level).rounds()
    assert final.winner == "Z"
    assert final.tables[0].tie_break == (
        "still level after 6 extra deals, so the better seed goes through"
    )


def test_a_bot_whose_rival_withdraws_has_a_walkover():
    run = Run("knockout")
    run.play(field("ABCD", TWO), stop_after=1)
    run.play(field("BCD", TWO))
    assert bracket(run) == [["AD", "BC"], ["BD"]]
    assert (run.tables()[0].advancing, run.tables()[0].tie_break) == (("D",), "A withdrew")


def test_when_one_of_four_withdraws_the_others_play_for_the_places():
    run = Run("knockout")
    run.play(field("DCBA", FOUR), stop_after=1)
    run.play(field("DCB", FOUR))
    assert run.tables()[0].order == ("B", "C", "D")
    assert run.rounds()[-1].winner == "B"


def test_a_withdrawal_does_not_reopen_an_earlier_round():
    run = Run("knockout")
    run.play(field("ABCD", TWO), stop_after=9)
    first = run.rounds()[0]
    assert run.play(field("BCD", TWO)) == []
    assert run.rounds()[0] == first
    assert run.rounds()[1].winner == "B"


def test_a_redo_can_change_the_winner_and_shows_none_meanwhile():
    run = finished("knockout", field("AB", TWO))
    run.redo("B")
    run.game = lambda deal, lineup: by_name(deal, lineup)[::-1]
    run.play(field("AB", TWO), stop_after=1)
    assert (run.rounds()[0].winner, run.tables()[0].advancing) == (None, ())
    run.play(field("AB", TWO))
    assert run.rounds()[0].winner == "B"
