"""axe-core, from its npm package, on every kind of page."""

import subprocess

import pytest

from tdarena import api
from tdarena.experiments.trend import trends
from tdarena.report.site.history import write_history
from tdarena.report.site.pages import bot_page
from tests.books.files import cup, write_files
from tests.experiments.archer import tune, write_archer
from tests.experiments.test_history import at, trial
from tests.machine import need
from tests.prizes.cup import play, write_cup
from tests.site.contests import CAMBRIDGE
from tests.site.looking import LAPTOP, PHONE, overflowing, resize, watch
from tests.site.making import report

PAGES = {
    "prizes": "index.html",
    "swiss": "index.html",
    "crash of tiger at 2": "replays.html",
    "crash of tiger-dragon at 2": bot_page(CAMBRIDGE[0]),
}
#: A replay of each viewer. What is still to be played is checked for its contrast too.
REPLAYS = {
    "crash of tiger-dragon at 2": "#move=99",
    "retire": "#move=6",
    "crash of pai-sho at 2": "#move=2",
    "plugged in": "#move=5&seat=1",
    "chess": "#move=1",
    "grid": "#move=3",
    "poker": "#move=4",
}
#: For each kind of scene in a show, the last step that has it.
LAST_STEPS = """() => {
    const scenes = [...document.querySelectorAll("body > .scene")].map(it => it.content.firstChild);
    const steps = JSON.parse(document.getElementById("steps").content.textContent);
    return Object.fromEntries(steps.map((it, step) => [scenes[it.scene].classList[1], step]));
}"""
RUN = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
    .filter(it => ["serious", "critical"].includes(it.impact))
    .map(it => [it.id, it.nodes[0].html, it.nodes[0].failureSummary])"""


@pytest.fixture(scope="session")
def axe(tmp_path_factory):
    need("npm")
    folder = tmp_path_factory.mktemp("axe")
    install = ["npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([*install, "--prefix", folder, "axe-core@4"], check=True, timeout=120)
    return (folder / "node_modules" / "axe-core" / "axe.min.js").read_text("utf-8")


def check(page, axe):
    page.evaluate(axe)
    for scheme, size in (("light", LAPTOP), ("dark", PHONE)):
        page.emulate_media(color_scheme=scheme)
        resize(page, size)
        assert page.evaluate(RUN) == [], scheme
        assert not overflowing(page, "html"), size


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_no_serious_fault(page, axe, contest, name):
    page.goto((contest(name) / "report" / PAGES[name]).as_uri())
    check(page, axe)


@pytest.mark.parametrize("name", REPLAYS)
def test_a_replay_has_no_serious_fault(page, axe, contest, name):
    watch(page, contest(name), 1, REPLAYS[name])
    check(page, axe)


@pytest.mark.parametrize("path", ["index.html", "bots/ada.html"])
def test_a_page_of_a_league_has_no_serious_fault(page, axe, league, path):
    page.goto((league("latest") / "report" / path).as_uri())
    check(page, axe)


@pytest.mark.parametrize("format", ["knockout", "swiss"])
def test_no_kind_of_scene_in_the_show_has_a_serious_fault(page, axe, contest, arena, format):
    if format == "swiss":
        write_cup(arena, "format = 'swiss'\nhouse = ['di']", ann=2, bob=5, cy=6, di=3)
        play(arena)
    site = report(arena.folder / "run") if format == "swiss" else contest("cup") / "report"
    page.emulate_media(reduced_motion="reduce")
    page.goto((site / "show.html").as_uri())
    page.evaluate(axe)
    for kind, step in page.evaluate(LAST_STEPS).items():
        page.evaluate(f"location.hash = '#{step}.9999'")
        page.wait_for_selector(f".{kind}")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(RUN) == [], (kind, scheme)


def test_the_page_of_a_tuning_has_no_serious_fault(page, axe, arena):
    write_archer(arena, "params['aim'] > 16 and sys.exit(1)")
    arena(*tune(deals=100))
    page.goto(api.report(arena.folder / "run").page.as_uri())
    check(page, axe)


def test_the_page_of_starts_has_no_serious_fault(page, axe, arena):
    write_files(arena)
    arena.write("cup.toml", cup("deals = 2"))
    arena("run", "cup.toml", "--out", "run", "--jobs", 1)
    page.goto(api.report(arena.folder / "run").page.as_uri())
    page.get_by_role("link", name="Starts").click()
    assert page.locator("#starts tbody tr").count() == 2
    check(page, axe)


def test_the_history_has_no_serious_fault(page, axe, tmp_path):
    tests = [trial(at(8), at(7), 10), trial(at(1), at(0), 200), trial(at(6), at(1), -80)]
    page.goto(write_history(trends(tests), tmp_path).as_uri())
    check(page, axe)
