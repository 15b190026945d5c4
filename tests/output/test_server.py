"""`serve`, `join`, `submit` and `spar`."""

import re

import pytest

from tests.server.serving import BROKEN, Server, saying

MASKS = [
    (r"127\.0\.0\.1:\d+", "127.0.0.1:<port>"),
    (r"\b[0-9a-f]{20,}\b", "<code>"),
    (r'"e[0-9a-f]{10}"', '"<id>"'),
]


def test_serve_refusals(tdarena, arena):
    league = 'game = "tiger"\nformat = "league"\n'
    bots = '[bots]\na = "builtin:random"\nb = "builtin:greedy"\n'
    arena.write("swiss.toml", f'game = "tiger"\nformat = "swiss"\n{bots}')
    arena.write("open.toml", f'{league}isolation = "fresh"')
    arena.write("typo.toml", f"{league}[server]\nupload_md = 5")
    arena.write("astray.toml", f"{league}team_size = 5")
    for name in ("swiss", "open", "typo", "astray"):
        tdarena(f"serve {name}.toml --port 0")
    # There is no such file, so even a rule that failed would not let it listen.
    tdarena("serve none.toml --host 0.0.0.0")
    arena.env["XDG_CONFIG_HOME"] = str(arena.folder / "config")
    tdarena("join arena.example.org --name ada")
    tdarena("submit")


@pytest.mark.slow
def test_entering_by_a_server(tdarena, arena):
    with Server(arena).start() as server:
        link = server.told["link"]
        server.join("bob").hand_in(saying(1))
        tdarena(f"join {link} --name bob")
        tdarena(f"join {link} --name ada mybot")
        tdarena("spar bob mybot")
        arena.write("mybot/.env", "KEY=1")
        kit = arena.read("mybot/bot.py")
        arena.write("mybot/bot.py", BROKEN.decode())
        tdarena("submit mybot")
        arena.write("mybot/bot.py", kit)
        tdarena("submit mybot")
        server.wait_for_board(lambda rows: "ada" in rows)
        arena.write("bot.sh", saying(9).decode())
        tdarena("submit bot.sh --format json")
        tdarena("spar bob")
        server.organiser.does("/organiser/rulings", kind="freeze")
        tdarena("submit mybot")
    tdarena("submit bot.sh")
    for pattern, mask in MASKS:
        tdarena.parts = [re.sub(pattern, mask, part) for part in tdarena.parts]
