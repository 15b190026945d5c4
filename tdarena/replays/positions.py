"""A position: one seat's turn in a match, kept as a test of what a bot plays there."""

import contextlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.core.match import Match, call_game
from tdarena.core.records import Start
from tdarena.core.replay import Replay, Step
from tdarena.games import IllegalMove
from tdarena.games.freeform import CheckedGame, Examples
from tdarena.support.errors import InputError, suggest
from tdarena.support.text import counted, one_line
from tdarena.support.toml_keys import Place, TomlFile, fill

#: What else a folder of positions may hold.
_OTHER_SUFFIXES = (".md", ".xml")


class SavedPosition(Struct, frozen=True, kw_only=True):
    """The keys of its file."""

    expect: list[str] = []
    avoid: list[str] = []
    game: str
    rules_version: int | None = None
    rules: dict[str, Any] = {}
    players: int | None = None
    #: Those of the match's clock that were not the defaults.
    limits: dict[str, Any] = {}
    #: The deal's own, in hexadecimal. The run's seed cannot be worked out from it.
    seed: str
    #: A book's position of chess, and how many of `moves` are the book's.
    fen: str = ""
    book_plies: Annotated[int, Meta(ge=0, le=10**6)] = 0
    opening: Annotated[int, Meta(ge=0, le=10**6)] = 0
    #: Whether the bot is asked for its earlier moves too, so that its dice and its memory are as
    #: they were in the match.
    ask_earlier: bool = False
    #: Every seat's, up to the turn.
    moves: list[str]

    @property
    def start(self) -> Start:
        return Start(0, "", self.fen, moves=tuple(self.moves[: self.book_plies]))


def step_at(replay: Replay, number: int) -> Step:
    """Leaves the game standing just before that move."""
    count = 0
    for step in replay:
        count = step.number
        if count == number:
            return step
    raise InputError(
        f"--move {number}: match {replay.outcome.plan.number} has only {counted(count, 'move')}. "
        "Replay it with no --move to see their numbers."
    )


def with_checked_moves(
    position: SavedPosition, match: Match, seat: int, legal: Sequence[str], place: Place
) -> SavedPosition:
    """With `expect` and `avoid` spelled as records hold moves. `match` stands at the turn."""

    def checked(key: str, move: str) -> str:
        found = call_game(match.setup.game, match.where, lambda: _spelled(move, match, seat, legal))
        if isinstance(found, IllegalMove):
            raise InputError(f'{place(key)}: "{one_line(move, 200)}" is not legal there{found}')
        return found

    expect = [checked("expect", move) for move in position.expect]
    avoid = [checked("avoid", move) for move in position.avoid]
    for move in expect:
        if is_among(move, avoid, legal):
            raise InputError(
                f'{place("avoid")}: "{one_line(move, 200)}" is expected too. Choose one.'
            )
    return replace(position, expect=expect, avoid=avoid)


def _spelled(move: str, match: Match, seat: int, legal: Sequence[str]) -> str | IllegalMove:
    if not isinstance(legal, Examples):
        return move if move in legal else IllegalMove(f". {suggest(move, legal)}")
    game = match.game
    try:
        move = legal.spell(move)
        # A referee judges only the moves of all the seats together.
        if isinstance(game, CheckedGame) and game.judges_each_seat:
            for why in game.objections({seat: move}).values():
                raise IllegalMove(why)
    except IllegalMove as why:
        return IllegalMove(f" ({one_line(str(why), 200)}). Give one such as {one_line(legal[0])}")
    return move


def is_among(move: str, moves: Sequence[str], legal: Sequence[str]) -> bool:
    """Where a move may be any JSON, it is its value that counts, not its spelling."""
    if isinstance(legal, Examples) and legal.move_type is not str:
        return _value(move) in map(_value, moves)
    return move in moves


def _value(move: str) -> object:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(move)
    return move


def position_files(path: Path) -> list[Path]:
    """Of a folder and those within it, or one file."""
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if (file.is_file() or not file.exists())  # a broken link is a test that has gone missing
        and file.suffix.lower() not in _OTHER_SUFFIXES
        and not any(part.startswith((".", "README")) for part in file.relative_to(path).parts)
    ]


def read_position(path: Path) -> tuple[SavedPosition, TomlFile]:
    file = TomlFile(path)
    if not file.keys:
        raise InputError(f'{path} is empty. Save it again with "tdarena position", or delete it.')
    position = fill(SavedPosition, file.keys, file.place())
    if not re.fullmatch("[0-9a-fA-F]{1,32}", position.seed):
        raise InputError(f"{file.place()('seed')} is not a deal's seed. Save the position again.")
    return position, file
