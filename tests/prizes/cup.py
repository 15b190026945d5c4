"""Small tournaments whose results a test can steer."""

import hashlib

from tests.command import script

#: Whoever says the higher number wins. Each seat is also dealt a word that only it may see.
GAME = """
import tdarena.games as games


class View(games.View):
    word: str


class High(games.Game):
    name = "high"
    player_counts = (2, 3)
    view_type = View
    has_chance = True

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.words = [f"word{games.Dice(seed, seat).below(10**9)}" for seat in range(players)]
        self.said = []

    def to_move(self):
        return [len(self.said)] if len(self.said) < self.players else []

    def legal(self, seat):
        return list("123456789")

    def play(self, moves):
        self.said += map(int, moves.values())

    def view(self, seat):
        return View(self.words[seat])

    def result(self):
        scores = self.said + [0] * (self.players - len(self.said))
        return games.Result(games.places_by(scores), scores)
"""


def bot(number, name=""):
    """It says `number`, but crashes while there is a file `NAME.down` beside its folder."""
    down = f"os.path.exists(os.environ['TEST_CUP'] + '/{name}.down')"
    return script(f"(sys.exit('{name} is down') if {down} else '{number}')", "import os\n")


def write_cup(arena, keys="", *, file="cup.toml", **strengths):
    arena.env["TEST_CUP"] = str(arena.folder)
    arena.write("high.py", GAME)
    for name, number in strengths.items():
        arena.write(f"{name}/bot.py", bot(number, name))
    bots = "".join(f'{name} = "{name}"\n' for name in strengths)
    deals = "" if "deals" in keys else "deals = 1\n"
    arena.write(file, f'game = "high.py:High"\n{deals}{keys}\n[bots]\n{bots}')


def play(arena, *words, file="cup.toml", out="run", **options):
    return arena("run", file, "--jobs", 1, "--out", out, *words, **options)


def files_in(folder):
    """The text of each, by its path."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def store_digest(arena, run="run"):
    return hashlib.sha256((arena.folder / run / "run.sqlite").read_bytes()).digest()
