"""Rulings, and appeals while the league is running."""

import contextlib
import sqlite3

import pytest

from tdarena import api
from tdarena.store.contest_writer import NameTaken, writing_record
from tests.command import wait_until
from tests.league.contests import in_seconds


def test_undoing_an_extension_holds_again_what_it_admitted(arena, cup):
    cup.hand_in(ada=1, bob=2)
    cup.run()
    cup.rule("freeze")
    cup.rule("extend", "ada", "--until", in_seconds(3600))
    cup.hand_in(ada=9, bob=8)
    cup.run()
    assert (cup.board(), cup.held()) == ({"ada": 2, "bob": 1}, ["bob"])
    cup.rule("extend", "ada", "--undo")
    assert (list(cup.board().items()), cup.held()) == ([("bob", 1), ("ada", 1)], ["ada", "bob"])
    assert [row["matches"] for row in cup.standings()["bots"]] == [4, 4]
    api.freeze(cup.folder, undo=True)
    cup.run()
    assert (cup.board(), cup.held()) == ({"ada": 2, "bob": 2}, [])


def test_an_extension_that_would_give_no_more_time_is_refused(arena, cup):
    cup.set("deadline = 2999-01-15T12:00:00Z")
    cup.hand_in(ada=1, bob=2)
    cup.run()
    until = "--until", "2998-01-17T12:00:00Z"
    assert (
        "Everyone has until 2999-01-15 12:00:00 UTC, so 2998-01-17 12:00:00 UTC is no extension."
        in arena.refusal("contest", "extend", "run", "ada", *until)
    )
    cup.rule("freeze")
    cup.rule("extend", "ada", *until)


def test_a_late_hand_in_that_cannot_be_read_is_held_and_refused_once_admitted(arena, cup):
    cup.hand_in(ada=1, bob=2)
    cup.run()
    cup.rule("freeze")
    arena.write("in/cy.zip", "no zip")
    assert "Hand it in again" not in cup.run().stdout
    assert cup.held() == ["cy"]
    cup.rule("extend", "cy", "--until", in_seconds(3600))
    done = cup.run()
    assert "cannot play: the zip is damaged (File is not a zip file). Hand it in" in done.stderr
    assert "is not rated: the zip is damaged (…). Hand it in again." in done.stdout
    assert cup.held() == []


def test_a_pin_holds_until_the_next_hand_in_that_is_accepted(arena, cup):
    for number in (9, 1):
        cup.hand_in(ada=number, bob=5)
        cup.run()
    assert api.pin(cup.folder, "ada", 1).version == 1
    cup.run()
    cup.hand_in(ada="rubbish")
    cup.run()
    assert cup.board()["ada"] == 1
    assert "ada.2" not in arena("matches", "run", "--bot", "ada").stdout
    cup.hand_in(ada=7)
    cup.run()
    assert cup.board()["ada"] == 4


def test_the_rivals_of_a_disqualified_entrant_are_placed_without_it(arena, cup):
    cup.set('[expect]\n"*" = { name = "clean", max_faults = 0 }')
    cup.hand_in(ada=1, bob=2, cy=9)
    cup.run()
    assert "grades.csv is from before" in cup.rule("disqualify", "cy", "--reason", "Copied").stderr
    played = arena("matches", "run", "--bot", "cy").stdout
    assert "Not placed" not in cup.run(code=1).stderr
    assert arena("matches", "run", "--bot", "cy").stdout == played
    assert "cy,cy,disqualified," in arena.read("run/grades.csv")
    assert cup.standings()["disqualified"] == [{"name": "cy", "reason": "Copied"}]
    cup.rule("disqualify", "cy", "--undo")
    assert set(cup.board()) == {"cy", "bob", "ada"}


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_a_winner_is_disqualified_after_the_end_and_nothing_is_played_again(arena, cup, format):
    cup.set('roster = "roster.csv"\n' + "rounds = 3" * (format == "swiss"), format)
    cup.roster(s1="ada", s2="bob", s3="cy", s4="di")
    cup.hand_in(s1=9, s2=8, s3=2, s4=1)
    cup.run()
    before, export = cup.standings(), arena.export()
    cup.rule("disqualify", "s1", "--reason", "Copied")
    cup.run()
    after = cup.standings()
    assert (after["bots"][0]["name"], "ada" in cup.board(), arena.export()) == (
        "bob",
        False,
        export,
    )
    assert after.get("winner") == ("bob" if format == "knockout" else None)
    arena("report", "run", "--out", "site", "--replays", 1)
    assert "ada was disqualified. Reason: Copied." in arena.read("site/index.html")
    cup.rule("disqualify", "ada", "--undo")
    assert cup.standings()["bots"] == before["bots"]


def test_nobody_joins_under_a_name_that_reads_as_anothers_version(cup):
    cup.hand_in(ada=1, bob=2)
    cup.run()
    with writing_record(cup.folder) as record:
        record.enrol("Bot 2.0")
        for name in ("ada.1", "Bot 2"):
            with pytest.raises(NameTaken, match="a dot and a number mean a version"):
                record.enrol(name)


def test_a_bracket_says_that_an_entrant_was_disqualified_before_its_table_was_over(arena, cup):
    cup.set(format="knockout")
    cup.hand_in(ada=9, bob=8, cy=2, di=1)
    cup.run()
    with contextlib.closing(sqlite3.connect(cup.folder / "run.sqlite")) as store, store:
        store.execute("DELETE FROM matches WHERE rowid = (SELECT max(rowid) FROM matches)")
        store.execute("UPDATE facts SET value = '{}' WHERE name = 'progress'")
    cup.rule("disqualify", "ada", "--reason", "Copied")
    said = cup.run().stdout
    assert "(ada was disqualified)" in said
    assert "Winner: bob" in said


@pytest.mark.slow
def test_rulings_and_appeals_work_while_the_league_is_running(arena, cup):
    cup.hand_in(ada=9, bob=5, cy=1)
    cup.set("podium = 1")
    with cup.watching("--report", "site", "--private", "own") as await_text:
        await_text("Private folders")
        wait_until(lambda: arena.stored() > 20)
        arena("amend", "run", 1, "--void", "--reason", "Leaked")
        arena("amend", "run", 3, "--replay", "--reason", "Stalled")
        cup.rule("disqualify", "cy", "--reason", "Copied")
        cup.rule("freeze")
        cup.hand_in(bob=6)
        wait_until(lambda: "Held, and not played." in arena.read("own/bob/hand-ins.txt"))
        cup.rule("extend", "bob", "--until", in_seconds(3600))
        await_text("New version: bob.2")
        wait_until(lambda: "bob was given until" in arena.read("site/index.html"))
        wait_until(lambda: cup.board() == {"ada": 1, "bob": 2})
    assert "2 amendments:" in arena("verify", "run").stdout
    assert not any({"bob.2", "cy.1"} == set(match["bots"]) for match in arena.matches())
