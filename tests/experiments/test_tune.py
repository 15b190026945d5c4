"""`tune` with real bots."""

import shutil
import tomllib

import pytest

from tdarena import api
from tdarena.config.ranges import read_ranges
from tdarena.versions.params_file import write_params
from tests.command import wait_until
from tests.experiments.archer import GAME, tune, write_archer
from tests.machine import ROOT
from tests.runner.test_cluster import cluster  # noqa: F401
from tests.test_docs import blocks, shell

ANSWER = ("params", "elo", "low", "high", "deals")


def answer(found):
    return [found[key] for key in ANSWER]


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", ["--players 3", "--against builtin:random --against archer:aim=10 --players 4"]
)
def test_it_finds_the_best_value_at_any_table(arena, words):
    write_archer(arena)
    found = arena.json(*tune(*words.split()))
    assert found["params"]["aim"] in (12, 13, 14)
    assert found["low"] > 0
    arena("verify", "run")
    for match in arena.matches():
        for seat, move in match["moves"]:
            if match["bots"][seat] == "archer":
                assert int(move) == match["params"][seat].get("aim", 5)


def test_a_bot_without_live_params_is_tuned_alike(arena):
    write_archer(arena)
    live = arena.json(*tune(deals=12, out="live"))
    write_archer(arena, live=False)
    assert answer(arena.json(*tune(deals=12))) == answer(live)
    assert arena.export() == arena.export("live")


@pytest.mark.slow
def test_the_answer_is_the_same_at_any_jobs_and_after_a_kill(arena):
    write_archer(arena, "os.path.exists('../slow') and time.sleep(0.02)")
    more = ("--param", "idle=0.0..1.0")
    whole = arena.json(*tune(*more, out="whole"))
    arena.write("slow", "")
    for stored in (150, 330):  # in the search, and in the check
        with arena.start(*tune(*more, jobs=3)) as run:
            wait_until(lambda: arena.stored() > stored)  # noqa: B023
            run.kill()
        wait_until(lambda: not arena.processes())
    assert arena.stored() < 400
    assert answer(arena.json(*tune(*more, jobs=2))) == answer(whole)
    assert arena.export() == arena.export("whole")


def test_the_answer_is_the_same_on_a_cluster(arena, cluster):  # noqa: F811
    write_archer(arena)
    cluster.worker()
    local = arena.json(*tune(deals=60, out="local"))
    assert answer(arena.json(*tune("--cluster", cluster.address, deals=60))) == answer(local)
    assert arena.export() == arena.export("local")


def test_a_run_with_no_seed_given_resumes_with_its_own(arena):
    write_archer(arena)
    command = [it for it in tune(deals=12) if it not in ("--seed", "1")]
    assert arena.json(*command) == arena.json(*command)


def test_a_run_that_this_search_would_not_have_played_is_not_reported(arena, monkeypatch):
    write_archer(arena)
    arena(*tune(deals=12))
    monkeypatch.setattr("tdarena.stats.search._FIRST_STEP", 0.05)
    assert "the version that made it" in arena("report", "run", code=2).stderr


def test_a_time_limit_ends_both_rounds_and_the_same_command_then_plays_no_more(arena):
    write_archer(arena)
    command = tune("--max-minutes", 0.01, deals=None)
    found = arena.json(*command)
    assert 5 <= found["checked"] < found["deals"] == arena.stored() / 2
    assert answer(arena.json(*command)) == answer(found)
    assert arena.stored() == 2 * found["deals"]


def test_in_a_game_with_no_chance_repeats_do_not_narrow_the_interval(arena):
    write_archer(arena)
    arena.write("aim.py", GAME.replace("True", "False").replace("self.seed", "1"))
    few, many = (arena.json(*tune("--opening", 0, deals=it, out=it)) for it in (50, 200))
    assert "39 of the check's deals repeat another" in many["remarks"][-1]
    assert (many["low"], many["gained"]) == (few["low"], False)


def test_the_function_takes_a_table_and_writes_a_bot_toml_where_there_is_none(arena, monkeypatch):
    write_archer(arena, toml=None)
    monkeypatch.chdir(arena.folder)
    found = api.tune(
        "archer",
        game="aim.py:Aim",
        param={"aim": (0, 20)},
        max_deals=100,
        seed=1,
        jobs=1,
        write=True,
    )
    assert found.gained
    assert found.warnings[0].startswith("archer sets no param aim, so the search begins at 10")
    written = tomllib.loads(arena.read("archer/bot.toml"))
    assert written == {"run": ["python3", "./bot.py"], "params": found.params}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('run = "x"', 'run = "x"\n\n[params]\na = 2\n'),
        ("params = { a = 1, b = 'c' } # mine\n", "params = { a = 2, b = 'c' } # mine\n"),
        ("params.a = 1 # mine\nrun = 'x'\n", "params.a = 2 # mine\nrun = 'x'\n"),
        ("[params]\r\n# why\r\na = 1  # é\r\n", "[params]\r\n# why\r\na = 2  # é\r\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_writing_keeps_the_rest_of_the_file(tmp_path, before, after, encoding):
    (tmp_path / "real.toml").write_bytes(before.encode(encoding))
    (tmp_path / "bot.toml").symlink_to("real.toml")
    write_params(tmp_path / "bot.toml", {"a": 2})
    assert (tmp_path / "real.toml").read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("word", "ends"),
    [
        ("a=-3..4", "-3 4"),
        ("a = 0 .. 1.0", "0.0 1.0"),
        ("a=1e-3..1", "0.001 1.0"),
        ("a=-.5..+.5", "-0.5 0.5"),
        ("a=0...5", None),
        ("a=0,5..1,5", None),
        ("a=nan..inf", None),
    ],
)
def test_a_range_is_of_floats_if_it_is_written_so(word, ends):
    if ends is None:
        with pytest.raises(api.InputError, match="write NAME=LOW"):
            read_ranges(word, {})
    else:
        (found,) = read_ranges(word, {})
        assert f"{found.low} {found.high}" == ends


@pytest.mark.slow
def test_the_manuals_example_gains_and_regress_confirms_it(arena):
    shutil.copytree(ROOT / "docs/examples", arena.folder / "docs/examples")
    shown = shell(arena, blocks("docs/reference/tuning.md", "sh")[0])
    assert shown.startswith("A gain: ")
    assert "\nPASS: " in shown
