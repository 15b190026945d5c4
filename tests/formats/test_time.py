"""Losses on time and slow moves under `regress`, with the real planner on simulated bots."""

import random

import pytest

from tdarena.core.records import AT_START, Fault, MatchPlan, Outcome
from tdarena.formats.planner import Field, PlayedDeal
from tdarena.formats.sprt import SprtOptions, SprtPlanner
from tdarena.stats.excess import is_in_excess
from tdarena.stats.sprt import Question


def played_out(late, *, seats=2, has_bank=True, move=9, max_faults=0):
    """`late` is each bot's chance of running out of time in a seat. Other matches are drawn."""
    dice = random.Random(1)
    field = Field(("new", "old"), [[it] for it in range(seats)], 300, 0, has_bank=has_bank)
    planner = SprtPlanner(field, SprtOptions("new", "old", Question(), max_faults), None)

    def play(bots):
        out = [seat for seat, bot in enumerate(bots) if dice.random() < late[bot]][:1]
        places = tuple(seats if seat in out else 1 for seat in range(seats))
        faults = tuple(Fault(seat, "timeout", move, "") for seat in out)
        return Outcome(MatchPlan(1, 0, 1, bots, seats), places, (), faults, (), b"")

    while not planner.is_done:
        deal = planner.next()
        planner.observe(PlayedDeal(deal, [play(bots) for bots in deal.lineups]))
    return planner


@pytest.mark.parametrize("seats", [2, 4])
def test_under_a_bank_a_loss_on_time_is_a_lost_game_for_either_side(seats):
    planner = played_out({"new": 0.1, "old": 0.1}, seats=seats)
    assert planner.stop in ("budget", "strength")
    assert planner.test.deals == planner.deals > 50
    assert min(planner.faults.losses_on_time[bot] for bot in ("new", "old")) > 10


def test_a_candidate_with_more_than_chance_explains_fails():
    assert played_out({"new": 0.3, "old": 0.05}).stop == "faults"
    assert played_out({"new": 1, "old": 0}).deals == 5
    assert played_out({"new": 1, "old": 0}, max_faults=30).deals == 16


def test_a_baseline_with_more_is_noticed():
    planner = played_out({"new": 0, "old": 0.3})
    assert (planner.test.verdict, planner.is_short_of_time("old")) == ("pass", True)


@pytest.mark.parametrize("case", [{"has_bank": False}, {"move": AT_START}])
def test_any_other_timeout_is_a_fault(case):
    assert played_out({"new": 1, "old": 0}, **case).deals == 1
    assert played_out({"new": 0, "old": 1}, **case).stop == "spoilt"


@pytest.mark.parametrize("share", [1 / 2, 1 / 4])
def test_a_fair_share_is_found_in_excess_at_most_once_in_a_hundred(share):
    """Exactly, by following the chance of every count that has not been flagged yet."""
    chances = {0: 1.0}
    for total in range(1, 301):
        chances = {
            own: chances.get(own, 0) * (1 - share) + chances.get(own - 1, 0) * share
            for own in range(total + 1)
            if not is_in_excess(own, total - own, share)
        }
    assert 0.004 < 1 - sum(chances.values()) <= 0.01
