"""`new --for`, and `check --for` on what it writes."""

import io
import json
import re
import shutil
import tomllib
import zipfile

import pytest

from tdarena.config.file import read_contest
from tdarena.config.options import TermOptions
from tdarena.layouts.kits import kit_files
from tdarena.submissions.submission import Submission, take_in
from tdarena.workbench.starter_pack import pack_zip
from tests.command import script
from tests.machine import ROOT, need_sandbox

CUP = """\
game = "{game}"
submissions = "secret_entries"
roster = "secret_roster.csv"
seed = 31337
opening = 2
limits.move_ms = 400
limits.bank_ms = 50
sandbox.build_disk_mb = 77
bots.secret_house = "secret_bots/house"
expect."*".above = "secret_house"
"""


def test_a_pack_asks_what_the_contest_asks_and_holds_nothing_secret(arena):
    cup = arena.write("cup.toml", CUP.format(game="tiger-dragon") + "players = 4\nrules.target = 3")
    arena("new", "pack", "--for", cup)
    theirs, ours = (
        read_contest(it, TermOptions())[0] for it in (arena.folder / "pack/contest.toml", cup)
    )
    for key in ("game", "players", "rules", "limits", "opening", "isolation"):
        assert getattr(theirs.settings, key) == getattr(ours.settings, key)
    assert theirs.sandbox == ours.sandbox
    everything = "".join(path.read_text() for path in (arena.folder / "pack").iterdir())
    assert [it for it in ("secret_", "31337", str(arena.folder)) if it in everything] == []


def test_a_pack_adjudicates_as_the_contest_does(arena):
    rules = "adjudicate = { draw_after = 30, resign = { moves = 2, score = 600 } }"
    cup = arena.write("cup.toml", CUP.format(game="pai-sho") + rules)
    arena("new", "pack", "--for", cup)
    assert tomllib.loads(arena.read("pack/contest.toml"))["adjudicate"] == {
        "draw_after": 30,
        "resign": {"moves": 2, "score": 600},
    }


@pytest.mark.slow
def test_a_pack_brings_a_plugged_in_game_and_holds_a_bot_to_the_contests_limits(arena):
    need_sandbox()
    shutil.copytree(ROOT / "docs/examples", arena.folder / "secret_games")
    arena.write("cup.toml", CUP.format(game="secret_games/pig.py:Pig"))
    arena("new", "pack", "--for", "cup.toml")
    shutil.rmtree(arena.folder / "secret_games")
    assert tomllib.loads(arena.read("pack/contest.toml"))["game"] == "pig.py:Pig"
    assert "\n0 failures" in arena("check", "pack", "--for", "pack/contest.toml").stdout
    arena.write("pack/bot.py", script("(time.sleep(0.7) or legal[0])", "import time\n"))
    assert "400" in arena("check", "pack", "--for", "pack/contest.toml", code=1).stdout


def test_a_pack_has_the_viewer_and_tells_of_the_rules_the_view_and_the_moves(arena):
    pig = (ROOT / "docs/examples/pig.py").read_text()
    arena.write("games/pig.py", pig.replace('name = "pig"', 'name = "pig"\n    viewer = "pig.js"'))
    arena.write("games/pig.js", "tdarena.viewer = {draw: () => tdarena.html('p')};")
    cup = arena.write("cup.toml", CUP.format(game="games/pig.py:Pig"))
    arena("new", "pack", "--for", cup)
    assert arena.read("pack/pig.js") == arena.read("games/pig.js")
    page = arena.read("pack/GAME.md")
    _, act, reply = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
    assert "a 1 loses the turn's points" in page
    assert (sorted(act["view"]), act["legal"]) == (["at_stake", "scores"], ["roll", "hold"])
    assert reply["move"] in act["legal"]
    assert "PigView" in json.loads(arena.read("pack/schema.json"))["$defs"]
    packed = pack_zip(read_contest(cup, TermOptions())[0], "python")
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files == {path.name: path.read_bytes() for path in (arena.folder / "pack").iterdir()}
    # The game's files are not taken for programs that the kit would play in place of.
    entry = Submission("ada", arena.folder / "pack")
    assert take_in(entry, arena.folder / "taken").bot.run == ("python3", "bot.py")


KIT = {f"ada/{name}": path.read_text() for name, path in kit_files("python").items()}
EDITED = {**KIT, "ada/bot.py": KIT["ada/bot.py"].replace("rng.choice", "max")}
GO = kit_files("go")["bot.go"].read_text()


@pytest.mark.parametrize(
    ("kit", "added"),
    [
        (KIT, "main.go"),
        (KIT, "mine/src/Agent.kt"),
        ({name: text.replace("\n", "\r\n") for name, text in KIT.items()}, "agent.py"),
        ({"ada/bot.py": KIT["ada/bot.py"]}, "agent.py"),
        (EDITED, "main.go"),
    ],
)
def test_a_kit_never_plays_in_place_of_a_program_that_was_added_to_it(refusal, kit, added):
    said = refusal({**kit, f"ada/{added}": GO})
    assert re.match(rf"the starter kit's bot.py.* would play, and not {added}\. Remove", said)


@pytest.mark.parametrize(
    "files",
    [
        {**KIT, "ada/test_bot.py": "", "ada/notes.md": ""},
        {**EDITED, "ada/train.py": "input()", "ada/run.sh": "python3 bot.py"},
        {**KIT, "ada/bot.py": "import os; os.system('go run main.go')", "ada/main.go": GO},
        {**KIT, "ada/bot.toml": 'run = "python3 agent.py"', "ada/agent.py": ""},
    ],
)
def test_a_kit_may_have_helpers_and_may_be_told_to_run_another_program(take, files):
    assert take(files).bot.run[0] == "python3"


def test_check_warns_an_author_whose_kit_would_play(arena):
    for name, text in {**KIT, "ada/main.go": GO}.items():
        arena.write(name, text)
    assert (
        "A contest would refuse this folder: the starter kit's bot.py, which is unchanged and "
        "moves at random, would play, and not main.go."
    ) in arena("check", "ada", "--game", "tiger").stderr


def test_a_served_league_with_a_house_bot_still_asks_for_the_sandbox(arena):
    served = 'game = "tiger"\nformat = "league"\nbots.easy = "builtin:random"\n[server]'
    arena("new", "pack", "--for", arena.write("cup.toml", served))
    assert tomllib.loads(arena.read("pack/contest.toml"))["isolation"] == "sandbox-reuse"


def test_a_pack_for_a_final_says_if_it_cannot_know_the_limits(arena):
    final = arena.write("final.toml", 'game = "tiger"\nseeding = "results/league"')
    assert "from league, which is not here" in arena("new", "pack", "--for", final).stderr
