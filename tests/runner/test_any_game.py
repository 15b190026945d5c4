"""Pig as a Python class, as a referee's program and from OpenSpiel, put to the same tests."""

import hashlib
import json
import re
import shutil

import pytest

from tdarena.core.match import deal_seed
from tdarena.games import Dice
from tests.command import script, wait_until, zoo
from tests.machine import ROOT, need, need_openspiel, need_sandbox
from tests.runner.test_cluster import cluster  # noqa: F401

FILES = {"pig.py:Pig": "pig.py", "referee:node pig.js": "pig.js"}


@pytest.fixture(
    params=[*FILES, "openspiel:pig(winscore=30)"], ids=["class", "referee", "openspiel"]
)
def pig(request, arena):
    if request.param in FILES:
        need(*["node"] * request.param.startswith("referee"))
        shutil.copy(ROOT / "docs/examples" / FILES[request.param], arena.folder)
    else:
        need_openspiel()
    return request.param


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_results_and_outlives_the_game_s_file(arena, pig):
    gate = "while os.path.exists('shut') and message['match'] > 4: time.sleep(0.01)"
    bot = script("dice.choice(legal)", before="import os, time\n")
    arena.write("a.py", bot.replace("        dice =", f"        {gate}\n        dice ="))
    words = ("match", pig, "a.py", zoo("first"), "--seed", 1, "--deals", 6, "--jobs", 1)
    words += ("--move-ms", 60_000)
    arena(*words, "--out", "whole")
    shut = arena.write("shut", "")
    with arena.start(*words, "--out", "run") as run:
        wait_until(arena.stored)
        run.kill()
    wait_until(lambda: not arena.processes())
    assert 0 < arena.stored() < 12
    shut.unlink()
    arena(*words, "--out", "run")
    assert (arena.matches(), arena.faults()) == (arena.matches("whole"), [])
    if pig in FILES:
        file = arena.folder / FILES[pig]
        file.write_text(file.read_text() + "\n")
        assert "the game's file has changed" in arena.refusal(*words, "--out", "run")
        file.unlink()
    (arena.folder / "run").rename(arena.folder / "moved")
    assert "Verified 12 matches" in arena("verify", "moved").stdout
    arena("report", "moved", "--out", "site")
    published = "".join(page.read_text() for page in (arena.folder / "site").rglob("*.html"))
    assert pig in published
    assert str(arena.folder) not in published


def test_no_bot_is_sent_a_seed_that_the_run_committed_to(arena, pig):
    spy = zoo("spy", arena.folder / "heard")
    said = arena("match", pig, spy, zoo("seeded"), "--deals", 2, "-j", 1, "--out", "run").stderr
    seed = re.search(r"Seed: (\d+)", arena("verify", "run").stdout)[1]
    assert hashlib.sha256(seed.encode()).hexdigest() in said
    deals = [deal_seed(int(seed), deal) for deal in (1, 2)]
    secrets = [seed, *deals, *(Dice(it, "referee").below(1 << 53) for it in deals)]
    heard = arena.read("heard")
    assert sum(json.loads(line)["type"] == "start" for line in heard.splitlines()) == 4
    assert not any(str(secret) in heard + said for secret in secrets)


@pytest.mark.slow
def test_regress_finds_the_weaker_bot_and_its_run_is_reported(arena, pig):
    # It never scores. OpenSpiel lets it stop at once, and in ours it rolls until it has a 1.
    arena.write("weak.py", script("('stop' if 'stop' in legal else 'roll')"))
    arena.write("dicey.py", script("dice.choice(legal)"))
    question = ("--game", pig, "--seed", 1, "--jobs", 1, "--elo0", -200, "--elo1", 0)
    verdict = arena.json("regress", "weak.py", "dicey.py", *question, "--out", "run", code=1)
    assert (verdict["verdict"], verdict["reason"]) == ("fail", "strength")
    arena("report", "run")
    assert pig in arena.read("run/report/index.html")


def test_built_in_bots_play_it_in_the_sandbox_and_on_a_cluster(arena, pig, cluster):  # noqa: F811
    need_sandbox()
    cluster.worker()
    other = "builtin:random" if pig.startswith("referee") else "builtin:search:effort=2"
    words = ("builtin:random", other, "--isolation", "sandbox")
    arena.match(*words, game=pig, out="local")
    arena.match(*words, "--cluster", cluster.address, game=pig)
    assert (arena.matches(), arena.faults()) == (arena.matches("local"), [])
    if pig in FILES:
        shipped = [it.read_bytes() for it in (arena.folder / "machine1").rglob("*") if it.is_file()]
        assert any((arena.folder / FILES[pig]).read_bytes() in it for it in shipped)
