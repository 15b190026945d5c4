"""Chess as books write it: positions that an engine can be given, and moves in any usual spelling.

OpenSpiel takes many a position that cannot arise, and engines crash on those.
"""

import re
from collections.abc import Sequence
from typing import Any

from tdarena.books.notations import STANDARD_FEN, BadStart
from tdarena.games import Rules
from tdarena.games.registry import AnyGame
from tdarena.support.text import one_line

#: By file and rank, each from 0.
_Board = dict[tuple[int, int], str]

_FEN = re.compile(
    r"((?:[pnbrqkPNBRQK1-8]{1,8}/){7}[pnbrqkPNBRQK1-8]{1,8}) ([wb]) (-|[KQA-Hkqa-h]{1,4}) "
    r"(-|[a-h][36])(?: ([0-9]{1,3})(?: ([0-9]{1,4}))?)?"
)
_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_JUMPS = tuple((x, y) for x in (-2, -1, 1, 2) for y in (-2, -1, 1, 2) if abs(x) != abs(y))
_MOVE = re.compile(r"([NBRQK]?)([a-h]?)([1-8]?)[-x:]?([a-h][1-8])=?([NBRQnbrq]?)")


def is_chess(game: type[AnyGame]) -> bool:
    return hasattr(game, "begin_at")


def fen_for(game: type[AnyGame], rules: Rules, written: str) -> str:
    """As a `Start` holds it: nothing for the usual position. Raises `BadStart`."""
    if not written:
        return ""
    if not is_chess(game):
        raise BadStart(f"a FEN is a position of chess, and the game is {game.name}. Remove it.")
    is_chess960 = bool(getattr(rules, "chess960", False))
    fen = _checked_fen(written, is_chess960=is_chess960)
    return "" if fen == STANDARD_FEN and not is_chess960 else fen


def _checked_fen(written: str, *, is_chess960: bool) -> str:
    """With all six fields. Raises `BadStart`."""
    if not (found := _FEN.fullmatch(" ".join(written.split()))):
        raise BadStart(f'"{one_line(written, 100)}" is no position. Write one as {STANDARD_FEN}')
    placement, side, rights, passed, clock, number = found.groups()
    ranks = [re.sub(r"\d", lambda gap: "." * int(gap[0]), rank) for rank in placement.split("/")]
    board = {(x, 7 - y): piece for y, rank in enumerate(ranks) for x, piece in enumerate(rank)}
    if flaw := (
        _flaw_of_pieces(ranks)
        or _flaw_of_check(board, side)
        or _flaw_of_en_passant(board, side, passed)
        or _flaw_of_castling(ranks, rights.strip("-"), is_chess960)
    ):
        raise BadStart(flaw)
    return f"{placement} {side} {rights} {passed} {int(clock or 0)} {max(1, int(number or 1))}"


def _flaw_of_pieces(ranks: Sequence[str]) -> str | None:
    for index, rank in enumerate(ranks):
        if len(rank) != 8:
            return f"rank {8 - index} has {len(rank)} squares. Give it 8."
    pieces = "".join(ranks)
    if (pieces.count("K"), pieces.count("k")) != (1, 1):
        return "each side must have one king. Correct the position."
    if "p" in (ranks[0] + ranks[7]).lower():
        return "a pawn stands on the first or the last rank. Correct the position."
    if max(sum(map(str.isupper, pieces)), sum(map(str.islower, pieces))) > 16:
        return "a side has over 16 pieces. Correct the position."
    return None


def _flaw_of_check(board: _Board, side: str) -> str | None:
    own = str.upper if side == "w" else str.lower
    x, y = next(square for square, piece in board.items() if piece == own("k").swapcase())
    back = -1 if side == "w" else 1
    attackers = [
        ("p", ((1, back), (-1, back)), False),
        ("n", _JUMPS, False),
        ("k", _STRAIGHT + _DIAGONAL, False),
        ("rq", _STRAIGHT, True),
        ("bq", _DIAGONAL, True),
    ]
    for pieces, steps, slides in attackers:
        for across, up in steps:
            far = 1
            while (met := board.get((x + far * across, y + far * up), "#")) == "." and slides:
                far += 1
            if met in own(pieces):
                return "the side that is not to move is in check. Correct the position."
    return None


def _flaw_of_en_passant(board: _Board, side: str, passed: str) -> str | None:
    if passed == "-":
        return None
    rank, ranks, wanted = ("6", (4, 5, 6), "p..") if side == "w" else ("3", (3, 2, 1), "P..")
    file = ord(passed[0]) - ord("a")
    if passed[1] == rank and "".join(board[file, y] for y in ranks) == wanted:
        return None
    return f"no pawn has just passed {passed}. Write - in its place."


def _flaw_of_castling(ranks: Sequence[str], rights: str, is_chess960: bool) -> str | None:
    for right in rights:
        home, letter = ranks[7].swapcase() if right.isupper() else ranks[0], right.lower()
        king = home.find("k")
        by_side = {"k": range(king + 1, 8), "q": range(king)}
        rooks = [x for x in by_side.get(letter, [ord(letter) - ord("a")]) if home[x] == "r"]
        if king < 0 or not rooks:
            return f"the right to castle {right} has no king and rook at home. Remove it."
        if not is_chess960 and (king != 4 or not {0, 7}.intersection(rooks)):
            return (
                f"the right to castle {right} is one of Chess960. Remove it, or play "
                '"openspiel:chess(chess960=true)".'
            )
    return None


def as_played(written: str, game: Any, legal: Sequence[str]) -> str | None:
    """The legal move that is meant by such as `0-0`, `Ngf3`, `e8Q` or `e2e4`, if there is one."""
    bare = written.rstrip("+#!?").replace("0", "O")
    for suffix in ("", "+", "#") if bare.startswith("O") else ():
        if bare + suffix in legal:
            return bare + suffix
    if not (found := _MOVE.fullmatch(bare)):
        return None
    piece, file, rank, target, promotion = found.groups()
    if not piece:
        # A pawn that names no file goes straight ahead.
        file = file or target[0]
    origins = (x + y for x in file or "abcdefgh" for y in rank or "12345678")
    moves = {game.from_uci(f"{origin}{target}{promotion.lower()}") for origin in origins}
    is_by_squares = bool(rank and not piece)
    fitting = [
        move
        for move in moves
        if move and (is_by_squares or (move[0] == piece if piece else move[0].islower()))
    ]
    return fitting[0] if len(fitting) == 1 else None
