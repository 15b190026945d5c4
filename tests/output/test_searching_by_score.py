"""`tune` and `bisect`, where the bot that wins more hands loses chips."""

import json

import pytest

from tests.experiments.gambler import BOT, WAGER, toml, write_gambler
from tests.experiments.repository import commit
from tests.machine import need_openspiel

KUHN, PLUG_IN = "openspiel:kuhn_poker", "wager.py:Wager"
TUNE = "tune gambler --param wild=0.0..1.0 --seed 1 --jobs 1"
BISECT = "bisect repo/bot HEAD~4..HEAD --seed 1 --jobs 1"


@pytest.fixture(params=[pytest.param(KUHN, marks=pytest.mark.slow), PLUG_IN])
def game(request):
    if request.param == KUHN:
        need_openspiel()
    return request.param


@pytest.fixture
def hashes(arena, monkeypatch):
    """Of five commits, the last two of which always bet."""
    for role in ("AUTHOR", "COMMITTER"):  # so that the hashes are fixed
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-01-01T00:00:00Z")
    arena.write("wager.py", WAGER)
    return [
        commit(arena, {"bot/bot.py": f"{BOT}# {number}\n", "bot/bot.toml": toml(wild)})
        for number, wild in enumerate([0, 0, 0, 1, 1])
    ]


def test_tune_writes_a_bot_that_always_bets_only_if_told_to_count_places(arena, game):
    write_gambler(arena, 0.0)
    words = f"{TUNE} --game {game} --max-deals {1000 if game == KUHN else 400} --write".split()
    found = arena.json(*words, "--out", "score")
    assert (found["rate_by"], found["gained"], found["written"]) == ("score", False, None)
    assert found["params"]["wild"] < 0.2
    assert arena.read("gambler/bot.toml") == toml(0.0)
    found = arena.json(*words, "--out", "place", "--rate-by", "place")
    assert (found["rate_by"], found["gained"], "score" in found) == ("place", True, False)
    assert found["params"]["wild"] > 0.8


@pytest.mark.slow
def test_tune_by_score(tdarena):
    write_gambler(tdarena.arena, 1.0)
    command = f"{TUNE} --game {PLUG_IN} --max-deals 1000"
    tdarena(f"{command} --out run")
    found = json.loads(tdarena(f"{command} --out run --format json").stdout)
    true = 2 * (1 - found["params"]["wild"])
    assert found["high"] < 0 < found["score_low"] < true < found["score_high"]
    tdarena("standings run")
    tdarena("standings run --rate-by place")
    tdarena(f"{command} --out run --rate-by place")
    tdarena(f"{command} --out rival --against gambler:wild=0.5 --write")
    tdarena.file("gambler/bot.toml")
    tdarena(f"{command} --max-deals 100 --out again")


def test_a_tuning_resumes_by_its_own_measure_and_is_read_by_either(arena):
    write_gambler(arena, 0.0)
    words = f"{TUNE} --game {PLUG_IN} --max-deals 400 --out run".split()
    assert arena.json(*words, "--rate-by", "place") == arena.json(*words)
    assert arena("standings", "run").stdout.startswith("A gain: ")
    by_score = arena("standings", "run", "--rate-by", "score").stdout.splitlines()[0]
    assert by_score.startswith("No gain: ")
    assert by_score in arena.read(arena("report", "run", "--rate-by", "score").stdout.strip())


def test_bisect_finds_the_commit_that_loses_chips_and_wins_more_hands(arena, game, hashes):
    found = arena.json(*f"{BISECT} --game {game} --least-loss 20".split())
    assert (found["commit"], found["rate_by"]) == (hashes[3], "score")
    step, true = found["step"], -2 / 9 if game == KUHN else -2
    assert step["score_low"] < true < step["score_high"] < 0 < step["low"]


@pytest.mark.slow
def test_bisect_by_score(tdarena, hashes):
    command = f"{BISECT} --game {PLUG_IN}"
    tdarena(f"{command} --max-deals 300 --out short")
    command += " --least-loss 30"
    tdarena(f"{command} --out run")
    tdarena(f"{command} --out run --format json")
    tdarena(f"{command} --out rival --against builtin:random")
    tdarena(f"{command} --out place --rate-by place")
    tdarena(f"{command.replace('..HEAD', '..HEAD~2')} --out level")
