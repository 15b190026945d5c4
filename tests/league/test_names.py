"""Names change, and nothing private follows a name."""

import sqlite3

import pytest

from tdarena.runner import renaming
from tdarena.store import renaming as in_store
from tests.league.contests import says

ROSTER = 'roster = "roster.csv"'


def moodle(arena, student, number, says_number):
    name = f"{student}_{number}_assignsubmission_file"
    return arena.write(f"in/{name}/bot.sh", says(says_number, f"log of number {number}"))


@pytest.fixture
def owl_and_yak(cup):
    cup.set(ROSTER)
    cup.roster(s1="Owl", s2="Yak")
    cup.hand_in(s1=9, s2=1)


def test_each_keeps_its_own_when_a_name_passes_on(arena, cup, owl_and_yak):
    cup.run("--private", "own")
    arena("amend", "run", 1, "--replay", "--reason", "Stalled")
    stored = arena.stored()
    cup.roster(s1="Elk", s2="Owl")
    assert "It would rename Owl to Elk, Yak to Owl." in cup.run("--dry-run").stderr
    assert "New version" not in cup.run("--private", "own").stderr
    assert (list(cup.board().items()), arena.stored()) == ([("Elk", 1), ("Owl", 1)], stored)
    assert "log of s1" in arena.read("own/s1/logs/Elk.1/log.txt")
    assert "log of s1" not in cup.texts_in("own/s2")
    assert "Yak" not in arena("verify", "run").stdout + arena.export()
    bots = "by-name=run::Owl", "by-id=run::s1"
    arena.match(*bots, "--isolation", "reuse", game="high.py:High", out="other")
    assert list(arena.standings("other")) == ["by-id", "by-name"]


@pytest.mark.parametrize("format", ["round-robin", "knockout"])
def test_two_swap_their_names_in_a_tournament(arena, cup, owl_and_yak, format):
    cup.set(ROSTER, format)
    cup.run()
    cup.roster(s1="Yak", s2="Owl")
    cup.run()
    assert (list(cup.board()), arena.stored()) == (["Yak", "Owl"], 4)
    assert cup.standings().get("winner", "Yak") == "Yak"
    assert "log of s1" in arena.read("run/logs/Yak/log.txt")
    arena("verify", "run")


def test_a_newcomer_with_the_name_of_one_who_left_starts_with_nothing(arena, cup, owl_and_yak):
    cup.run()
    cup.roster(s3="Owl", s2="Yak")
    cup.hand_in(s3=5)
    cup.run("--private", "own")
    assert cup.board() == {"Owl": 1, "Yak": 1}
    assert "log of s1" not in cup.texts_in("own/s3")
    assert arena.read("own/s1/README.txt").startswith("Owl (former) in cup")


def test_an_entry_that_is_called_by_a_public_name_does_not_pass_on_with_it(arena, cup):
    cup.set(ROSTER)
    cup.roster(s1="Owl", s2="Yak")
    cup.hand_in(Owl=9, Yak=1)
    cup.run()
    cup.roster(s1="Yak", s2="Owl")
    assert arena.refusal(*cup.words()) == (
        f"Error: {arena.folder}/in/Owl.sh is called by a public name, which has passed from the id "
        "s1 to s2. Call it by its owner's id.\n"
    )


def test_a_roster_that_is_added_takes_the_students_names_off_every_page(arena, cup):
    for number, student in enumerate(("Ada Lovelace", "Grace Hopper", "Alan Turing"), 101):
        moodle(arena, student, number, number - 100)
    cup.run("--report", "site")
    arena("contest", "season", "cup.toml", "--out", "run", "--note", "Again")
    cup.run()
    arena.write("roster.csv", "id,name,real name\nu1,Owl,Ada Lovelace\nu2,Yak,Grace Hopper\n")
    cup.set(ROSTER)
    assert "New version" not in cup.run("--report", "site").stderr
    arena("report", "run", "--season", 1, "--out", "site-1")
    public = (cup.texts_in("site") + cup.texts_in("site-1") + arena.export()).lower()
    assert [name for name in ("lovelace", "hopper", "turing") if name in public] == []
    assert cup.board() == {"Owl": 1, "Yak": 1}
    assert "Owl was disqualified" in cup.rule("disqualify", "u1", "--reason", "Copied").stdout
    arena("verify", "run")


def test_namesakes_in_a_download_are_told_apart_by_their_numbers(arena, cup):
    first = moodle(arena, "Ann Lee", 101, 9)
    moodle(arena, "Bo", 103, 1)
    cup.run()
    moodle(arena, "Ann Lee", 102, 5)
    assert "Renamed: Ann Lee to Ann Lee (101)." in cup.run().stderr
    first.unlink()
    first.parent.rmdir()
    cup.run("--private", "own")
    assert "number 101" in cup.texts_in("own/Ann Lee")
    assert "number 101" not in cup.texts_in("run/logs/Ann Lee.1")
    assert (
        "is the name of one entrant and the id of another"
        in cup.rule("pin", "Ann Lee", 1, code=2).stderr
    )


@pytest.mark.parametrize(("module", "step"), [(in_store, "rename"), (renaming, "_put_logs_back")])
def test_a_rename_that_is_cut_short_loses_no_log(
    arena, cup, owl_and_yak, monkeypatch, module, step
):
    cup.run()
    cup.roster(s1="Yak", s2="Owl")
    real = getattr(module, step)

    def fail(run, *arguments):
        if (run.folder / "renamed-logs").exists():
            raise OSError("No space left on device")
        real(run, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(module, step, fail)
        cup.run(code=4)
    arena("report", "run", "--private", "own")
    assert "log of s1" not in cup.texts_in("own/s2")
    cup.run("--private", "own")
    assert "log of s1" in arena.read("own/s1/logs/Yak.1/log.txt")


def test_a_rename_hides_no_edit_from_verify(arena, cup, owl_and_yak):
    cup.run()
    with sqlite3.connect(cup.folder / "run.sqlite") as store:
        store.execute("UPDATE matches SET efforts = '[[],[]]' WHERE number = 2")
    store.close()
    cup.roster(s1="Elk", s2="Yak")
    cup.run()
    assert arena("verify", "run", code=1).stdout.startswith("Match 2: it has been edited")
