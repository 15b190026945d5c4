"""Harold Kuhn's poker as a plug-in and as a referee, and bots that also play OpenSpiel's."""

from tests.command import script

_RULES = """\
import random

def deal(seed):
    return random.Random(seed).sample(range(3), 2)

def is_over(bets):
    return bets in ("pp", "bp", "bb", "pbp", "pbb")

def chips(cards, bets):
    if not is_over(bets):
        return [0, 0]
    first_wins = {"bp": True, "pbp": False}.get(bets, cards[0] > cards[1])
    won = (2 if bets.endswith("bb") else 1) * (1 if first_wins else -1)
    return [won, -won]
"""

PLUG_IN = f"""{_RULES}
from tdarena.games import Game, Result, View, places_by

class Hand(View):
    information_state: str

class Kuhn(Game):
    name, view_type, has_chance, played_for = "kuhn", Hand, True, "score"

    @classmethod
    def worst_score(cls, rules, players):
        return -2

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.cards, self.bets = deal(seed), ""

    def to_move(self):
        return [] if is_over(self.bets) else [len(self.bets) % 2]

    def legal(self, seat):
        return ["Pass", "Bet"]

    def play(self, moves):
        self.bets += "".join(moves.values())[0].lower()

    def view(self, seat):
        return Hand(str(self.cards[seat]) + self.bets)

    def result(self):
        scores = chips(self.cards, self.bets)
        return Result(places_by(scores), scores)
"""

REFEREE = f"""{_RULES}
import json, sys

for line in sys.stdin:
    asked = json.loads(line)
    reply = dict(name="kuhn", players=[2], has_chance=True, played_for="score", worst_score=-2)
    if asked["type"] == "start":
        cards, bets = deal(asked["seed"]), ""
    if asked["type"] == "play":
        bets += asked["moves"][0]["move"][0].lower()
    if asked["type"] != "hello":
        seat, scores = len(bets) % 2, chips(cards, bets)
        view = dict(information_state=str(cards[seat]) + bets)
        turns = [] if is_over(bets) else [dict(seat=seat, view=view, legal=["Pass", "Bet"])]
        reply = dict(turns=turns, scores=scores, places=[1 + (own < 0) for own in scores])
    print(json.dumps(dict(reply, id=asked["id"])), flush=True)
"""

_BETS = """
BETS = {"0": 1 / 3, "2": 1, "1pb": 2 / 3, "2pb": 1, "0p": 1 / 3, "2p": 1, "1b": 1 / 3, "2b": 1}
"""
FILES = {
    "kuhn.py": PLUG_IN,
    "referee.py": REFEREE,
    "nash.py": script('legal[dice.random() < BETS.get(view["information_state"], 0)]', _BETS),
    "bets.py": script('"Bet"'),
    "folds.py": script('"Pass"'),
    "cheats.py": script('"Peek"'),
}


def write_files(arena):
    for name, text in FILES.items():
        arena.write(name, text)


def cup(*bots, game="kuhn.py:Kuhn", deals=200, keys="", tables=""):
    listed = "".join(f'{bot} = "{bot}.py"\n' for bot in bots)
    return f'game = "{game}"\nseed = 1\ndeals = {deals}\n{keys}\n[bots]\n{listed}{tables}'
