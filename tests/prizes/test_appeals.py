import contextlib
import shutil
import signal
import sqlite3

import pytest

from tdarena import api
from tdarena.store.run import Run
from tdarena.store.writer import sole_runner
from tests.command import script, wait_until, zoo
from tests.machine import linux_only, need_sandbox
from tests.prizes.cup import bot, play, store_digest, write_cup


def play_with_ada_down(arena, keys="", **strengths):
    write_cup(arena, keys, **strengths)
    down = arena.write("ada.down", "")
    play(arena)
    down.unlink()


def amend(arena, number, how, **options):
    return arena("amend", "run", number, how, "--reason", "A power cut", **options)


def test_a_replay_needs_only_the_run_and_changes_only_that_match(arena):
    play_with_ada_down(arena, ada=7, bob=5)
    first, second = arena.matches()
    arena.write("ada/bot.py", bot(1))
    arena.write("high.py", "raise SystemExit")
    shutil.rmtree(arena.folder / "bob")
    amend(arena, 1, "--replay")
    again, same = arena.matches()
    assert same == second
    assert (first["places"], again["places"], again["scores"]) == ([2, 1], [1, 2], [7, 5])
    assert again["faults"] == []
    with Run(arena.folder / "run") as run:
        assert [
            it.outcome.faults[0].output for it in run.superseded(run.record(1).outcome.plan)
        ] == ["ada is down"]
    assert "A power cut" in arena("verify", "run").stdout


@pytest.mark.slow
def test_a_void_deal_stays_void_and_other_tables_keep_theirs(arena):
    write_cup(arena, ada=7, bob=5, cy=3)
    play(arena)
    amended = api.amend(arena.folder / "run", 4, void=True, reason="<b>Leaked</b>\n\x1b[2J")
    (listed,) = amended.amendments()
    assert (listed.kind, listed.match, listed.set_aside) == ("void", 4, [3, 4])
    assert listed.reason == "<b>Leaked</b> \\x1b[2J"
    play(arena, "--deals", 2, "--redo", "ada")
    assert [it["match"] for it in arena.matches()] == [1, 2, *range(5, 13)]
    arena("verify", "run")
    arena("report", "run", "--replays", 0)
    assert "&lt;b&gt;Leaked" in arena.read("run/report/index.html")
    assert "set aside by an amendment already" in amend(arena, 3, "--replay", code=2).stderr


@pytest.mark.slow
def test_a_run_whose_only_deal_is_void_keeps_its_seed(arena):
    write_cup(arena, ada=7, bob=5)
    play(arena)
    amend(arena, 1, "--void")
    assert "the seed has changed" in play(arena, "--seed", 5, code=2).stderr
    arena("verify", "run")


@pytest.mark.slow
def test_a_swiss_scores_the_table_anew_and_keeps_its_later_rounds(arena):
    play_with_ada_down(arena, 'format = "swiss"\nrounds = 2', ada=7, bob=5)
    amend(arena, 1, "--replay")
    with Run(arena.folder / "run") as run:
        assert run.is_finished
        assert [it.tables[0].mean_places for it in run.rounds()] == [(1.5, 1.5), (1, 2)]


@pytest.mark.slow
def test_a_league_is_amended_and_plays_on(arena):
    play_with_ada_down(arena, 'format = "league"\ndeals = 2', ada=7, bob=5)
    arena.write("ada/bot.py", bot(1))
    amend(arena, 1, "--replay")
    assert sorted(arena.matches()[0]["scores"]) == [5, 7]
    amend(arena, 3, "--void")
    arena.write("ada/bot.py", bot(7, "ada"))
    play(arena)
    # It lacked a deal to be placed, and got a new one.
    assert [(it["match"], it["deal"]) for it in arena.matches()] == [(1, 1), (2, 1), (5, 3), (6, 3)]
    assert "secret until the league is closed" in arena("verify", "run").stdout


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE amendments SET amendment = replace(amendment, 'power', 'paper')",
        "DELETE FROM amendments",
        "DELETE FROM superseded WHERE number = 2",
        "UPDATE superseded SET packed = x'00'",
    ],
)
def test_verify_notices_an_amendment_that_was_tampered_with(voided, arena, edit):
    shutil.copytree(voided, arena.folder / "run")
    arena("verify", "run")
    with contextlib.closing(sqlite3.connect(arena.folder / "run/run.sqlite")) as store, store:
        store.execute(edit)
    assert "mendment" in arena("verify", "run", code=1).stdout


@pytest.fixture(scope="module")
def voided(tmp_path_factory):
    out = tmp_path_factory.mktemp("voided")
    bots = ["builtin:greedy", "builtin:random"]
    api.match("tiger-dragon", bots, deals=2, rules={"target": 1}, jobs=1, out=out)
    return api.amend(out, 1, void=True, reason="A power cut").folder


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("3 --reason x", "Give either --replay"),
        ("3 --void --replay --reason x", "Give either --replay"),
        ("3 --void", "--reason"),
        ("3 --void --reason=", "Say why with --reason"),
        (f"3 --void --reason {'x' * 1001}", "at most 1,000 characters"),
        (f"{10**30} --void --reason x", "has no match"),
    ],
)
def test_a_refused_amendment_changes_nothing(voided, arena, words, told):
    before = store_digest(arena, voided)
    assert told in arena.refusal("amend", voided, *words.split())
    assert store_digest(arena, voided) == before


def test_a_run_that_is_being_played_is_not_amended(voided):
    with sole_runner(voided), pytest.raises(api.InputError, match="already running"):
        api.amend(voided, 3, void=True, reason="x")


@pytest.mark.slow
def test_a_bot_that_no_longer_starts_is_not_given_a_loss(arena):
    write_cup(arena, ada=7, bob=5)
    arena.write("common/lib.py", "")
    arena.write("ada/bot.py", script(before="open('../common/lib.py')\n"))
    play(arena)
    before = arena.matches()
    (arena.folder / "common/lib.py").unlink()
    assert (
        "Nothing is amended, since ada does not start" in amend(arena, 1, "--replay", code=2).stderr
    )
    assert arena.matches() == before


@pytest.mark.slow
def test_a_replay_has_the_sandbox_that_the_run_had(arena):
    need_sandbox()
    offered, hidden = arena.write("offered/number", "8"), arena.write("hidden/number", "1")
    move = f"open({str(hidden)!r} if os.path.exists({str(hidden)!r}) else {str(offered)!r}).read()"
    arena.write("entries/ada.py", script(move, "import os\n"))
    arena.write("entries/bob.py", script("'5'"))
    write_cup(arena, 'submissions = "entries"\nsandbox.read = ["offered"]')
    play(arena)
    shutil.rmtree(arena.folder / "entries")
    amend(arena, 1, "--replay")
    assert arena.matches()[0]["scores"] == [8, 5]


@pytest.mark.slow
def test_an_interrupted_replay_amends_nothing(arena):
    stalls = "(open('../stalled', 'w'), time.sleep(60)) if os.path.exists('../stall') else '7'"
    write_cup(arena, "limits.move_ms = 60000", ada=7, bob=5)
    arena.write("ada/bot.py", script(stalls, "import os, time\n"))
    play(arena)
    before = arena.matches()
    arena.write("stall", "")
    with arena.start("amend", "run", 1, "--replay", "--reason", "x") as amending:
        wait_until((arena.folder / "stalled").exists)
        amending.send_signal(signal.SIGINT)
        assert "Nothing is amended" in amending.communicate()[1]
    assert (amending.returncode, arena.matches()) == (130, before)
    assert "amendment" not in arena("verify", "run").stdout


@linux_only
def test_a_timeout_tells_sleep_from_thought(arena):
    bots = f"sleeper={zoo('sleeps', 60_000)}", f"thinker={zoo('thinks', 60_000)}"
    arena.match(*bots, "--move-ms", 100)
    with Run(arena.folder / "run") as run:
        faults = {it.plan.bots[f.seat]: f for it in run.faulted_outcomes() for f in it.faults}
    assert faults["sleeper"].spent.sleep_ms > 50 > faults["sleeper"].spent.cpu_ms
    assert faults["thinker"].spent.cpu_ms > 50 > faults["thinker"].spent.sleep_ms
    assert "ms asleep" in arena("replay", "run", 1).stdout
    assert "asleep" not in arena.export()
