import functools
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tdarena import api
from tests.machine import need
from tests.prizes.cup import GAME
from tests.site.contests import CONTESTS, FILES, HANDED_IN, LEAGUE
from tests.site.making import MARKUP, report

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Not for the session: while Playwright is open, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    # The shell is the same engine with no window to draw, and takes much less CPU.
    program = "chromium-headless-shell" if shutil.which("chromium-headless-shell") else "chromium"
    need(program)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which(program), args=_QUIET)


@pytest.fixture
def page(browser):
    """A tab that fails its test on an error, a dialog or a request for anything but a file."""
    page = browser.new_page()
    wrongs = []
    page.on("console", lambda message: message.type == "error" and wrongs.append(message.text))
    page.on("pageerror", lambda error: wrongs.append(error))
    page.on("dialog", lambda dialog: (wrongs.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: it.url.startswith(("file:", "data:")) or wrongs.append(it.url))
    yield page
    page.close()
    assert not wrongs


@pytest.fixture(scope="session")
def drivers():
    """Starts Firefox or WebKit, once."""
    from tests.site import webdriver

    started = {}

    def driver(name):
        if name not in started:
            started[name] = getattr(webdriver, f"start_{name}")()
        return webdriver.DrivenPage(started[name])

    yield driver
    for each in started.values():
        each.quit()


@pytest.fixture(
    params=[pytest.param(it, marks=pytest.mark.slow) for it in ("chromium", "firefox", "webkit")]
)
def tab(request):
    """A page in each browser. Use only what `webdriver.DrivenPage` has."""
    if request.param == "chromium":
        return request.getfixturevalue("page")
    tab = request.getfixturevalue("drivers")(request.param)
    tab.goto("about:blank")
    return tab


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    """The run of one of `CONTESTS`, with its report. Change neither."""

    @functools.cache
    def run(name):
        folder = tmp_path_factory.mktemp("contest") / "private place"
        folder.mkdir()
        for file, text in FILES.items():
            (folder / file).write_text(text)
        (folder / "cup.toml").write_text(CONTESTS[name], encoding="utf-8")
        api.run(folder / "cup.toml", out=folder / "run", jobs=1)
        if name == "prizes":
            api.amend(folder / "run", 1, replay=True, reason=MARKUP)
            api.run(folder / "cup.toml", out=folder / "run", jobs=1)
        return report(folder / "run", replays=48, logs=name.startswith("crash")).parent

    return run


@pytest.fixture
def rowdy(contest):
    return contest("rowdy")


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    """An open league, with its report, that shows "all" versions or the "latest"."""

    @functools.cache
    def run(versions):
        folder = tmp_path_factory.mktemp("league")
        (folder / "high.py").write_text(GAME)
        (folder / "cup.toml").write_text(f"versions = '{versions}'\n{LEAGUE}", encoding="utf-8")
        for handed_in in HANDED_IN:
            for name, program in handed_in.items():
                (folder / f"{name}.py").write_text(program)
            api.run(folder / "cup.toml", out=folder / "run", jobs=1)
        return report(folder / "run", replays=12).parent

    return run
