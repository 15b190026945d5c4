import re
import signal

import pytest

from tdarena.core.match import deal_seed
from tdarena.games.pai_sho import PaiSho, PaiShoRules
from tdarena.games.tiger_dragon import TigerDragon, TigerDragonRules
from tdarena.workbench.person import choose
from tests.command import zoo


def test_a_person_plays_a_match_to_its_end_and_sees_only_their_own_hand(arena):
    words = ("play", "tiger-dragon", "builtin:greedy", "--seed", 4, "--seat", 1)
    shown = arena(*words, input="nonsense\n" + "1\n" * 400).stdout
    theirs, ours = (
        " ".join(hand) for hand in TigerDragon(TigerDragonRules(), 2, deal_seed(4, 1)).hands
    )
    assert ours in shown
    assert theirs not in shown
    assert "greedy: bury\n" in shown
    assert 'No legal move fits "nonsense"' in shown
    assert re.search(r"Place +Seat +Player +Score", shown)


def test_the_end_of_input_leaves_the_game(arena):
    assert "You left" in arena("play", "pai-sho", "builtin:random", input="pass\n").stdout


def test_a_bot_that_faults_loses_to_the_person(arena):
    shown = arena("play", "tiger", zoo("exits", 1), input="1\n").stdout
    assert "exited with status 1" in shown
    assert re.search(r"1 +0 +you", shown)


def test_a_move_that_is_a_number_is_never_taken_for_a_place_in_the_list():
    said = []
    assert choose(["2", "12", "pass"], iter(["1", "3", "2"]).__next__, said.append) == "2"
    assert said[:2] == ["  2   12   pass", 'No legal move fits "1". "?" gives help.']


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        (["pl jas"], "place jasmine 0,-8"),
        (["lily", "2"], "place lily 8,0"),
        (["place", "place rock", "place rock 3, -4"], "place rock 3,-4"),
        (["7", "?", "PASS"], "pass"),
    ],
)
def test_a_move_among_a_thousand_is_found_in_a_few_short_lists(typed, move):
    legal, said = PaiSho(PaiShoRules(), 2, 0).legal(0), []
    assert choose(legal, iter(typed).__next__, said.append) == move
    assert max(text.count("\n") for text in said) < 20


def test_the_match_is_stored_with_the_bot_s_notes_beside_its_moves(arena):
    bot = "noter=" + zoo("notes", "I hold \x1b[2J much")
    words = ("play", "tiger-dragon", bot, "--seed", 4, "--rule", "target=1", "--out", "run")
    shown = arena(*words, input="1\n" * 40).stdout
    (match,) = arena.matches()
    replayed = arena("replay", "run", 1).stdout
    note = '"I hold \\x1b[2J much"'
    noted = [line.split()[3] for line in replayed.splitlines() if line.endswith(note)]
    assert noted
    assert [line.split()[2] for line in shown.splitlines() if line.endswith(note)] == noted
    assert (match["bots"], match["faults"]) == (["you", "noter"], [])
    assert shown.endswith("To see it again: tdarena replay run 1\n")
    arena("verify", "run")
    arena("report", "run")
    assert "already holds a run" in arena.refusal(*words)


@pytest.mark.parametrize("players", [2, 3])
def test_a_match_that_the_person_leaves_is_stored_as_forfeited(arena, players):
    words = ("play", "tiger-dragon", zoo("first"), "--players", players, "--rule", "target=1")
    assert "You left" in arena(*words, "--seed", 1, "--out", "run", input="1\nquit\n").stdout
    assert arena.matches()[0]["places"][0] == players
    assert "you in seat 0: crash. It left the game." in arena("replay", "run", 1).stdout
    arena("verify", "run")


def test_a_note_is_not_shown_before_a_move_that_is_made_at_the_same_time(arena):
    shown = arena("play", "tiger", zoo("notes", "secret"), "--seat", 1, input="1\nquit\n").stdout
    before, after, _ = shown.split("Your move")
    assert ("secret" in before, after.count("secret")) == (False, 1)


def test_ctrl_c_at_the_prompt_leaves_nothing_running(arena):
    with arena.start("play", "tiger", zoo("first")) as process:
        shown = ""
        while not shown.endswith("help): "):
            shown += process.stdout.read(1) or pytest.fail(process.stderr.read())
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "Interrupted.\n")
