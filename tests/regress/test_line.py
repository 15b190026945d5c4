"""Which commits a bisection chooses from."""

import pytest

from tdarena.errors import InputError
from tdarena.regress.line import CommitLine
from tests.regress.repository import GOOD, commit, git


def change(arena, name):
    return commit(arena, {name: "A change.\n"})


def line_of(arena, span):
    return CommitLine(str(arena.folder / "repo/bot"), span)


def test_commits_outside_the_bot_are_unlikely_or_with_sources_left_out(arena):
    good = commit(arena, {"bot/bot.py": GOOD})
    others = [change(arena, f"docs/{number}") for number in range(5)]
    own = change(arena, "bot/weights")
    line = line_of(arena, f"{good}..")
    assert (line.commits, line.weights) == ([good, *others, own], (*[0.05] * 5, 1.0))
    change(arena, "common/first")
    good = commit(arena, {"bot/bot.toml": 'run = "python3 bot.py"\nsources = ["../common"]\n'})
    _, shared, _ = (change(arena, name) for name in ("docs/a", "common/second", "docs/b"))
    assert line_of(arena, f"{good}..HEAD").commits == [good, shared]


def test_a_merge_is_one_commit_and_all_descend_from_the_good_one(arena):
    repo, root = arena.folder / "repo", commit(arena, {"bot/bot.py": GOOD})
    git(repo, "checkout", "-b", "side")
    early, late = change(arena, "bot/early"), change(arena, "bot/late")
    git(repo, "checkout", "-")
    trunk = change(arena, "bot/trunk")
    with pytest.raises(InputError, match=f"on another branch.* use {root[:10]}..{trunk[:10]}"):
        line_of(arena, "side..HEAD")
    git(repo, "merge", "--no-edit", "side")
    merge, last = git(repo, "rev-parse", "HEAD"), change(arena, "bot/last")
    line = line_of(arena, f"{root}..HEAD")
    assert line.commits == [root, trunk, merge, last]
    assert [line.describe(it).merged for it in (1, 2)] == [None, f"{root[:10]}..{late[:10]}"]
    # The trunk lacks what the good commit brought, which must not look like a loss.
    assert line_of(arena, f"{early}..HEAD").commits == [early, merge, last]
