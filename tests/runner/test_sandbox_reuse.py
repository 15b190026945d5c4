import shutil

import pytest

from tdarena.core.settings import CONTESTS, kind_of
from tdarena.formats.registry import all_planners
from tests.command import script, wait_until
from tests.machine import ROOT, need_sandbox

#: Each format's own keys. A new format must be added here.
FORMATS = {
    "round-robin": "",
    "gauntlet": 'challengers = ["a"]',
    "swiss": "rounds = 2",
    "knockout": "",
    "league": "",
}
GAME = "marked_deals.py:MarkedDeals"


@pytest.fixture(autouse=True)
def sandbox():
    need_sandbox()


def marked_cup(arena, keys, bots="abc"):
    shutil.copy(ROOT / "tests/bots/marked_deals.py", arena.folder)
    for bot in bots:
        arena.write(f"{bot}/bot.sh", (ROOT / "tests/bots/remembers.sh").read_text() + f"# {bot}\n")
    listed = "\n".join(f'{bot} = "{bot}"' for bot in bots)
    top = f'game = "{GAME}"\nseed = 1\nisolation = "sandbox-reuse"'
    arena.write("cup.toml", f"{top}\n{keys}\n[bots]\n{listed}")


def second_sights(arena, run="run"):
    matches = arena.matches(run)
    assert matches
    assert arena.faults(run) == []
    return sum(match["scores"].count(-1) for match in matches)


def starts(arena, bot="a"):
    return arena.read(f"run/logs/{bot}/log.txt").count("started")


def test_every_format_is_tried():
    assert {name for name in all_planners() if kind_of(name) in CONTESTS} == set(FORMATS)


@pytest.mark.slow
@pytest.mark.parametrize(("format", "jobs"), list(zip(FORMATS, [3, 1, 2, 1, 2], strict=False)))
def test_no_process_sees_a_deal_twice(arena, format, jobs):
    marked_cup(arena, f'deals = 6\nformat = "{format}"\n{FORMATS[format]}')
    arena("run", "cup.toml", "--out", "run", "--jobs", jobs)
    assert second_sights(arena) == 0


def test_the_same_bot_does_see_deals_twice_if_it_may_keep_them_on_disk(arena):
    marked_cup(arena, "deals = 3", "ab")
    arena.env["REMEMBERS_ON_DISK"] = "yes"
    arena("run", "cup.toml", "--out", "run", "--jobs", 1, "--isolation", "fresh")
    assert second_sights(arena) == 6


def test_a_bot_has_one_process_for_each_of_its_seats_in_a_deal(arena):
    marked_cup(arena, "deals = 30\nplayers = 4", "ab")
    arena("run", "cup.toml", "--out", "run", "--jobs", 1)
    first_deal = [match["bots"] for match in arena.matches() if match["deal"] == 1]
    assert (second_sights(arena), starts(arena)) == (0, sum(it.count("a") for it in first_deal))


@pytest.mark.slow
def test_nor_after_a_kill_and_a_resume_in_a_field_that_is_played_in_passes(arena):
    marked_cup(arena, "deals = 25\nplayers = 4\ntables = 8", "abcdefghij")
    with arena.start("run", "cup.toml", "--out", "run", "--jobs", 2) as run:
        wait_until(lambda: arena.stored() > 10)
        run.kill()
    arena("run", "cup.toml", "--out", "run", "--jobs", 1)
    assert (second_sights(arena), arena.stored()) == (0, 800)
    assert starts(arena) <= 12


def test_nor_in_a_regression_test(arena):
    marked_cup(arena, "", "ab")
    options = "--game", GAME, "--players", 3, "--max-deals", 12, "--out", "run"
    arena("regress", "a", "b", *options, "--isolation", "sandbox-reuse", code=None)
    assert second_sights(arena) == 0


@pytest.mark.slow
def test_bots_that_go_by_their_seed_export_the_same_bytes_under_every_isolation(arena):
    arena.write("dice.py", script("dice.choice(legal)"))
    arena.write("once.py", script() + "    if message['type'] == 'end':\n        break\n")
    exports = set()
    for isolation in ("reuse", "fresh", "sandbox", "sandbox-reuse"):
        options = "--isolation", isolation, "--rule", "target=2"
        arena.match("dice.py", "once.py", *options, deals=3, out=isolation)
        assert arena.faults(isolation) == []
        exports.add(arena.export(isolation))
    assert len(exports) == 1


def test_a_bot_that_leaks_in_each_match_is_started_again_before_its_limit(arena):
    leak = "(message['type'] == 'act' and kept.append(b'x' * (8 << 20))) or time.sleep(0.02)"
    before = "import sys, time\nkept = []\nprint('started', file=sys.stderr)\n"
    arena.write("leaky.py", script(f"({leak} or legal[0])", before))
    marked_cup(arena, "", "a")
    options = "--isolation", "sandbox-reuse", "--memory-mb", 80
    arena.match("leaky.py", "a", *options, game=GAME, deals=12)
    assert arena.faults() == []
    assert 2 < starts(arena, "leaky") < 12
