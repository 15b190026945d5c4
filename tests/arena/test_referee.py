"""The referee and its pool in this process, with real bots."""

import contextlib
import json
import shlex
import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
import trio

from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.core.match import Setup
from tdarena.core.records import MatchPlan
from tdarena.core.replay import Replay
from tdarena.core.settings import Limits, Settings
from tdarena.games import Game, Result, Rules, View
from tdarena.process.launch import Launch
from tdarena.report.match_text import narrate, wire
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import GameError
from tests.command import zoo
from tests.machine import linux_only


class Heap(View):
    left: int


class Countdown(Game):
    name = "countdown"
    view_type = Heap
    left = 4

    def to_move(self):
        return [self.left % 2] if self.left else []

    def legal(self, seat):
        return ["a", "b"]

    def play(self, moves):
        self.left -= 1

    def view(self, seat):
        return Heap(self.left)

    def result(self):
        return Result([1, 1], [0, 0])


def launch(name, command, **params):
    return Launch(name, tuple(shlex.split(command)), None, {}, params)


def settings_with(**limits):
    return Settings(
        name="t", game="t", game_name="countdown", rules_version=1, has_chance=False, rules={},
        players=2, teams=[[0], [1]], seed=1, secret=False, limits=Limits(**limits),
    )  # fmt: skip


@contextlib.contextmanager
def refereeing(bot, game=Countdown, **limits):
    """Gives the pool, and a function that plays the bot with some params against another."""
    pool = PlayerPool(settings_with(**limits), {"bot": bot, "other": launch("other", zoo("first"))})
    referee = Referee(Setup(game, Rules(), 2), pool)

    def play(name="bot", deal=1, **params):
        return trio.run(referee.play, MatchPlan(deal, 0, deal, (name, "other"), 1, (params, {})))

    try:
        yield pool, play
    finally:
        pool.kill_all()


def heard(path, kind):
    return [it for it in map(json.loads, path.read_text().splitlines()) if it["type"] == kind]


def stored_run(**params):
    return SimpleNamespace(
        settings=settings_with(),
        described=lambda _: {"params": params},
        limits_of=lambda _: Limits(),
    )


def wire_of(record, **params):
    replay = Replay(Setup(Countdown, Rules(), 2), 1, record)
    return [json.loads(line) for line in wire(stored_run(**params), replay, 0)]


def test_a_seat_s_params_lie_over_the_version_s_and_only_equal_ones_share_a_process(tmp_path):
    log = tmp_path / "heard"
    with refereeing(launch("bot", zoo("spy", log), a=0, b=0)) as (_, play):
        records = [play(a=1), play(a=True), play(), play(a=1), play(b=0)]
    hellos, starts = heard(log, "hello"), heard(log, "start")
    spelled = [json.dumps(hello["params"]) for hello in hellos]
    assert spelled == ['{"a": 1, "b": 0}', '{"a": true, "b": 0}', '{"a": 0, "b": 0}']
    assert [start["pid"] for start in starts] == [hellos[n]["pid"] for n in (0, 1, 2, 0, 2)]
    assert not any("params" in start for start in starts)
    hello, start, *_ = wire_of(records[0], a=0, b=0)
    assert (hello["params"], "params" in start) == ({"a": 1, "b": 0}, False)


def test_a_bot_with_live_params_keeps_its_process_and_gets_them_in_each_start(tmp_path):
    log = tmp_path / "heard"
    with refereeing(launch("bot", zoo("spy_with_live_params", log), a=0, b=0)) as (_, play):
        records = [play(a=1), play(b=2), play()]
    assert len(heard(log, "hello")) == 1
    sent = [start["params"] for start in heard(log, "start")]
    assert sent == [{"a": 1, "b": 0}, {"a": 0, "b": 2}, {"a": 0, "b": 0}]
    assert [wire_of(record, a=0, b=0)[1]["params"] for record in records] == sent


def test_params_that_stop_a_bot_from_starting_do_not_forfeit_its_other_matches():
    with refereeing(launch("bot", zoo("dies_of_params"))) as (_, play):
        assert all(play(fatal=True).outcome.faults for _ in range(4))
        assert not play().outcome.faults


def test_a_version_joins_a_playing_pool_and_leaves_it(tmp_path):
    log = tmp_path / "heard"
    with refereeing(launch("bot", zoo("first"))) as (pool, play):
        play()
        pool.add(launch("late", zoo("spy", log)))
        assert not play("late").outcome.faults
        (hello,) = heard(log, "hello")
        assert psutil.pid_exists(hello["pid"])
        trio.run(pool.remove, "late")
        assert not psutil.pid_exists(hello["pid"])
        assert not play().outcome.faults


@pytest.mark.parametrize("how", ["sleeps", "computes"])
def test_a_bot_that_is_slow_on_start_is_told_so(how):
    with refereeing(launch("bot", zoo("slow_on_start", how)), move_ms=100) as (_, play):
        (fault,) = play().outcome.faults
    assert (fault.detail, fault.hint) == (
        "gave no reply within move_ms = 100",
        'It was still busy with "start", which is charged to its first move. Do slow work before '
        'answering "hello", or raise move_ms.',
    )


def test_a_bot_that_is_slow_on_a_later_start_has_that_named_as_a_cause():
    with refereeing(launch("bot", zoo("slow_on_start", "sleeps", 2)), move_ms=100) as (_, play):
        assert not play().outcome.faults
        assert '"start"' in play(deal=2).outcome.faults[0].hint


def test_a_bot_that_answers_in_another_protocol_is_told_so():
    refuser = """sh -c 'while read line; do printf "? unknown command\\n\\n"; done'"""
    with refereeing(launch("bot", refuser), start_ms=500) as (_, play):
        fault = play().outcome.faults[0]
    assert fault.hint.startswith('It answered "? unknown command", so it speaks')


def failing(method, error):
    def fail(*_):
        raise error

    return type("Failing", (Countdown,), {method: fail})


@pytest.mark.parametrize("error", [SystemExit(0), KeyboardInterrupt, GeneratorExit, StopIteration])
def test_whatever_a_game_raises_is_its_own_failure(error):
    with refereeing(launch("bot", zoo("first"))) as (pool, play):
        record = play()
        for method in ("__init__", "to_move", "legal", "view", "play", "result"):
            setup = Setup(failing(method, error), Rules(), 2)
            with pytest.raises(GameError, match="The game countdown failed in match 1"):
                trio.run(Referee(setup, pool).play, record.outcome.plan)
            pool.kill_all()
    # On the caller's own thread, that is how Ctrl-C arrives.
    raised = KeyboardInterrupt if error is KeyboardInterrupt else GameError
    for method in ("__init__", "to_move", "legal", "view", "play", "result", "render"):
        setup = Setup(failing(method, error), Rules(), 2)
        with pytest.raises(raised):
            list(narrate(stored_run(), Replay(setup, 1, record), None, every_move=False))


@linux_only
def test_a_pool_kills_a_dead_bot_s_orphans_and_no_child_of_its_host(tmp_path):
    def children():
        return {child.pid for child in psutil.Process().children()}

    def strays():
        living = psutil.process_iter(["cmdline"])
        return [it for it in living if str(tmp_path) in (it.info["cmdline"] or ())]

    async def play():
        pool = PlayerPool(
            settings_with(), {"bot": launch("bot", zoo("escapes_and_exits", tmp_path))}
        )
        plan = MatchPlan(1, 0, 1, ("bot", "bot"), 1)
        record = await Referee(Setup(Countdown, Rules(), 2), pool).play(plan)
        assert strays()
        await pool.close()
        return record

    reader = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(reader, stdin=subprocess.PIPE, start_new_session=True) as own:
        before = children(), signal.getsignal(signal.SIGINT)
        assert run_blocking(play).outcome.faults[0].kind == "crash"
        assert (children(), signal.getsignal(signal.SIGINT)) == before
        assert own.poll() is None
    assert not strays()
