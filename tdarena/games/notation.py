"""How a game's own players write its sides, its moves and its result."""

from collections.abc import Sequence


class Notation:
    """The arena's own way, in which seats and moves are numbered and the scores are the result."""

    #: By seat, such as `("Black", "White")`.
    sides: Sequence[str] = ()
    #: The seat that is named first.
    first = 0

    def count(self, number: int) -> int:
        """What players count the arena's move `number` as. In chess two share a count."""
        return number

    def label(self, number: int) -> str:
        """What stands before that move in a list, such as `12…`."""
        return str(number)

    def move(self, move: str) -> str:
        return move

    def result(self, places: Sequence[int], faults: Sequence[str]) -> str:
        """Such as `B+R`, once the match is over. `faults` are the kinds that it had."""
        return ""

    def scores(self, places: Sequence[int], scores: Sequence[float]) -> Sequence[str]:
        """By seat, once the match is over."""
        return [str(score) for score in scores]


class OnePoint(Notation):
    """A game of two sides in which a win is one point, and a draw half of one for each."""

    def result(self, places: Sequence[int], faults: Sequence[str]) -> str:
        points = self.scores(places, ())
        return "0–0" if len(faults) > 1 else f"{points[self.first]}–{points[1 - self.first]}"

    def scores(self, places: Sequence[int], scores: Sequence[float]) -> Sequence[str]:
        return ["½" if max(places) == 1 else "1" if place == 1 else "0" for place in places]
