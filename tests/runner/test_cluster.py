"""On a real Dask cluster, every port of which is bound to 127.0.0.1."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.command import script, wait_until
from tests.machine import ROOT, need, need_sandbox
from tests.runner.test_sandbox_reuse import marked_cup, second_sights

LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
THINKER = script("(time.sleep(0.0005) or dice.choice(legal))", before="import time\n")


class Cluster:
    def __init__(self, arena, *options):
        self.arena = arena
        self.processes = []
        notice = arena.folder / "scheduler.json"
        self.scheduler = self._dask(
            "scheduler", "--port", "0", "--scheduler-file", notice, *options
        )
        wait_until(lambda: notice.exists() and notice.read_text().rstrip().endswith("}"))
        self.address = json.loads(notice.read_text())["address"]

    def _dask(self, *words, **env):
        # Each has a folder and a cache of its own, as on another machine.
        home = self.arena.folder / f"machine{len(self.processes)}"
        home.mkdir()
        env = {**self.arena.env, "TDARENA_CACHE": str(home), "TMPDIR": str(home), **env}
        with (home / "dask.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *map(str, words), *LOCAL]
            process = subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def worker(self, nanny="--no-nanny", **env):
        log = self.arena.folder / f"machine{len(self.processes)}/dask.log"
        worker = self._dask("worker", self.address, "--nthreads", "1", nanny, **env)
        wait_until(lambda: "Registered to" in log.read_text())
        return worker

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(arena):
    started = Cluster(arena)
    yield started
    started.close()


def test_a_run_is_the_same_with_a_worker_killed_and_another_joining(arena, cluster):
    arena.write("mine/source.txt", THINKER + "print('farewell', file=sys.stderr)")
    arena.write("mine/bot.toml", 'build = "cp source.txt bot.py"\nrun = "python3 bot.py"')
    words = ("match", "tiger-dragon", "mine", "builtin:greedy", "--seed", 1, "--deals", 150)
    arena(*words, "--out", "local")
    doomed, _ = cluster.worker(), cluster.worker()
    with arena.start(*words, "--out", "run", "--cluster", cluster.address) as run:
        wait_until(lambda: arena.stored() > 20)
        shutil.rmtree(arena.folder / "mine")  # no worker may be reading the runner's disk
        doomed.kill()
        cluster.worker()
        said = run.communicate()[1]
    assert run.returncode == 0, said
    assert "Traceback" not in said
    assert arena.export() == arena.export("local")
    assert "farewell" in arena.read("run/logs/mine/log.txt")
    wait_until(lambda: not arena.workers(), seconds=2)


def test_a_game_in_a_file_the_sandbox_and_regress_travel_too(arena, cluster):
    need_sandbox()
    cluster.worker()
    shutil.copy(ROOT / "docs/examples/pig.py", arena.folder)
    arena.write("bold.py", script())
    words = ("regress", "bold.py", "builtin:random", "--game", "pig.py:Pig", "--seed", 1)
    words += ("--isolation", "sandbox", "--max-deals", 3)
    arena(*words, "--out", "local", code=3)
    arena(*words, "--out", "run", "--cluster", cluster.address, code=3)
    assert (arena.export(), arena.faults()) == (arena.export("local"), [])
    assert len(list(arena.folder.glob("machine1/files/*/*"))) == 2


def test_a_worker_that_lacks_something_is_left_out_and_no_bot_is_blamed(
    arena, cluster, tmp_path_factory
):
    library = tmp_path_factory.mktemp("library")  # outside the bot's project, so it is not sent
    (library / "helper.py").touch()
    arena.write("bot.py", script(before="import helper\n"))
    elsewhere = arena.folder / "other-version"
    shutil.copytree(ROOT / "tdarena", elsewhere / "tdarena")
    (elsewhere / "tdarena/__init__.py").write_text('__version__ = "0.0.1"')
    cluster.worker(PYTHONPATH=f"{elsewhere}:{library}")
    cluster.worker()
    arena.env["PYTHONPATH"] = str(library)
    words = ("python3 bot.py", "builtin:random", "--cluster", cluster.address)
    said = arena.match(*words, code=4).stderr
    assert "it has tdarena 0.0.1" in said
    assert "No module named 'helper'" in said
    cluster.worker()
    arena.match(*words, deals=5)
    assert (len(arena.matches()), arena.faults()) == (10, [])


def test_a_lost_scheduler_is_the_machines_failure_and_the_run_resumes(arena, cluster):
    arena.write("bot.py", THINKER)
    cluster.worker()
    words = ("match", "tiger-dragon", "bot.py", "builtin:random", "--deals", 60, "--out", "run")
    with arena.start(*words, "--cluster", cluster.address) as run:
        wait_until(arena.stored)
        os.kill(cluster.scheduler.pid, signal.SIGKILL)
        said = run.communicate()[1]
    assert run.returncode == 4
    assert "was lost" in said
    assert "Traceback" not in said
    arena(*words)
    assert (arena.stored(), arena.faults()) == (120, [])


@pytest.mark.slow
def test_dasks_tls_settings_pass_through(arena):
    need("openssl")
    key, certificate = (str(arena.folder / name) for name in ("key.pem", "cert.pem"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost".split()  # noqa: SIM905
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    prefix = "DASK_DISTRIBUTED__COMM__"
    arena.env |= {f"{prefix}REQUIRE_ENCRYPTION": "True", f"{prefix}TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        arena.env |= {f"{prefix}TLS__{role}__KEY": key, f"{prefix}TLS__{role}__CERT": certificate}
    cluster = Cluster(arena, "--protocol", "tls")
    try:
        cluster.worker()
        assert cluster.address.startswith("tls://127.0.0.1:")
        arena.match("builtin:random", "builtin:greedy", "--cluster", cluster.address)
    finally:
        cluster.close()
    assert arena.stored() == 2


def test_no_process_sees_a_deal_twice_on_a_cluster(arena, cluster):
    need_sandbox()
    cluster.worker()
    marked_cup(arena, "deals = 8")
    arena("run", "cup.toml", "--out", "run", "--cluster", cluster.address)
    assert (second_sights(arena), arena.stored()) == (0, 48)


def test_a_bot_has_the_runners_variables_in_place_of_dasks(arena, cluster):
    nanny = cluster.worker("--nanny")
    shown = (
        "sorted(it for it in os.environ.items() if re.search('HASH|OMP|MKL|MALLOC|DASK', it[0]))"
    )
    arena.write("bot.py", script(before=f"import os, re, sys\nprint({shown}, file=sys.stderr)\n"))
    arena.env["MKL_NUM_THREADS"] = "3"
    arena.match("bot.py", "builtin:random", out="home")
    arena.match("bot.py", "builtin:random", "--cluster", cluster.address)
    nanny.terminate()
    nanny.wait()
    assert "('MKL_NUM_THREADS', '3')" in arena.read("run/logs/bot/log.txt")
    assert arena.read("run/logs/bot/log.txt") == arena.read("home/logs/bot/log.txt")


def test_a_league_is_the_same_on_a_cluster_and_takes_versions_in_as_it_watches(arena, cluster):
    keys = 'game = "tiger-dragon"\nformat = "league"\nversions = "latest"\ndeals = 4\nseed = 1\n'
    arena.write("pool.toml", keys + '[bots]\ndev = "dev.py"\ngreedy = "builtin:greedy"\n')
    arena.write("dev.py", script())
    cluster.worker()
    there = ("run", "pool.toml", "--out", "run", "--cluster", cluster.address)
    arena("run", "pool.toml", "--out", "local", "--jobs", 1, "--max-matches", 40)
    arena(*there, "--max-matches", 40)
    assert arena.export() == arena.export("local")

    def last_versions():
        return set(arena.matches()[-1]["bots"])

    with arena.start(*there, "--watch", stderr=subprocess.DEVNULL) as run:
        try:
            for move, version in [("legal[-1]", "dev.2"), ("legal[1 % len(legal)]", "dev.3")]:
                arena.write("dev.py", script(move))
                wait_until(lambda version=version: version in last_versions(), seconds=120)
        finally:
            run.terminate()
    assert not arena.faults()
