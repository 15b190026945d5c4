"""Nothing ordinary is refused: the kits, and projects that their real tools have worked in."""

import contextlib
import json
import shutil
import subprocess
import threading

import pytest

from tests.bots.projects import FROM_BRAIN, node_bot, python_bot
from tests.experiments.repository import commit
from tests.machine import ROOT, need, need_watching

pytestmark = pytest.mark.slow

KITS = ROOT / "bots" / "kits"
TOOLS = {"c": "cc", "cpp": "c++", "java": "javac", "javascript": "node", "rust": "rustc"}
TEST = ("regress", "repo", "repo@HEAD~1", "--game", "tiger-dragon", "--seed", 1, "--jobs", 1)
LENIENT = ("--elo0", -300, "--elo1", -100, "--start-ms", 60_000, "--move-ms", 20_000)
CLUTTER = {
    ".env": "TOKEN=1",
    ".vscode/settings.json": "{}",
    ".idea/workspace.xml": "<x/>",
    "notes.txt": "Try a deeper search.",
    "games/1.pgn": "1. e4",
    "debug.log": "",
    ".main.swp": "",
}
#: A build backend that needs no download. Like most, it installs a folder as editable by a .pth.
BACKEND = """
import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    metadata = "Metadata-Version: 2.1\\nName: brain\\nVersion: 1"
    with zipfile.ZipFile(f"{folder}/brain-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("brain.pth", os.path.abspath("src"))
        wheel.writestr("brain-1.dist-info/METADATA", metadata)
        wheel.writestr("brain-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr("brain-1.dist-info/RECORD", "")
    return "brain-1-py3-none-any.whl"
"""
PYPROJECT = """
[project]
name = "brain"
version = "1"
requires-python = ">=3.11"
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""


def tool(arena, *words):
    subprocess.run(words, cwd=arena.folder / "repo", env=arena.env, check=True, capture_output=True)


def write(arena, files):
    for name, text in files.items():
        arena.write(f"repo/{name}", text)


def kit(language):
    def lay_out(arena):
        need(*filter(None, [TOOLS.get(language), language == "shell" and "jq"]))
        shutil.copytree(KITS / language, arena.folder / "repo")

    return lay_out


def uv(arena):
    arena.env |= {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(arena.folder / "uv")}
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "bot.py": python_bot(FROM_BRAIN)}
    write(arena, {**files, "src/brain/__init__.py": "SLOPPINESS = 0", ".gitignore": ".venv\n"})
    write(arena, {"bot.toml": 'run = "uv run -q bot.py"'})
    tool(arena, "uv", "sync")


def npm(arena, build=""):
    need("node", "npm")
    arena.env |= {"npm_config_offline": "true", "npm_config_cache": str(arena.folder / "npm")}
    write(arena, {"vendor/dep/package.json": '{"name": "dep", "version": "1.0.0"}'})
    write(arena, {"vendor/dep/index.js": "module.exports = 0;"})
    tool(arena, "npm", "pack", "./vendor/dep")
    keys = {"workspaces": ["brain"], "dependencies": {"dep": "file:dep-1.0.0.tgz"}}
    write(arena, {"package.json": json.dumps(keys), "bot.js": node_bot()})
    write(arena, {"brain/package.json": '{"name": "brain", "version": "1.0.0"}'})
    write(arena, {"brain/index.js": "module.exports = require('dep');"})
    write(arena, {".gitignore": "node_modules\n", "bot.toml": f'run = "node bot.js"\n{build}'})
    tool(arena, "npm", "install", "--no-audit")


def cargo(arena):
    need("cargo")
    source = (KITS / "rust" / "bot.rs").read_text()
    write(arena, {"src/main.rs": source, "src/json.rs": (KITS / "rust" / "json.rs").read_text()})
    write(arena, {"Cargo.toml": '[package]\nname = "bot"\nversion = "1.0.0"\nedition = "2021"'})
    write(arena, {".gitignore": "/target\n"})
    tool(arena, "cargo", "check", "--offline")


def cmake(arena):
    need("cmake", "cc", "make")
    write(arena, {name: (KITS / "c" / name).read_text() for name in ("bot.c", "json.c", "json.h")})
    lists = "cmake_minimum_required(VERSION 3.10)\nproject(bot C)\nadd_executable(bot bot.c json.c)"
    write(arena, {"CMakeLists.txt": lists, ".gitignore": "/build*\n/.cache\n"})
    write(arena, {".cache/clangd/index/bot.idx": "", "build/.cmake/api/v1/query/codemodel-v2": ""})
    tool(arena, "cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    tool(arena, "cmake", "--build", "build")


@contextlib.contextmanager
def editor(folder):
    """It keeps opening every file of a project, as an indexer does."""
    is_closed = threading.Event()

    def index():
        while not is_closed.wait(0.2):
            for path in folder.rglob("*"):
                with contextlib.suppress(OSError), path.open("rb") as file:
                    file.read(1)

    thread = threading.Thread(target=index)
    thread.start()
    try:
        yield
    finally:
        is_closed.set()
        thread.join()


PROJECTS = {
    **{folder.name: kit(folder.name) for folder in sorted(KITS.iterdir())},
    **{lay_out.__name__: lay_out for lay_out in (uv, npm, cargo, cmake)},
}


@pytest.mark.parametrize("project", PROJECTS)
def test_it_passes_with_no_key_and_with_one_line_where_nothing_is_watched(arena, project):
    need_watching()
    PROJECTS[project](arena)
    for text in ("A bot.", "A bot for Tiger & Dragon."):
        commit(arena, {"README.md": text})
    write(arena, CLUTTER)
    with editor(arena.folder / "repo"):
        assert "arning" not in arena(*TEST, *LENIENT).stderr
    arena.env["TDARENA_WATCH"] = "off"
    line = arena.refusal(*TEST, *LENIENT).splitlines()[-1].strip()
    assert line.startswith("ignore = ")
    keys = arena.folder / "repo" / "bot.toml"
    keys.write_text(f"{line}\n{keys.read_text() if keys.exists() else ''}")
    arena(*TEST, *LENIENT)


@pytest.mark.parametrize(
    ("lay_out", "name", "text"),
    [
        (uv, "src/brain/__init__.py", "SLOPPINESS = 0.9"),
        (npm, "brain/index.js", "module.exports = 0.9;"),
    ],
)
def test_a_loss_in_the_projects_own_package_fails_and_its_install_is_left_alone(
    arena, lay_out, name, text
):
    lay_out(arena)
    commit(arena, {})
    commit(arena, {name: text})
    assert arena.json(*TEST, "--start-ms", 60_000, code=1)["reason"] == "strength"
    for path in (arena.folder / "repo").glob(".venv/lib/*/site-packages/brain.pth"):
        assert path.read_text() == str(arena.folder / "repo" / "src")


@pytest.mark.parametrize("install", ["ci", "install"])
def test_npm_gives_a_copy_its_own_libraries_and_leaves_the_working_trees_alone(arena, install):
    npm(arena, f'build = "npm {install} --no-audit"')
    commit(arena, {})
    todays = arena.write("repo/node_modules/dep/index.js", "throw 'the copy took this one';")
    arena.match("repo@HEAD", "builtin:random")
    assert not arena.faults()
    assert todays.read_text() == "throw 'the copy took this one';"
