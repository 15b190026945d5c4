"""The league's planner, with simulated bots."""

import math
import random
from collections import Counter

import msgspec
import pytest

from tdarena.core.records import MatchPlan, Outcome
from tdarena.formats.league import League, LeagueOptions
from tdarena.formats.planner import Field, PlayedDeal

ELO = {"top": 400, "second": 370, "third": 340, "fourth": 310, "hopeless": -2000}
ELO |= {f"middling{number}": -20 * number for number in range(10)}


class Past:
    def __init__(self):
        self.deals, self.notes, self.reads = {}, {}, 0

    def note(self, name, kind):
        return msgspec.json.decode(self.notes[name], type=kind) if name in self.notes else None

    def save_note(self, name, value):
        self.notes[name] = msgspec.json.encode(value)

    def last_deal(self):
        return max(self.deals, default=0)

    def outcomes_of_deals(self, first, last):
        self.reads += max(0, last - first + 1)
        return [it for deal in range(first, last + 1) for it in self.deals.get(deal, ())]

    def deals_of(self, first=1):
        later = (deal for number, deal in self.deals.items() if number >= first)
        return Counter(bot for deal in later for bot in set(deal[0].plan.bots))


def outcome(deal, bots, elo):
    dice = random.Random(f"{deal.number}{bots}")
    showings = [elo[bot] / 173.7 - math.log(-math.log(dice.random())) for bot in bots]
    places = tuple(1 + sum(other > own for other in showings) for own in showings)
    return Outcome(MatchPlan(0, 0, deal.number, bots, len(deal.lineups)), places, (), (), (), b"")


def call(past, elo, matches=None, *, seats=2, goal="owed", podium=3, stop_after=math.inf):
    field = Field(tuple(elo), [[seat] for seat in range(seats)], 10, seed=1)
    league = League(field, LeagueOptions(podium=podium), past)
    league.change_bots(field.bots, {})
    league.begin_call(matches)
    league.goal = goal
    while deal := league.next():
        if deal.number not in past.deals and (stop_after := stop_after - 1) < 0:
            return
        past.deals[deal.number] = [outcome(deal, bots, elo) for bots in deal.lineups]
        league.observe(PlayedDeal(deal, past.deals[deal.number]))
    league.end_call()


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_all_are_placed_with_few_deals_to_spare(seats):
    call(past := Past(), ELO, seats=seats)
    assert min(past.deals_of()[bot] for bot in ELO) >= 10
    assert len(past.deals) <= 1.5 * len(ELO) * 10 / seats


def test_the_leaders_get_the_matches_but_meet_the_rest_too():
    call(past := Past(), ELO, 3000)
    late = past.deals_of(first=500)
    assert {bot for bot, _ in late.most_common(4)} == {"top", "second", "third", "fourth"}
    assert 0 < late["hopeless"] < 0.02 * late.total()


def test_with_no_podium_the_matches_are_spread():
    call(past := Past(), ELO, 3000, podium=0)
    late = past.deals_of(first=500)
    assert min(late[bot] for bot in ELO if bot != "hopeless") > 0.03 * late.total()


def test_a_newcomer_is_placed_before_all_else_with_few_matches_read():
    call(past := Past(), ELO, 8000)
    before, past.reads = past.last_deal(), 0
    call(past, ELO | {"new": 0})
    assert past.deals_of(before + 1)["new"] == 10 == past.last_deal() - before
    assert past.reads < before / 3


def test_interruptions_change_nothing():
    call(whole := Past(), ELO, 300)
    broken = Past()
    for _ in range(20):
        call(broken, ELO, 300, stop_after=9)
    call(broken, ELO, 300)
    assert broken.deals == whole.deals


def test_it_stops_once_the_podium_is_settled_and_sooner_if_that_is_clear():
    call(clear := Past(), {"a": 600, "b": 300, "c": 0, "d": -300}, goal="settled")
    call(close := Past(), {"a": 60, "b": 30, "c": 0, "d": -30}, goal="settled")
    assert 5 * len(clear.deals) < len(close.deals)
