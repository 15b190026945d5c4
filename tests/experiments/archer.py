"""A game of one move, and a bot whose best params are known: aim = 13, whatever the rest are."""

GAME = """
from tdarena.games import Dice, Game, Result, View, places_by

class Nothing(View):
    pass

class Aim(Game):
    name, view_type, player_counts, has_chance = "aim", Nothing, (2, 3, 4), True
    scores = None
    def to_move(self): return [] if self.scores else list(range(self.players))
    def legal(self, seat): return [str(number) for number in range(21)]
    def view(self, seat): return Nothing()
    def play(self, moves):
        misses = [abs(int(moves[seat]) - 13) for seat in range(self.players)]
        self.scores = [Dice(self.seed, s).below(20) - miss for s, miss in enumerate(misses)]
    def result(self):
        scores = self.scores or [0] * self.players
        return Result(places_by(scores), scores)
"""
_BOT = """\
import json, os, sys, time
for line in sys.stdin:
    message = json.loads(line)
    params = message["params"] if "params" in message else params
    if message["type"] == "hello":
        print(json.dumps({"id": 0, "live_params": LIVE}), flush=True)
    elif message["type"] == "act":
        BEFORE
        print(json.dumps({"id": message["id"], "move": str(params.get("aim", 5))}), flush=True)
"""
TOML = """\
# My archer.
run = "python3 -S bot.py"

[params]
aim = 5      # where it shoots
idle = 0.25
name = "Robin"
"""
TERMS = "--game aim.py:Aim --seed 1"


def write_archer(arena, before="pass", *, live=True, toml=TOML):
    arena.write("aim.py", GAME)
    arena.write("archer/bot.py", _BOT.replace("BEFORE", before).replace("LIVE", str(live)))
    if toml:
        arena.write("archer/bot.toml", toml)


def tune(*words, deals=200, jobs=1, out="run", param="aim=0..20"):
    budget = ("--max-deals", deals) if deals else ()
    fixed = ("--param", param, *budget, "--jobs", jobs, "--out", out)
    return ("tune", "archer", *TERMS.split(), *fixed, *words)
