"""A game that shows every seat which deal it is, and scores -1 for a seat that has seen it."""

from tdarena.games import Dice, Game, Result, Rules, View, places_by


class Mark(View):
    deal: str


class MarkedDeals(Game[Rules, Mark]):
    name = "marked"
    summary = "Say whether this deal is new to you."
    player_counts = (2, 3, 4)
    rules_type = Rules
    view_type = Mark
    has_chance = True

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.dice = Dice(seed, "marks")
        self.mark = Mark(str(self.dice.below(1 << 60)))
        self.scores = []

    def to_move(self):
        return [len(self.scores)] if len(self.scores) < self.players else []

    def legal(self, seat):
        return ["new", "seen"]

    def play(self, moves):
        self.scores += [self.dice.below(9) if move == "new" else -1 for move in moves.values()]

    def view(self, seat):
        return self.mark

    def result(self):
        scores = self.scores + [0] * (self.players - len(self.scores))
        return Result(places_by(scores), scores)
