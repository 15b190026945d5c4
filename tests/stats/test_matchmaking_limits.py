"""A league's choice of tables, with house bots and bots that are kept apart."""

from collections import Counter

import numpy as np
import pytest

from tdarena.stats.comparisons import Tally
from tdarena.stats.matchmaking import Matchmaker, belief_by_place


def matchmaker(elos, seats=2, **limits):
    """After each two bots have met 400 times, with the results that their strengths predict."""
    a, b = np.triu_indices(len(elos), 1)
    share = 1 / (1 + 10 ** ((np.array(elos)[b] - np.array(elos)[a]) / 400))
    tally = Tally.of_pairs(a, b, np.full(len(a), 400.0), 400 * share)
    return Matchmaker(belief_by_place(tally, len(elos), len(elos)), seats, 2, seed=1, **limits)


def test_the_podium_that_is_settled_is_that_of_the_entrants():
    elos, house = [400, 400, 200, 200, 0, 0], [True, True, False, False, False, False]

    def busiest(**limits):
        seated = Counter(
            bot for table, _ in matchmaker(elos, **limits).settle(32, 1) for bot in table
        )
        return {bot for bot, _ in seated.most_common(2)}

    assert (busiest(), busiest(house=house)) == ({0, 1}, {2, 3})
    assert not matchmaker(elos[:3]).is_settled(1)
    assert matchmaker(elos[:3], house=house[:3]).is_settled(1)


@pytest.mark.parametrize(("bots", "seats"), [(7, 4), (5, 3)])
def test_bots_kept_apart_get_the_largest_table_that_they_can(bots, seats):
    labels = ["ada", "bob", "cy", *[""] * (bots - 3)]
    choosing = matchmaker([0] * bots, seats=4, apart=[labels])
    tables = [table for table, _ in (*choosing.place([8] * bots), *choosing.settle(32, 3))]
    assert {bot for table in tables for bot in table} == set(range(bots))
    assert {len(set(table)) for table in tables} == {seats}
    assert max(sum(bot < 3 for bot in table) for table in tables) == 1
