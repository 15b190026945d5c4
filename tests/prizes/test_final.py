"""What a final takes from the stage that seeds it."""

import json

import pytest

from tdarena.config.file import read_contest, read_tournament
from tdarena.config.options import TermOptions
from tdarena.store.run import Run
from tests.command import script
from tests.machine import need_sandbox
from tests.prizes.cup import GAME, play

pytestmark = pytest.mark.slow

STRENGTHS = {"101": 9, "102": 7, "103": 5, "104": 3}
ROSTER = "id,name\n101,ada\n102,bob\n103,cy\n104,di\n"
STAGE = 'game = "high.py:High"\ndeals = 1\nsubmissions = "in"\nroster = "roster.csv"\n'
FINAL = 'game = "high.py:High"\ndeals = 1\nseeding = "run"\nformat = "knockout"\n'
UNCONFINED = "--isolation", "reuse"


def hand_in(arena, id, number):
    arena.write(f"in/{id}/bot.py", script(f"'{number}'"))


def qualify(arena, keys=""):
    arena.write("high.py", GAME)
    arena.write("roster.csv", ROSTER)
    for id, number in STRENGTHS.items():
        hand_in(arena, id, number)
    arena.write("cup.toml", STAGE + keys)
    play(arena, *UNCONFINED)


def final(arena, keys):
    return read_tournament(arena.write("final.toml", FINAL + keys))


def names(tournament):
    return [entrant.name for entrant in tournament.entrants]


def test_a_final_inherits_the_limits_and_the_sandbox_and_its_dry_run_tries_each_bot(arena):
    need_sandbox()
    arena.write("high.py", GAME)
    table = arena.write("course/table.txt", "7")
    for name in ("ada", "bob"):
        arena.write(f"in/{name}/bot.py", script(f"open({str(table)!r}).read()") + f"# {name}")
    terms = "limits = { move_ms = 3000, bank_ms = 9 }\nadjudicate.draw_after = 50\n"
    terms += 'sandbox = { read = ["course"], build_disk_mb = 77 }\n'
    arena.write("cup.toml", STAGE.replace('roster = "roster.csv"', 'format = "league"') + terms)
    play(arena, "--close")
    later = final(arena, "limits.bank_ms = 0")
    limits, sandbox = later.settings.limits, later.sandbox
    assert (limits.move_ms, limits.bank_ms, later.settings.isolation) == (3000, 0, "sandbox")
    assert (sandbox.read, sandbox.build_disk_mb) == ((str(table.parent),), 77)
    assert later.settings.adjudicate.draw_after == 50
    asked_for, _ = read_contest(arena.folder / "final.toml", TermOptions())
    assert (asked_for.settings.limits, asked_for.sandbox) == (limits, sandbox)
    assert arena("run", "final.toml", "--dry-run").stdout.count("trial: 1 move, no fault") == 2
    assert final(arena, "sandbox.read = []\n[adjudicate]").settings.adjudicate is None
    said = arena("run", "final.toml", "--dry-run").stdout
    assert "ada cannot play: at move 1 of a trial match" in said
    assert "0 bots ready" in said
    table.unlink()
    table.parent.rmdir()
    arena.write("final.toml", FINAL)
    assert "course, which is gone" in arena.refusal("run", "final.toml")


def test_a_finals_roster_holds_and_goes_by_ids(arena):
    qualify(arena)
    arena.write("few.csv", "id,name\n101,bob\n103,cy\n104,di\n999,ada\n")
    later = final(arena, 'roster = "few.csv"\ntop = 2')
    assert names(later) == ["bob", "cy"]
    assert later.entrants[0].submitted_as.endswith("101")
    assert list(later.warnings) == [
        f"bob (of run) placed in {arena.folder}/run, but is not an entrant here, so the next "
        "moves up.",
        f"On the roster, but with no bot in {arena.folder}/run: ada.",
    ]
    arena.write("few.csv", "id\ndi\nbob\n")
    assert names(final(arena, 'roster = "few.csv"')) == ["bob", "di"]
    arena.write("few.csv", "id\nnobody\n")
    assert "no bot in" in arena.refusal("run", "final.toml")


def test_a_final_that_names_the_entries_again_keeps_the_rulings(arena):
    qualify(arena, 'format = "league"')
    hand_in(arena, "102", 8)
    arena.write("in/103/bot.py", "def broken(")
    play(arena, *UNCONFINED)
    arena("contest", "pin", "run", "bob", 1)
    arena("contest", "freeze", "run")
    hand_in(arena, "104", 6)
    hand_in(arena, "105", 6)
    arena.write("roster.csv", f"{ROSTER}105,eve\n")
    play(arena, *UNCONFINED)
    play(arena, *UNCONFINED, "--close")
    arena("contest", "disqualify", "run", "101", "--reason", "Copied")
    seeds = names(final(arena, ""))
    assert sorted(seeds) == ["bob", "cy", "di"]  # in so short a league, the draw decides the order
    assert names(final(arena, 'submissions = "in"\nroster = "roster.csv"')) == seeds
    play(arena, *UNCONFINED, file="final.toml", out="final")
    matches = arena.matches("final")
    said = {pair for it in matches for pair in zip(it["bots"], it["scores"], strict=True)}
    assert said == {("bob", 7), ("cy", 5), ("di", 3)}


def test_a_disqualification_reaches_a_final_that_is_over(arena):
    qualify(arena, "limits.move_ms = 3000")
    arena.write("final.toml", f"{FINAL}top = 3\nlimits.move_ms = 1000")
    play(arena, *UNCONFINED, file="final.toml", out="final")
    before = arena.matches("final")
    arena("contest", "disqualify", "run", "ada", "--reason", "Copied")
    # As a final from before limits were inherited, it keeps those that it began with.
    arena.write("final.toml", f"{FINAL}top = 3")
    done = play(arena, *UNCONFINED, "--format", "json", file="final.toml", out="final")
    standings = json.loads(done.stdout)
    assert standings["disqualified"] == [{"name": "ada", "reason": "Copied"}]
    assert (standings["winner"], arena.matches("final")) == ("bob", before)
    with Run(arena.folder / "final") as run:
        assert run.settings.limits.move_ms == 1000


def test_an_undoing_reaches_a_final_and_changes_nobody_in_its_field(arena):
    def standings():
        done = play(arena, *UNCONFINED, "--format", "json", file="final.toml", out="final")
        return {row["name"] for row in json.loads(done.stdout)["bots"]}, done.stderr

    qualify(arena)
    arena.write("final.toml", FINAL.replace("knockout", "round-robin") + "top = 3")
    arena("contest", "disqualify", "run", "ada", "--reason", "Copied")
    standings()
    before = arena.matches("final")
    arena("contest", "disqualify", "run", "ada", "--undo")
    rated, said = standings()
    assert rated == {"bob", "cy", "di"}
    assert "ada is no longer disqualified, but final has begun without it." in said
    for _ in range(2):
        done = arena("contest", "disqualify", "run", "bob", "--reason", "Copied")
        assert "If a later stage has begun, run its file again" in done.stdout
        assert standings()[0] == {"cy", "di"}
        arena("contest", "disqualify", "run", "bob", "--undo")
        assert standings()[0] == {"bob", "cy", "di"}
    assert arena.matches("final") == before


def test_a_rule_that_goes_back_to_its_default_is_warned_of(arena):
    bots = 'bots = { a = "builtin:random", b = "builtin:random" }'
    arena.write("cup.toml", f'game = "tiger"\ndeals = 1\nrules.arm = 2\n{bots}')
    play(arena)
    later = read_tournament(arena.write("final.toml", 'game = "tiger"\nseeding = "run"'))
    assert later.warnings == (
        "The run that seeds this one had the rules arm=2, and this one has the defaults. Name them "
        "under [rules] to choose.",
    )
