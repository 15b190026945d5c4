"""The guides that use a league, run as they are printed but for their lengths."""

import pytest

from tests.command import script
from tests.machine import need_sandbox
from tests.test_docs import blocks, shell

pytestmark = pytest.mark.slow
POOL, CONTEST = "docs/guides/pool.md", "docs/guides/long-contest.md"


def test_keep_a_pool_of_versions(arena):
    arena("new", "dev")
    arena.write("pool.toml", blocks(POOL, "toml")[0].replace("deals = 100", "deals = 5"))
    shell(arena, "".join(blocks(POOL, "sh")).replace("400", "40"))
    assert arena.standings("results/pool").keys() == {"dev.1", "dev.2", "greedy.1"}
    assert arena.stored("results/pool") == 60


def test_a_contest_of_three_weeks(arena):
    need_sandbox()
    arena.write("entries/ada.py", script())
    arena.write("entries/bob.py", script("dice.choice(legal)"))
    arena.write("contest.toml", blocks(CONTEST, "toml")[0].replace("deals = 100", "deals = 3"))
    watching, closing = blocks(CONTEST, "sh")
    shell(arena, watching.replace("30240", "0.1"))
    assert "secret until the league is closed" in arena("verify", "results/contest").stdout
    seed = shell(arena, closing.replace("20000", "20")).rpartition("Seed: ")[2].strip()
    assert seed.isdigit()
    assert seed in arena.read("site/index.html")
    assert arena.standings("results/contest").keys() == {"ada", "bob", "random"}
