from collections import Counter
from random import Random

import pytest

from tdarena.books.order import StartOrder


@pytest.mark.parametrize("size", [1, 2, 3, 17, 200])
def test_the_order_has_each_start_once(size):
    assert sorted(map(StartOrder(size, 5).at, range(size))) == list(range(1, size + 1))


def test_each_order_of_a_small_book_is_as_likely():
    orders = Counter(tuple(map(StartOrder(3, seed).at, range(3))) for seed in range(600))
    assert len(orders) == 6
    assert all(70 < count < 130 for count in orders.values())


def test_a_table_meets_every_start_before_any_twice_whichever_deals_it_is_given():
    order, dice, met = StartOrder(6, 1), Random(1), {table: [] for table in ("ab", "ac", "bc")}
    for deal in range(1, 300):
        table = dice.choice(list(met))
        met[table].append(number := order.choose(deal, dice.sample(table, 2)))
        order.note(deal, table, number)
    for starts in met.values():
        laps = [starts[at : at + 6] for at in range(0, len(starts), 6)]
        assert len(laps) > 10
        assert all(len(set(lap)) == len(lap) for lap in laps)


def test_tables_that_share_a_deal_share_its_start():
    order = StartOrder(2, 1)
    order.note(1, "ar", order.at(0))
    order.note(3, "ar", number := order.choose(3, "ar"))
    assert order.choose(3, "br") == number == order.at(1)
