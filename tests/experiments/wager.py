"""A game in which the bot that wins most matches loses most chips, as a class and as a referee.

Against a safe seat, a bold one wins 1 four times in five, and else loses 9. That is -1 a match.
"""

import json
import sys

from tdarena.games import Dice, Game, Result, places_by


class Wager(Game):
    name = "wager"
    player_counts = (2, 3)
    view_type = str
    has_chance = True
    played_for = "score"

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.moves = []
        self.prize = -9 if Dice(seed).below(5) == 0 else 1

    def to_move(self):
        return [len(self.moves)] if len(self.moves) < self.players else []

    def legal(self, seat):
        return ["safe", "bold"]

    def play(self, moves):
        self.moves += moves.values()

    def view(self, seat):
        return "Safe or bold?"

    def result(self):
        bold = [self.moves[seat : seat + 1] == ["bold"] for seat in range(self.players)]
        scores = [self.prize * (self.players * own - sum(bold)) for own in bold]
        return Result(places_by(scores), scores)


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        reply = {"name": "wager", "players": [2], "has_chance": True, "played_for": "score"}
        if message["type"] == "start":
            game = Wager(None, message["players"], message["seed"])
        if message["type"] != "hello":
            game.play({it["seat"]: it["move"] for it in message.get("moves", [])})
            turns = [{"seat": it, "view": "", "legal": game.legal(it)} for it in game.to_move()]
            reply = {"turns": turns, **game.result()._asdict()}
        print(json.dumps({"id": message["id"], **reply}), flush=True)
