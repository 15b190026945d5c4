"""Games whose moves are checked, since there are too many to list."""

import functools
import json
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import msgspec

from tdarena.games.dice import Dice
from tdarena.games.game import Game, IllegalMove, RulesT, ViewT

MOST_MOVE_BYTES = 65_536
MOST_MOVE_DEPTH = 32
#: Stands for a move that is nested too deeply even to be read.
TOO_DEEP: Any = json.loads("[" * (MOST_MOVE_DEPTH + 1) + "]" * (MOST_MOVE_DEPTH + 1))


class Examples(list[str]):
    """The `legal` of a freeform turn: some valid moves, not all. Such a turn is never forced."""

    __slots__ = ("move_type",)

    def __init__(self, moves: Iterable[str], move_type: Any) -> None:
        super().__init__(moves)
        #: `str`, a type that msgspec decodes, or None for text and JSON alike.
        self.move_type = move_type

    def spell(self, reply: object) -> str:
        """The `move` of a reply as records hold it. Raises `IllegalMove` if it does not decode."""
        if not isinstance(reply, str):
            if reply is None:
                raise IllegalMove('the reply has no "move"')
            if self.move_type is str:
                raise IllegalMove("a move of this game is a string")
            _check_depth(reply)
        text = _within_size(reply if isinstance(reply, str) else _compact(reply))
        if self.move_type in (str, None):
            return text
        try:
            move = decode_move(text, self.move_type)
        except IllegalMove as refusal:
            if not isinstance(reply, str):
                raise
            try:
                # A string may be the value itself, and not the JSON text of one.
                move = decode_move(_compact(reply), self.move_type)
            except IllegalMove:
                raise refusal from None
        # Written anew, so that the other seats are told nothing but what the game has read.
        return _within_size(encode_move(move, self.move_type))


class Refused(Examples):
    """The `legal` of a seat that is asked again, since the game has refused its move."""

    __slots__ = ("move", "why")

    def __init__(self, examples: Examples, move: str, why: str) -> None:
        super().__init__(examples, examples.move_type)
        self.move = move
        self.why = why


class CheckedGame(Game[RulesT, ViewT]):
    """A game that may refuse moves once all the seats to move have chosen."""

    #: Whether `objections` can be asked of one seat's move at a time.
    judges_each_seat: ClassVar[bool] = False

    @abstractmethod
    def objections(self, moves: Mapping[int, str]) -> Mapping[int, str]:
        """For each seat whose move is refused, why. It is asked before every `told` and `play`."""

    def options(self, seat: int, dice: Dice) -> Sequence[str]:
        """What a seat is sent as `legal`. Any example is drawn with `dice`."""
        return self.legal(seat)

    def decoded(self, moves: Mapping[int, str]) -> Mapping[int, Any]:
        """The moves as `play` takes them."""
        return moves


class FreeformGame(CheckedGame[RulesT, ViewT]):
    """A game that has `move_type`, `check` and `random_move` in place of `legal`."""

    #: `str`, or any type that msgspec decodes from JSON.
    move_type: ClassVar[Any] = str
    judges_each_seat = True

    @abstractmethod
    def check(self, seat: int, move: Any) -> None:
        """Raise `IllegalMove`, with the reason, unless `seat` may make `move`. Change nothing."""

    @abstractmethod
    def random_move(self, seat: int, dice: Dice) -> Any:
        """A move that `check` accepts, from `dice` and from what `seat` sees alone."""

    @abstractmethod
    def play(self, moves: Mapping[int, Any]) -> None:
        """Make one checked move, of `move_type`, for each seat of `to_move`."""

    def legal(self, seat: int) -> Sequence[str]:
        raise TypeError(f"the moves of {self.name} cannot be listed. Use random_move and check")

    def options(self, seat: int, dice: Dice) -> Examples:
        move_type = type(self).move_type
        move = self.random_move(seat, dice)
        try:
            text = _within_size(encode_move(move, move_type))
            self.check(seat, decode_move(text, move_type))
        except IllegalMove as refusal:
            # Or a bot that sends the example back would be blamed.
            why = f"random_move({seat}) gave {move!r:.200}, which is illegal: {refusal}"
            raise ValueError(why) from None
        return Examples([text], move_type)

    def objections(self, moves: Mapping[int, str]) -> Mapping[int, str]:
        refused = {}
        for seat, text in moves.items():
            try:
                self.check(seat, decode_move(text, type(self).move_type))
            except IllegalMove as refusal:
                refused[seat] = str(refusal)
        return refused

    def decoded(self, moves: Mapping[int, str]) -> Mapping[int, Any]:
        return {seat: decode_move(text, type(self).move_type) for seat, text in moves.items()}


def encode_move(move: Any, move_type: Any) -> str:
    if move_type is not str:
        return msgspec.json.encode(move).decode()
    if not isinstance(move, str):
        raise IllegalMove("a move of this game is a string")
    return move


def decode_move(text: str, move_type: Any) -> Any:
    """Raises `IllegalMove`."""
    if move_type is str:
        return text
    try:
        if text.count("[") + text.count("{") > MOST_MOVE_DEPTH:
            _check_depth(json.loads(text, parse_int=float))
        return _decoder(move_type).decode(text)
    except RecursionError:
        raise _too_deep() from None
    except IllegalMove:
        raise
    except (ValueError, msgspec.DecodeError) as error:
        raise IllegalMove(f"it does not decode: {error}") from None


@functools.cache
def _decoder(move_type: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(move_type)


def _compact(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise IllegalMove("it holds a number that is not finite") from None


def _within_size(text: str) -> str:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise IllegalMove("it holds half of a surrogate pair, which is no text") from None
    if size > MOST_MOVE_BYTES:
        raise IllegalMove(f"it has {size:,} bytes, and a move may have {MOST_MOVE_BYTES:,}")
    return text


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(MOST_MOVE_DEPTH + 1):
        nested = [part for part in level if isinstance(part, dict | list)]
        if not nested:
            return
        contents = (part.values() if isinstance(part, dict) else part for part in nested)
        level = [inner for content in contents for inner in content]
    raise _too_deep()


def _too_deep() -> IllegalMove:
    return IllegalMove(f"it is nested over {MOST_MOVE_DEPTH} deep")
