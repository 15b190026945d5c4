"""`house`, `apart`, and a final among those who qualified."""

import re
import shutil

import pytest

from tests.prizes.cup import bot, play, write_cup

FINAL = 'game = "high.py:High"\ndeals = 1\nseeding = "run"\nformat = "knockout"\n'


@pytest.mark.slow
def test_a_final_plays_the_versions_that_qualified_and_no_house_bot(arena):
    write_cup(arena, 'house = ["boss"]', boss=9, ada=7, bob=5, cy=3)
    play(arena)
    rows = arena.standings()
    assert [(it["rank"], it["house"]) for it in rows.values()][:2] == [(1, True), (2, False)]
    arena("report", "run", "--replays", 0)
    page = arena.read("run/report/index.html")
    podium = re.search('<ol class="podium">.*?</ol>', page, re.S)[0]
    assert re.findall(r'medal">(\d).*?bots/(\w+)', podium) == [
        *zip("123", ("ada", "bob", "cy"), strict=True)
    ]
    assert "<bdi>ada</bdi> is first" in page

    arena.write("bob/bot.py", bot(8))
    shutil.rmtree(arena.folder / "ada")
    arena.write("final.toml", f"{FINAL}top = 2")
    done = play(arena, file="final.toml", out="final")
    assert "bob has changed since run, so the version that qualified plays" in done.stderr
    assert {
        tuple(sorted(zip(it["bots"], it["scores"], strict=True))) for it in arena.matches("final")
    } == {(("ada", 7), ("bob", 5))}
    assert {name: it["finish"] for name, it in arena.standings("final").items()} == {
        "ada": 1,
        "bob": 2,
    }

    arena.write("again.toml", FINAL.replace("knockout", "swiss") + 'top = 2\nhouse = ["boss"]')
    play(arena, file="again.toml", out="again")
    assert {it for match in arena.matches("again") for it in match["bots"]} == {
        "ada",
        "bob",
        "boss",
    }


@pytest.mark.slow
def test_a_group_added_in_mid_run_meets_no_more_and_its_old_matches_are_told_of(arena):
    write_cup(arena, ada=7, bob=5, cy=3)
    play(arena)
    write_cup(arena, 'deals = 2\napart = [["ada", "bob"]]', ada=7, bob=5, cy=3)
    assert "2 matches seated bots that are now kept apart" in play(arena).stderr
    assert [it["deal"] for it in arena.matches() if set(it["bots"]) == {"ada", "bob"}] == [1, 1]
    assert arena.stored() == 10


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        (
            'house = ["adda"]',
            'cup.toml, line 3: house: "adda" is not one of the bots. Did you mean',
        ),
        ('house = "ada"', "line 3: house"),
        ('apart = ["ada", "bob"]', "line 3: apart"),
        ('apart = [["ada", "ada"]]', "each group needs two names or more"),
        ('apart = [["ada", "rob"]]', 'Did you mean "bob"?'),
        ('apart = [["ada", "bob"]]', "apart leaves ada no table of 2 bots"),
        ("third_place = true", 'third_place is for format = "knockout"'),
        ('format = "knockout"\nhouse = ["ada"]', "Fewer than two entrants other than house bots"),
    ],
)
def test_a_slip_in_these_keys_is_refused_before_any_match(arena, keys, told):
    write_cup(arena, keys, ada=7, bob=5)
    assert told in arena.refusal("run", "cup.toml", "--out", "run")
    assert not (arena.folder / "run").exists()


@pytest.mark.slow
def test_in_a_league_they_hold_for_every_version(arena):
    keys = 'format = "league"\ndeals = 4\npodium = 1\nhouse = ["boss"]\napart = [["ada", "bob"]]'
    write_cup(arena, keys, boss=9, ada=7, bob=5, cy=3)
    play(arena)
    arena.write("ada/bot.py", bot(6))
    play(arena, "--max-matches", 60)
    tables = [{name.partition(".")[0] for name in it["bots"]} for it in arena.matches()]
    assert {"ada", "bob"} not in tables
    assert {name: it["house"] for name, it in arena.standings().items()} == {
        "boss.1": True,
        "ada.1": False,
        "ada.2": False,
        "bob.1": False,
        "cy.1": False,
    }
