"""What the site says of a final, of opponents and of versions; and its filters and its memory."""

import pytest

from tdarena import api
from tdarena.store.run import Run
from tests.prizes.cup import play, write_cup
from tests.site.contests import CAMBRIDGE
from tests.site.looking import LAPTOP, PHONE, box, cells, resize, text, texts, until, visit
from tests.site.making import interrupt, report, stored


def test_a_final_that_went_by_seed_says_so(arena, page):
    write_cup(arena, "format = 'knockout'", ann=5, bob=5)
    play(arena)
    visit(page, report(arena.folder / "run"))
    assert text(page, "#headline") == (
        "The final between ann and bob ended 0–0, with 6 extra deals. ann wins as the better seed, "
        "but the order is not certain: the chance that ann is truly stronger is 50%."
    )


def test_an_unfinished_knockout_says_who_is_still_in(arena, page):
    write_cup(arena, "format = 'knockout'", ann=2, bob=5, cy=6, di=3)
    play(arena)
    interrupt(arena.folder / "run", 2)
    visit(page, report(arena.folder / "run"))
    assert text(page, "#headline") == "2 bots are still in, in round 2: cy and di."


def test_a_swiss_has_rounds_and_no_final(page, contest):
    visit(page, contest("swiss") / "report", "replays.html")
    assert "final" not in text(page, "main")
    assert "Round" in texts(page, "thead th")


def test_two_bots_have_the_line_on_their_gap_that_the_terminal_has(arena, page, tmp_path):
    run = stored(tmp_path / "run", [(1, "ann", "bob"), (2, "ann", "bob"), (3, "bob", "ann")])
    visit(page, report(run))
    assert text(page, "#gap").startswith("Gap from bob to ann: +")
    assert text(page, "#gap") in arena("standings", run).stdout


def test_the_front_page_counts_how_matches_ended(arena, page, contest):
    visit(page, contest("pai-sho") / "report")
    endings = arena.json("standings", contest("pai-sho"))["endings"]
    assert {row[0]: int(row[-1]) for row in cells(page, "#endings tbody tr")} == endings != {}


def test_a_league_bots_opponents_add_up_to_its_matches(page, league):
    resize(page, LAPTOP)
    visit(page, league("latest") / "report")
    matches = {row.entrant: row.matches for row in api.open_run(league("latest")).standings()}
    assert texts(page, ".heat thead th")[-1] == "Retired versions"
    for row in page.locator(".heat tbody tr").all():
        counts = map(int, row.locator("small").all_inner_texts())
        assert sum(counts) == matches[row.locator("th").inner_text()]
    assert text(page, ".heat-key") == "0% 100% Blue is better for the row. A dot: they never met."
    visit(page, league("latest") / "report", "bots/random.html")
    listed = cells(page, "#opponents tbody tr")
    assert sum(int(row[-1]) for row in listed) == matches["random"]
    assert ["retired", "ada.1"] in [row[:2] for row in listed]


def test_a_crowded_map_shows_its_counts_on_request(page, tmp_path):
    visit(page, report(stored(tmp_path / "run", [(at, "ann", f"b{at}") for at in range(1, 26)])))
    assert texts(page, ".heat tbody tr:first-child td")[1] == "100"
    page.check("#counts")
    assert texts(page, ".heat tbody tr:first-child td")[1] == "2"


def test_a_new_version_has_its_chance_of_being_better_and_a_broken_one_its_log(
    page, league, tmp_path
):
    visit(page, report(league("latest"), out=tmp_path, logs=True), "bots/ada.html")
    assert text(page, "#progress") == (
        "The chance that version 4 is truly stronger than version 2 is >99%."
    )
    first, second = (row[3] for row in cells(page, ".versions tbody tr")[:1:-1])
    assert first == ""
    assert int(second.rstrip("%")) < 50
    assert "SyntaxError" in " ".join(texts(page, "pre"))
    assert texts(page, "h2")[-1].endswith(" of ada.3")


def test_replays_are_filtered_by_bot_ending_and_fault_and_back_keeps_the_choice(tab, contest):
    def listed():
        return {int(it.split()[1]) for it in texts(tab, "tr:not([hidden]) .watch")}

    with Run(contest("cup")) as run:
        outcomes = list(run.outcomes())
    visit(tab, contest("cup") / "report", "replays.html")
    everything = listed()
    for name, choice, fits in [
        ("ending", "fault", lambda it: it.ending == "fault"),
        ("fault", "no fault", lambda it: not it.faults),
        ("fault", "crash", lambda it: it.faults),
        ("bot", CAMBRIDGE[0], lambda it: CAMBRIDGE[0] in it.plan.bots),
    ]:
        for each in ("ending", "fault"):
            tab.select_option(f"select[name={each}]", "")
        tab.select_option(f"select[name={name}]", choice)
        wanted = [it for it in outcomes if it.plan.number in everything and fits(it)]
        assert set() < listed() == {it.plan.number for it in wanted} < everything
    assert text(tab, "#filters output") == f"{len(wanted)} of {len(everything)}"
    tab.click("tr:not([hidden]) .watch")
    until(tab, "!document.getElementById('filters')")
    tab.go_back()
    until(tab, "document.querySelector('#filters output')?.value")
    assert listed() == {it.plan.number for it in wanted}


def test_back_leaves_a_round_open_and_the_reader_in_it(tab, contest):
    resize(tab, PHONE)
    visit(tab, contest("swiss") / "report")
    tab.click("#round-2 summary")
    tab.evaluate("document.getElementById('round-2').scrollIntoView()")
    tab.click("#round-2 .bot")
    until(tab, "document.querySelector('.figures')")
    tab.go_back()
    until(tab, "document.readyState === 'complete' && document.querySelector('#round-2[open]')")
    assert box(tab, "#round-2")["top"] == pytest.approx(0, abs=2)


def test_a_page_that_reloads_is_never_drawn_at_its_top(page, contest):
    page.add_init_script(
        """window.drawnAt = [];
        (function note() {
            const root = document.documentElement;
            if (document.body && root.style.visibility !== "hidden") drawnAt.push(scrollY);
            requestAnimationFrame(note);
        })();"""
    )
    visit(page, contest("swiss") / "report")
    page.evaluate("scrollTo(0, 900); window.isFirstLoad = true; reloadInPlace()")
    until(page, "!window.isFirstLoad && drawnAt.length > 3")
    assert set(page.evaluate("drawnAt")) == {900}
    assert CAMBRIDGE[0] in text(page, "#standings")
