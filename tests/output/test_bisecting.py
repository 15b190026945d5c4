"""`bisect` and `regress --against`, on real repositories."""

import json
import re
import shlex
import signal

import pytest

from tdarena import api
from tests.command import script, wait_until
from tests.experiments.repository import GOOD, commit, git
from tests.runner.test_cluster import cluster  # noqa: F401

TERMS = "--game tiger-dragon --rule target=1 --seed 1 --jobs 1"
PASSING = script("('pass' if 'pass' in legal else legal[0])")
CRASHING = script("sys.exit(1)")
KEYS = 'run = "python3 -S bot.py"\nbuild = "! grep -q broken bot.py"\n'


@pytest.fixture
def history(arena, monkeypatch):
    """Makes a commit of each source, and gives their hashes."""
    for role in ("AUTHOR", "COMMITTER"):  # so that the hashes are fixed
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-01-01T00:00:00Z")

    def make(*sources, keys=KEYS):
        numbered = (f"{source}# {number}\n" for number, source in enumerate(sources))
        return [commit(arena, {"bot/bot.py": it, "bot/bot.toml": keys}) for it in numbered]

    return make


def printed(text, command):
    return re.search(rf"^ *tdarena ({command} .*)", text, re.MULTILINE)[1]


@pytest.mark.slow
def test_from_a_failed_night_to_the_commit_and_its_position(tdarena, history):
    arena = tdarena.arena
    hashes = history(GOOD, GOOD, GOOD, "# broken\n", GOOD, PASSING, PASSING)
    failed = tdarena(f"regress repo/bot repo/bot@HEAD~6 {TERMS} --elo0 -100 --out night").stdout
    arena.write("repo/bot/bot.py", "Work in progress.\n")
    recorded, log = arena.read("results/history.jsonl"), git(arena.folder / "repo", "reflog")
    found = tdarena(f"{printed(failed, 'bisect')} --seed 1 --jobs 1 --out run").stdout
    again = tdarena(f"{printed(failed, 'bisect')} --out run --format json").stdout
    assert json.loads(again)["commit"] == hashes[5]
    assert git(arena.folder / "repo", "status", "--porcelain", "--ignored") == "M bot/bot.py"
    assert git(arena.folder / "repo", "reflog") == log
    assert arena.read("results/history.jsonl") == recorded
    arena.write("positions/pass.toml", tdarena(printed(found, "position")).stdout)
    tdarena("check repo/bot@HEAD --positions positions --junit junit.xml")
    tdarena.file("junit.xml")
    tdarena("check repo/bot@HEAD~2 --positions positions")
    tdarena("check repo/bot@HEAD~3 --positions positions")
    arena("verify", "run")
    arena("report", "run", "--replays", 1)


@pytest.mark.slow
def test_bisect_with_no_commit_to_name(tdarena, history):
    history(GOOD, GOOD, "# broken\n", PASSING)
    tdarena(f"bisect repo/bot HEAD~3..HEAD {TERMS} --out unbuilt")
    tdarena(f"bisect repo/bot HEAD~3..HEAD~2 {TERMS} --least-loss 100 --out level")
    tdarena(f"bisect repo/bot HEAD~3.. {TERMS} --max-deals 5 --out short")
    tdarena(f"bisect repo/bot HEAD~3..HEAD~2 {TERMS} --out short")


@pytest.mark.slow
def test_bisect_of_a_spread_loss_a_crash_and_repeats(tdarena, history):
    passing = "('pass' if 'pass' in legal and dice.random() < {} else legal[0])"
    history(*(script(passing.format(it)) for it in (0, 0.35, 0.55, 0.75)), CRASHING, CRASHING)
    tdarena(f"bisect repo/bot HEAD~5..HEAD~2 {TERMS} --out spread")
    tdarena(f"bisect repo/bot HEAD~2..HEAD {TERMS} --out crash")
    tdarena("bisect repo/bot HEAD~5..HEAD~3 --game tiger --opening 0 --seed 1 -j 1 --out repeats")


@pytest.mark.slow
def test_regress_offers_a_bisection_only_of_a_loss_in_several_commits(arena, history):
    history(GOOD, GOOD, GOOD, CRASHING)

    def offered(candidate, baseline, more=""):
        words = shlex.split(f"regress {candidate} {baseline} {TERMS} {more}")
        return arena.json(*words, code=1)["bisect"]

    assert offered("repo/bot", "repo/bot@HEAD~2", "--elo0 -5").endswith(" --least-loss 5")
    assert not offered("repo/bot", "repo/bot@HEAD~1")
    assert not offered("repo/bot:depth=1", "repo/bot@HEAD~2")
    assert not offered("repo/bot@HEAD~1", "repo/bot@HEAD~3", "--gain --elo1 300")


def test_bisect_refusals(tdarena, history):
    history(GOOD, "# broken\n", CRASHING, GOOD, keys=f"{KEYS}sources = []\n")
    commit(tdarena.arena, {"README.md": "Nothing about the bot."})
    for span in ("HEAD", "HEAD..HEAD~1", "HEAD~1..HEAD", "v9..HEAD", "HEAD~3..HEAD"):
        tdarena(f"bisect repo/bot {span} {TERMS} --out run")
    tdarena(f"bisect repo/bot HEAD~2..HEAD {TERMS} --max-deals 3 --out run")
    tdarena(f"bisect repo/bot@HEAD HEAD~1..HEAD {TERMS}")


@pytest.mark.slow
def test_bisect_gives_one_answer_at_any_jobs_and_after_a_kill(arena, history):
    hashes = history(GOOD, GOOD, PASSING, PASSING, PASSING)
    words = shlex.split("bisect repo/bot HEAD~4..HEAD --game tiger-dragon --players 3 --seed 1")
    words += ["--rule", "target=1"]
    with arena.start(*words, "--out", "killed", "--jobs", 2) as run:
        wait_until(lambda: arena.stored("killed") > 48)  # past the batch of the two ends
        run.send_signal(signal.SIGKILL)
    wait_until(lambda: not arena.processes())
    killed_at = arena.stored("killed")
    answers = [
        arena.json(*words, "--out", out, "--jobs", jobs) | {"run": ""}
        for out, jobs in (("killed", 3), ("whole", 1))
    ]
    assert killed_at < arena.stored("whole")
    assert answers[0] == answers[1]
    assert answers[0]["commit"] == hashes[2]
    assert arena.matches("killed") == arena.matches("whole")


def test_bisect_against_a_rival_on_a_cluster(arena, history, cluster):  # noqa: F811
    cluster.worker()
    hashes = history(GOOD, GOOD, PASSING, PASSING)
    terms = "--against builtin:random --game tiger-dragon --rule target=1"
    night = shlex.split(f"regress repo/bot repo/bot@HEAD~3 {terms} --elo0 -200 --seed 1 --jobs 1")
    offered = shlex.split(arena.json(*night, code=1)["bisect"])
    assert offered[4:6] == ["--game", "tiger-dragon"]
    far = arena.json(*offered[1:], "--seed", 1, "--out", "far", "--cluster", cluster.address)
    near = api.bisect(
        arena.folder / "repo/bot",
        "HEAD~3..HEAD",
        game="tiger-dragon",
        against=["builtin:random"],
        rules={"target": 1},
        seed=1,
        jobs=1,
        out=arena.folder / "near",
    )
    assert (far["commit"], far["chance"], far["deals"]) == (hashes[2], near.chance, near.deals)
    assert arena.matches("far") == arena.matches("near")
    assert all("random" in it["bots"] for it in arena.matches("far"))


@pytest.mark.slow
def test_regress_against_rivals(tdarena):
    tdarena.arena.write("new.py", PASSING)
    tdarena.arena.write("old.py", GOOD)
    tdarena.arena.write("crash.py", CRASHING)
    test = f"regress new.py old.py {TERMS} --elo0 -200"
    tdarena(f"{test} --against builtin:random --against builtin:greedy --out run")
    met = {frozenset(it["bots"]) for it in tdarena.arena.matches()}
    assert met == {frozenset([a, b]) for a in ("new", "old") for b in ("random", "greedy")}
    at_two_jobs = f"{test} --against builtin:random --against builtin:greedy --jobs 2 --out two"
    for budget, code in (5, 3), (100, 1):
        tdarena.arena(*shlex.split(at_two_jobs), "--max-deals", budget, "--history", "h", code=code)
    assert tdarena.arena.matches("two") == tdarena.arena.matches()
    tdarena(f"{test} --against builtin:random --out run")
    tdarena(f"{test} --against crash.py --out spoilt")
    tdarena("history")
