"""Chess as its players say it and write it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from tdarena.games.notation import OnePoint

_PIECES = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}
_WORTH = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9, "k": 0}
WORDS = {
    "check": "Check is an attack on the king, which must be met at once.",
    "checkmate": "Checkmate is an attack on the king that cannot be met, and it wins.",
    "castle": "To castle is to move the king and a rook past each other, in one move.",
    "en passant": "En passant, a pawn takes one that has just stepped past it.",
    "promote": "A pawn that reaches the far rank is promoted to another piece.",
}


class ChessNotation(OnePoint):
    sides = ("Black", "White")
    first = 1

    def __init__(self, start_fen: str) -> None:
        fields = start_fen.split()
        self._plies_before = 2 * (max(1, int(fields[5])) - 1) + (fields[1] == "b")

    def count(self, number: int) -> int:
        return (self._plies_before + number + 1) // 2

    def label(self, number: int) -> str:
        return f"{self.count(number)}{'.' if (self._plies_before + number) % 2 else '…'}"


def of_move(name: str, san: str, uci: str, ranks_before: Sequence[str]) -> str:
    """The ranks are as a `Diagram` has them."""

    def piece_on(square: str) -> str | None:
        return _PIECES.get(ranks_before[8 - int(square[1])][ord(square[0]) - ord("a")].lower())

    origin, to = uci[:2], uci[2:4]
    if san.startswith("O-O"):
        deed = f"castles {'queenside' if san.startswith('O-O-O') else 'kingside'}"
    elif "x" not in san:
        deed = f"moves a {piece_on(origin)} from {origin} to {to}"
    elif taken := piece_on(to):
        deed = f"takes the {taken} on {to} with a {piece_on(origin)}"
    else:
        deed = f"takes the pawn on {to[0]}{origin[1]} en passant"
    deed = re.sub(r"\ba (king|queen)\b", r"the \1", deed)
    if uci[4:]:
        deed += f", and promotes to a {_PIECES[uci[4]]}"
    return f"{name} {deed}{ {'+': ': check', '#': ': checkmate'}.get(san[-1], '') }."


@lru_cache(maxsize=1)  # a report asks for each seat in turn
def kings_in_check(ranks: tuple[str, ...]) -> list[tuple[int, int]]:
    """Each as a column and a row from the top. OpenSpiel does not say."""
    pieces = {(x, y): it for y, rank in enumerate(ranks) for x, it in enumerate(rank) if it != "."}

    def attacks(place: tuple[int, int], king: tuple[int, int]) -> bool:
        piece, across, down = pieces[place], king[0] - place[0], king[1] - place[1]
        if piece in "Pp":
            return abs(across) == 1 and down == (-1 if piece == "P" else 1)
        if piece in "Nn":
            return abs(across * down) == 2
        if piece not in ("BbQq" if abs(across) == abs(down) else "" if across * down else "RrQq"):
            return False
        steps = max(abs(across), abs(down))
        way = (
            (place[0] + across * n // steps, place[1] + down * n // steps) for n in range(1, steps)
        )
        return pieces.keys().isdisjoint(way)

    return [
        king
        for king, letter in pieces.items()
        if letter in "Kk"
        and any(
            attacks(place, king) for place, it in pieces.items() if it.isupper() != letter.isupper()
        )
    ]


def material(ranks: Sequence[str]) -> list[str]:
    """By seat: how far it is ahead, in pawns, if it is."""
    letters = Counter("".join(ranks))
    lead = sum(worth * (letters[it.upper()] - letters[it]) for it, worth in _WORTH.items())
    return [f"+{ahead} in material" if ahead > 0 else "" for ahead in (-lead, lead)]
