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
