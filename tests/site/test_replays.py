import shutil

import pytest
from playwright.sync_api import expect

from tdarena.core.replay import Replay
from tdarena.replays.stored_game import setup_of
from tdarena.store.run import Run
from tests.machine import ROOT
from tests.site.looking import watch
from tests.site.making import MARKUP, played, tdarena

PIG = ROOT / "docs" / "examples" / "pig.py"
PIECES = {
    "tiger-dragon": ".tile",
    "partners": ".tile",
    "tiger": ".tower",
    "retire": ".tower",
    "pai-sho": ".tile",
    "plugged in": "pre",
}
#: Steps through a replay, and gives what a function finds in each frame.
EVERY_FRAME = """() => {
    const found = [], scrub = document.getElementById("scrub");
    for (let frame = 0; frame <= scrub.max; frame++) {
        found.push((%s)());
        document.getElementById("next").click();
    }
    return found;
}"""


def first_faulted(run):
    with Run(run) as store:
        return next(store.faulted_outcomes())


@pytest.mark.parametrize("name", PIECES)
def test_a_bot_is_followed_from_the_table_to_the_end_of_a_match_that_it_lost(page, contest, name):
    run = contest(name)
    page.goto((run / "report" / "index.html").as_uri())
    names = page.locator(".standings tbody th")
    page.get_by_role("button", name="Bot").click()
    expect(names).to_have_text(["able", "baffled"])
    page.get_by_role("button", name="Bot").click()
    expect(names).to_have_text(["baffled", "able"])
    names.first.get_by_role("link").click()
    page.locator("#worst a.watch").first.click()
    expect(page.locator("#result")).to_be_hidden()

    with Run(run) as store:
        record = store.record(int(page.inner_text("h1").split()[-1]))
        moves = [step.move for step in Replay(setup_of(store), store.settings.seed, record)]
    outcome = record.outcome
    expect(page.locator("#link")).to_have_text(f"Move 0 of {len(moves)}")
    stepped = page.evaluate(
        EVERY_FRAME
        % """() => [...document.querySelectorAll("[aria-current] .made")].map(it => it.innerText)"""
    )
    assert [move for frame in stepped for move in frame] == moves
    expect(page.locator(f"#stage {PIECES[name]}").first).to_be_visible()
    expect(page.locator("#result")).to_be_visible()
    rows = (row.split("\t") for row in page.locator("#result .placing").all_inner_texts())
    shown = {
        int(seat): (bot.strip(), int(place[0]), int(score)) for place, bot, seat, score in rows
    }
    kept = zip(outcome.plan.bots, outcome.places, outcome.scores, strict=True)
    assert shown == dict(enumerate(kept))
    assert any(bot == "baffled" and place > 1 for bot, place, _ in shown.values())
    if name != "plugged in":
        drawn = page.locator(".player strong").all_inner_texts()
        assert tuple(int(it.replace("−", "-")) for it in drawn) == outcome.scores


@pytest.mark.parametrize("seat", [0, 1, 2])
def test_a_seat_is_shown_the_tiles_of_its_view_and_no_others(page, rowdy, seat):
    with Run(rowdy) as store:
        replay = Replay(setup_of(store), store.settings.seed, store.record(2))
        known = []
        for _ in replay.frames():
            view = replay.match.game.view(seat)
            tiles = [row[:] for row in view.face_up]
            for other, revealed in enumerate(view.revealed):
                if other == seat:
                    tiles[other] += view.hand + view.buried
                elif revealed:
                    tiles[other].append(revealed + "*")
            known.append(list(map(sorted, tiles)))
    watch(page, rowdy, 2)
    tiles = """() => [...document.querySelectorAll(".panel")].map(panel =>
        [...panel.querySelectorAll("[data-tile]")].map(it => it.dataset.tile).sort())"""
    assert sum(map(len, page.evaluate(tiles))) == 34
    page.select_option("#seat", str(seat))
    assert page.locator(".tile.back").count() == 34 - len(known[0][seat])
    seen = page.evaluate(EVERY_FRAME % tiles)
    # The move that ends a round is first drawn on that round's table, with one tile more in sight.
    ending = next(index for index, shown in enumerate(seen) if shown != known[index])
    assert seen[:ending] + seen[ending + 1 :] == known
    before, after = (sum(map(len, seen[index])) for index in (ending - 1, ending))
    assert after - before in (0, 1)
    assert seen[ending][seat] == known[ending - 1][seat]


def test_a_seat_is_not_told_what_the_others_buried_noted_or_were_forced_to(page, rowdy):
    outcome = first_faulted(rowdy)
    noisy = outcome.faults[0].seat
    watch(page, rowdy, outcome.plan.number, "#move=9999")
    for seat in range(3):
        others = page.locator(f".move:not([data-seat='{seat}'])")
        page.select_option("#seat", "")
        assert "forced" in others.locator(".how").all_inner_texts()
        moves = others.locator(".made").all_inner_texts()
        page.select_option("#seat", str(seat))
        heard = others.locator(".made").all_inner_texts()
        assert {new for old, new in zip(moves, heard, strict=True) if new != old} == {"bury"}
        assert set(others.locator(".how").all_inner_texts()) == {""}
        assert bool(page.locator("#log q").count()) == (seat == noisy)
        assert ("legal:" in page.inner_text("#log .fault")) == (seat == noisy)
    page.click("#first")
    expect(page.locator(".move").first).to_be_hidden()


def test_the_keys_the_slider_and_the_link_all_move_the_same_replay(page, rowdy):
    watch(page, rowdy, 2, "#move=10&seat=1")
    link = page.locator("#link")
    expect(page.locator("#seat")).to_have_value("1")
    for key, move in (("ArrowRight", 11), ("ArrowLeft", 10), ("Home", 0), ("ArrowRight", 3)):
        page.keyboard.press(key)
        expect(link).to_contain_text(f"Move {move} of")
        assert page.url.endswith(f"#move={move}&seat=1")
    page.select_option("#seat", "")
    page.locator("#scrub").fill("5")
    expect(link).to_contain_text("Move 7 of")  # the three reveals are one frame
    page.locator("#log li").nth(8).click()
    page.reload()
    expect(link).to_contain_text("Move 10 of")
    for key in ("End", "ArrowLeft", "ArrowLeft", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#result")).to_be_visible()
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")


def test_markup_in_a_note_a_name_and_a_fault_stays_text(page, rowdy):
    outcome = first_faulted(rowdy)
    watch(page, rowdy, outcome.plan.number, f"#move={outcome.faults[0].move}")
    expect(page.locator("#log q").first).to_contain_text(MARKUP)
    expect(page.locator("[aria-current] .fault")).to_contain_text(f'It played "{MARKUP}"')
    assert f"Stand-in for {MARKUP}" in page.locator(".player bdi").all_text_contents()
    assert page.locator("#injected, img").count() == 0


def test_a_plugged_in_game_is_drawn_by_its_own_script_for_as_long_as_that_is_found(page, tmp_path):
    home = tmp_path / "game"
    home.mkdir()
    (home / "pig.py").write_text(
        PIG.read_text()
        + "\n    viewer = 'pig.js'\n"
        + "    def scene(self, seat):\n        return {'lead': max(self.scores)}\n"
        + "    def announce(self, event, to=None):\n        super().announce(event, event.seat)\n"
    )
    (home / "pig.js").write_text(
        "tdarena.viewer = { draw: (scene) => tdarena.html('h2', {}, `Lead ${scene.lead}`) };"
    )
    bots = "bots = { a = 'builtin:random', b = 'builtin:random' }"
    run = played(tmp_path, f"game = 'game/pig.py:Pig'\ndeals = 1\nseed = 1\n{bots}")
    watch(page, run, 1, "#move=9999")
    with Run(run) as store:
        expect(page.locator("#stage h2")).to_have_text(
            f"Lead {max(store.record(1).outcome.scores)}"
        )
    # Here each roll is told to the roller alone.
    assert "roll: seat 1" in page.inner_text("#log")
    page.select_option("#seat", "0")
    assert {it[:12] for it in page.locator(".news").all_inner_texts()} == {"roll: seat 0"}

    shutil.rmtree(home)
    assert "pig.js is not beside the game's file" in tdarena("report", run).stderr
    page.reload()
    expect(page.locator("#stage pre")).to_contain_text("at_stake")


def test_on_a_phone_the_controls_stay_in_reach_over_the_list_of_moves(page, rowdy):
    page.set_viewport_size({"width": 390, "height": 500})
    watch(page, rowdy, 2)
    page.evaluate("document.getElementById('record').scrollIntoView({ block: 'end' })")
    button = page.locator("#next").bounding_box()
    page.mouse.click(button["x"] + button["width"] / 2, button["y"] + button["height"] / 2)
    expect(page.locator("#link")).to_contain_text("Move 3 of")
