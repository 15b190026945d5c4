"""`ignore` is read as git reads a .gitignore."""

import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.versions import patterns
from tests.command import script
from tests.experiments.repository import git
from tests.machine import need

FILES = [
    "x.txt",
    "keep.txt",
    "a/x.txt",
    "a/keep.txt",
    "a/b/c.txt",
    "a/b/x.bin",
    "b/a",
    "b/.x/c.txt",
]
PARTS = st.sampled_from(["a", "b", "*", "**", "*.txt", "x.*", "keep.txt", "?", "[a-b]", ".*"])
PATTERNS = st.builds(
    lambda start, parts, end: start + "/".join(parts) + end,
    st.sampled_from(["", "", "/", "!", "!/"]),
    st.lists(PARTS, min_size=1, max_size=3),
    st.sampled_from(["", "", "/"]),
)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    need("git")
    folder = tmp_path_factory.mktemp("repository")
    git(folder, "init")
    for name in FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def left_in(*lines):
    return [name for name in FILES if not patterns.fits(name, lines)]


@given(st.lists(PATTERNS, max_size=4))
def test_git_leaves_out_the_same_files(repository, lines):
    words = ["git", "ls-files", "--others", *(f"--exclude={line}" for line in lines)]
    listed = subprocess.run(words, cwd=repository, capture_output=True, text=True, check=True)
    assert sorted(left_in(*lines)) == sorted(listed.stdout.split())


def test_the_patterns_that_were_once_misread():
    assert set(FILES) - set(left_in("a/*.txt")) == {"a/x.txt", "a/keep.txt"}
    assert set(FILES) - set(left_in("**/x.txt")) == {"x.txt", "a/x.txt"}
    assert left_in("*.txt", "!keep.txt") == ["keep.txt", "a/keep.txt", "a/b/x.bin", "b/a"]


def test_outside_its_folder_a_plain_pattern_fits_only_the_bots_own_files():
    assert patterns.fits("../common/a.txt", ("*.txt",))
    assert not patterns.fits("../common/a.txt", ("*.txt",), is_own=False)
    assert not patterns.fits("../common/a.txt", (".*",))
    assert patterns.fits("../../data/a.txt", ("../../data",), is_own=False)
    assert not patterns.fits("../data/a.txt", ("../data/*", "!../data/a.txt"))
    assert patterns.fits("out/a.txt", ("./out",))


@pytest.mark.parametrize("name", ["a[1].bin", "!x", "#x", "a*b", "x ", "../a b/c?", "a\\b"])
def test_a_line_that_we_offer_fits_its_file(name):
    assert patterns.fits(name, (patterns.for_path(name),))
    assert not patterns.fits("a1.bin", (patterns.for_path(name),))


def test_what_is_no_pattern_is_refused_with_its_place(arena):
    arena.write("bot/bot.toml", "run = 'true'\nignore = ['logs\\']")
    assert arena.refusal("check", "bot", "--game", "tiger", code=2) == (
        'Error: bot: ignore has "logs\\", which is no pattern. Write it as in a .gitignore, with / '
        "between folders.\n"
    )


def test_a_hand_ins_patterns_cannot_stall_the_arena(arena):
    arena.write("entry/bot.py", script())
    arena.write("entry/" + "a" * 200, "")
    arena.write("entry/bot.toml", f"run = 'python3 bot.py'\nignore = ['{'*a' * 12}b']")
    shutil.make_archive(arena.folder / "entry", "zip", arena.folder / "entry")
    done = arena("check", "entry.zip", "--game", "tiger", "--isolation", "reuse", code=None)
    assert done.returncode
    assert "its ignore has too many patterns or wildcards" in done.stdout + done.stderr
