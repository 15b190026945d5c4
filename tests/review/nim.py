"""Take one or more from a heap. Whoever takes the last wins, so leave a multiple of four."""

from tdarena.games import Game, Result, View


class HeapView(View):
    heap: int


class BareNim(Game):
    name = "nim"
    view_type = HeapView

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        self.heap, self.mover = 23, 0

    def to_move(self):
        return [self.mover] if self.heap else []

    def legal(self, seat):
        return ["take 1", "take 2", "grab 3"][: self.heap]

    def play(self, moves):
        self.heap -= int(moves[self.mover][-1])
        self.mover = 1 - self.mover

    def view(self, seat):
        return HeapView(self.heap)

    def result(self):
        return Result([1 + (not self.heap and seat == self.mover) for seat in (0, 1)], [0, 0])

    def render(self, seat):
        return "|" * self.heap


class SecretNim(BareNim):
    def told(self, seat, move):
        return "some"


class Nim(BareNim):
    @classmethod
    def sample(cls, rules, players, seat, view, rng):
        game = cls(rules, players, 0)
        game.heap, game.mover = view.heap, seat
        return game
