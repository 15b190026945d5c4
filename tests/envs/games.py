"""Small games with encodings."""

from tdarena.games import Dice, Game, Result, View, places_by


class StakeView(View):
    card: int
    stakes: list[int]


class Stakes(Game):
    """Each has a secret card, and stakes 1 or 3. The higher card takes the other's stake."""

    name = "stakes"
    view_type = StakeView
    has_chance = True
    played_for = "score"

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.cards, self.stakes = Dice(seed).shuffled(range(4))[:2], []

    def to_move(self):
        return [len(self.stakes)] if len(self.stakes) < 2 else []

    def legal(self, seat):
        return ["1", "3"]

    def play(self, moves):
        self.stakes += map(int, moves.values())

    def view(self, seat):
        return StakeView(self.cards[seat], self.stakes)

    def result(self):
        scores = [0, 0]
        if len(self.stakes) == 2:
            loser = self.cards.index(min(self.cards))
            scores[loser], scores[1 - loser] = -self.stakes[loser], self.stakes[loser]
        return Result(places_by(scores), scores)

    @classmethod
    def actions(cls, rules, players):
        return ["1", "3", "never"]

    @classmethod
    def encode_view(cls, rules, players, seat, view):
        return [[view.card / 3, seat], [sum(view.stakes) / 6, 1]]


class Unordered(Stakes):
    @classmethod
    def actions(cls, rules, players):
        return list({str(number) for number in range(30)})
