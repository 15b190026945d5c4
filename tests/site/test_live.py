"""A site that is written again and again while somebody reads it."""

import functools
import http.server
import pathlib
import re
import threading

import pytest

from tdarena.report.site.frames import ReplayEncoder
from tdarena.report.site.run import SiteWriter
from tdarena.store.run import Run
from tdarena.versions.sources import SITE_MARK
from tests.site.looking import PHONE, box, resize, text, texts, until, visit
from tests.site.making import report, stored

BOTS = [f"bot{number}" for number in range(12)]
RESULTS = [(1, a, b) for a in BOTS for b in BOTS if a != b][::2]
NEWCOMER = [(2, "new", bot) for bot in BOTS[:3]] + [(3, BOTS[0], "new")]


@pytest.fixture
def write(tmp_path):
    """Writes the site of a run with these results into one folder."""

    def write(results, finished=False):
        run = stored(tmp_path / f"run{len(list(tmp_path.iterdir()))}", results, finished=finished)
        return report(run, out=tmp_path / "site")

    return write


def test_a_page_open_from_the_disk_updates_itself_and_keeps_the_readers_place(tab, write):
    resize(tab, PHONE)
    tab.goto(f"{(write(RESULTS) / 'index.html').as_uri()}#standings")
    tab.click(".standings th:nth-child(2) button")
    tab.evaluate(
        """() => {
            document.querySelector("#versus .scroll").scrollLeft = 60;
            scrollBy(0, document.getElementById("versus").getBoundingClientRect().top + 40);
        }"""
    )
    write(RESULTS + NEWCOMER, finished=True)
    until(tab, "document.readyState === 'complete' && !document.querySelector('.notice')")
    assert texts(tab, ".standings .bot") == [*BOTS, "new"]
    assert box(tab, "#versus")["top"] == pytest.approx(-40, abs=2)
    assert tab.evaluate("document.querySelector('#versus .scroll').scrollLeft") == 60


def test_a_served_page_reloads_only_when_it_has_changed_and_says_when_it_is_gone(browser, write):
    site = write(RESULTS + NEWCOMER)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with browser.new_page() as page:
            page.goto(f"http://127.0.0.1:{server.server_port}/bots/new.html")
            page.evaluate("window.isFirstLoad = true")
            write(RESULTS + NEWCOMER)
            until(page, "window.tdarenaPages")
            write(RESULTS)
            page.wait_for_selector("#gone")
            assert text(page, "#gone") == "This page is no longer part of the site."
            assert page.evaluate("window.isFirstLoad")
            write(RESULTS + NEWCOMER[:1])
            until(page, "!window.isFirstLoad && document.readyState === 'complete'")
            assert "2 of 2 matches" in text(page, ".figures")
        server.shutdown()


def test_a_finished_run_polls_for_nothing(page, write):
    visit(page, write(RESULTS, finished=True))
    assert page.locator("script[src$='live.js']").count() == 0


def test_at_each_step_of_a_writing_every_page_is_whole_and_every_link_holds(write, monkeypatch):
    site, steps = write([*RESULTS, (2, "old", "bot0")]), []

    def checked(change):
        def then_check(path, *target, **options):
            change(path, *target, **options)
            if site in path.parents:
                steps.append((target[0] if target else path).name)
            for page in site.rglob("*.html"):
                html = page.read_text("utf-8")
                assert html.endswith("</html>")
                for link in re.findall(r'(?:href|src)="([^"#:]+)["#]', html):
                    assert (page.parent / link).exists(), (steps, page, link)

        return then_check

    for name in ("replace", "unlink"):
        monkeypatch.setattr(pathlib.Path, name, checked(getattr(pathlib.Path, name)))
    write(RESULTS + NEWCOMER)
    steps = [name for name in steps if name not in (SITE_MARK, ".partial-lock")]
    assert steps[0] == "new.html"
    assert steps[-4:] == ["index.html", "page-digests.js", "site-digest.js", "old.html"]
    assert "site.css" not in steps


def test_a_writer_plays_each_replay_once(rowdy, tmp_path, monkeypatch):
    writer = SiteWriter(tmp_path, replays=3, logs=False, warn=pytest.fail)
    with Run(rowdy) as run:
        writer.write(run)
        monkeypatch.delattr(ReplayEncoder, "encode")
        writer.write(run)
    assert len(list(tmp_path.glob("matches/*"))) == 3
