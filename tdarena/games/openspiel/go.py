"""Go, with what an engine and a picture need. A move is such as `B d4` or `W PASS`."""

from collections.abc import Mapping, Sequence
from typing import Any

from tdarena.games import Played, Result, Rules, places_by
from tdarena.games.diagram import Diagram
from tdarena.games.notation import Notation
from tdarena.games.openspiel import go_count
from tdarena.games.openspiel.engine import PerfectInformation
from tdarena.games.openspiel.superko import past_of
from tdarena.games.openspiel.words import Words
from tdarena.support.text import counted

#: OpenSpiel has no such move, but engines do. It is accepted and never listed.
RESIGN = "resign"
_COLUMNS = "abcdefghjklmnopqrst"
_WORDS = {
    "komi": "The komi is added to White's count, to make up for moving second.",
    "capture": "Stones are captured when their chain has no empty point beside it.",
    "passes": "Two passes in a row end the game.",
    "territory": "Territory is the empty points that one side alone surrounds.",
}


class Go(PerfectInformation):
    #: The seats, which are OpenSpiel's players.
    BLACK, WHITE = 0, 1
    is_lazy = True

    def __init__(self, rules: Rules, players: int, seed: int, state: Any = None) -> None:
        super().__init__(rules, players, seed, state)
        parameters = self.state.get_game().get_parameters()
        self.board_size: int = parameters["board_size"]
        self.komi: float = parameters["komi"]
        #: The vertices of Black's stones before the first move, such as `d4`.
        self.handicap = [
            f"{_COLUMNS[column]}{self.board_size - row}"
            for row, points in enumerate(self._rows() if parameters["handicap"] > 1 else ())
            for column, point in enumerate(points)
            if point == "X"
        ]
        #: The moves so far, each as the arguments of GTP's `play`.
        self.gtp_moves: list[str] = []
        self._resigned: int | None = None

    @classmethod
    def parameters(cls, rules: Rules) -> dict[str, Any]:
        chosen = super().parameters(rules)
        # OpenSpiel's own limit, of two moves a point, stops games before dead stones are taken.
        return {"max_game_length": 10 * chosen.get("board_size", 19) ** 2, **chosen}

    def from_gtp(self, vertex: str) -> str | None:
        """The move for an answer to `genmove`, such as `D4` or `pass`; None if it is not legal."""
        seat, vertex = self._movers[0], vertex.lower()
        move = f"{'BW'[seat]} {'PASS' if vertex == 'pass' else vertex}"
        move = RESIGN if vertex == RESIGN else move
        return move if move in self.legal(seat) else None

    def legal(self, seat: int) -> Sequence[str]:
        words = self.words(seat)
        words.spelled[RESIGN] = -1
        return words

    def play(self, moves: Mapping[int, str]) -> None:
        move = moves[seat := self._movers[0]]
        if move == RESIGN:
            self._resigned, self._movers = seat, []
        else:
            super().play(moves)
            self.gtp_moves.append(move)

    def result(self) -> Result:
        if self._resigned is None:
            return super().result()
        scores = [-1 if seat == self._resigned else 1 for seat in range(self.players)]
        return Result(places_by(scores), scores)

    def _rows(self) -> list[str]:
        """From the top down: `X` is Black's, `O` is White's, and a dot is empty."""
        lines = str(self.state).splitlines()[2 : 2 + self.board_size]
        return [line.split()[1].replace("+", ".") for line in lines]

    def render(self, seat: int | None) -> str:
        size = self.board_size
        rows = [f"{size - index:2} {' '.join(row)}" for index, row in enumerate(self._rows())]
        legend = f"X is Black, O is White, and the komi is {self.komi:g}."
        return "\n".join([*rows, f"   {' '.join(_COLUMNS[:size])}", legend])

    def scene(self, seat: int | None) -> Diagram:
        rows = self._rows()
        if parts := self._count():
            rows, notes = go_count.owners(rows), list(map(go_count.as_sum, parts))
        else:
            notes = [counted(captures, "capture") for captures in self._captures()]
        return Diagram("go", rows, ["Black", "White"], f"Komi {self.komi:g}", notes)

    def _captures(self) -> list[int]:
        """How many stones each seat has taken."""
        points = "".join(self._rows())
        moves, first = self.gtp_moves, "W" if self.handicap else "B"
        turns = {side: (len(moves) + (side == first)) // 2 for side in "BW"}
        black, white = (turns[side] - moves.count(f"{side} PASS") for side in "BW")
        return [white - points.count("O"), black + len(self.handicap) - points.count("X")]

    def _count(self) -> list[dict[str, float]] | None:
        """The parts of each seat's count, if the game has ended in one."""
        if self._movers or self.ending() not in ("passes", "turn-limit"):
            return None
        return go_count.count(self._rows(), self.komi, len(self.handicap))

    def notation(self) -> Notation:
        parts = self._count()
        return go_count.GoNotation([sum(own.values()) for own in parts] if parts else None)

    def explain_move(self, played: Played["Go"]) -> str:
        black, white = played.names
        if not played.moves:
            stones = f" and {len(self.handicap)} stones of handicap" if self.handicap else ""
            return f"{black} has Black{stones}. {white} has White, and a komi of {self.komi:g}."
        ((seat, move),) = played.moves.items()
        vertex = move[2:].upper()
        deed = "resigns" if move == RESIGN else "passes" if vertex == "PASS" else f"plays {vertex}"
        if taken := self._captures()[seat] - played.before._captures()[seat]:
            deed += f", and captures {counted(taken, 'stone')}"
        counts = zip(played.names, self._count() or (), strict=False)
        sums = "".join(f" {name} counts {go_count.as_sum(parts)}." for name, parts in counts)
        return f"{played.names[seat]} {deed}.{sums}"

    @classmethod
    def explain_words(cls, rules: Rules, players: int) -> Mapping[str, str]:
        return _WORDS

    @classmethod
    def explain_rules(cls, rules: Rules, players: int) -> Sequence[str]:
        return [
            "Each in turn places a stone or passes. A chain of stones with no empty point beside "
            "it is taken off.",
            "Two passes in a row end the game. Each side counts its stones and the empty points "
            "that it alone surrounds, White adds the komi, and the higher count wins.",
            *super().explain_rules(rules, players),
        ]

    def ending(self) -> str:
        if self._resigned is not None:
            return "resignation"
        if [move[2:] for move in self.gtp_moves[-2:]] == ["PASS", "PASS"]:
            return "passes"
        is_long = len(self.gtp_moves) >= self.state.get_game().max_game_length()
        return "turn-limit" if is_long else "repetition"

    def explain_result(self, names: Sequence[str]) -> str:
        if self._resigned is not None:
            return f"{names[self._resigned]} resigned"
        totals = sorted((sum(own.values()) for own in self._count() or ()), reverse=True)
        by_area = "the count by area, with every stone alive, is "
        by_area += " to ".join(f"{total:g}" for total in totals)
        return {
            "passes": f"both passed, and {by_area}",
            "turn-limit": f"play stopped at max_game_length, and {by_area}",
            "repetition": "a position came up again",
        }[self.ending()]


class SuperkoGo(Go):
    """No move may repeat a position. OpenSpiel allows such a move, and calls the game a draw."""

    def __init__(self, rules: Rules, players: int, seed: int, state: Any = None) -> None:
        super().__init__(rules, players, seed, state)
        self._past = past_of(self.state)

    def words(self, seat: int) -> Words:
        is_known = seat in self._words
        words = super().words(seat)
        if not is_known:
            for point in self._past.repeating_points(self.state, seat, words.actions):
                words.actions.remove(point)
        return words

    def play(self, moves: Mapping[int, str]) -> None:
        super().play(moves)
        self._past.add(self.state)

    @classmethod
    def explain_rules(cls, rules: Rules, players: int) -> Sequence[str]:
        moving, *others = super().explain_rules(rules, players)
        return [f"{moving} No move may bring back an earlier position.", *others]
