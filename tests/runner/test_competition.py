"""From a folder of submissions to a ranking."""

import csv
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from tests.command import script, wait_until, zoo
from tests.machine import need, need_sandbox

#: Each seat says a number, and the higher the better: the bots' strengths are known exactly.
GAME = """
from tdarena.games import Dice, Game, Result, View, places_by

class Nothing(View):
    pass

class Bid(Game):
    name, view_type, player_counts, has_chance = "bid", Nothing, (2, 3, 4), True
    said = None
    def to_move(self): return [] if self.said else list(range(self.players))
    def legal(self, seat): return [str(number) for number in range(60)]
    def view(self, seat): return Nothing()
    def play(self, moves):
        self.said = [int(moves[s]) + Dice(self.seed, s).below(30) for s in range(self.players)]
    def result(self):
        scores = self.said or [0] * self.players
        return Result(places_by(scores), scores)
"""
BIDDER = """#!/bin/sh
while read -r line; do case $line in *'"id":'*)
  id=${line#*'"id":'}; echo "{\\"id\\":${id%%,*},\\"move\\":\\"SKILL\\"}";; esac; done
"""
AWKWARD = ["=SUM(A1)", "Zoë O'Neil", "<b>bold", "a,b;c", "-rf", "1e5", "日本語", "a|b", "$(true)"]
FORMATS = {
    "round-robin": "tables = 90",
    "gauntlet": 'challengers = ["bot 30"]',
    "swiss": "rounds = 5",
    "knockout": "",
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def sixty(arena):
    """Gives each playing entrant's strength. Four more cannot play, and one crashes at once."""
    arena.write("bid.py", GAME)
    strengths = {}
    for skill in range(55):
        name = AWKWARD[skill // 6] if skill % 6 == 0 and skill < 54 else f"bot {skill}"
        name = "bot 30" if skill == 30 else name
        source = BIDDER.replace("SKILL", str(skill))
        strengths[name] = skill
        if skill % 3 == 0:
            arena.write(f"in/{name}.sh", source)
        elif skill % 3 == 1:
            arena.write(f"in/{name}/bot.sh", source)
        else:
            files = {"work/run": source, "work/.DS_Store": "", "__MACOSX/work/._run": "\0"}
            zipped(arena.folder / f"in/{name}.zip", files)
    arena.write("in/crasher.sh", "echo 'oh no' >&2; exit 1")
    arena.write("in/unbuilt/bot.toml", 'build = "echo missing semicolon; exit 1"\nrun = "./bot"')
    arena.write("in/essay/notes.txt", "I ran out of time.")
    arena.write("in/torn.zip", "PK not a zip")
    zipped(arena.folder / "in/sly.zip", {"../../sly.sh": "true"})
    arena.write("in/README.md", "Hand in here.")
    return strengths


def cup(arena, format="round-robin", more="", name="cup", entrants='submissions = "in"'):
    arena.write(
        f"{name}.toml",
        f'game = "bid.py:Bid"\nplayers = 4\ndeals = 2\nseed = 1\nisolation = "reuse"\n'
        f'format = "{format}"\n{more}\n{entrants}\n',
    )
    return ("run", f"{name}.toml")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.slow
def test_sixty_entrants_finish_in_each_format(arena, format):
    strengths = sixty(arena)
    result = arena.json(*cup(arena, format, FORMATS[format]))
    order = [row["name"] for row in result["bots"]]
    assert sorted(order) == sorted([*strengths, "crasher"])
    assert order[-1] == "crasher"
    assert {row["name"] for row in result["bots"] if row["faults"]} == {"crasher"}
    unplayable = {entry["name"]: entry for entry in result["unplayable"]}
    assert set(unplayable) == {"unbuilt", "essay", "torn", "sly"}
    assert "missing semicolon" in arena.read(unplayable["unbuilt"]["log"])
    assert not list(arena.folder.parent.glob("sly.sh"))
    agreement = np.corrcoef([-strengths[name] for name in order[:-1]], range(55))[0, 1]
    assert agreement > (0.9 if format in ("round-robin", "swiss") else 0.5)
    if format == "knockout":
        assert strengths[result["winner"]] > 50
        shown = arena("standings", "results/cup").stdout
        assert "Round 1" in shown
        assert f"Winner: {result['winner']}" in shown
    arena("verify", "results/cup")


@pytest.mark.slow
def test_an_export_rates_as_its_run_and_holds_no_formula(arena):
    sixty(arena)
    arena(*cup(arena, more="tables = 60"), "--jobs", 1)
    arena.write("out.csv", arena.export("results/cup", "csv"))
    from_run, from_file = arena.standings("results/cup"), arena.standings("out.csv")
    assert "=SUM(A1)" in from_file
    for name, row in from_file.items():
        assert row.items() <= from_run[name].items()
    table = arena("standings", "results/cup", "--format", "csv", "--versus").stdout
    for text, column in ((arena.read("out.csv"), "bot"), (table, "name")):
        assert not any(row[column][0] in "=+-@" for row in csv.DictReader(io.StringIO(text)))
    markdown = arena("standings", "results/cup", "--format", "markdown").stdout
    assert "&lt;b&gt;bold" in markdown
    assert "a\\|b" in markdown
    own = arena.read("results/cup/logs/crasher/faults.txt") + arena.read(
        "results/cup/logs/crasher/log.txt"
    )
    assert "oh no" in own
    assert "bot " not in own.replace("A bot ", "")


def few(arena, skills=(5, 15, 25, 35, 45, 55)):
    arena.write("bid.py", GAME)
    for skill in skills:
        arena.write(f"in/b{skill}.sh", BIDDER.replace("SKILL", str(skill)))


def test_a_final_takes_the_best_of_an_earlier_run(arena):
    few(arena)
    arena(*cup(arena))
    for name, entrants in (("final", 'submissions = "in"'), ("bare", "")):
        final = arena.json(
            *cup(arena, "knockout", 'seeding = "results/cup"\ntop = 4', name, entrants)
        )
        assert {row["name"] for row in final["bots"]} == {"b25", "b35", "b45", "b55"}
        assert final["winner"] == "b55"


@pytest.mark.slow
def test_a_swiss_interrupted_in_a_round_ends_as_an_unbroken_one(arena):
    few(arena, range(0, 54, 6))
    command = (*cup(arena, "swiss", "rounds = 4"), "--deals", 60)
    with arena.start(*command, "--out", "run") as run:
        wait_until(lambda: arena.stored() > 520)
        run.kill()
    assert arena.stored() < 1920
    for out in ("run", "whole"):
        arena(*command, "--out", out)
    assert arena.export() == arena.export("whole")


def test_a_latecomer_cannot_join_a_knockout(arena):
    few(arena)
    arena(*cup(arena, "knockout"))
    few(arena, [59])
    assert "b59 cannot join the knockout" in arena.refusal("run", "cup.toml")


def test_a_damaged_new_upload_stops_the_run_and_costs_no_result(arena):
    few(arena, (5, 15, 25, 55))
    command = cup(arena, "knockout")
    entry = (arena.folder / "in/b55.sh").rename(arena.folder / "b55.sh")
    shutil.copy(entry, arena.folder / "in")
    assert arena.json(*command)["winner"] == "b55"
    (arena.folder / "in/b55.sh").rename(arena.folder / "in/b55.zip")
    for words in (command, (*command, "--dry-run")):
        assert "b55 has played in results/cup, but now cannot" in arena.refusal(*words)
    (arena.folder / "in/b55.zip").unlink()
    assert "b55 has withdrawn" in arena(*command).stderr
    shutil.copy(entry, arena.folder / "in")
    assert arena.json(*command)["winner"] == "b55"


def test_whatever_could_surprise_the_organiser_is_said(arena):
    few(arena, (5, 15, 25, 35))
    command = cup(arena, "swiss", "rounds = 1")
    arena(*command)
    arena.write("in/b5.zip", "")
    few(arena, [45])
    said = arena(*command).stderr
    assert 'b5.zip has the name of b5.sh, so it plays as "b5.zip"' in said
    assert "still in results/cup: b45. Raise rounds." in said
    assert "holds 8 already" in arena(*command, "--dry-run").stdout
    arena.write("in/b35.sh", BIDDER.replace("SKILL", "59"))
    final = cup(arena, "knockout", 'seeding = "results/cup"\ntop = 2', "final")
    assert "b35 has changed since the run that seeded it" in arena(*final).stderr


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("seats", ["players = 5", "rules.partners = true"])
@pytest.mark.slow
def test_each_format_plays_with_partners_and_at_five_seats(arena, format, seats):
    bots = "\n".join(f"b{n} = {json.dumps(zoo('seeded'))}" for n in range(7))
    more = {"round-robin": "tables = 7", "gauntlet": 'challengers = ["b0"]', "swiss": "rounds = 2"}
    top = f'game = "tiger-dragon"\ndeals = 1\nformat = "{format}"\nrules.target = 2\n{seats}'
    arena.write("cup.toml", f"{top}\n{more.get(format, '')}\n[bots]\n{bots}")
    result = arena.json("run", "cup.toml", "--jobs", 1)
    assert [row["faults"] for row in result["bots"]] == [0] * 7
    assert ("winner" in result) == (format == "knockout")


@pytest.mark.slow
def test_a_submission_replaced_during_the_run_plays_on_as_it_was(arena):
    few(arena, (5, 25))
    command = (*cup(arena), "--out", "run", "--deals", 60, "--isolation", "fresh")
    with arena.start(*command) as run:
        wait_until(arena.stored)
        arena.write("in/b5.sh", "exit 1")
        run.communicate()
    assert (run.returncode, arena.faults()) == (0, [])
    assert "--redo b5" in arena.refusal(*command)


def test_a_dry_run_counts_and_warns_but_plays_and_keeps_nothing(arena):
    sixty(arena)
    done = arena(*cup(arena), "--dry-run")
    assert "2,938,320 matches to play" in done.stdout  # 56 choose 4 tables, 2 deals, 4 rotations
    assert "missing semicolon" in done.stdout
    assert "tables = N" in done.stderr
    assert "README.md" in done.stderr
    assert not (arena.folder / "results").exists()


@pytest.mark.slow
def test_submissions_default_to_the_sandbox_and_the_seed_is_committed_to(arena):
    need_sandbox()
    need("cc")
    arena("new", "in/ada", "--lang", "c")
    (arena.folder / "in/ada/bot.toml").unlink()
    arena.write("in/bob.py", script(before="import os; assert os.getcwd() == '/bot'\n"))
    arena.write("cup.toml", 'game = "tiger"\ndeals = 1\nsubmissions = "in"')
    announced = re.search(r"Seed hash: (\w+)", arena("run", "cup.toml", "--out", "run").stderr)[1]
    assert (set(arena.standings()), arena.faults()) == ({"ada", "bob"}, [])
    assert not (arena.folder / "in/ada/bot").exists()
    seed = re.search(r"Seed: (\d+)", arena("verify", "run").stdout)[1]
    assert hashlib.sha256(seed.encode()).hexdigest() == announced


def test_what_reaches_outside_or_is_too_large_is_refused(arena):
    few(arena, (5, 15))
    zipped(arena.folder / "in/absolute.zip", {f"{arena.folder}/planted": "x"})
    zipped(arena.folder / "in/windows.zip", {"..\\planted": "x"})
    with zipfile.ZipFile(
        arena.folder / "in/bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as bomb:
        bomb.writestr("bot.py", b"\0" * (257 << 20))
    arena.write("in/link/bot.py", script())
    os.symlink(arena.folder / "cup.toml", arena.folder / "in/link/bot.toml")
    arena.write("in/greedy/bot.toml", 'run = "true"\n[sandbox]\nread = ["/"]')
    reasons = {it["name"]: it["reason"] for it in arena.json(*cup(arena))["unplayable"]}
    assert "more than 256 MB" in reasons.pop("bomb")
    assert reasons.pop("greedy") == "its bot.toml has a mistake. Its log says which."
    (log,) = arena.folder.rglob("logs/greedy/build.txt")
    assert "belongs in the tournament file" in log.read_text()
    assert set(reasons) == {"absolute", "windows", "link"}
    assert all("reaches outside" in reason for reason in reasons.values())
    assert not (arena.folder / "planted").exists()


def test_no_oddity_of_one_submission_stops_the_others(arena):
    few(arena, (5, 15))
    tomls = {
        "deep": 'run = "true"\n[params]\n' + "a." * 3000 + "a = 1",
        "huge": "a." * 100_000,
        "long": f'run = "./{"x" * 5000}"',
        "slash": 'run = "./bot.toml/"',
        "nul": 'run = "a\\u0000b"',
        "folder": 'run = "./"',
    }
    for name, text in tomls.items():
        arena.write(f"in/{name}/bot.toml", text)
    arena.write("in/wrapped/inner/bot.py", script())
    arena.write("in/wrapped/.big/data", "x")
    os.symlink("../.big", arena.folder / "in/wrapped/inner/again")
    playing = {"b5", "b15"}
    if sys.platform == "linux":  # macOS has no such names
        arena.write("in/caf\udce9/bot.sh", BIDDER.replace("SKILL", "9"))
        playing.add("caf\\udce9")
    result = arena.json(*cup(arena))
    assert {it["name"] for it in result["unplayable"]} == {*tomls, "wrapped"}
    assert {row["name"] for row in result["bots"]} == playing


def test_runs_pool_with_their_deals_and_their_versions_apart(arena):
    few(arena, (20, 25))
    for seed in (1, 2):
        arena(*cup(arena), "--out", f"run{seed}", "--seed", seed, "--deals", 20)
    pooled = arena.json("standings", "run1", "run2")["bots"][0]
    alone = arena.standings("run1")[pooled["name"]]
    assert pooled["matches"] == 2 * alone["matches"]
    assert pooled["high"] - pooled["low"] < alone["high"] - alone["low"]
    assert "named twice" in arena.refusal("standings", "run1", "run1")
    shutil.copy(arena.folder / "in/b25.sh", arena.folder / "in/b20.sh")
    arena(*cup(arena), "--out", "run3")
    assert len(arena.json("standings", "run1", "run3")["bots"]) == 3
    arena.match("builtin:random", "builtin:random")
    assert "one game" in arena.refusal("standings", "run1", "run")


@pytest.mark.parametrize(
    ("expectation", "code"),
    [
        ('b35 = { above = "b5", by = 50, max_faults = 0 }', 0),
        ('b5 = { above = "b35" }', 1),
        ('b35 = { above = "b34" }', 3),
        ("crasher = { max_faults = 2 }", 1),
    ],
)
def test_expectations_gate_the_run(arena, expectation, code):
    few(arena, (5, 34, 35))
    arena.write("in/crasher.sh", "exit 1")
    done = arena(
        *cup(arena, entrants=f'submissions = "in"\n[expect]\n{expectation}'),
        "--deals",
        8,
        code=code,
    )
    assert {0: "PASS", 1: "FAIL", 3: "UNDECIDED"}[code] in done.stdout


@pytest.mark.slow
def test_a_reader_that_leaves_early_is_no_verdict_and_no_traceback(arena):
    few(arena)
    arena(*cup(arena), "--out", "run", "--deals", 10)
    with arena.start("export", "run", "--format", "steps", stdin=subprocess.DEVNULL) as export:
        export.stdout.readline()
        export.stdout.close()
        assert export.stderr.read() == ""
    assert export.returncode == 141
