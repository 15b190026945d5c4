"""Connect Four, with what a picture and a sentence need. A move is such as `x3`, from column 0."""

from collections.abc import Sequence
from itertools import product
from string import ascii_lowercase

from tdarena.games import Played, Rules
from tdarena.games.diagram import Diagram
from tdarena.games.notation import Notation, OnePoint
from tdarena.games.openspiel.engine import PerfectInformation
from tdarena.support.text import in_words

#: By seat.
_DISCS = "xo"
_WAYS = {(1, 0): "across", (0, 1): "upward", (1, 1): "on a diagonal", (1, -1): "on a diagonal"}

#: A column, and a row from the top.
_Place = tuple[int, int]


class _Notation(OnePoint):
    sides = ("Red", "Yellow")


def _line_through(rows: Sequence[str], place: _Place, disc: str, length: int) -> list[_Place]:
    """The line that `disc` makes on `place`, from one end, or nothing if it is too short."""

    def run(across: int, down: int) -> list[_Place]:
        x, y, found = place[0] + across, place[1] + down, []
        while 0 <= y < len(rows) and 0 <= x < len(rows[y]) and rows[y][x] == disc:
            found.append((x, y))
            x, y = x + across, y + down
        return found

    lines = ([*run(-across, -down)[::-1], place, *run(across, down)] for across, down in _WAYS)
    return next((line for line in lines if len(line) >= length), [])


def _column(index: int) -> str:
    """As the board's picture names it."""
    return ascii_lowercase[index] if index < len(ascii_lowercase) else str(index + 1)


class ConnectFour(PerfectInformation):
    def _rows(self) -> list[str]:
        return str(self.state).split()

    def _length(self) -> int:
        return int(self.parameters(self.rules).get("x_in_row", 4))

    def _winning_line(self) -> list[_Place]:
        if not any(returns := self.state.returns()):
            return []
        rows, disc = self._rows(), _DISCS[returns.index(max(returns))]
        places = product(range(len(rows[0])), range(len(rows)))
        own = ((x, y) for x, y in places if rows[y][x] == disc)
        return next(filter(None, (_line_through(rows, it, disc, self._length()) for it in own)))

    def _winning_columns(self, seat: int) -> list[int]:
        """Where the next disc of `seat` would win."""
        rows = self._rows()
        lowest = {x: "".join(column).rfind(".") for x, column in enumerate(zip(*rows, strict=True))}
        free = (place for place in lowest.items() if place[1] >= 0)
        return [x for x, y in free if _line_through(rows, (x, y), _DISCS[seat], self._length())]

    def _describe(self, line: list[_Place]) -> str:
        (x, y), (next_x, next_y) = line[0], line[min(1, len(line) - 1)]
        return f"a line of {len(line)} {_WAYS.get((next_x - x, next_y - y), '')}".rstrip()

    def scene(self, seat: int | None) -> Diagram:
        return Diagram("connect-four", self._rows(), [*_Notation.sides], marks=self._winning_line())

    def notation(self) -> Notation:
        return _Notation()

    @classmethod
    def explain_rules(cls, rules: Rules, players: int) -> Sequence[str]:
        length = cls.parameters(rules).get("x_in_row", 4)
        return [
            f"Each in turn drops a disc into a column. The first to have {length} in a line wins: "
            "across, upward or on a diagonal. A full board is a draw.",
            "Connect Four is by Howard Wexler and Ned Strongin.",
            *super().explain_rules(rules, players),
        ]

    def explain_move(self, played: Played["ConnectFour"]) -> str:
        names = played.names
        if not played.moves:
            return f"{names[0]} has the red discs, and {names[1]} the yellow ones."
        ((seat, move),) = played.moves.items()
        column = int(move[1:])
        drops = f"{names[seat]} drops a disc into column {_column(column)}"
        if line := self._winning_line():
            return f"{drops}, and makes {self._describe(line)}."
        if not self.to_move():
            return f"{drops}, which fills the board."
        effects = ["blocks a line"] if column in played.before._winning_columns(1 - seat) else []
        if threats := self._winning_columns(seat):
            effects.append(f"threatens to win in {in_words(map(_column, threats), 'or')}")
        return f"{drops}, which {' and '.join(effects)}." if effects else f"{drops}."

    def explain_result(self, names: Sequence[str]) -> str:
        if not (line := self._winning_line()):
            return "the board is full, and nobody has a line"
        return f"{names[self.state.returns().index(1)]} made {self._describe(line)}"
