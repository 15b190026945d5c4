"""`regress` with each verdict and in each form, and the history that it leaves."""

from pathlib import Path

import pytest

from tests.command import script
from tests.experiments import wager
from tests.experiments.repository import GOOD, WEAK, commit

TERMS = "--game tiger-dragon --rule target=3 --seed 1 --jobs 1 --elo0 -100 --elo1 0"
FILES = "--junit junit.xml --markdown verdict.md"
VERDICTS = {
    "pass": "builtin:greedy builtin:random",
    "fail": "builtin:random builtin:greedy",
    "normalized": "builtin:greedy builtin:random --model normalized --players 3",
    "level": "new=builtin:greedy old=builtin:greedy",
    "undecided": "builtin:greedy builtin:random --max-deals 3",
    "fault": "cheat.py builtin:random",
    "build": "broken builtin:random",
    "broken_baseline": "builtin:random broken",
}


@pytest.mark.parametrize("case", VERDICTS)
def test_regress(tdarena, case):
    tdarena.arena.write("cheat.py", script("'win'"))
    tdarena.arena.write("broken/bot.toml", 'run = "./bot"\nbuild = "echo no compiler; exit 1"\n')
    tdarena(f"regress {VERDICTS[case]} {TERMS} --out run {FILES}")
    tdarena.file("junit.xml")
    tdarena.file("verdict.md")
    tdarena(f"regress {VERDICTS[case]} {TERMS} --out run --format json")


def test_history(tdarena, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):  # so that the commits' hashes are fixed
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-01-01T00:00:00Z")
    tdarena("history")
    nightly = f"regress repo/bot repo/bot@:best {TERMS} --skip-tested"
    commit(tdarena.arena, {"bot/bot.py": WEAK})
    commit(tdarena.arena, {"bot/bot.py": GOOD})
    tdarena(f"{nightly} --out first")
    tdarena(f"{nightly} --out idle {FILES}")
    tdarena.file("junit.xml")
    tdarena.file("verdict.md")
    commit(tdarena.arena, {"bot/bot.py": f"{WEAK}# Again.\n"})
    tdarena(f"{nightly} --out second")
    tdarena("history --html plot")
    tdarena("history --format markdown")
    tdarena("history --format json")


def test_regress_by_score(tdarena):
    tdarena.arena.write("wager.py", Path(wager.__file__).read_text())
    for name in ("safe", "bold"):
        tdarena.arena.write(f"{name}.py", script(repr(name)))
    terms = "--game wager.py:Wager --seed 1 --jobs 1"
    tdarena(f"regress bold.py safe.py {terms} --elo0 -50 --out run {FILES}")
    tdarena.file("verdict.md")
    tdarena(f"regress bold.py safe.py --against builtin:random {terms} --elo0 -50 --out field")
    tdarena(f"regress safe.py bold.py {terms} --max-deals 20 --out short")
    tdarena(f"regress safe.py bold.py {terms} --model logistic")
    tdarena(f"regress bold.py safe.py {terms} --elo0 -50 --rate-by place --out places")
    tdarena("history")
