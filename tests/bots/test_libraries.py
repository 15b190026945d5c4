"""Installed libraries: lending them to a copy, their pins, and skipping a test."""

import json
import zipfile

import pytest

from tdarena.versions.project_files import pins_in
from tests.bots.projects import FROM_BRAIN, make_environment, node_bot, python_bot
from tests.command import script
from tests.experiments.repository import GOOD, commit
from tests.machine import need, need_watching

REGRESS = ("--game", "tiger-dragon", "--seed", 1, "--elo0", -200, "--elo1", 0, "--jobs", 1)
TEST = ("regress", "repo/bot", "repo/bot@HEAD~1", *REGRESS)
GAIN = ("--elo0", 0, "--elo1", 50)
IGNORED = {".gitignore": ".venv\nnode_modules\n__pycache__\n*.pgn\n"}
USES_LIBRARY = script(before="import library\n")
IN_VENV = 'run = ".venv/bin/python bot.py"\n'


def with_library(arena, name="repo/.venv", **options):
    library = make_environment(arena, name, **options) / "library.py"
    library.write_text("LEVEL = 1\n")
    return library


@pytest.mark.parametrize("where", ["", "../"])
def test_a_commit_plays_with_the_virtual_environment_that_its_command_names(arena, where):
    with_library(arena, "repo/.venv" if where else "repo/bot/.venv", is_active=False)
    keys = IN_VENV.replace(".venv", f"{where}.venv") + "sources = []"
    commit(arena, {**IGNORED, "bot/bot.py": USES_LIBRARY, "bot/bot.toml": keys})
    arena.match("repo/bot@HEAD", "builtin:random")
    assert not arena.faults()


def test_a_build_may_use_the_virtual_environment_and_never_changes_it(arena):
    library = with_library(arena, "repo/bot/.venv", is_active=False)
    uses = IN_VENV + "build = '.venv/bin/python -c \"import library\"'"
    commit(arena, {**IGNORED, "bot/bot.py": USES_LIBRARY, "bot/bot.toml": uses})
    install = "cp lib.py $(echo .venv/lib/*/site-packages)/library.py"
    makes = IN_VENV + f"build = 'python3 -m venv --without-pip .venv && {install}'"
    commit(arena, {"bot/lib.py": "LEVEL = 2", "bot/bot.toml": makes})
    arena.match("repo/bot@HEAD", "repo/bot@HEAD~1")
    assert not arena.faults()
    assert library.read_text() == "LEVEL = 1\n"


@pytest.mark.parametrize("where", ["repo/bot", "repo"])
def test_a_commit_plays_with_node_modules(arena, where):
    need("node")
    arena.write(f"{where}/node_modules/brain/index.js", "module.exports = 0;")
    commit(arena, {**IGNORED, "bot/bot.js": node_bot()})
    arena.match("repo/bot@HEAD", "builtin:random")
    assert not arena.faults()


def pinning(arena, *requirements):
    for text in requirements:
        commit(arena, {**IGNORED, "bot/bot.py": GOOD, "bot/requirements.txt": text})


def test_a_changed_pin_is_refused_until_sharing_is_accepted_which_the_history_remembers(arena):
    pinning(arena, "numpy==1.26.0\n", "NumPy == 2.1.0  # newer\n")
    assert arena.refusal(*TEST) == (
        "Error: requirements.txt asks for numpy ==1.26.0 in bot@HEAD~1, and for ==2.1.0 in bot. "
        "Both would play on the libraries that are installed today, so that change would not be "
        "measured. To give each its own, put this in its bot.toml:\n"
        '  build = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt"\n'
        '  run = ".venv/bin/python ./bot.py"\n'
        "To let them share today's libraries, pass --shared-libraries.\n"
    )
    arena(*TEST, "--shared-libraries")
    commit(arena, {"bot/notes.md": "The same pins."})
    later = ("regress", "repo/bot", "repo/bot@HEAD~2", *REGRESS)
    arena(*later)
    arena.write("repo/bot/requirements.txt", "numpy==2.2.0")
    assert "==2.2.0 in bot." in arena.refusal(*later)


def test_a_new_package_is_no_change_and_a_removed_one_is(arena):
    pinning(arena, "numpy==2.1.0\n", "# sorted\nattrs\nnumpy==2.1.0\n")
    arena(*TEST)
    pinning(arena, "numpy==2.1.0\n")
    assert "asks for attrs any version in bot@HEAD~1, and for none in bot." in arena.refusal(*TEST)


def test_versions_that_build_their_own_environments_may_pin_what_they_like(arena):
    keys = IN_VENV + "build = 'python3 -m venv --without-pip .venv'"
    commit(arena, {"bot/bot.toml": keys})
    pinning(arena, "numpy==1.26.0", "numpy==2.1.0")
    arena(*TEST)


def test_an_environment_that_is_built_and_never_used_is_no_cure(arena):
    commit(
        arena,
        {"bot/bot.toml": "run = 'python3 bot.py'\nbuild = 'python3 -m venv --without-pip .venv'"},
    )
    pinning(arena, "numpy==1.26.0", "numpy==2.1.0")
    assert 'run = ".venv/bin/python bot.py"' in arena.refusal(*TEST)


@pytest.mark.slow
def test_the_cure_that_is_offered_measures_a_pin_that_is_older_than_the_cure(arena):
    for version, sloppiness in (("1", 0), ("2", 0.9)):
        with zipfile.ZipFile(arena.folder / f"brain-{version}-py3-none-any.whl", "w") as wheel:
            about = f"brain-{version}.dist-info"
            wheel.writestr("brain.py", f"SLOPPINESS = {sloppiness}")
            wheel.writestr(f"{about}/METADATA", f"Name: brain\nVersion: {version}")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{about}/RECORD", "")
        files = {"bot/bot.py": python_bot(FROM_BRAIN), "bot/requirements.txt": f"brain=={version}"}
        commit(arena, IGNORED | files)
    arena.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(arena.folder)}
    lines = [line for line in arena.refusal(*TEST).splitlines() if line.startswith("  ")]
    arena.write("repo/bot/bot.toml", "\n".join(lines))
    assert arena.json(*TEST, code=1)["reason"] == "strength"


def test_bisect_refuses_a_changed_pin_too(arena):
    pinning(arena, "numpy==1", "numpy==1\n", "numpy==2")
    bisect = ("bisect", "repo/bot", "HEAD~2..HEAD", "--game", "tiger-dragon", "--max-deals", 2)
    assert "--shared-libraries" in arena.refusal(*bisect)
    arena(*bisect, "--shared-libraries", code=3)


def test_in_a_league_a_version_with_older_pins_keeps_its_rating_and_sits_out(arena):
    keys = 'game = "tiger-dragon"\nformat = "league"\nplayers = 2\ndeals = 2\n[bots]\n'
    arena.write("pool.toml", keys + 'dev = "repo/bot"\nrandom = "builtin:random"')
    for pin in ("numpy==1", "numpy==2"):
        pinning(arena, pin)
        done = arena("run", "pool.toml", "--out", "run", "--jobs", 1)
    assert "dev.1 keeps its rating, but cannot play now: requirements.txt asks" in done.stderr
    tables = {frozenset(match["bots"]) for match in arena.matches()}
    assert tables == {frozenset({dev, "random.1"}) for dev in ("dev.1", "dev.2")}


UV_LOCK = """
[[package]]
name = "bot"
source = { editable = "." }
dependencies = [{ name = "pandas" }]
dev-dependencies.dev = [{ name = "pytest" }]
[[package]]
name = "pandas"
version = "2.2"
dependencies = [{ name = "numpy" }]
[[package]]
name = "numpy"
version = "2.1"
[[package]]
name = "pytest"
version = "8"
"""
NPM_LOCK = {
    "": {},
    "node_modules/a": {"version": "1"},
    "node_modules/b": {"version": "2", "dev": 1},
}


@pytest.mark.parametrize(
    ("name", "text", "pins"),
    [
        (
            "requirements.txt",
            "a==1 \\\n  --hash=sha256:00\nB_c[x] >=2",
            {"a": "==1", "b-c": "[x]>=2"},
        ),
        ("requirements.txt", "git+https://x.invalid/a@v1", {"git+https://x.invalid/a@v1": "it"}),
        ("pyproject.toml", "[project]\nversion = '2'\ndependencies = ['a<2']", {"a": "<2"}),
        ("pyproject.toml", "[tool.poetry.dependencies]\na = '^2'", {"a": "^2"}),
        ("pyproject.toml", "[project", {"libraries": "in a form that cannot be read (dfb13f69)"}),
        ("uv.lock", UV_LOCK, {"pandas": "2.2", "numpy": "2.1"}),
        (
            "package.json",
            '{"dependencies": {"a": "^1"}, "devDependencies": {"b": "2"}}',
            {"a": "^1"},
        ),
        ("package-lock.json", json.dumps({"packages": NPM_LOCK}), {"a": "1"}),
        ("yarn.lock", '"@x/a@^1", "@x/a@1":\n  version "1.2"\n', {"@x/a": "1.2"}),
    ],
)
def test_the_pins_of_each_kind_of_file(name, text, pins):
    assert pins_in(name, text) == pins


def nightly(arena, *more, code=0):
    test = ("regress", "repo/bot", "repo/bot@:best", *REGRESS, "--skip-tested", *more)
    return arena.json(*test, code=code)


def test_a_test_is_played_again_after_a_library_has_changed(arena):
    need_watching()
    library = with_library(arena)
    commit(arena, {**IGNORED, "bot/bot.py": USES_LIBRARY})
    commit(arena, {"bot/notes.md": "No change."})
    assert [nightly(arena)["skipped"] for _ in range(2)] == [False, True]
    (library.parent / "newcomer.py").touch()
    assert [nightly(arena)["skipped"] for _ in range(2)] == [False, True]
    library.write_text("raise ImportError('broken')")
    broken = nightly(arena, code=1)
    assert (broken["reason"], broken["skipped"]) == ("faults", False)


def test_on_an_idle_night_a_commit_never_plays_itself(arena):
    need_watching()
    commit(arena, {**IGNORED, "bot/bot.py": python_bot("1")})
    commit(arena, {"bot/bot.py": python_bot("random.random() / 1000")})
    arena.write("repo/bot/games.pgn", "1. e4")
    gain = nightly(arena, *GAIN)
    assert gain["low"] > 0
    for text in ("1. e4", "1. e4 e5"):
        arena.write("repo/bot/games.pgn", text)
        idle = nightly(arena, *GAIN)
        assert (idle["skipped"], idle["elo"]) == (True, gain["elo"])
    anew = ("regress", "repo/bot", "repo/bot@HEAD", *REGRESS, "--skip-tested", "--history", "new")
    assert (
        arena(*anew).stdout
        == "PASS: bot and bot@HEAD are one commit, so there is nothing to test.\n"
    )
    assert not (arena.folder / "new").exists()
    assert len(arena.read("results/history.jsonl").splitlines()) == 1


def test_one_commit_is_not_passed_if_the_bot_reads_what_git_does_not_hold(arena):
    need_watching()
    reads = python_bot("sum(len(open(name).read()) for name in glob.glob('*.pgn'))")
    commit(arena, {**IGNORED, "bot/bot.py": reads})
    arena.write("repo/bot/book.pgn", "1. e4")
    test = ("regress", "repo/bot", "repo/bot@HEAD", *REGRESS, "--skip-tested")
    assert 'keep = ["book.pgn"]' in arena.refusal(*test)
