from itertools import combinations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.core.records import MatchPlan
from tdarena.runner.plan_queue import PlanQueue


def queued(deals):
    """`deals` are pairs of a deal's number and its table."""
    queue = PlanQueue(roomy_for=32)
    for deal, table in deals:
        for turn in range(len(table)):
            queue.add(MatchPlan(len(queue) + 1, 0, deal, table[turn:] + table[:turn], len(table)))
    return queue


def starts(queue, workers):
    """How many processes are started if each worker can keep just one of each bot."""
    seen, count = {}, 0
    while queue:
        for worker in range(workers):
            for plan in queue.take(5, worker, workers):
                for bot in plan.bots:
                    if plan.deal in seen.get((worker, bot), [plan.deal]):
                        seen[worker, bot], count = [], count + 1
                    seen[worker, bot].append(plan.deal)
    return count


@pytest.mark.parametrize("workers", [1, 2, 4])
def test_deals_that_each_have_their_own_table_need_one_start_a_bot_for_each_rotation(workers):
    dice, bots = Random(1), [f"v{number}" for number in range(60)]
    queue = queued((deal, tuple(dice.sample(bots, 4))) for deal in range(500))
    assert starts(queue, workers) == 60 * 4


def test_tables_that_share_their_deals_need_one_start_for_each_seat_of_a_lineup():
    tables = list(combinations("abcdefgh", 2))
    blocks = range(10), range(10, 20), range(20, 30)
    queue = queued((deal, table) for block in blocks for table in tables for deal in block)
    assert starts(queue, 2) == len(tables) * 2 * 2


def test_one_table_keeps_the_order_of_the_schedule():
    queue = queued((deal, tuple("abbb")) for deal in range(100))
    taken = [plan.number for turn in range(100) for plan in queue.take(4, turn % 3, 3)]
    assert taken == list(range(1, 401))


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(0, 3), st.integers(0, 40))))
def test_every_match_is_played_once_whatever_is_handed_back_and_whoever_is_left(steps):
    queue = queued((deal, table) for table in combinations("abcdefg", 2) for deal in range(5))
    played = []
    for most, worker, kept in steps:
        batch = queue.take(most, worker, 4)
        played += batch[:kept]
        queue.hand_back(batch[kept:])
    while batch := queue.take(7, 0, 1):
        played += batch
    assert (sorted(plan.number for plan in played), len(queue)) == (list(range(1, 211)), 0)
