"""At the default isolation, what a real bot's processes get to see."""

import json
import resource
import time
from collections import Counter

import pytest

from tests.machine import ROOT
from tests.released.cases import RELEASES
from tests.released.test_released import unpack
from tests.runner.test_sandbox_reuse import FORMATS

BOT = (ROOT / "tests/bots/notes_hands.py").read_text()
GAME = "--game", "tiger-dragon", "--rule", "target=1", "--seed", 1, "--out", "run"


def write_bots(arena, bots):
    for bot in bots:
        arena.write(f"{bot}/bot.py", f"{BOT}# {bot}\n")


def cup(arena, keys, bots="abcde"):
    write_bots(arena, bots)
    listed = "\n".join(f'{bot} = "{bot}"' for bot in bots)
    top = 'game = "tiger-dragon"\nseed = 1\nrules.target = 1'
    arena.write("cup.toml", f"{top}\n{keys}\n[bots]\n{listed}")


def noted(arena, key):
    """What the bots logged that has this key, each with the bot's name."""
    return [
        {"bot": log.parent.name, **json.loads(line)}
        for log in (arena.folder / "run/logs").glob("*/log.txt")
        for line in log.read_text().splitlines()
        if f'"{key}"' in line
    ]


def loads(arena):
    return Counter(line["bot"] for line in noted(arena, "loaded"))


def repeats(things):
    return len(things) - len(set(things))


def deals_met_again(arena):
    matches = arena.matches()
    assert matches
    assert arena.faults() == []
    deal_of = {match["match"]: match["deal"] for match in matches}
    hands = [line for line in noted(arena, "hand") if line["match"] in deal_of]
    assert len(hands) >= sum(len(match["bots"]) for match in matches)
    return repeats([(line["process"], deal_of[line["match"]]) for line in hands])


def hands_held_again(arena):
    """The seat's seed tells a hand that is dealt again from one that is alike by chance."""
    return repeats([(line["bot"], line["seed"], *line["hand"]) for line in noted(arena, "hand")])


def test_in_a_round_robin_of_five_no_bot_holds_a_hand_twice(arena):
    cup(arena, "deals = 20")
    arena("run", "cup.toml", "--out", "run", "--jobs", 1)
    assert Counter(line["bot"] for line in noted(arena, "hand")) == dict.fromkeys("abcde", 160)
    assert (hands_held_again(arena), deals_met_again(arena)) == (0, 0)
    assert loads(arena) == dict.fromkeys("abcde", 2)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("format", FORMATS)
def test_nor_in_any_format(arena, format, jobs):
    cup(arena, f'deals = 12\nformat = "{format}"\n{FORMATS[format]}', "abcd")
    arena("run", "cup.toml", "--out", "run", "--jobs", jobs)
    assert (hands_held_again(arena), deals_met_again(arena)) == (0, 0)
    assert max(loads(arena).values()) <= 2 * jobs


def test_nor_after_more_deals_a_late_entrant_and_a_withdrawal(arena):
    for deals, bots in (2, "bcd"), (3, "abc"), (4, "abcd"):
        cup(arena, f"deals = {deals}", bots)
        arena("run", "cup.toml", "--out", "run", "--jobs", 1)
    assert (hands_held_again(arena), deals_met_again(arena), arena.stored()) == (0, 0, 6 * 4 * 2)


@pytest.mark.parametrize("keys", ["players = 4", "players = 4\nrules.partners = true"])
def test_a_bot_with_several_seats_has_a_process_for_each_seat_of_a_deal(arena, keys):
    cup(arena, f"deals = 6\n{keys}", "ab")
    arena("run", "cup.toml", "--out", "run", "--jobs", 1)
    seats = Counter(bot for match in arena.matches() if match["deal"] == 1 for bot in match["bots"])
    assert (deals_met_again(arena), loads(arena)) == (0, seats)


@pytest.mark.parametrize(
    "options", [("--jobs", 1), ("--jobs", 2, "--players", 3), ("--jobs", 1, "--against", "c")]
)
def test_no_process_meets_a_deal_twice_in_a_regression_test(arena, options):
    write_bots(arena, "abc")
    arena("regress", "a", "b", *GAME, "--max-deals", 10, *options, code=None)
    assert deals_met_again(arena) == 0


@pytest.mark.slow
def test_nor_in_a_tuning_whose_processes_do_not_pile_up(arena):
    write_bots(arena, "a")
    params = [f"--param={name}=0.0..1.0" for name in "wxyz"]
    words = "tune", "a", *GAME, *params, "--max-deals", 20, "--jobs", 1
    most = 0
    with arena.start(*words) as tuning:
        while tuning.poll() is None:
            most = max(most, len(arena.processes()))
            time.sleep(0.1)
    assert deals_met_again(arena) == 0
    assert most < 25 < loads(arena).total()


def test_in_a_game_with_no_chance_tables_share_their_deals_and_a_bot_has_one_process(arena):
    write_bots(arena, "abc")
    arena.match("a", "b", "c", "--players", 2, "--opening", 2, game="pai-sho", deals=1)
    assert {match["deal"] for match in arena.matches()} == {1}
    assert loads(arena) == dict.fromkeys("abc", 1)


def test_each_of_twelve_checkpoints_is_loaded_at_most_twice(arena):
    arena.write("net.py", BOT)
    models = [arena.write(f"ckpts/{step}.json", str(step)) for step in range(12)]
    specs = [f"step{model.stem}=net.py:model={model}" for model in models]
    arena.match(*specs, "--players", 2, "--rule", "target=1", deals=3, process=True)
    assert (hands_held_again(arena), deals_met_again(arena), arena.stored()) == (0, 0, 66 * 3 * 2)
    loaded = Counter(line["loaded"] for line in noted(arena, "loaded"))
    assert loaded == dict.fromkeys(range(12), 2)


@pytest.mark.slow
def test_a_process_plays_on_however_many_matches_it_has_played(arena):
    write_bots(arena, "ab")
    arena.match("a", "b", "--rule", "target=1", deals=2100)
    assert (deals_met_again(arena), loads(arena)) == (0, {"a": 2, "b": 2})


@pytest.mark.slow
def test_a_worker_with_room_for_one_match_plays_in_passes(arena):
    def allow_few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (76, 76))

    write_bots(arena, "ab")
    arena.match("a", "b", "--rule", "target=1", deals=300, preexec_fn=allow_few_files)
    assert (deals_met_again(arena), arena.stored()) == (0, 600)
    assert 4 < loads(arena).total() < 150  # in schedule order, 600


@pytest.mark.slow
def test_a_stored_run_whose_tables_share_deals_needs_more_processes(arena):
    folder = unpack("151910b", "shared-deals", arena.folder)
    (folder / "results/finished").rename(arena.folder / "run")
    for name in "ada.py", "bob/bot.py", "cy.py":
        (folder / name).write_text(f"{BOT}# {name}\n")
    words = RELEASES["151910b"]["shared-deals"].command("finished")[:-2]
    arena(*words, "--out", "../run", "--redo-changed", "--jobs", 1, cwd=folder)
    assert (hands_held_again(arena), deals_met_again(arena)) == (18, 0)
    assert loads(arena) == dict.fromkeys(("ada", "bob", "cy"), 4)
