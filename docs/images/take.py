"""Takes this folder's pictures again: python docs/images/take.py. It needs what the tests do."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tdarena import api

HERE = Path(__file__).resolve().parent
CUP = """
game = "tiger-dragon"
format = "knockout"
deals = 10
seed = 1
bots = { search = "builtin:search:effort=20", greedy = "builtin:greedy" }
"""

with tempfile.TemporaryDirectory() as scratch:
    run = Path(scratch, "demo")
    api.run(HERE.parent.parent / "tournaments" / "demo.toml", out=run)
    index = api.report(run, replays=1).page
    cup = Path(scratch, "cup.toml")
    cup.write_text(CUP)
    api.run(cup, out=cup.with_suffix(""))
    show = api.report(cup.with_suffix(""), replays=0).show
    with sync_playwright() as playwright:
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_viewport_size({"width": 1200, "height": 740})
        page.goto(index.as_uri())
        page.screenshot(path=HERE / "standings.png")
        page.set_viewport_size({"width": 1200, "height": 700})
        page.goto(f"{next(index.parent.glob('matches/*')).as_uri()}#move=14")
        page.wait_for_selector("#log [aria-current]")
        page.screenshot(path=HERE / "replay.png")
        page.set_viewport_size({"width": 1200, "height": 675})
        page.emulate_media(color_scheme="dark", reduced_motion="reduce")
        page.goto(show.as_uri())
        while not page.locator(".line .ahead").count():
            page.keyboard.press("Space")
        page.screenshot(path=HERE / "show.png")
