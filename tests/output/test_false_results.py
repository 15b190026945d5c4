"""Runs whose plain figures would mislead, and what is said of them."""

import pytest

from tdarena.report.site.recipe import recipe
from tdarena.store.run import Run
from tests.command import script
from tests.machine import ROOT

PLAY = "--seed 1 --jobs 1 --out run"
ABSENT = "raise SystemExit(1)\n"


def test_repeated_deals_give_no_verdict(tdarena):
    tdarena.arena.write("first.py", script())
    tdarena.arena.write("quitter.py", script("'resign'"))
    tdarena(f"regress first.py quitter.py --game pai-sho --gain --opening 0 {PLAY}")


def test_two_bots_that_never_start(tdarena):
    tdarena.arena.write("a.py", ABSENT)
    tdarena.arena.write("b.py", f"{ABSENT}# Another.\n")
    cup = (
        'game = "tiger"\ndeals = 3\n[expect]\na = { above = "b" }\n[bots]\na = "a.py"\nb = "b.py"\n'
    )
    tdarena.arena.write("cup.toml", cup)
    tdarena(f"run cup.toml {PLAY}")
    tdarena("report run")
    tdarena.arena.write("cup.toml", f'{cup}c = "builtin:random"\n')
    tdarena(f"run cup.toml {PLAY} --format csv")


def test_one_bot_against_itself(tdarena):
    tdarena(f"match tiger-dragon builtin:random builtin:random --deals 20 {PLAY}")


def test_expect_of_a_bot_that_crashes(tdarena):
    tdarena.arena.write("mine.py", script("exit(1)"))
    tdarena.arena.write("weak.py", script())
    cup = """
        game = "tiger"
        deals = 3
        bots = { mine = "mine.py", weak = "weak.py" }
        expect = { mine = { above = "weak" }, weak = { above = "mine", by = 50 } }
    """
    tdarena.arena.write("cup.toml", cup)
    tdarena(f"run cup.toml {PLAY}")


def write_pig(arena, die):
    """Pig, whose dice are seeded by the expression `die`."""
    source = (ROOT / "docs/examples/pig.py").read_text()
    assert 'Dice(seed, "seat"' in source
    source = source.replace('Dice(seed, "seat"', f'Dice({die}, "seat"')
    arena.write("pig.py", f"import os\nimport sys\n{source}")


def test_a_run_names_a_game_that_is_not_deterministic(tdarena):
    # The workers' dice differ from the runner's, in a way that is the same each time.
    write_pig(tdarena.arena, "seed + ('tdarena.replays.determinism' in sys.modules)")
    tdarena(f"match pig.py:Pig builtin:random builtin:random {PLAY}")
    tdarena("regress builtin:random builtin:random --game pig.py:Pig --seed 1 -j 1 --out test")
    tdarena("history")


def test_a_replay_names_a_game_that_is_not_deterministic(tdarena):
    write_pig(tdarena.arena, "seed + os.path.exists('later')")
    tdarena.arena.write("first.py", script())
    tdarena.arena.match("builtin:random", "first.py", game="pig.py:Pig")
    tdarena.arena.write("later", "")
    for command in ("verify run", "report run"):
        told = tdarena(command).stderr
    for command in (("replay", "run", 1), ("export", "run", "--format", "steps")):
        assert tdarena.arena(*command, code=4).stderr == told


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("--gain", "--gain"),
        ("--elo0 -35.5 --beta 0.1 --max-faults 2", "--elo0 -35.5 --beta 0.1 --max-faults 2"),
        ("--gain --elo1 20", "--elo0 0 --elo1 20"),
    ],
)
def test_the_recipe_asks_the_runs_question(arena, asked, told):
    game = "--game tiger-dragon --rule target=1"
    words = f"regress builtin:greedy builtin:random {game} {PLAY} {asked} --max-deals 1"
    arena(*words.split(), code=3)
    with Run(arena.folder / "run") as run:
        command = recipe(run, shows_seed=True).replace(" \\\n  ", " ")
    start = f"tdarena regress CANDIDATE BASELINE {told} --max-deals 1 --game tiger-dragon "
    assert command.startswith(start)
