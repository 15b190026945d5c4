"""A match's sentences, its graphs, the boards that players know, and one seat's own page."""

import base64
import json
import re
import zlib

import pytest

from tdarena import api
from tdarena.report.site.match_page import seat_files, seat_page
from tdarena.report.site.pages import Pages, common_files
from tdarena.report.site.privacy import Censor
from tdarena.store.reviews import CostlyMove, note_review
from tdarena.store.run import Run
from tests.site.looking import LAPTOP, box, boxes, resize, text, texts, until, watch
from tests.site.making import report
from tests.site.test_accessibility import axe, check  # noqa: F401

END = "#move=9999"
SMALL_PHONE = (375, 553)
#: Plays its first legal move, and says that it stands worse with each.
GLOOMY_BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        mood = 0
    if "id" in message:
        reply = {"id": message["id"]}
        if "legal" in message:
            mood -= 10
            reply |= {"move": message["legal"][0], "eval": mood}
        print(json.dumps(reply), flush=True)
"""
#: The least height in pixels of the labels that are drawn in the stage.
SMALLEST_LABEL = """Math.min(...[...document.querySelectorAll("#stage text")]
    .filter(it => it.getClientRects().length && it.getBoundingClientRect().width)
    .map(it => parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a))"""


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """Match 1 has evaluations of seat 0, a costly move of its own, and ends by adjudication."""
    folder = tmp_path_factory.mktemp("reviewed")
    (folder / "gloomy.py").write_text(GLOOMY_BOT)
    (folder / "cup.toml").write_text(
        "game = 'tiger-dragon'\ndeals = 1\nseed = 1\nopening = 0\nlimits = { move_ms = 30000 }\n"
        "rules = { target = 99 }\nadjudicate = { resign = { moves = 2, score = 400 } }\n"
        "bots = { gloomy = 'gloomy.py', random = 'builtin:random' }"
    )
    api.run(folder / "cup.toml", out=folder / "run", jobs=1)
    with Run(folder / "run") as run:
        digest = run.record(1).outcome.digest.hex()
        note_review(
            run, [(1, 0)], [CostlyMove(1, 1, 0, "attack 1", "attack 8", 120, "critic", digest)]
        )
    return report(folder / "run", replays=2).parent


def move_shown(tab):
    return int(text(tab, "#link").split()[1])


def test_a_click_or_a_key_on_the_graph_goes_to_the_move(tab, reviewed):
    resize(tab, LAPTOP)
    watch(tab, reviewed, 1)
    last = int(text(tab, "#link").split()[-1])
    tab.click(".scores .area")  # in its middle
    assert move_shown(tab) == pytest.approx(last / 2, abs=2)
    tab.keyboard.press("Home")
    for _ in range(2):  # past the costly move, to the first change of a score
        tab.keyboard.press("PageUp")
    points = re.search(r"goes out: \+(\d+)", text(tab, "#now"))[1]
    assert sorted(texts(tab, ".scores strong")) == ["0", points]
    tab.keyboard.press("ArrowLeft")
    assert texts(tab, ".scores strong") == ["0", "0"]


def test_evaluations_and_costly_moves_are_shown_but_not_to_another_seat(page, reviewed, axe):  # noqa: F811
    watch(page, reviewed, 1, "#move=30")
    cost = "A costly move: critic prefers attack 8, by 120."
    page.click(".costly-mark")
    assert (move_shown(page), text(page, "#now .costly")) == (1, cost)
    assert text(page, ".evaluations .legend") == "Evaluations, for gloomy 0 −10"
    check(page, axe)
    page.select_option("#seat", "1")
    assert not boxes(page, ".evaluations, .costly, .costly-mark")
    assert len(boxes(page, ".scores .area .line")) == 2
    page.keyboard.press("End")
    assert text(page, "#verdict") == (
        "random wins: gloomy resigned by adjudication, with an evaluation of -400 or less for 2 "
        "moves."
    )


def test_the_page_of_one_seat_holds_nothing_else(page, rowdy, tmp_path):
    with Run(rowdy) as run:
        outcome = next(run.faulted_outcomes())
        seat = (outcome.faults[0].seat + 1) % 3
        record, censor = run.record(outcome.plan.number), Censor(run, shows_seed=False)
        pages = Pages(site="Cup")
        own = seat_page(pages, "matches/1.html", run, record, seat, censor)
        for path, data in [own, *common_files(), *seat_files(run)]:
            (tmp_path / "report" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "report" / path).write_bytes(data)
    html = own[1].decode()
    assert "legal:" not in html
    packed = re.search(r'<script id="frames"[^>]*>([^<]*)', html)[1]
    for frame in json.loads(zlib.decompress(base64.b64decode(packed)))["frames"]:
        assert (frame["seen"], frame["said_to"]) == ({}, {})
        for other in {0, 1, 2} - {seat}:
            assert all(tile.endswith("*") for tile in frame["scene"]["seats"][other]["hand"])
        others = [it for it in frame["moves"] + frame["faults"] if it["seat"] != seat]
        assert all(it.keys() <= {"number", "label", "seat", "heard", "kind"} for it in others)

    watch(page, tmp_path, 1, END)
    alone = texts(page, "#log li")
    watch(page, rowdy, outcome.plan.number, f"{END}&seat={seat}")
    assert alone == texts(page, "#log li")
    assert any("buries a tile" in line for line in alone)


def test_a_word_is_explained_where_it_first_shows_and_the_heading_is_of_that_move(page, contest):
    watch(page, contest("tiger"), 1)
    sneaks = [line for line in texts(page, "#log li") if "sneak" in line]
    assert ["To sneak is" in line for line in sneaks] == [True] + [False] * (len(sneaks) - 1)
    page.click("#log li:has(.said:text('bait'))")
    assert text(page, ".caption") == "Turn 1: the bait"
    assert text(page, "#now .words") == "To bait is to add a treasure to a tower, as a lure."


def test_chess_is_written_as_its_players_write_it_and_its_board_turns(tab, contest):
    def is_black_below():
        return boxes(tab, ".piece.black")[-1]["top"] > boxes(tab, ".piece.white")[-1]["top"]

    watch(tab, contest("chess"), 1, END)
    assert texts(tab, ".move .count, .made") == ["1.", "f3", "1…", "e5", "2.", "g4", "2…", "Qh4#"]
    assert text(tab, "#link") == "Move 2 of 2"
    assert texts(tab, ".placing") == ["1st able Black 1", "2nd baffled White 0"]
    assert len(boxes(tab, ".check")) == 1
    assert not is_black_below()
    tab.click("#turn")
    assert is_black_below()
    assert texts(tab, ".side") == ["White", "Black"]
    watch(tab, contest("chess"), 1, "#move=0&seat=0")
    assert is_black_below()


def test_go_connect_four_and_poker_show_why_they_ended(tab, contest):
    watch(tab, contest("go"), 1, END)
    assert text(tab, "#verdict") == (
        "W+4.5 baffled wins: both passed, and the count by area, with every stone alive, is 9.5 "
        "to 5."
    )
    assert len(boxes(tab, ".territory.black")) == 1
    watch(tab, contest("connect four"), 1, END)
    assert text(tab, "#verdict") == "1–0 able wins: able made a line of 4 upward."
    line, discs = box(tab, ".winning"), boxes(tab, ".disc.red")
    assert discs[0]["top"] < line["top"] < discs[0]["bottom"] < discs[3]["top"] < line["bottom"]
    watch(tab, contest("poker"), 1, "#move=5")
    assert text(tab, "#now .said") == (
        "able calls 4. It comes to a showdown. baffled shows J♠, for a pair of jacks: +9. able "
        "shows K♠, for king high: −9."
    )
    assert texts(tab, ".ranking") == ["king high", "a pair of jacks"]
    watch(tab, contest("poker"), 1, "#move=3&seat=0")
    assert (len(boxes(tab, ".card.back")), text(tab, ".pot")) == (1, "Pot 6")


@pytest.mark.parametrize(
    "name", ["tiger", "retire", "pai-sho", "tiger-dragon", "chess", "go", "poker"]
)
def test_on_a_small_phone_a_tap_makes_every_label_legible(page, contest, name):
    resize(page, SMALL_PHONE)
    watch(page, contest(name), 1, "#move=3")
    for board in boxes(page, ".board"):
        assert board["bottom"] - board["top"] > 260
    page.click("#stage")
    until(page, "stage.offsetWidth > 600")
    assert page.evaluate(SMALLEST_LABEL) >= 9
    assert box(page, "#window")["bottom"] <= box(page, "#now")["top"]
    page.click("#next")
    assert move_shown(page) > 3 or name == "chess"
    page.keyboard.press("Escape")
    until(page, "stage.offsetWidth < 375")


def test_a_round_is_only_the_games_own_on_the_page_of_a_match(contest):
    pages = (path.read_text("utf-8") for path in contest("swiss").glob("report/matches/*.html"))
    page = next(page for page in pages if "The same deal in other hands" in page)
    said = re.sub(
        r'<section id="(rules|result)".*?</section>|<script.*?</script>', "", page, flags=re.S
    )
    assert not re.search(r"\bround\b", said, re.I)
