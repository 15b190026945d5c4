"""A reader who does not know the rules can tell who won a match, and why."""

import re

import pytest

from tdarena.core.replay import Replay
from tdarena.replays.stored_game import setup_of
from tdarena.store.run import Run
from tests.machine import need
from tests.site.looking import LAPTOP, PHONE, box, boxes, resize, text, texts, until, watch

END = "#move=9999"
FOUR_SEATS = "crash of tiger-dragon at 4"


def test_a_bot_with_the_most_points_is_told_why_it_came_last_and_whose_they_were(tab, contest):
    resize(tab, LAPTOP)
    watch(tab, contest(FOUR_SEATS), 3, END)
    verdict = (
        "Team Cambridge 2 wins: the stand-in for Team Cambridge 1 went out on the 7 in round 4, "
        "which made 13 in a race to 10; but Team Cambridge 1 crashed at move 11, and a fault is "
        "placed last."
    )
    assert text(tab, "#verdict") == verdict
    assert text(tab, "#now .verdict") == f"{verdict} Scores"
    assert texts(tab, "#result tbody")[-1] == (
        "4th Team Cambridge 1 crash 2 13 "
        "13 = 4 for the 7 in round 1 + 1 for face-down tiles in round 1 + 3 for the 5 in round 2 "
        "+ 1 for face-down tiles in round 2 + 4 for the 7 in round 4. "
        "It had 0 at its fault, and a stand-in then played at random."
    )
    assert text(tab, "[aria-current] .said") == (
        "Stand-in for Team Cambridge 1 lays down its last tile and goes out: +4 for the 7. It now "
        "has 13. That reaches the target of 10."
    )
    for move, name in ((10, "Team Cambridge 1"), (11, "Stand-in for Team Cambridge 1")):
        watch(tab, contest(FOUR_SEATS), 3, f"#move={move}")
        assert text(tab, ".panel[data-seat='2'] bdi") == name


@pytest.mark.parametrize(
    ("name", "verdict", "sums"),
    [
        (
            "tiger",
            "able wins: the tiger ate baffled on the blue tower in turn 4, and the eaten come last "
            "whatever they claimed.",
            [
                "7 = 4 for towers + 2 for sneaking + 1 for robbing.",
                "4 = 2 for towers + 1 for robbing + 1 for sneaking.",
            ],
        ),
        (
            "pai-sho",
            "able wins: all had their 15 turns, so the final scores decide, 32 to -2.",
            [
                "32 = 4 for harmonies + 25 for the fewest tiles in the Pot + 3 for tiles near a "
                "lotus.",
                "-2 = -2 for wheels.",
            ],
        ),
        ("plugged in", "baffled wins: the game ended at move 29, with scores of 32 to 20.", []),
    ],
)
def test_each_game_gives_the_cause_and_the_sums(page, contest, name, verdict, sums):
    watch(page, contest(name), 1, END)
    assert text(page, "#verdict") == verdict
    assert texts(page, ".sum") == sums


def test_the_rules_and_the_card_are_beside_the_board_or_one_tap_away(page, contest):
    resize(page, LAPTOP)
    watch(page, contest(FOUR_SEATS), 1, "#move=20")
    assert texts(page, "#rules p")[:2] == [
        "Empty your hand first to score the round. The first to 10 points wins.",
        "The dojo card is in play. Your last tile pays 2 for a 2 or 3; 3 for a 4, 5 or 6; 4 for a "
        "7 or 8. Going out on the 1 pays 10, and on a wild only 1. Each tile that you have face "
        "down adds 1, except to a finish that pays only 1.",
    ]
    assert box(page, "#rules")["left"] > box(page, "#stage")["right"]
    assert boxes(page, "#rules p")[1]["bottom"] < LAPTOP[1]
    resize(page, PHONE)
    page.click("text=Rules")
    assert box(page, "#rules")["top"] >= 0
    assert boxes(page, "#rules p")[-1]["bottom"] <= box(page, "#controls")["top"]
    assert page.url.endswith("#move=20")


def test_the_move_that_ends_a_round_is_drawn_before_the_next_deal(tab, contest):
    with Run(contest("tiger-dragon")) as run:
        replay = Replay(setup_of(run), run.settings.seed, run.record(1))
        (last,) = next(it for it in replay.frames() if replay.match.game.round == 2).steps
    watch(tab, contest("tiger-dragon"), 1, f"#move={last.number}")
    own = f".panel[data-seat='{last.seat}']"
    assert text(tab, ".caption strong") == "Round 1"
    assert not boxes(tab, f"{own} .hand .tile")
    ring, tile = box(tab, f"{own} .going-out"), boxes(tab, f"{own} .rows .tile")[-1]
    assert ring["left"] < tile["left"] < tile["right"] < ring["right"]
    tab.click("#next")
    assert text(tab, ".caption strong") == "Round 2"
    assert not boxes(tab, ".rows .tile")
    assert len(boxes(tab, ".hand .tile")) == 27
    assert text(tab, "#now").startswith("Round 2 begins with 13 new tiles each.")
    assert tab.evaluate("location.hash") == f"#move={last.number}&part=1"


@pytest.mark.parametrize("game", ["tiger-dragon", "tiger", "pai-sho"])
def test_nobody_is_to_move_once_a_fault_has_ended_the_match(page, contest, game):
    watch(page, contest(f"crash of {game} at 2"), 1, END)
    assert re.fullmatch(
        r"Team Cambridge 2 wins: Team Cambridge 1 crashed at move \d, and a fault forfeits the "
        r"match\.",
        text(page, "#verdict"),
    )
    assert not re.search("to move|choose|ended now", text(page, "#stage"))
    assert not boxes(page, ".panel.active")


def test_a_bot_that_holds_two_seats_is_named_with_the_one_that_acts(page, contest):
    watch(page, contest("partners"), 1, "#move=1")
    assert text(page, ".banner > span") == "able (seat 0) attacks"
    page.keyboard.press("End")
    assert text(page, "#verdict") == (
        "baffled (seats 1 and 3) wins: baffled (seat 3) went out on the 8 in round 2, which made 6 "
        "in a race to 5."
    )


def test_a_replay_leads_to_its_fault_and_to_the_traceback(tab, contest):
    resize(tab, PHONE)
    watch(tab, contest(FOUR_SEATS), 3)
    assert text(tab, "#faulted") == "Team Cambridge 1 crashed at move 11. Traceback"
    mark, track = box(tab, ".fault-mark"), box(tab, "#scrub")
    along = ((mark["left"] + mark["right"]) / 2 - track["left"]) / (track["right"] - track["left"])
    assert along == pytest.approx(11 / 160, abs=0.04)
    tab.click("#faulted a")
    assert text(tab, "#link") == "Move 11 of 160"
    assert text(tab, "#now .fault") == "Team Cambridge 1: crash fault. It exited with status 1."
    tab.click("#faulted a + a")
    assert text(tab, ".trouble pre").endswith("ZeroDivisionError: division by zero")
    assert 0 < box(tab, ".trouble pre")["bottom"] <= box(tab, "#controls")["top"]
    tab.select_option("#seat", "0")
    assert "Zero" not in text(tab, ".trouble")


def test_without_logs_a_fault_says_how_to_publish_its_traceback(page, rowdy):
    watch(page, rowdy, 1)
    assert text(page, "#faulted").endswith("gave an illegal reply at move 25. Details")
    assert text(page, ".trouble .quiet") == (
        "Its last output, with any traceback, is published only by tdarena report --logs."
    )


def test_the_plain_viewer_names_the_bots_and_whose_turn_it_is(page, contest):
    watch(page, contest("plugged in"), 1, "#move=9")
    assert texts(page, ".player bdi") == ["able", "baffled"]
    assert texts(page, ".player strong") == ["4", "10"]
    assert text(page, ".active .player bdi") == "baffled"
    assert text(page, ".status") == "to move"
    page.select_option("#seat", "1")  # a seat sees only the scores that its view gives it
    assert texts(page, ".player strong") == ["", ""]
    page.keyboard.press("End")
    assert (texts(page, ".player strong"), texts(page, ".status")) == (["20", "32"], [])


def test_chess_and_go_are_drawn_as_boards_with_the_last_move_marked(tab, contest):
    def places(selector):
        """As the board's own labels name them."""
        middles = [
            ((it["left"] + it["right"]) / 2, (it["top"] + it["bottom"]) / 2)
            for it in boxes(tab, f".board .label, {selector}")
        ]
        names = tab.evaluate(
            "[...document.querySelectorAll('.board .label')].map(it => it.textContent)"
        )
        labels = list(zip(names, middles[-len(names) :], strict=True))
        return [
            min((abs(at[0] - x), name) for name, at in labels if name.isalpha())[1]
            + min((abs(at[1] - y), name) for name, at in labels if name.isdigit())[1]
            for x, y in middles[: -len(names)]
        ]

    watch(tab, contest("chess"), 1, END)
    assert places(".changed") == ["d8", "h4"]
    assert places(".piece.white")[:3] == ["g4", "f3", "a2"]
    assert len(places(".piece.black")) == 16
    assert texts(tab, ".side") == ["Black", "White"]
    assert text(tab, "#verdict") == "0–1 able wins: baffled was checkmated."
    assert texts(tab, "#rules p")[0].startswith("White moves first. Win by checkmate")
    watch(tab, contest("go"), 1, "#move=7")
    assert (places(".placed"), places(".taken")) == (["E5"], ["D5"])
    assert places(".stone.white") == ["E4", "G3"]


def test_a_board_of_letters_has_square_places_and_its_last_move_marked(tab, contest):
    resize(tab, PHONE)
    watch(tab, contest("grid"), 1, "#move=3")
    assert text(tab, "#stage pre") == "....... " * 4 + "...x... ...xo.."
    board, mark = box(tab, "#stage pre > span"), box(tab, "#stage mark")
    across, down = (board["right"] - board["left"]) / 7, (board["bottom"] - board["top"]) / 6
    assert across == pytest.approx(down, rel=0.15)
    assert across > 30
    column = ((mark["left"] + mark["right"]) / 2 - board["left"]) // across
    row = ((mark["top"] + mark["bottom"]) / 2 - board["top"]) // down
    assert (column, row) == (3, 4)


def test_a_referees_match_has_its_text_its_events_and_its_result(page, contest):
    need("node")
    watch(page, contest("referee"), 1, END)
    scores = texts(page, ".player strong")
    assert text(page, "#stage pre") == f"Scores: {', '.join(scores)}. At stake: 0."
    assert re.fullmatch(r"roll: seat 0, pips \d", texts(page, ".news")[0])
    best, other = sorted(scores, key=int, reverse=True)
    assert text(page, "#verdict").endswith(f"with scores of {best} to {other}.")


def test_the_list_keeps_to_the_move_when_the_window_is_made_narrower(page, contest):
    resize(page, (1920, 1080))
    watch(page, contest(FOUR_SEATS), 3, "#move=120")
    resize(page, PHONE)
    until(
        page,
        """(line => 0 < line && line < record.clientHeight)(
            document.querySelector("[aria-current]").offsetTop - record.scrollTop)""",
    )
