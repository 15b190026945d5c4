"""Opening pages and measuring them, in any browser."""

import contextlib
import time

from playwright.sync_api import Error

from tests.command import wait_until

PHONE, LAPTOP, DESKTOP = (390, 720), (1366, 650), (1920, 1080)
SIDEWAYS = (844, 390)


def until(tab, condition):
    """Playwright's own waiting calls `eval`, which the pages' policy forbids."""

    def holds():
        with contextlib.suppress(Error):  # the page may be reloading
            if tab.evaluate(f"Boolean({condition})"):
                return True
        time.sleep(0.05)  # each look costs three processes some CPU

    wait_until(holds, seconds=90)


def resize(tab, size):
    tab.set_viewport_size({"width": size[0], "height": size[1]})
    until(tab, f"innerHeight === {size[1]}")


def visit(tab, site, path="index.html"):
    tab.goto((site / path).as_uri())


def watch(tab, run, number, link=""):
    tab.goto("about:blank")  # or a new link to the same page would not load it afresh
    tab.goto((run / "report" / "matches" / f"{number}.html").as_uri() + link)
    until(tab, "document.querySelector('#log [aria-current]')")


def texts(tab, selector):
    """What is shown in each element, with its spaces made plain."""
    script = "selector => [...document.querySelectorAll(selector)].map(it => it.innerText)"
    return [" ".join(text.split()) for text in tab.evaluate(script, selector)]


def text(tab, selector):
    (only,) = texts(tab, selector)
    return only


def boxes(tab, selector):
    script = """selector => [...document.querySelectorAll(selector)].map(it => {
        const { left, top, right, bottom } = it.getBoundingClientRect();
        return { left, top, right, bottom };
    })"""
    return tab.evaluate(script, selector)


def box(tab, selector):
    (only,) = boxes(tab, selector)
    return only


def overflowing(tab, selector):
    """The text of each element that is cut short, or has to be scrolled sideways."""
    script = """selector => [...document.querySelectorAll(selector)]
        .filter(it => it.scrollWidth > it.clientWidth + 1 && it.clientWidth)
        .map(it => it.innerText.slice(0, 60))"""
    return tab.evaluate(script, selector)


def cells(tab, rows):
    script = """rows => [...document.querySelectorAll(rows)]
        .map(row => [...row.cells].map(cell => cell.textContent.trim()))"""
    return tab.evaluate(script, rows)
