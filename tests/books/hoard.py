"""A game with a map: a row of piles, of which the seats take one in turn. The larger hoard wins."""

from tdarena.games import Dice, Game, Result, Rules, View, places_by


class HoardRules(Rules):
    map: str = "1 2 3 4"
    seats: int = 2
    #: Whether all take from their own copy of the row, at once.
    at_once: bool = False


class HoardView(View):
    piles: list[int]


class Hoard(Game):
    name = "hoard"
    player_counts = (2, 3)
    rules_type = HoardRules
    view_type = HoardView

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.piles = [int(pile) for pile in rules.map.split()]
        self.hoards, self.turn = [0] * players, 0

    @classmethod
    def seats_for(cls, rules):
        return [rules.seats]

    def to_move(self):
        seats = list(range(self.players)) if self.rules.at_once else [self.turn % self.players]
        return seats if self.piles else []

    def legal(self, seat):
        return ["left", "right"][: len(self.piles)]

    def play(self, moves):
        for seat, move in moves.items():
            self.hoards[seat] += self.piles[0 if move == "left" else -1]
        self.piles.pop(0 if move == "left" else -1)
        self.turn += 1

    def view(self, seat):
        return HoardView(self.piles)

    def result(self):
        return Result(places_by(self.hoards), self.hoards)


class Lucky(Hoard):
    name = "lucky"
    has_chance = True

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.piles = Dice(seed, "piles").shuffled(self.piles)
