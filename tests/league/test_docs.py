"""docs/reference/league.md, run as it is printed but for its lengths."""

import pytest

from tests.command import script
from tests.machine import need_sandbox
from tests.test_docs import blocks, shell

pytestmark = pytest.mark.slow
PAGE = "docs/reference/league.md"


def test_keep_a_pool_of_versions(arena):
    arena("new", "dev")
    arena.write("pool.toml", blocks(PAGE, "toml")[0].replace("deals = 100", "deals = 5"))
    shell(arena, blocks(PAGE, "sh")[0].replace("400", "40"))
    assert arena.standings("results/pool").keys() == {"dev.1", "dev.2", "greedy.1"}
    assert arena.stored("results/pool") == 60


def test_a_contest_of_three_weeks(arena):
    need_sandbox()
    arena.write("entries/ada.py", script())
    arena.write("entries/bob.py", script("dice.choice(legal)"))
    arena.write("contest.toml", blocks(PAGE, "toml")[1].replace("deals = 100", "deals = 3"))
    _, watching, closing = blocks(PAGE, "sh")
    shell(arena, watching.replace("30240", "0.1"))
    assert "secret until the league is closed" in arena("verify", "results/contest").stdout
    seed = shell(arena, closing.replace("20000", "20")).rpartition("Seed: ")[2].strip()
    assert seed.isdigit()
    assert seed in arena.read("site/index.html")
    assert arena.standings("results/contest").keys() == {"ada", "bob", "random"}
