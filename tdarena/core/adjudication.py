"""Ending a match of two sides early, by its length or by what the bots say of it.

The rules are fastchess's. A side resigns by its own evaluations, and a draw needs those of both,
so no bot gains by what it alone says.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, json

from tdarena.core.evaluations import MOST_EVAL, Eval, as_eval
from tdarena.games.registry import AnyGame

_MOST_MOVES = 1_000_000
_Moves = Annotated[int, Meta(ge=1, le=_MOST_MOVES)]


class Resign(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A side loses once it has said `-score` or less for so many moves in a row."""

    moves: _Moves = 1
    score: Annotated[float, Meta(gt=0, le=MOST_EVAL)]
    #: Whether the other side must have said `score` or more for as long.
    both: bool = False


class Draw(Struct, frozen=True, omit_defaults=True):
    """From move `after`, it is a draw once both have been within `score` of 0 for so many moves."""

    after: Annotated[int, Meta(ge=0, le=_MOST_MOVES)] = 0
    moves: _Moves = 1
    score: Annotated[float, Meta(ge=0, le=MOST_EVAL)] = 0


class Adjudicate(Struct, frozen=True, omit_defaults=True):
    """The table `[adjudicate]`. Every count is in moves of each side."""

    resign: Resign | None = None
    draw: Draw | None = None
    #: The moves of an opening do not count towards it.
    draw_after: _Moves | None = None


class Adjudication(NamedTuple):
    rule: Literal["resign", "draw", "draw_after"]
    #: The side that resigned.
    loser: int | None = None


class Adjudicator:
    """Follows one match. Each of its lists has an entry for each of the two sides."""

    def __init__(self, terms: Adjudicate, game: AnyGame, teams: Sequence[Sequence[int]]) -> None:
        self._terms = terms
        self._game = game
        self._side_of = {seat: side for side, team in enumerate(teams) for seat in team}
        self._before = [game.earlier_moves(team[0]) for team in teams]
        self._played = [0, 0]
        #: For how many moves in a row it has said that it is lost, has won, or is level.
        self._lost, self._won, self._level = [0, 0], [0, 0], [0, 0]

    def hear_opening(self, moves: Mapping[int, str]) -> None:
        for side in {self._side_of[seat] for seat in moves}:
            self._before[side] += 1

    def hear(
        self, moves: Mapping[int, str], evals: Mapping[int, Eval | None]
    ) -> Adjudication | None:
        """Take in one step of the game. `evals` has an entry for each seat that was asked."""
        for side in {self._side_of[seat] for seat in moves}:
            self._played[side] += 1
        if any(self._game.is_progress(moves[seat]) for seat in evals):
            self._level = [0, 0]
        for seat, said in evals.items():
            self._count(self._side_of[seat], said)
        losers = {side for seat in evals if self._resigns(side := self._side_of[seat])}
        if len(losers) == 1:
            return Adjudication("resign", *losers)
        if self._is_agreed_draw():
            return Adjudication("draw")
        most = self._terms.draw_after
        return Adjudication("draw_after") if most and min(self._played) >= most else None

    def _count(self, side: int, said: Eval | None) -> None:
        if resign := self._terms.resign:
            is_lost = said is not None and said <= -resign.score
            is_won = said is not None and said >= resign.score
            self._lost[side] = self._lost[side] + 1 if is_lost else 0
            self._won[side] = self._won[side] + 1 if is_won else 0
        if (draw := self._terms.draw) and said is not None and abs(said) <= draw.score:
            self._level[side] += 1
        else:
            self._level = [0, 0]

    def _resigns(self, side: int) -> bool:
        resign = self._terms.resign
        if not resign or self._lost[side] < resign.moves:
            return False
        return not resign.both or self._won[1 - side] >= resign.moves

    def _is_agreed_draw(self) -> bool:
        draw = self._terms.draw
        if not draw or min(self._level) < draw.moves:
            return False
        return min(map(sum, zip(self._before, self._played, strict=True))) >= draw.after


def as_table(terms: Adjudicate | None) -> dict[str, Any]:
    """As a tournament file has them, with whole numbers written as such."""
    spelled = json.encode(terms or Adjudicate())
    return json.Decoder(dict[str, Any], float_hook=lambda it: as_eval(float(it))).decode(spelled)


def as_flags(terms: Adjudicate | None) -> dict[str, object]:
    """The value of each option, by its keyword."""
    return {
        key: ",".join(f"{it}={str(value).lower()}" for it, value in rule.items()) or "moves=1"
        if isinstance(rule, dict)
        else rule
        for key, rule in as_table(terms).items()
    }
