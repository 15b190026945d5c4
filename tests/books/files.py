"""The game, bots and maps that the tests of books share."""

import sys
from pathlib import Path

from tests.command import script

GAME = "hoard.py:Hoard"
BOTS = {
    "greedy": "('left' if view['piles'][0] >= view['piles'][-1] else 'right')",
    "left": "'left'",
    "right": "'right'",
}
MAPS = {"islands": "1 5 2 9\n", "plain": "3 3 3 3\n", "ridge": "9 1 1 1 2\n"}


def write_files(arena, maps=MAPS, folder="maps"):
    arena.write("hoard.py", Path(__file__).with_name("hoard.py").read_text())
    for name, move in BOTS.items():
        arena.write(f"bots/{name}.py", script(move))
    for name, text in maps.items():
        arena.write(f"{folder}/{name}.txt", text)


def cup(keys="", bots=BOTS, game=GAME, book="maps"):
    listed = "".join(f"{name} = '{sys.executable} -S bots/{name}.py'\n" for name in bots)
    return f'game = "{game}"\nbook = "{book}"\n{keys}\n[bots]\n{listed}'
