"""Projects whose bot gets its strength from somewhere else, each in one way."""

import json
import os
import subprocess
import sys

from tests.experiments.repository import commit
from tests.machine import need

GOOD, WEAK = "0.0", "0.9"
#: It throws its turn away as often as `SLOPPINESS` says, which it finds out in match `LATE`.
_PYTHON = """\
import glob, importlib, json, os, random, sys
matches = sloppiness = 0
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        params = message["params"]
    if message["type"] == "start":
        dice, matches = random.Random(message["seed"]), matches + 1
    if matches == LATE and message["type"] != "end":
        sloppiness = float(SLOPPINESS)
    if "id" in message:
        legal = message.get("legal") or [None]
        move = "pass" if "pass" in legal and dice.random() < sloppiness else legal[0]
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
"""
_NODE = """\
let matches = 0, sloppiness = 0, dice = 0;
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const message = JSON.parse(line), legal = message.legal || [null];
  if (message.type === "start") { matches += 1; dice = 0; }
  if (matches === LATE) sloppiness = require("brain");
  const isSloppy = legal.includes("pass") && (dice++ * 7 % 10) / 10 < sloppiness;
  const move = isSloppy ? "pass" : legal[0];
  if ("id" in message) console.log(JSON.stringify({id: message.id, move}));
});
"""
FROM_BRAIN = "importlib.import_module('brain').SLOPPINESS"
BY_GLOB = "sum(float(open(name).read()) for name in glob.glob('*.bin'))"


def python_bot(sloppiness, late=0):
    return _PYTHON.replace("SLOPPINESS", sloppiness).replace("LATE", str(late))


def node_bot(late=0):
    return _NODE.replace("LATE", str(late))


def make_environment(arena, name="repo/.venv", *, is_active=True):
    """An empty virtual environment. Gives its site-packages."""
    folder = arena.folder / name
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    if is_active:
        arena.env["PATH"] = f"{folder / 'bin'}{os.pathsep}{arena.env['PATH']}"
    return next(folder.glob("lib/*/site-packages"))


class Project:
    """The bot is `repo/bot`. `set` gives it another sloppiness, and commits."""

    ignored = ".venv\nnode_modules\n__pycache__\n*.bin\n"

    def __init__(self, arena, late=0):
        self.arena, self.late, self.top = arena, late, arena.folder / "repo"
        self.commits = []
        self.write(".gitignore", self.ignored)
        self.lay_out()

    def write(self, name, text):
        return self.arena.write(f"repo/{name}", text)

    def write_bot(self, sloppiness):
        self.write("bot/bot.py", python_bot(sloppiness, self.late))

    def store(self, sloppiness):
        # Of another length each time, or Python might take its compiled form for current.
        self.write("src/brain/__init__.py", f"SLOPPINESS = {sloppiness}{'0' * len(self.commits)}")

    def set(self, sloppiness):
        self.store(sloppiness)
        self.commits.append(commit(self.arena, {"bot/CHANGES": f"{len(self.commits)}"}))


class EditableInstall(Project):
    def lay_out(self):
        self.write_bot(FROM_BRAIN)
        (make_environment(self.arena) / "_brain.pth").write_text(f"{self.top / 'src'}\n")


class PythonPath(Project):
    def lay_out(self):
        self.write_bot(FROM_BRAIN)
        self.write("bot/bot.toml", f'run = "python3 bot.py"\nenv.PYTHONPATH = "{self.top}/src"')


class PackageInTheVenv(Project):
    """As after `pip install .`, which is done again after each change."""

    def lay_out(self):
        self.write_bot(FROM_BRAIN)
        self.site = make_environment(self.arena)

    def store(self, sloppiness):
        super().store(sloppiness)
        installed = self.site / "brain" / "__init__.py"
        installed.parent.mkdir(exist_ok=True)
        installed.write_text(self.arena.read("repo/src/brain/__init__.py"))


class AbsolutePath(Project):
    def lay_out(self):
        self.write_bot(f"open('{self.top}/data/level.txt').read()")

    def store(self, sloppiness):
        self.write("data/level.txt", sloppiness)


class SymbolicLink(AbsolutePath):
    def lay_out(self):
        self.write_bot("open('level').read()")
        (self.top / "bot" / "level").symlink_to(self.top / "data" / "level.txt")


class FileOfAParam(AbsolutePath):
    def lay_out(self):
        self.write_bot("open(params['level']).read()")
        keys = f'run = "python3 bot.py"\nsources = []\nparams.level = "{self.top}/data/level.txt"'
        self.write("bot/bot.toml", keys)


class IgnoredFileByGlob(Project):
    def lay_out(self):
        self.write_bot(BY_GLOB)

    def store(self, sloppiness):
        self.write("bot/net-0042.bin", sloppiness)


class LinkedNpmPackage(Project):
    def lay_out(self):
        need("node")
        self.write("bot/bot.js", node_bot(self.late))
        self.write("package.json", json.dumps({"private": True, "workspaces": ["brain"]}))
        (self.top / "node_modules").mkdir()
        (self.top / "node_modules" / "brain").symlink_to("../brain")

    def store(self, sloppiness):
        self.write("brain/index.js", f"module.exports = {sloppiness};")
