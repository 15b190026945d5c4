"""A league's rules change, and its versions go on."""

import pytest

from tests.command import wait_until
from tests.prizes.cup import GAME

SEASON = "contest", "season", "cup.toml", "--out", "run", "--note"
LOW = GAME.replace("places_by(scores)", "places_by([-score for score in scores])")


def test_the_games_own_code_and_its_seats_change(arena, cup):
    cup.hand_in(ada=1, bob=5, cy=7)
    cup.run()
    cup.hand_in(cy=9)
    cup.run()
    arena("amend", "run", 1, "--void", "--reason", "Leaked")
    before, export, last = cup.standings(), arena.export(), arena.matches()[-1]
    arena.write("high.py", LOW)
    cup.set("players = 3")
    assert "tdarena contest season FILE --out run --note TEXT" in arena.refusal(*cup.words())
    arena(*SEASON, "The lowest wins")
    assert cup.board() == {}
    assert "New version" not in cup.run("--report", "site").stderr
    assert list(cup.board().items()) == [("ada", 1), ("bob", 1), ("cy", 2)]
    first = arena.matches()[0]
    assert (first["match"], first["deal"] > last["deal"]) == (last["match"] + 1, True)
    assert "Season 2 began on " in arena.read("site/index.html")
    assert cup.standings("--season", 1) == before
    assert arena("export", "run", "--format", "jsonl", "--season", 1).stdout == export
    assert arena("replay", "run", 3).stdout.startswith("Match 3 of high")
    assert " in 2 seasons: " in arena("verify", "run").stdout
    arena(*SEASON, "Once more")
    cup.run("--close")
    assert cup.standings("--season", 1) == before
    assert len(cup.board("--season", 2)) == 3
    assert " in 3 seasons: " in arena("verify", "run").stdout


def test_a_season_may_have_another_book(arena, cup):
    cup.hand_in(ada=1, bob=5)
    cup.set('book = "book.jsonl"')
    for season, name in enumerate(("islands", "desert"), 1):
        arena.write("book.jsonl", f'{{"name": "{name}"}}\n')
        if season > 1:
            assert "contest season" in arena.refusal(*cup.words())
            arena(*SEASON, "New maps")
        cup.run()
        assert {match["start"] for match in arena.matches()} == {name}
    arena("verify", "run")


@pytest.mark.slow
def test_a_running_league_takes_new_names_and_names_the_cure_for_new_rules(arena, cup):
    keys = 'roster = "roster.csv"\npodium = 1\n'
    cup.set(keys)
    cup.roster(s1="Owl", s2="Yak")
    cup.hand_in(s1=9, s2=1)
    with cup.watching("--report", "site") as await_text:
        await_text("Site: ")
        cup.roster(s1="Elk", s2="Owl")
        await_text("Renamed: Owl to Elk, Yak to Owl.")
        await_text("Site: ", 2)
        assert "yak" not in cup.texts_in("site").lower()
        cup.set(f"{keys}[limits]\nmove_ms = 3000")
        assert "move_ms was 1000 and is now 3000" in await_text("contest season FILE")
        arena.write("high.py", LOW)
        await_text("the game's file has changed")
        arena(*SEASON, "The lowest wins")
        wait_until(lambda: list(cup.board()) == ["Owl", "Elk"])
    assert list(cup.board("--season", 1)) == ["Elk", "Owl"]
    arena("verify", "run")
