"""`new --for`, and `check --for` on what it writes."""

import shutil
import tomllib

import pytest

from tdarena.config.file import read_contest
from tdarena.config.options import TermOptions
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
