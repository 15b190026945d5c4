"""What the dry run finds out before a competition."""

import re

import pytest

from tests.submissions.entries import PYTHON, SHELL, write

CUP = 'game = "tiger-dragon"\nsubmissions = "in"\nisolation = "reuse"\nrules.target = 1\n'


def test_an_entry_that_cannot_play_is_found_by_trying_it(arena):
    files = {"in/ada.sh": SHELL, "in/bob.py": "def choose(:\n", "cup.toml": CUP}
    files |= {"in/cy/bot.sh": SHELL, "in/cy/new.py": PYTHON}
    write(arena.folder, files)
    done = arena("run", "cup.toml", "--dry-run")
    assert re.search(r"^bob cannot play: at start-up .*\| SyntaxError", done.stdout, re.M | re.S)
    assert "2 bots ready: ada, cy" in done.stdout
    assert "cy plays the file that is named as the main one, and not new.py." in done.stderr
    assert not (arena.folder / "results").exists()


@pytest.mark.slow
def test_the_count_includes_the_tables_that_a_late_entrant_added_to_a_sample(arena):
    write(arena.folder, {f"in/{name}.sh": f"{SHELL}# {name}" for name in "abcd"})
    arena.write("cup.toml", f"{CUP}tables = 4\ndeals = 1")
    arena("run", "cup.toml", "--jobs", 1)
    arena.write("in/late.sh", SHELL)
    before = arena("run", "cup.toml", "--dry-run").stdout
    arena("run", "cup.toml", "--jobs", 1)
    assert arena.stored("results/cup") == 12
    assert "\n12 matches to play." in before
    assert "\n12 matches to play." in arena("run", "cup.toml", "--dry-run").stdout
