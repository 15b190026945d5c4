"""The functions that rate, verify and check, against their commands."""

import sqlite3

import pytest

from tdarena import api
from tdarena.store.database import FILE
from tests.command import script


def test_a_results_file_is_rated_as_by_the_command(arena):
    arena.write("races.csv", "lauf,fahrer,punkte\n1,a,3\n1,b,1\n2,a,0\n2,b,2\n3,a,5\n3,b,1\n")
    file, column = arena.folder / "races.csv", {"match": "lauf", "bot": "fahrer", "score": "punkte"}
    words = [f"--column={role}={header}" for role, header in column.items()]
    rated = api.standings(file, column=column, anchor="b=0")
    printed = arena("standings", file, *words, "--anchor", "b=0")
    assert [(row.name, row.wins) for row in rated.bots] == [("a", 2), ("b", 1)]
    assert (f"{rated}\n", f"{rated.reading}\n") == (printed.stdout, printed.stderr)
    for sources, keywords, cure in [
        ([file], {}, "--column"),
        ([file], {"column": ["fahrer"]}, "write ROLE=HEADER"),
        ([file, file], {}, "rated alone"),
        ([[file]], {}, "each apart"),
    ]:
        with pytest.raises(api.InputError, match=cure):
            api.standings(*sources, **keywords)


def test_verify_gives_the_seed_only_once_it_is_public(arena):
    bots = '[bots]\na = "builtin:random"\nb = "builtin:greedy"\n'
    arena.write("pool.toml", f'game = "tiger"\nformat = "league"\ndeals = 1\nseed = 4242\n{bots}')
    words, run = ("run", "pool.toml", "--out", "run", "--jobs", 1), arena.folder / "run"
    arena(*words)
    found = api.verify(run)
    assert (found.verified, found.matches, found.seed) == (True, 2, None)
    assert f"{found}\n" == arena("verify", run).stdout
    arena(*words, "--close")
    assert api.verify(run).seed == 4242
    assert api.standings(run).bots == api.open_run(run).standings()
    with sqlite3.connect(run / FILE) as store:
        store.execute("DELETE FROM matches WHERE rowid = (SELECT max(rowid) FROM matches)")
    store.close()
    found = api.verify(run)
    assert not found.verified
    assert "The run ended with 2 matches, and has 1." in found.discrepancies


def test_check_takes_a_contests_terms_and_prints_nothing(arena, capfd):
    arena.write("contest.toml", 'game = "tiger"\n')
    arena.write("good.py", script())
    arena.write("bad.py", "raise SystemExit(3)")
    contest = arena.folder / "contest.toml"
    good = api.check(arena.folder / "good.py", for_=contest)
    assert good.passed
    assert {row.game for row in good.rows} == {"tiger"}
    bad = api.check(arena.folder / "bad.py", game="tiger")
    assert not bad.passed
    assert "exited with status 3" in next(row.detail for row in bad.rows if row.grade == "FAIL")
    assert capfd.readouterr() == ("", "")
    with pytest.raises(api.InputError, match="names the game"):
        api.check(arena.folder / "good.py", for_=contest, game="tiger")


def test_export_and_replay_give_what_their_commands_print(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    arena.match("builtin:greedy", "builtin:random", "--rule", "target=1")
    run = api.open_run("run")
    for format in ("csv", "jsonl", "steps"):
        assert "".join(api.export(run, format=format)) == arena.export(format=format)
    assert next(api.export(run)) == "match,bot,place,deal,seat,team,score,fault\n"
    for keywords, words in [
        ({}, []),
        ({"seat": 1, "wire": True}, ["--seat", 1, "--wire"]),
        ({"move": 2}, ["--move", 2]),
    ]:
        assert "".join(api.replay(run, 2, **keywords)) == arena("replay", "run", 2, *words).stdout
    with pytest.raises(api.InputError, match='--format = "json" is not one of the choices'):
        api.export(run, format="json")
    with pytest.raises(api.InputError, match="has no match 3"):
        next(api.replay(run, 3))


def test_the_history_has_each_test_and_its_page(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    assert api.history() == {"tests": [], "trends": []}
    verdict = api.regress("builtin:random", "builtin:greedy", game="tiger", max_deals=2, jobs=1)
    history = api.history(html="plot")
    assert history == arena.json("history")
    assert [(test.seed, test.candidate.name) for test in history.tests] == [
        (verdict.seed, "random")
    ]
    assert f"{history}\n" == arena("history").stdout
    assert f"{history.markdown}\n" == arena("history", "--format", "markdown").stdout
    assert history.page.is_file()


def test_new_writes_a_kit_and_prints_nothing(arena, capfd):
    kit = api.new(arena.folder / "mine", lang="c")
    assert sorted(kit.files) == sorted(path.name for path in (arena.folder / "mine").iterdir())
    assert kit.source == arena.folder / "mine" / "bot.c"
    assert kit.next_steps[0] == f"tdarena check {arena.folder / 'mine'}"
    assert capfd.readouterr() == ("", "")


def test_a_field_that_is_absent_is_no_key_and_its_attribute_has_a_default(arena):
    arena.write("duels.csv", "match,bot,place\n1,a,1\n1,b,2\n")
    best = api.standings(arena.folder / "duels.csv").bots[0]
    assert not {"draws", "move_ms"} & best.keys()
    assert (best.draws, best.move_ms) == (0, None)
