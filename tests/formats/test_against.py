"""The real planner of `regress --against`, on simulated bots."""

import random

import pytest

from tdarena.core.records import MatchPlan, Outcome
from tdarena.formats.planner import Field, PlayedDeal
from tdarena.formats.sprt import SprtOptions, SprtPlanner
from tdarena.stats.sprt import Question


def played_out(elo, rivals, seed):
    """A candidate at `elo`, with the baseline at 0."""
    against = {f"rival {index}": it for index, it in enumerate(rivals)}
    dice, elos = random.Random(seed), {"new": elo, "old": 0, **against}
    options = SprtOptions("new", "old", Question(-150, 0), against=tuple(against))
    planner = SprtPlanner(Field(tuple(elos), [[0], [1]], 10_000, 0), options, None)

    def play(bots):
        is_first = dice.random() < 1 / (1 + 10 ** ((elos[bots[1]] - elos[bots[0]]) / 400))
        return Outcome(MatchPlan(1, 0, 1, bots, 2), (1, 2) if is_first else (2, 1), (), (), (), b"")

    while not planner.is_done:
        deal = planner.next()
        planner.observe(PlayedDeal(deal, [play(bots) for bots in deal.lineups]))
    return planner


@pytest.mark.slow
@pytest.mark.parametrize("rivals", [[0], [-400], [-200, 50, 300]])
def test_the_error_rates_hold_whatever_the_rivals_strength(rivals):
    assert sum(played_out(-150, rivals, it).test.verdict != "fail" for it in range(100)) <= 9
    assert sum(played_out(0, rivals, it).test.verdict != "pass" for it in range(100)) <= 9


def test_a_rival_that_always_loses_gives_no_verdict():
    planner = played_out(-150, [-5000], 1)
    assert (planner.stop, planner.test.verdict, planner.deals) == ("rivals", None, 200)
