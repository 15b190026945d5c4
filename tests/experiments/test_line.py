"""Which commits a bisection chooses from."""

import shlex

import pytest

from tdarena.experiments.commit_line import CommitLine
from tdarena.support.errors import InputError
from tests.experiments.repository import GOOD, commit, git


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


COUNT = """
from tdarena.games import Game, Result, Rules, places_by

class Count(Game):
    name, player_counts, rules_type, view_type, has_chance = "count", (2,), Rules, str, True
    said = ()
    def to_move(self): return [] if self.said else [0, 1]
    def legal(self, seat): return ["1", "2"]
    def view(self, seat): return "go"
    def play(self, moves): self.said = [int(moves[0]), int(moves[1])]
    def result(self): return Result(places_by(self.said or [0, 0]), [0, 0])
"""


@pytest.mark.slow
def test_the_bisect_that_regress_offers_keeps_the_bots_protocol(arena):
    arena.write("count.py", COUNT)
    says = "while read view; do echo {}; done\n".format
    good, bad = (commit(arena, {"bot/bot.sh": says(number)}) for number in (2, 1))
    change(arena, "bot/notes")
    game = ("--game", "count.py:Count", "--seed", 1, "--jobs", 1)
    test = ("regress", "text:repo/bot", f"text:repo/bot@{good}", *game, "--elo0", -200)
    said = arena(*test, code=1).stdout
    assert "and scored the same as bot@" in said
    offered = shlex.split(said.splitlines()[-1])[1:]
    assert offered[:2] == ["bisect", "text:repo/bot"]
    assert arena.json(*offered, "--seed", 1, "--jobs", 1)["commit"] == bad
    named = CommitLine(f"mine=text:{arena.folder}/repo/bot", f"{good}..").bot_at(bad)
    assert (named.name, named.protocol) == (f"mine@{bad[:10]}", "text")
