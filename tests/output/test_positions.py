"""Positions, and training data."""

import itertools
import shlex
import shutil

import pytest

from tdarena import api
from tdarena.report.site.recipe import recipe
from tdarena.store.run import Run
from tests.command import script
from tests.machine import ROOT


def numbered_steps(run, match=1):
    return list(enumerate((it for it in api.open_run(run).steps() if it.match == match), 1))


def test_positions(tdarena):
    arena, run = tdarena.arena, tdarena.arena.folder / "run"
    arena.write("dice.py", script("dice.choice(legal)"))
    arena.write("crash.py", script("exit(1)"))
    arena.match("dice.py", "builtin:greedy", "--rule", "target=1", "--opening", 1, "--bank-ms", 500)
    steps = numbered_steps(run)
    own = [(number, it) for number, it in steps if (it.bot, it.source) == ("dice", "chosen")]
    last, move = own[-1][0], own[-1][1].move
    for more in ("", " --seat 0", " --seat 1", " --wire"):
        tdarena(f"replay run 1 --move {last}{more}")
    tdarena("replay run 1 --move 1")
    tdarena("replay run 1 --move 999")
    tdarena(f"position run 1 --move {last} --expect '{move[1:]}'")
    tdarena(f"position run 1 --move {last} --expect '{move}' --avoid '{move}'")
    tdarena(f"position run 1 --move {next(n for n, it in steps if it.source == 'forced')}")
    for number, step in own[-3:]:
        text = api.position(run, 1, move=number, expect=step.move)
        arena.write(f"own/{number:02}.toml", text)
    tdarena("check dice.py --positions own")  # its dice stand as they did, so it repeats itself
    arena.write("one.toml", text)
    tdarena.file("one.toml")
    tdarena("check crash.py --positions one.toml")
    for more in ("--game tiger", "--players 3", "--move-ms -1"):
        tdarena(f"check dice.py --positions own {more}")
    tdarena("check dice.py --junit junit.xml")
    edits = [
        ("moves = [", 'moves = ["pass", '),
        ("avoid =", "avod ="),
        ('seed = "', 'seed = "x'),
        ("target =", "targt ="),
        ("bank_ms = ", "bank_ms = -"),
        ("rules_version = ", "rules_version = 9"),
        (text, ""),
    ]
    for old, new in edits:
        arena.write("one.toml", text.replace(old, new))
        tdarena("check dice.py --positions one.toml --junit junit.xml")
    tdarena.file("junit.xml")


def cut_first_choice(arena, game, *files):
    """A position in `project/positions`, to be checked from outside the project."""
    home = {"cwd": arena.folder / "project"}
    (home["cwd"] / "games").mkdir(parents=True)
    for file in files:
        shutil.copy(ROOT / file, home["cwd"] / "games")
    arena.match("builtin:random", game=game, **home)
    steps = numbered_steps(home["cwd"] / "run")
    number, step = next(it for it in steps[3:] if it[1].source == "chosen")
    text = arena("position", "run", 1, "--move", number, "--avoid", step.legal[0], **home).stdout
    assert str(arena.folder) not in text
    arena.write("project/positions/one.toml", text)
    shutil.rmtree(home["cwd"] / "run")
    return step


def check(arena, move):
    bot = arena.write("bot.py", script(move))
    (result,) = api.check_positions(bot, arena.folder / "project/positions")
    return result


def test_a_position_of_a_plugged_in_game_is_found_from_another_folder(arena):
    cut_first_choice(arena, "games/pig.py:Pig", "docs/examples/pig.py")
    assert check(arena, "legal[0]").detail == 'It played "roll", which is to be avoided.'
    assert check(arena, "legal[1]").passed


@pytest.mark.slow
def test_a_freeform_move_is_known_by_its_value_and_judged_by_the_game(arena):
    cut_first_choice(arena, "games/swarm.py:Swarm", "docs/examples/swarm.py")
    backwards = check(arena, "dict(reversed(json.loads(legal[0]).items()))")
    assert backwards.detail.endswith("which is to be avoided.")
    assert check(arena, "{}").passed
    assert "unit 999 is not yours" in check(arena, "{999: 'north'}").detail


@pytest.mark.slow
def test_a_position_of_a_referee_in_which_seats_move_at_once(arena):
    cut_first_choice(arena, "referee:python3 games/bids.py", "tests/referee_program/bids.py")
    assert check(arena, "legal[0]").detail == 'It played "1", which is to be avoided.'
    assert check(arena, "'7'").passed
    assert "name one digit" in check(arena, "'77'").detail


def test_self_play_replaces_repeats_alike_however_it_is_played(arena):
    arena.write("first.py", script())
    call = ["match", "tiger", "first.py", "--opening", "1", "--seed", "1"]
    arena(*call, "--deals", 10, "--jobs", 1, "--out", "whole")
    whole = arena.matches("whole")
    assert len({str(it["moves"]) for it in whole}) == len(whole) == 10 < whole[-1]["match"]
    arena(*call, "--deals", 8, "--jobs", 2, "--out", "run")
    assert arena.matches() == whole[:8]
    assert whole[7]["match"] > 8
    arena(*call, "--deals", 10, "--jobs", 1, "--out", "run")
    assert arena.matches() == whole
    arena("verify", "run")


def test_self_play(tdarena):
    arena = tdarena.arena
    arena.write("first.py", script().replace('"move": legal', '"note": "sure", "move": legal'))
    tdarena("match tiger first.py --deals 20 --opening 1 --seed 1 --jobs 1 --out run")
    different = {it["match"]: it for it in arena.matches()}
    assert 10 < len({str(it["moves"]) for it in different.values()}) == len(different) < 20
    steps = api.open_run(arena.folder / "run").steps()
    for number, of_match in itertools.groupby(steps, lambda it: it.match):
        match = different.pop(number)
        for step in of_match:
            own = (match[key][step.seat] for key in ("bots", "places", "scores"))
            note = "sure" if step.source == "chosen" else None
            assert (step.bot, step.place, step.score, step.note) == (*own, note)
    assert not different
    tdarena("match tiger first.py --deals 5 --seed 1 --jobs 1 --out opened")
    tdarena("match tiger-dragon first.py --deals 3 --players 4 --seed 1 --jobs 1 --out four")
    assert [it["deal"] for it in arena.matches("four")] == [1, 2, 3]
    tdarena("standings four --format csv")
    tdarena("standings opened run")
    tdarena("amend four 1 --void --reason odd")
    arena.write("dead.py", "")
    dead = api.match("tiger", [arena.folder / "dead.py"], deals=2, jobs=1, out=arena.folder / "x")
    assert dead.warnings[-1].endswith("The bot faulted in all of them, so mend that first.")
    arena("report", "four", "--replays", 0)
    with Run(arena.folder / "four") as run:
        again = recipe(run, shows_seed=True).replace("\\\n", "").replace("BOT", "first.py")
    arena(*shlex.split(again)[1:], "--jobs", 1, "--out", "again")
    assert arena.matches("again") == arena.matches("four")
