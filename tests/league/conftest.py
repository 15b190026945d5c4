import pytest

from tests.command import script
from tests.league.contests import Cup

POOL = """\
game = "tiger-dragon"
format = "league"
deals = 4
seed = 987654321987
{keys}
[bots]
dev = "dev"
random = "builtin:random"
"""


class Pool:
    """A league of a bot that is being edited, and a built-in one."""

    def __init__(self, arena):
        self.arena = arena
        self.set()
        self.edit("legal[0]")

    def set(self, keys="", bots=""):
        self.arena.write("pool.toml", POOL.format(keys=keys) + bots)

    def edit(self, move, before="", bot="dev"):
        self.arena.write(f"{bot}/bot.py", script(move, before))

    def words(self, *words, jobs=1, out="run"):
        return "run", "pool.toml", "--out", out, "--jobs", jobs, *words

    def run(self, *words, jobs=1, out="run", **options):
        return self.arena(*self.words(*words, jobs=jobs, out=out), **options)

    def board(self):
        rows = self.arena.standings().values()
        return {row["name"]: (row["entrant"], row["version"]) for row in rows}


@pytest.fixture
def pool(arena):
    return Pool(arena)


@pytest.fixture
def cup(arena):
    return Cup(arena)
