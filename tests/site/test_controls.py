"""A replay on each size of screen, and its controls."""

import itertools

import pytest

from tests.site.looking import (
    DESKTOP,
    LAPTOP,
    PHONE,
    SIDEWAYS,
    box,
    boxes,
    resize,
    text,
    until,
    watch,
)

FOUR_SEATS = "crash of tiger-dragon at 4"
SIZES = [PHONE, (360, 640), (320, 568), SIDEWAYS, (768, 1024), LAPTOP, DESKTOP]


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 1 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 1


def check_one_screen(tab, size):
    """All of the board, the move, the fault and the controls are in sight, and apart."""
    resize(tab, size)
    until(
        tab,
        "document.querySelector('#stage > div').getBoundingClientRect().bottom"
        " <= document.querySelector('#stage').getBoundingClientRect().bottom + 1",
    )
    width, height = tab.evaluate("[document.documentElement.clientWidth, innerHeight]")
    assert tab.evaluate("document.documentElement.scrollWidth") == width, size
    parts = boxes(tab, "#faulted, .panel, .board, #stage pre, #now, #controls")
    for index, it in enumerate(parts):
        assert 0 <= it["left"] < it["right"] <= width + 1, (size, it)
        assert 0 <= it["top"] < it["bottom"] <= height + 1, (size, it)
        assert not any(overlap(it, other) for other in parts[:index]), (size, it)
    controls = boxes(tab, "#controls button, #speed, #scrub, #link")
    middles = sorted((it["top"] + it["bottom"]) / 2 for it in controls)
    assert sum(below - above > 10 for above, below in itertools.pairwise(middles)) < 2


@pytest.mark.parametrize("move", [11, 160])
def test_four_seats_fit_with_the_move_the_fault_and_the_result(tab, contest, move):
    watch(tab, contest(FOUR_SEATS), 3, f"#move={move}")
    for size in SIZES:
        check_one_screen(tab, size)
        told = box(tab, "#now .verdict" if move == 160 else "#now .fault")
        assert told["bottom"] <= box(tab, "#now")["bottom"], size
    resize(tab, PHONE)
    until(tab, "document.querySelector('#stage > div').style.scale > 0.9")


@pytest.mark.parametrize(
    "name",
    [
        "crash of tiger-dragon at 5", "tiger-dragon", "rowdy", "retire", "crash of pai-sho at 4",
        "plugged in", "chess", "poker",
    ],
)  # fmt: skip
def test_every_viewer_fits_every_screen(page, contest, name):
    watch(page, contest(name), 1, "#move=12")
    for size in SIZES:
        check_one_screen(page, size)


def test_the_address_follows_play(tab, contest):
    watch(tab, contest(FOUR_SEATS), 3, "#move=3&seat=1")
    tab.select_option("#speed", "400")
    tab.click("#play")
    until(tab, "document.getElementById('scrub').value > 4")
    address, move, is_playing = tab.evaluate(
        """[location.hash, document.getElementById("scrub").value,
            document.getElementById("play").getAttribute("aria-pressed")]"""
    )
    assert (address, is_playing) == (f"#move={move}&seat=1", "true")


def test_the_address_catches_up_after_more_changes_than_a_browser_allows(tab, contest):
    watch(tab, contest("grid"), 1)
    tab.evaluate(
        """() => { for (let count = 0; count < 205; count++) {
            document.getElementById(count < 202 ? "next" : "back").click();
        } }"""
    )
    until(tab, "location.hash === '#move=4'")


@pytest.mark.parametrize("control", ["#next", "#first", "#link", "#scrub"])
def test_space_plays_and_pauses_after_a_control_has_been_clicked(tab, contest, control):
    watch(tab, contest("tiger-dragon"), 1)
    tab.click(control)
    for pressed in ("true", "false"):
        tab.keyboard.press("Space")
        assert tab.evaluate("document.getElementById('play').ariaPressed") == pressed


def test_space_still_presses_a_button_that_tab_has_reached(page, contest):
    watch(page, contest("tiger-dragon"), 1)
    page.click("#next")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert text(page, "#link") == "Move 46 of 46"


@pytest.mark.parametrize("size", [PHONE, SIDEWAYS, LAPTOP])
def test_the_result_moves_no_button(tab, contest, size):
    resize(tab, size)
    watch(tab, contest(FOUR_SEATS), 3, "#move=159")
    before = boxes(tab, "#controls button")
    tab.click("#next")
    assert text(tab, "#now .verdict").startswith("Team Cambridge 2 wins")
    assert boxes(tab, "#controls button") == before


@pytest.mark.parametrize("link", ["#move=150", "#move=160", "#move=160&seat=1"])
def test_the_list_keeps_still_between_the_clicks_of_a_double_click(page, contest, link):
    resize(page, DESKTOP)
    watch(page, contest(FOUR_SEATS), 3, link)
    for move in (157, 160) if "seat" not in link else (157,):
        line = page.locator(f"#log li:has(.count:text-is('{move}'))")
        line.scroll_into_view_if_needed()
        before = line.bounding_box()
        line.dblclick()
        assert (line.bounding_box(), text(page, "#link")) == (before, f"Move {move} of 160")
