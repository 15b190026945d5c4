"""Against stand-ins for /proc and /sys, laid out as containers see them."""

import pytest

from tdarena.process import cgroups, cores
from tests.machine import linux_only

#: Four cores of two threads each.
SIBLINGS = {core: {core % 4, core % 4 + 4} for core in range(8)}


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    return lay_out


def claims():
    """Those of one container."""
    taken = set()
    return lambda name: name not in taken and not taken.add(name)


@pytest.mark.parametrize(
    ("group", "files", "quota"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "5000 10000"}, 1),
        ("3:cpu,cpuacct:/a/b", {"cpu/a/cpu.cfs_quota_us": 4, "cpu/a/b/cpu.cfs_quota_us": -1}, 4),
        ("3:cpu,cpuacct:/docker/f00", {"cpu/cpu.cfs_quota_us": 2}, 2),
    ],
)
def test_the_tightest_quota_counts_however_deep_it_is(kernel, group, files, quota):
    periods = {name.replace("quota", "period"): 1 for name in files if "quota" in name}
    kernel({f"sys/fs/cgroup/{name}": text for name, text in (files | periods).items()})
    kernel({"proc/self/cgroup": group})
    assert cgroups.cpu_quota() == quota


def test_a_containers_memory_and_threads_are_seen(kernel):
    kernel({"sys/fs/cgroup/memory.max": 1 << 20, "sys/fs/cgroup/pids.max": 512})
    assert (cgroups.usable_memory(), cgroups.thread_quota()) == (1 << 20, 512)


@linux_only
@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 4096),
        ({"memory.max": "max", "memory.current": 900}, 4096),
        (
            {
                "memory.max": 1000,
                "memory.current": 900,
                "memory.stat": "anon 870\ninactive_file 20\nactive_file 10",
            },
            130,
        ),
        (
            {
                "memory/memory.limit_in_bytes": 1000,
                "memory/memory.usage_in_bytes": 900,
                "memory/memory.stat": "active_file 1\ntotal_inactive_file 20\ntotal_active_file 10",
            },
            130,
        ),
    ],
)
def test_free_memory_is_the_least_that_is_left_with_cached_files_counted_free(kernel, files, free):
    kernel({"proc/meminfo": "MemFree:  1 kB\nMemAvailable:   4 kB"})
    kernel({f"sys/fs/cgroup/{name}": text for name, text in files.items()})
    assert cgroups.free_memory() == free


@pytest.mark.parametrize("listed", ["2-3", "2,3"])
def test_hyper_threads_are_seen(kernel, listed):
    kernel({"sys/devices/system/cpu/cpu2/topology/thread_siblings_list": listed})
    assert (cores._siblings(2), cores._siblings(5)) == ({2, 3}, {5})


def test_workers_take_whole_cores_then_other_threads_and_only_then_share():
    claim = claims()
    chosen = [cores.choose_cores(1, SIBLINGS, set(), claim).pop() for _ in range(16)]
    assert sorted(core % 4 for core in chosen[:4]) == [0, 1, 2, 3]
    assert sorted(chosen[:8]) == sorted(chosen[8:]) == list(range(8))


def test_three_containers_that_cannot_see_each_others_claims_take_three_whole_cores():
    busy = set()
    for _ in range(3):
        busy |= cores.choose_cores(1, SIBLINGS, busy, claims())
    assert len({core % 4 for core in busy}) == 3


def test_containers_that_start_together_do_not_all_choose_alike():
    assert len({cores.choose_cores(1, SIBLINGS, set(), claims()).pop() for _ in range(40)}) > 1


def test_under_a_quota_that_a_run_fills_it_still_looks_for_idle_cores(kernel, monkeypatch):
    kernel({"sys/fs/cgroup/cpu.max": "100000 100000"})
    pinned = []
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr("os.sched_setaffinity", lambda _, it: pinned.append(it), raising=False)
    idle = iter([dict.fromkeys(range(8), 0), dict.fromkeys(range(8), 0) | {5: 40_000_000}])
    monkeypatch.setattr(cores, "core_idle_ns", lambda: next(idle))
    monkeypatch.setattr(cores, "_claim", claims())
    cores.pin(1, prefer_idle=False)
    assert pinned == [{5}]
