"""Games that are played for score, and a bot for each that wins more hands as it loses more chips.

The param `wild` is the share of its moves that are a bet, whatever it holds.
"""

#: A bet wins 1 three times in four, and otherwise loses 7. So it costs 1 on average.
WAGER = """
from tdarena.games import Dice, Game, Result, View, places_by

class Nothing(View):
    pass

class Wager(Game):
    name, view_type, player_counts, has_chance = "wager", Nothing, (2,), True
    played_for = "score"
    scores = None
    def to_move(self): return [] if self.scores else [0, 1]
    def legal(self, seat): return ["Pass", "Bet"]
    def view(self, seat): return Nothing()
    def play(self, moves):
        won = [(1 if Dice(self.seed, s).below(4) else -7) * (moves[s] == "Bet") for s in (0, 1)]
        self.scores = [won[0] - won[1], won[1] - won[0]]
    def result(self):
        scores = self.scores or [0, 0]
        return Result(places_by(scores), scores)
"""
#: With `wild` at 0, it plays an equilibrium of Kuhn poker, and never bets in the wager.
BOT = """\
import json, random, sys
BETS = {"0p": 1 / 3, "1b": 1 / 3, "1pb": 1 / 3, "2p": 1, "2b": 1, "2pb": 1}
for line in sys.stdin:
    message = json.loads(line)
    params = message["params"] if "params" in message else params
    if message["type"] == "hello":
        print(json.dumps({"id": 0, "live_params": True}), flush=True)
    elif message["type"] == "start":
        dice = random.Random(message["seed"])
    elif message["type"] == "act":
        sound = BETS.get(message["view"].get("information_state"), 0)
        bets = dice.random() < params["wild"] or dice.random() < sound
        print(json.dumps({"id": message["id"], "move": "Bet" if bets else "Pass"}), flush=True)
"""


def toml(wild):
    return f'run = "python3 -S bot.py"\n\n[params]\nwild = {wild}\n'


def write_gambler(arena, wild):
    arena.write("wager.py", WAGER)
    arena.write("gambler/bot.py", BOT)
    arena.write("gambler/bot.toml", toml(wild))
