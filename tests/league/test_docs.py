"""The guides that use a league, run as they are printed but for their lengths."""

import re
import shlex
import shutil

import pytest

from tests.command import script, wait_until
from tests.league.contests import in_seconds, watching
from tests.machine import need_sandbox
from tests.test_docs import blocks, shell

pytestmark = pytest.mark.slow
POOL, CONTEST = "docs/guides/pool.md", "docs/guides/long-contest.md"
WHEN = r"2027-\S+\+01:00"


def test_keep_a_pool_of_versions(arena):
    arena("new", "dev")
    arena.write("pool.toml", blocks(POOL, "toml")[0].replace("deals = 100", "deals = 5"))
    shell(arena, "".join(blocks(POOL, "sh")).replace("400", "40"))
    assert arena.standings("results/pool").keys() == {"dev.1", "dev.2", "greedy.1"}
    assert arena.stored("results/pool") == 60


def test_a_contest_of_three_weeks(arena):
    need_sandbox()
    contest, limits, final = (
        re.sub(r"deals = \d+", "deals = 2", it) for it in blocks(CONTEST, "toml")
    )
    watch, season, extend, close, copies, appeal, check = blocks(CONTEST, "sh")
    # Short matches, and bots that mostly sleep, since the league plays for as long as it watches.
    contest, final = (f"{text}[rules]\ntarget = 1\n" for text in (contest, final))
    (roster,) = blocks(CONTEST, "csv")
    arena.write("contest.toml", re.sub(WHEN, in_seconds(3600), contest))
    arena.write("roster.csv", roster)
    for id, move in ("s1001", "legal[0]"), ("s1002", "legal[-1]"), ("s1003", "legal[0] "):
        arena.write(
            f"entries/{id}/bot.py", script(f"(time.sleep(0.01) or {move})", "import time\n")
        )

    def board(run="results/contest"):
        return {name: row.get("version") for name, row in arena.standings(run).items()}

    def await_feedback(id, text):
        path = arena.folder / "feedback" / id / "hand-ins.txt"
        wait_until(lambda: path.exists() and text in path.read_text())

    words = shlex.split(re.sub(WHEN, in_seconds(3600), watch))[1:]
    with watching(arena, *words, "--jobs", 1) as await_text:
        await_text("Private folders: feedback")
        arena.write("entries/s1001/bot.py", "def broken(\n")
        arena.write("entries/s1002/bot.py", script("__import__('plan').choose(legal)"))
        await_feedback("s1001", "SyntaxError")
        await_feedback("s1002", "No module named 'plan'")
        arena.write(
            "entries/s1002/plan.py",
            "import time\nchoose = lambda it: time.sleep(0.01) or min(it)\n",
        )
        await_text("New version: Yak.3")
        arena.write("roster.csv", roster.replace("Yak", "Ibis"))
        await_text("Renamed: Yak to Ibis.")
        arena.write("contest.toml", f"{re.sub(WHEN, in_seconds(0), contest)}\n{limits}")
        assert "Ibis" in shell(arena, season)
        await_text("Private folders: feedback", 3)
        arena.write("entries/s1004.py", script("dice.choice(legal)"))
        await_feedback("s1004", "Held, and not played.")
        assert "Fox" not in board()
        shell(arena, re.sub(WHEN, in_seconds(3600), extend))
        await_text("New version: Fox.1")
    assert not list(arena.folder.glob("site/results.zip"))
    shell(arena, close.replace("20000", "20"))
    assert board() == {"Owl": 1, "Ibis": 3, "Elk": 1, "Fox": 1, "random": 1}
    assert arena.faults("results/contest") == []
    shell(
        arena, copies.replace("similar results/contest", "similar results/contest --positions 30")
    )
    arena.write("final.toml", final)
    assert "Match 1 was played again" in shell(arena, appeal)
    assert board("results/final").keys() == {"Owl", "Ibis", "Fox"}
    page = arena.read("site/index.html")
    for told in ("Two seconds for each move", "Fox was given until", "Elk was disqualified"):
        assert told in page
    assert "Yak" not in page
    shutil.rmtree(arena.folder / "results")
    checked = shell(arena, check)
    assert (checked.count("Verified"), " in 2 seasons" in checked) == (2, True)
    assert "Elk was disqualified" in checked
