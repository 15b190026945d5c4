"""The pages on training and on a bot's own rules, run as they are printed."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.machine import ROOT, need
from tests.test_docs import blocks, shell

pytestmark = pytest.mark.slow


def python(arena, sources):
    arena.write("page.py", "\n".join(sources))
    return shell(arena, f"PYTHONPATH={ROOT / 'docs/examples'} {sys.executable} page.py")


def test_a_network_goes_from_self_play_to_a_verdict(arena):
    shutil.copytree(ROOT / "docs/examples", arena.folder / "docs/examples")
    train, rate, test, teach = blocks("docs/guides/training.md", "sh")
    shell(arena, train.replace("--seconds 120", "--seconds 3"))
    (arena.folder / "checkpoints/net-2.npz").unlink()
    (arena.folder / "checkpoints/net-3.npz").unlink()
    shell(arena, rate.replace("--deals 100", "--deals 20 --move-ms 20000"))
    rows = arena.standings("results/checkpoints")
    assert rows["net-4"]["low"] > rows["random"]["high"]
    verdict = shell(arena, test.replace("--seed 2", "--max-deals 10") + "true")
    assert re.search("^(PASS|FAIL|UNDECIDED).*net-4", verdict, re.MULTILINE), verdict
    shell(arena, teach.replace("--deals 20", "--deals 2"))
    pages = "docs/guides/training.md", "docs/reference/environments.md"
    shown = python(arena, [source for page in pages for source in blocks(page, "python")])
    assert re.search(r"player_2 came \d.*\d+ decisions to learn from.*'place'", shown, re.DOTALL)


def test_a_copy_of_the_rules_agrees_until_it_has_a_slip(arena):
    need("cc")
    for folder in ("docs/examples", "bots/kits/c"):
        shutil.copytree(ROOT / folder, arena.folder / folder)
    export, compare = blocks("docs/guides/own-rules.md", "sh")
    shell(arena, export.replace("--deals 50", "--deals 5"))
    compare = compare.replace("-O2 ", "")
    assert re.fullmatch(r"All \d{3,} moves agree.\n", shell(arena, compare))
    source = arena.read("docs/examples/own_rules.c")
    arena.write("docs/examples/own_rules.c", source.replace("players > 2", "players > 3"))
    done = subprocess.run(["sh", "-ec", compare], cwd=arena.folder, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.fullmatch(r"Line \d+: the arena differs in the .*score.*\n", done.stdout)
