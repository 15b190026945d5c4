"""Which idle processes a pool keeps, with real bots."""

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from trio.testing import MockClock

from tdarena.arena import idle
from tdarena.arena.deal_set import DealSet
from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.core.match import Setup
from tdarena.core.records import MatchPlan
from tdarena.games import Rules
from tdarena.process import cgroups
from tdarena.process.tree import ProcessTree
from tests.arena.test_referee import Countdown, launch, settings_with
from tests.command import zoo

MEMORY = 1 << 30


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(cgroups, "usable_memory", lambda: MEMORY)
    monkeypatch.setattr(idle, "_MOST_SECONDS", 0)
    bots = {name: launch(name, zoo("first")) for name in "abc"}
    pool = PlayerPool(replace(settings_with(), has_chance=True), bots)
    yield pool
    pool.kill_all()


def kept_after(pool, lineups):
    """The bot and match of each process that outlasts these matches of one deal, and a wait."""

    async def play_and_wait():
        referee = Referee(Setup(Countdown, Rules(), 2), pool)
        for number, lineup in enumerate(lineups, 1):
            await referee.play(MatchPlan(number, 0, 1, tuple(lineup), 2))
        with trio.move_on_after(0.2):
            await pool.watch()

    trio.run(play_and_wait)
    return [f"{bot.launch.name}{bot.place[0]}" for bot in pool._alive]


def test_while_there_is_memory_none_is_ended(pool, monkeypatch):
    monkeypatch.setattr(cgroups, "free_memory", lambda: MEMORY // 8)
    assert kept_after(pool, ["ab", "ba", "ac"]) == ["a1", "b1", "b2", "a2", "a3", "c3"]
    assert not pool.lacks_room


def test_for_want_of_memory_the_longest_idle_go_until_there_is_enough(pool, monkeypatch):
    def free_memory():
        return MEMORY // 10 + 1 + (4 - len(pool._alive)) * 1024

    monkeypatch.setattr(cgroups, "free_memory", free_memory)
    assert kept_after(pool, ["ab", "ba", "ac"]) == ["b2", "a2", "a3", "c3"]
    assert pool.lacks_room


def test_with_no_memory_at_all_those_of_the_last_match_stay(pool, monkeypatch):
    monkeypatch.setattr(cgroups, "free_memory", lambda: 0)
    assert kept_after(pool, ["ab", "ba", "ac"]) == ["a3", "c3"]


@given(st.sets(st.integers(0, 3000) | st.integers(0, 1 << 62)), st.integers(0, 3000))
def test_a_set_of_deals_has_just_what_was_added(deals, other):
    met = DealSet()
    for deal in deals:
        met.add(deal)
    assert all(deal in met and (deal + 1 in met) == (deal + 1 in deals) for deal in deals)
    assert (other in met, met.count) == (other in deals, len(deals))


def test_where_a_look_is_slow_idle_processes_take_turns(pool, monkeypatch):
    looks, sample = [], ProcessTree.sample
    kept_after(pool, ["ab", "ba", "ac"])
    monkeypatch.setattr(ProcessTree, "has_scheduler_stats", False)
    monkeypatch.setattr(ProcessTree, "sample", lambda tree: looks.append(tree) or sample(tree))

    async def watch_for_twenty_ticks():
        with trio.move_on_after(1.01):
            await pool.watch()

    trio.run(watch_for_twenty_ticks, clock=MockClock(autojump_threshold=0))
    assert looks == [bot.tree for bot in pool._idle]
