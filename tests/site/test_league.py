"""A league's site, as its entries come and go."""

import json
import re
import shutil
import signal

import pytest

from tdarena import api
from tdarena.report.site.run import SiteWriter
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter
from tests.command import script, wait_until
from tests.prizes.cup import GAME
from tests.site.looking import LAPTOP, boxes, cells, overflowing, resize, text, texts, until, visit
from tests.site.making import all_text, replays, report

SEED = 918273645546372819
LEAGUE = f"""
    game = "high.py:High"
    format = "league"
    submissions = "entries"
    isolation = "reuse"
    deals = 4
    podium = 1
    seed = {SEED}
    limits = {{ move_ms = 30000 }}
"""
#: What a reader has before them, noted each time that a page has loaded.
SEEN = """addEventListener("DOMContentLoaded", () => console.info(JSON.stringify({
    isWhole: Boolean(document.querySelector("footer") && document.styleSheets.length),
    names: [...document.querySelectorAll(".standings tbody th")].map(it => it.textContent),
})))"""


def saying(number):
    return script(f"'{number}'")


def board(page, expected):
    """Wait for the open page to come to these standings, with every version placed."""
    shown = "[...document.querySelectorAll('.standings tbody th')].map(it => it.textContent).join()"
    until(page, f"{shown} === '{expected}' && !/Not placed/.test(document.body.innerText)")


def plotted(page):
    return [it.partition(":")[0] for it in page.locator("circle title").all_text_contents()]


def test_an_open_page_follows_entries_that_are_added_edited_broken_half_copied_and_withdrawn(
    arena, page
):
    arena.write("high.py", GAME)
    arena.write("league.toml", LEAGUE)
    arena.write("entries/ada/bot.py", saying(3))
    arena.write("entries/bob/bot.py", saying(5))
    site, loads = arena.folder / "site", []
    page.on("console", lambda it: it.type == "info" and loads.append(json.loads(it.text)))
    page.add_init_script(SEEN)
    words = "run", "league.toml", "--watch", "--report", site, "--out", "run", "--jobs", 1
    with arena.start(*words) as league:
        try:
            wait_until(lambda: (site / "index.html").exists() or league.poll())
            visit(page, site)  # and never again: from here on the page loads itself
            board(page, "bob v1,ada v1")

            arena.write("entries/cy/bot.py", saying(1))
            arena.write("entries/ada/bot.py", saying(7))
            board(page, "ada v2,bob v1,cy v1")
            assert plotted(page) == ["ada.1", "ada.2", "bob.1", "cy.1"]

            # Half of this is a program too, which would be rated if it were taken in.
            with open(arena.folder / "entries/cy/bot.py", "w") as copying:
                copying.write(f"said = '2'\n{'#' * 99}\n")
                copying.flush()
                arena.write("entries/bob/bot.py", "def broken(:\n")
                until(page, "document.querySelector('.unrated')")
                assert re.fullmatch(
                    r"bob\.2 Could not play: .+ bob\.1 plays on\.", text(page, ".unrated li")
                )
                board(page, "ada v2,bob v1,cy v1")
                copying.write(saying(9))
            shutil.rmtree(arena.folder / "entries/ada")
            board(page, "cy v2,bob v1")
            assert texts(page, ".unrated li")[0] == (
                "ada Withdrawn. Its matches still count toward the others' ratings."
            )
            assert plotted(page) == ["cy.1", "cy.2", "bob.1"]
        finally:
            league.send_signal(signal.SIGINT)
            said = league.communicate(timeout=60)[1]
    assert len(loads) > 3
    assert all(it["isWhole"] for it in loads)
    assert "may still play" not in said
    assert replays(site)
    assert str(SEED) not in all_text(site) + said

    arena("run", "league.toml", "--close", "--report", site, "--out", "run", "--jobs", 1)
    until(page, "document.querySelector('.podium') && document.readyState === 'complete'")
    assert (texts(page, ".podium .bot"), texts(page, ".facts dd")[0]) == (["cy", "bob"], str(SEED))


def test_an_entrants_page_plots_and_lists_its_versions(page, league):
    resize(page, LAPTOP)
    visit(page, league("latest") / "report")
    assert text(page, ".lead").startswith("3 entrants · 7 versions · ")
    assert text(page, "#headline").startswith("ada is first so far and ")
    for width in (320, 390, 866, 1125, LAPTOP[0]):
        resize(page, (width, LAPTOP[1]))
        assert not overflowing(page, "html, #standings .scroll, figure"), width
    page.click("figure >> text=ada")
    rows = api.open_run(league("all")).standings()
    assert [it.name for it in rows if it.entrant == "ada"] == ["ada.4", "ada.1", "ada.2"]
    assert text(page, "h1") == "ada"
    listed = cells(page, ".versions tbody tr")
    assert [(row[0], row[-1].partition(":")[0]) for row in listed] == [
        ("4", "Current"), ("3", "Could not play"), ("2", "Retired"), ("1", "Retired"),
    ]  # fmt: skip
    elos = [int(row[1].lstrip("*")) for row in reversed(listed) if row[1]]
    first, second, last = (it["top"] for it in boxes(page, ".by-version circle"))
    assert plotted(page) == ["ada.1", "ada.2", "ada.4"]
    assert (second - first) / (first - last) == pytest.approx(
        (elos[0] - elos[1]) / (elos[2] - elos[0]), rel=0.05
    )
    assert page.text_content("circle.current").startswith(f"ada.4: {elos[2]} (")


@pytest.mark.parametrize(("versions", "pages"), [("latest", 3), ("all", 6)])
def test_a_version_that_is_off_the_board_is_told_of_on_its_entrants_page(league, versions, pages):
    site = league(versions) / "report"
    assert len(list(site.glob("bots/*"))) == pages
    for page in site.rglob("*.html"):
        for link, part in re.findall(r'href="([^"#:]+\.html)#?([a-z]*)"', page.read_text("utf-8")):
            assert f'id="{part}"' * bool(part) in (page.parent / link).read_text("utf-8"), link


def test_writing_again_reads_only_new_deals_and_shows_none_that_is_unfinished(
    league, tmp_path, monkeypatch
):
    folder = shutil.copytree(league("all"), tmp_path / "run")
    site = SiteWriter(tmp_path / "site", replays=500, logs=False, warn=pytest.fail)
    with RunWriter(folder) as writer:
        records, shown = list(writer.records()), min(replays(folder / "report"))
        deal = writer.outcomes_of_deal(writer.record(shown).outcome.plan.deal)
        (other,) = (it.plan.number for it in deal if it.plan.number != shown)
        held = [writer.record(other), *records[-4:]]
        with writer.transaction() as store:
            for record in held:
                store.execute("DELETE FROM matches WHERE number = ?", [record.outcome.plan.number])
        with Run(folder) as run:
            site.write(run)
        assert replays(tmp_path / "site")
        assert shown not in replays(tmp_path / "site")  # its deal's other rotation is to come
        writer.add(held)
    read, outcomes = [], Run._outcomes

    def noted(run, *query):
        for outcome in outcomes(run, *query):
            read.append(outcome.plan.number)
            yield outcome

    with monkeypatch.context() as patch, Run(folder) as run:
        patch.setattr(Run, "_outcomes", noted)
        site.write(run)
    assert set(read) == {shown, *(it.outcome.plan.number for it in held)}
    afresh = report(folder, out=tmp_path / "afresh", replays=500)
    assert cells_of(tmp_path / "site") == cells_of(afresh)


def cells_of(site):
    """The figures of the front page."""
    return re.findall(r">([^<>]*\d[^<>]*)<", (site / "index.html").read_text("utf-8"))
