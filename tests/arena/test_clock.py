"""The charging rule, on a made-up machine, and the fallback for systems with no /proc."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tdarena.arena import clock
from tdarena.arena.clock import MS, Clock
from tdarena.core.records import TimeSpent
from tdarena.process.portable import PortableTree
from tdarena.process.tree import Sample
from tests.command import wait_until
from tests.machine import linux_only


class Machine:
    """Stands in for both a bot's tree and the passing of time."""

    has_scheduler_stats = True

    def __init__(self, monkeypatch, limit_ms=20):
        self.now = self.cpu = self.delay = self.idle = 0
        self.threads, self.asleep = [1], True
        self.last_sample = self.sample()
        monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic_ns=lambda: self.now))
        idle = lambda: dict.fromkeys(os.sched_getaffinity(0), self.idle)  # noqa: E731
        monkeypatch.setattr(clock, "core_idle_ns", idle)
        self.clock = Clock(self, limit_ms, started=0, cpu_before=0, crowding=1)

    def cpu_ns(self):
        return self.cpu

    def sample(self):
        return Sample(self.cpu, dict.fromkeys(self.threads, self.delay), self.asleep)

    def passes(self, ms, *, cpu=0, delay=0, idle=0, kept_waiting=False):
        self.now += ms * MS
        self.cpu += cpu * MS
        self.delay += delay * MS
        self.idle += idle * MS
        self.clock.look(lambda: kept_waiting)
        return self.clock.is_over


def test_waiting_for_a_core_is_free(monkeypatch):
    machine = Machine(monkeypatch)
    assert not any(machine.passes(5, cpu=1, delay=4) for _ in range(20))
    assert machine.passes(5, cpu=1, delay=4)


def test_a_moves_time_is_recorded_in_its_three_parts(monkeypatch):
    machine = Machine(monkeypatch)
    assert [machine.passes(10, cpu=4, delay=3) for _ in range(3)] == [False, False, True]
    assert machine.clock.spent == TimeSpent(cpu_ms=12, sleep_ms=9, waiting_ms=9)


def test_sleep_is_charged(monkeypatch):
    machine = Machine(monkeypatch)
    assert [machine.passes(5) for _ in range(5)] == [False] * 4 + [True]


@pytest.mark.parametrize(("waited", "is_over"), [(2, True), (20, False)])
def test_a_sleeper_found_waiting_for_a_core_is_charged_once_its_wait_is_known(
    monkeypatch, waited, is_over
):
    machine = Machine(monkeypatch)
    machine.passes(10)
    machine.asleep = False
    assert not machine.passes(25)
    machine.asleep = True
    assert machine.passes(1, delay=waited, kept_waiting=True) == is_over


def test_a_wait_before_it_began_does_not_excuse_the_sleep_after(monkeypatch):
    machine = Machine(monkeypatch)
    machine.asleep = False
    assert not machine.passes(16)
    machine.asleep = True
    assert machine.passes(25, delay=17)


def test_time_stolen_from_a_bot_that_computes_is_free(monkeypatch):
    machine = Machine(monkeypatch)
    machine.asleep = False
    assert not any(machine.passes(30, cpu=2) for _ in range(5))
    machine.asleep = True
    assert not machine.passes(1, kept_waiting=True)


def test_time_for_which_we_were_stopped_or_late_is_free(monkeypatch):
    machine = Machine(monkeypatch)
    assert not machine.passes(60_000, cpu=1)
    assert not machine.passes(50, kept_waiting=True)
    assert machine.clock.used_ns == 1 * MS


def test_cpu_time_on_several_cores_counts_only_up_to_the_wall(monkeypatch):
    machine = Machine(monkeypatch)
    assert not machine.passes(15, cpu=60)


@linux_only
def test_threads_that_come_and_go_do_not_hide_sleep(monkeypatch):
    machine = Machine(monkeypatch)
    over = []
    for thread in range(2, 8):
        machine.threads = [1, thread]
        over.append(machine.passes(5, idle=5))
    assert over == [False] * 5 + [True]


def test_a_bot_that_escapes_every_charge_meets_the_ceiling(monkeypatch):
    machine = Machine(monkeypatch)
    machine.asleep = False
    while not machine.passes(5):
        pass
    assert machine.now == 3205 * MS


def test_with_no_proc_the_wall_clock_decides(monkeypatch):
    machine = Machine(monkeypatch)
    machine.has_scheduler_stats = False
    assert machine.passes(21, delay=21)
    assert machine.clock.spent is None


def test_the_portable_tree_finds_weighs_and_kills_a_grandchild():
    hog = "x = b'x' * (80 << 20); print(flush=True); import time; time.sleep(60)"
    command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, hog]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as parent:
        tree = PortableTree(parent.pid)
        parent.stdout.readline()
        assert wait_until(lambda: tree.sample().cpu_ns) > 0
        assert len(tree.members) == 2
        assert (tree.exceeds(60 << 20), tree.exceeds(200 << 20)) == (True, False)
        tree.kill()
        assert parent.stdout.read() == b""
    with pytest.raises(ProcessLookupError):
        os.kill(parent.pid, 0)
