"""How much a call plays, and what it keeps secret."""

import contextlib
import fcntl
import random
import signal
import subprocess
import sys

import pytest

from tdarena import api
from tests.command import wait_until
from tests.league.contests import faulty_after_its_trial, watching

SEED = "987654321987"
THREE = 'greedy = "builtin:greedy"\n'


@pytest.mark.slow
def test_max_matches_are_played_beyond_placing_and_each_deal_at_one_table(arena, pool):
    pool.set(bots=THREE)
    pool.run()
    placed = arena.stored()
    pool.run("--max-matches", 51)
    assert arena.stored() == placed + 50
    tables = {}
    for match in arena.matches():
        tables.setdefault(match["deal"], []).append(match["bots"])
    assert all(first == second[::-1] for first, second in tables.values())


def test_max_minutes_ends_on_whole_deals(arena, pool):
    pool.run("--max-minutes", 0.01)
    assert arena.stored() > 8
    assert arena.standings()["dev.1"]["matches"] == arena.stored()


def test_the_seed_is_hidden_until_the_league_is_closed(arena, pool):
    said = [pool.run("--report", "site"), arena("verify", "run"), arena("replay", "run", 1)]
    assert SEED not in "".join(it.stdout + it.stderr for it in said) + arena.export()
    files = [it for it in (arena.folder / "site").rglob("*") if it.is_file()]
    assert any("matches" in it.parts for it in files)
    assert not any(SEED.encode() in it.read_bytes() for it in files)
    pool.run("--close", "--report", "site")
    assert arena("verify", "run").stdout.endswith(f"Seed: {SEED}\n")
    assert SEED in arena.read("site/index.html")


def test_from_python(arena, pool):
    options = {"out": arena.folder / "run", "jobs": 1, "max_matches": 4}
    played = api.run(arena.folder / "pool.toml", **options)
    assert {(row.entrant, row.version) for row in played.standings()} == {("dev", 1), ("random", 1)}
    assert len(list(played.matches())) == 12


@pytest.mark.slow
def test_a_file_that_is_open_for_writing_is_not_taken(arena, pool):
    if not hasattr(fcntl, "F_SETLEASE"):
        pytest.skip("only Linux tells")
    pool.run()
    with (arena.folder / "dev/bot.py").open("a") as file:
        print("# half", file=file, flush=True)
        assert "bot.py is still being written" in pool.run().stderr
        assert "dev.2" not in pool.board()
    pool.run()
    assert "dev.2" in pool.board()


@pytest.mark.slow
def test_watching_takes_changes_in_and_idles_once_the_podium_is_settled(arena, pool):
    pool.set('versions = "latest"\npodium = 1')
    arena.write("dev/bot.py", faulty_after_its_trial())
    with watching(arena, *pool.words("--watch")) as await_text:
        await_text("Nothing is left to learn")
        settled = arena.stored()
        arena.write("pool.toml", "game = ")
        await_text("No change is taken in until this is mended")
        assert arena.stored() == settled
        pool.set('versions = "latest"\npodium = 1')
        arena.write("dev/bot.py", faulty_after_its_trial("# another\n"))
        await_text("Nothing is left to learn", 2)
        assert pool.board()["dev"] == ("dev", 2)
        arena.write("dev/bot.py", faulty_after_its_trial())
        await_text("Back to: dev.1")


def run_with_kills(arena, words, kills, dice):
    """Kill the call that many times, as it starts and as it plays. Then let it end."""
    for _ in range(kills):
        with arena.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            if dice.random() < 0.3:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(dice.uniform(0.2, 0.9))
            else:
                goal = arena.stored("killed") + dice.randint(1, 12)
                wait_until(lambda goal=goal: arena.stored("killed") >= goal)
            process.kill()
        assert process.returncode == -signal.SIGKILL
        wait_until(lambda: not arena.processes())
    arena.env["PAUSE"] = "0"
    arena(*words)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a killed runner's bots may linger")
def test_the_export_is_the_same_at_any_jobs_and_after_twenty_kills(arena, pool):
    dice = random.Random(1)
    pool.set(bots=THREE)
    for move in ("dice.choice(legal)", "legal[-1]"):
        # Slow only where it is to be killed, so that no call ends first.
        pool.edit(f"(time.sleep(float(os.environ['PAUSE'])) or {move})", "import os, time\n")
        arena.env["PAUSE"] = "0"
        pool.run("--max-matches", 300)
        arena.env["PAUSE"] = "0.003"
        run_with_kills(arena, pool.words("--max-matches", 300, jobs=2, out="killed"), 10, dice)
    assert arena.stored() > 600
    assert arena.export("killed") == arena.export()
