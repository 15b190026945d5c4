"""Writes the archive of what 151910b stored of OpenSpiel's games that are now mended or refused.

Install that commit, with OpenSpiel, in an environment of its own. From this project's folder run:

    .venv/bin/python -m tests.released.make_openspiel THAT_ENVIRONMENT/bin/tdarena
"""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.machine import ROOT
from tests.released.cases import HOME, empty_home

ARCHIVE = Path(__file__).with_name("151910b-openspiel.tar.xz")
#: By the name of its run.
GAMES = {
    "go": "go(board_size=2,komi=0.5)",
    "skat": "skat",
    "dark_hex": "dark_hex",
    "leduc": "repeated_leduc_poker(num_hands=4)",
    "go_fish": "go_fish(ranks=4)",
    "coin_game": "coin_game",
    "wrapped": "misere(game=kuhn_poker())",
}
#: The short runs are kept, and the export of the long ones, which is what they must resume to.
DEALS = {"short": 3, "long": 5}
BOT = """\
import json, random, sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        dice = random.Random(message["seed"])
    if message["type"] == "act":
        move = dice.choice([it for it in message["legal"] if not it.endswith("PASS")])
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
    elif "id" in message:
        print(json.dumps({"id": message["id"]}), flush=True)
"""


def command(name, length):
    bots = ("builtin:random", "dicer.py")
    fixed = ("--deals", str(DEALS[length]), "--seed", "1", "--jobs", "1", "--move-ms", "60000")
    return "match", f"openspiel:{GAMES[name]}", *bots, *fixed


def neutral(member):
    if (path := HOME / member.name).is_file():
        for private in (ROOT, Path(sys.argv[1]).parents[1] / "lib", Path.home()):
            assert os.fsencode(f"{private}/") not in path.read_bytes(), path
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main():
    env = {"PATH": "/usr/bin:/bin", "TDARENA_CACHE": str(HOME / "cache"), "LANG": "C.UTF-8"}

    def tdarena(*words):
        done = subprocess.run([sys.argv[1], *words], cwd=HOME, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with empty_home():
        (HOME / "dicer.py").write_text(BOT)
        for name in GAMES:
            for length in DEALS:
                tdarena(*command(name, length), "--out", f"{name}-{length}")
            (HOME / f"{name}.jsonl").write_bytes(
                tdarena("export", f"{name}-long", "--format", "jsonl")
            )
            (HOME / f"{name}.steps").write_bytes(
                tdarena("export", f"{name}-short", "--format", "steps")
            )
        (HOME / "go.toml").write_bytes(tdarena("position", "go-short", "1", "--move", "2"))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for path in sorted(HOME.iterdir()):
                if path.name != "cache" and not path.name.endswith("-long"):
                    archive.add(path, path.name, filter=neutral)


if __name__ == "__main__":
    main()
