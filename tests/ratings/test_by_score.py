"""Games that are played for score, from the command."""

import csv
import io
import json
import sqlite3
import sys
from statistics import fmean

import pytest

from tests.machine import need_openspiel
from tests.ratings.kuhn import PLUG_IN, cup, write_files


@pytest.fixture(autouse=True)
def _files(arena):
    write_files(arena)


def run(arena, text, *words, code=0):
    arena.write("cup.toml", text)
    return arena("run", "cup.toml", "--out", "run", "--jobs", 1, *words, code=code)


def order(arena, *words):
    return [row["name"] for row in arena.json("standings", *words)["bots"]]


def as_an_earlier_release_stored_it(arena):
    with sqlite3.connect(arena.folder / "run" / "run.sqlite") as store:
        edit = "json_remove(value, '$.rate_by', '$.worst_score')"
        store.execute(f"UPDATE facts SET value = {edit} WHERE name = 'settings'")
    store.close()


@pytest.mark.parametrize(
    "game", ["openspiel:kuhn_poker", "kuhn.py:Kuhn", f"referee:{sys.executable} referee.py"]
)
def test_the_equilibrium_ranks_above_a_bot_that_always_bets(arena, game):
    if game.startswith("openspiel"):
        need_openspiel()
    arena.match("bets.py", "nash.py", game=game, deals=600)
    standings = arena.json("standings", "run")
    nash, bets = standings["bots"]
    assert (standings["rate_by"], nash["name"], nash["rank"]) == ("score", "nash", 1)
    assert 0 < nash["score_low"] < 1 / 9 < nash["score_high"]
    assert nash["ahead"] > 0.99
    assert nash["elo"] < bets["elo"]
    chips = [it["scores"][it["bots"].index("nash")] for it in arena.matches()]
    assert nash["score"] == pytest.approx(fmean(chips))
    by_place = arena.json("standings", "run", "--rate-by", "place")
    assert (by_place["rate_by"], by_place["bots"][0]["name"]) == ("place", "bets")
    assert "score" not in by_place["bots"][0]


def test_a_run_of_poker_from_before_measures_is_rated_by_score_and_resumes_by_place(arena):
    need_openspiel()
    text = cup("bets", "nash", game="openspiel:kuhn_poker", keys='format = "knockout"')
    run(arena, text, "--rate-by", "place")
    assert order(arena, "run") == ["bets", "nash"]
    as_an_earlier_release_stored_it(arena)
    assert order(arena, "run") == ["nash", "bets"]
    assert "Winner: bets" in run(arena, text).stdout
    refusal = arena.refusal("run", "cup.toml", "--out", "run", "--rate-by", "score")
    assert 'rate_by was "place" and is now "score"' in refusal


def test_an_old_run_of_a_game_that_no_longer_loads_goes_by_what_its_scores_show(arena):
    arena.match("bets.py", "nash.py", game="kuhn.py:Kuhn", deals=200)
    as_an_earlier_release_stored_it(arena)
    assert order(arena, "run") == ["bets", "nash"]
    with sqlite3.connect(arena.folder / "run" / "run.sqlite") as store:
        edit = "json_set(value, '$.game', 'openspiel:gone')"
        store.execute(f"UPDATE facts SET value = {edit} WHERE name = 'settings'")
    store.close()
    assert order(arena, "run") == ["nash", "bets"]


def test_a_round_robin_may_change_its_measure_and_keeps_the_last(arena):
    run(arena, cup("bets", "nash", keys='rate_by = "place"'))
    assert order(arena, "run") == ["bets", "nash"]
    run(arena, cup("bets", "nash"))
    assert order(arena, "run") == ["bets", "nash"]
    arena("report", "run", "--replays", 0)
    assert "rate_by = " in arena.read("run/report/index.html")
    run(arena, cup("bets", "nash"), "--rate-by", "score")
    assert order(arena, "run") == ["nash", "bets"]


def test_a_crash_gets_the_worst_score_and_the_record_keeps_what_stood(arena):
    arena.match("cheats.py", "folds.py", game="kuhn.py:Kuhn", deals=3)
    assert {name: row["score"] for name, row in arena.standings().items()} == {
        "folds": 2,
        "cheats": -2,
    }
    assert {tuple(match["scores"]) for match in arena.matches()} == {(0, 0)}


def test_with_no_worst_score_a_crash_gets_the_lowest_seen_and_loses_a_tie(arena):
    arena.write("kuhn.py", PLUG_IN.replace("return -2", "return None"))
    done = run(arena, cup("cheats", "folds", deals=2, keys='format = "knockout"'))
    assert "Winner: folds" in done.stdout
    assert "is given the lowest in the results, which is 0." in done.stderr
    assert order(arena, "run") == ["folds", "cheats"]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (('True, "score"', 'True, "chips"'), 'must be "place" or "score"'),
        (("return -2", 'return float("nan")'), "worst_score() must give a finite number"),
    ],
)
def test_a_game_that_declares_nonsense_is_refused(arena, edit, said):
    arena.write("kuhn.py", PLUG_IN.replace(*edit))
    done = arena.match("bets.py", "nash.py", game="kuhn.py:Kuhn", code=None)
    assert done.returncode
    assert said in done.stderr


def test_a_knockout_goes_by_mean_score(arena):
    done = run(arena, cup("bets", "nash", keys='format = "knockout"'))
    assert "Bracket, with each bot's mean score" in done.stdout
    assert "Winner: nash" in done.stdout


def test_thresholds_are_in_elo_or_in_the_games_units_and_a_bare_one_goes_by_the_run(arena):
    expect = """[expect]
    nash = [{above = "bets"}, {above = "bets", by = 0}, {above = "bets", by_score = 0.9}]
    """
    lines = run(arena, cup("bets", "nash", deals=600, tables=expect), code=1).stdout.splitlines()
    assert [line.partition(", and is")[0] for line in lines[-3:]] == [
        "PASS: nash should be above bets by score",
        "FAIL: nash should be above bets by place",
        "FAIL: nash should be at least 0.9 a match above bets",
    ]


def test_by_score_may_be_asked_of_a_run_by_place(arena):
    expect = '[expect]\nnash = {above = "bets", by_score = 0.01}'
    done = run(arena, cup("bets", "nash", deals=600, tables=expect), "--rate-by", "place")
    assert "PASS: nash should be at least 0.01 a match above bets" in done.stdout


def test_grades_seeds_private_folders_and_the_site_go_by_score(arena):
    expect = '[expect]\n"*" = {above = "folds"}'
    run(arena, cup("bets", "folds", "nash", tables=expect))
    rows = arena.standings()
    grades = {it["name"]: it for it in csv.DictReader(io.StringIO(arena.read("run/grades.csv")))}
    assert float(grades["nash"]["score"]) == rows["nash"]["score"]
    arena("report", "run", "--private", "own", "--out", "site", "--replays", 4)
    assert f"with a mean score of {rows['nash']['score']:.3f} (" in arena.read(
        "own/nash/README.txt"
    )
    assert ">Score</th>" in arena.read("site/index.html")
    assert "Elo" not in arena.read("site/index.html") + arena.read("site/bots/nash.html")
    arena("report", "run", "--out", "site", "--replays", 0, "--rate-by", "place")
    assert ">Elo</th>" in arena.read("site/index.html")


def test_a_final_is_seeded_by_score(arena):
    run(arena, cup("bets", "nash"))
    arena.write("final.toml", 'game = "kuhn.py:Kuhn"\nseeding = "run"\ndeals = 1')
    arena("run", "final.toml", "--out", "final")
    with sqlite3.connect(arena.folder / "final" / "run.sqlite") as store:
        (bots,) = store.execute("SELECT value FROM facts WHERE name = 'bots'").fetchone()
    store.close()
    assert [bot["name"] for bot in json.loads(bots)] == ["nash", "bets"]


def test_a_league_by_score_is_played_resumed_and_published(arena):
    text = cup("bets", "folds", "nash", deals=20, keys='format = "league"')
    run(arena, text, "--max-matches", 200)
    run(arena, text, "--max-matches", 200, "--report", "site")
    assert order(arena, "run")[-1] == "folds.1"
    pages = [arena.folder / "site/index.html", *arena.folder.glob("site/bots/*.html")]
    assert ["Elo" in page.read_text() for page in pages] == [False] * 4


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_is_rated_by_score_as_its_run_is(arena, format):
    run(arena, cup("bets", "folds", "nash", deals=20))
    arena.write(file := f"results.{format}", arena.export(format=format))
    figures = ("name", "score", "score_low", "score_high")
    of_run, of_file = (
        [[row[it] for it in figures] for row in arena.json("standings", *words)["bots"]]
        for words in (["run"], [file, "--rate-by", "score"])
    )
    assert of_file == of_run


@pytest.mark.parametrize(
    "text",
    [
        "home,away,home_score,away_score\na,b,1,0\nb,a,9,0\na,b,2,0\n",
        "home,away,result\na,b,1-0\nb,a,9-0\na,b,2-0\n",
        "match,bot,points\n1,a,1\n1,b,0\n2,a,0\n2,b,9\n3,a,2\n3,b,0\n",
    ],
)
def test_a_file_with_scores_is_rated_by_them_when_asked(arena, text):
    arena.write("games.csv", text)
    assert order(arena, "games.csv") == ["a", "b"]
    rows = arena.json("standings", "games.csv", "--rate-by", "score")["bots"]
    assert [(row["name"], row["score"]) for row in rows] == [("b", 3), ("a", 1)]


def test_what_cannot_be_rated_by_score_is_refused_with_the_cure(arena):
    arena.write("games.csv", "winner,loser\na,b\n")
    assert "match 1 has none" in arena.refusal("standings", "games.csv", "--rate-by", "score")
    arena.match("bets.py", "nash.py", game="kuhn.py:Kuhn")
    assert "add --rate-by place" in arena.refusal("standings", "run", "--anchor", "bets=0")
    arena.match("bets.py", "nash.py", "--rate-by", "place", game="kuhn.py:Kuhn", out="other")
    assert "Choose one with --rate-by" in arena.refusal("standings", "run", "other")
    assert len(order(arena, "run", "other", "--rate-by", "score")) == 2
