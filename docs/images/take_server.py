"""Takes server.png again: python docs/images/take_server.py. It plays a small contest for it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from tdarena import api

HERE = Path(__file__).resolve().parent
DEADLINE = (datetime.now(UTC) + timedelta(days=12)).replace(hour=23, minute=59, second=0)
FILE = f"""\
name = "Winter Cup"
game = "tiger-dragon"
format = "league"
deals = 60
podium = 0
deadline = {DEADLINE.isoformat(timespec="seconds")}
house = ["greedy", "random"]
[bots]
greedy = "builtin:greedy"
random = "builtin:random"
"""
#: What one entrant's bot chooses, hand-in by hand-in.
CHOICES = ["legal[-1]", "dice.choice(legal)", "legal[0", "legal[0]"]
BOT = """\
import json, random, sys
dice = random.Random(1)
for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        legal = message.get("legal")
        print(json.dumps({{"id": message["id"], "move": legal and {}}}), flush=True)
"""


def enter(link: str) -> str:
    """Gives the entrant's token."""
    joined = api.join(link, "bot", name="Night Owls")
    for choice in CHOICES:
        Path("bot/bot.py").write_text(BOT.format(choice))
        version = api.submit("bot").version
        while version and not any(
            row.version == version and row.entrant == joined.name and row.matches >= 120
            for row in api.standings("run").bots
        ):
            time.sleep(1)
    return json.loads(Path(joined.token_file).read_text())[0]["token"]


def take(url: str, token: str) -> None:
    with sync_playwright() as playwright:
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_viewport_size({"width": 1200, "height": 860})
        page.goto(f"{url}/sign-in#{token}")
        page.click("form button")
        page.wait_for_selector("#state:not([data-waiting]) >> text=120 matches", timeout=120_000)
        page.screenshot(path=HERE / "server.png")


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.environ["XDG_CONFIG_HOME"] = scratch
    Path("cup.toml").write_text(FILE)
    command = [sys.executable, "-m", "tdarena", "serve", "cup.toml", "--out", "run", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url, link = (server.stdout.readline().split()[-1] for _ in range(2))
            take(url, enter(link))
        finally:
            server.terminate()
