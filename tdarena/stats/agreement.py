"""How alike bots play, from their moves in the same positions.

Two good bots agree on the obvious moves, and so do two that follow one well-known strategy. A copy
agrees on its original's quirks too. So in a pair's count a move weighs 1 / (1 + n), where n other
bots made it: 1 if nobody else did, and little if the whole field did. Their agreement is the share
of that weight which lies in the positions where they made the same move.

All are given the same seed, so a copy in the same language rolls the same dice. A port does not.
It is counted a second time without the positions that dice decide, and the higher count stands.
If only one of the two has dice, that is itself a difference, and they get half of the gain.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: A count of fewer than this share of the positions is scaled down, since it proves less.
_ENOUGH = 1 / 3
#: In standard deviations, how much more often than by chance a bot must repeat its move.
_BEYOND_CHANCE = 4
_FEWEST_REPEATS = 30
_NONE = -1


class Reply(NamedTuple):
    """A bot's play in one position."""

    #: With the seed that all were given. None if it faulted.
    move: str | None
    #: With other seeds, up to the first that differs.
    again: tuple[str, ...] = ()

    @property
    def other(self) -> str | None:
        return next((move for move in self.again if move != self.move), None)


class Pair(NamedTuple):
    a: str
    b: str
    agreement: float
    #: The positions in which both moved, in which their moves were the same, and in which nobody
    #: else made that move.
    positions: int
    same: int
    alone: int


def is_random(replies: Sequence[Reply], choices: Sequence[int]) -> bool:
    """Whether it repeats itself no more than chance does. `choices` are 0 where not known."""
    asked = [(it, count) for it, count in zip(replies, choices, strict=True) if it.again and count]
    repeats = sum(reply.again[0] == reply.move for reply, _ in asked)
    expected = sum(1 / count for _, count in asked)
    spread = math.sqrt(sum((1 - 1 / count) / count for _, count in asked))
    return len(asked) >= _FEWEST_REPEATS and repeats <= expected + _BEYOND_CHANCE * spread


def pairs_of(replies: Mapping[str, Sequence[Reply]]) -> list[Pair]:
    """Every pair, the most alike first."""
    pairs = _pairs(sorted(replies), replies) if len(replies) > 1 else ()
    return sorted(pairs, key=lambda pair: (-pair.agreement, -pair.alone, pair.a, pair.b))


def _pairs(names: list[str], replies: Mapping[str, Sequence[Reply]]) -> Iterator[Pair]:
    codes: dict[tuple[int, str], int] = {}

    def coded(moves: Sequence[str | None]) -> list[int]:
        keys = (None if move is None else (at, move) for at, move in enumerate(moves))
        return [codes.setdefault(key, len(codes)) if key else _NONE for key in keys]

    # Each has a row for each bot, and a column for each position.
    moves = np.array([coded([reply.move for reply in replies[name]]) for name in names])
    others = np.array([coded([reply.other for reply in replies[name]]) for name in names])
    makers = np.bincount(moves.ravel() + 1)[moves + 1]
    has_moved, is_sure = moves != _NONE, others == _NONE
    has_dice = ~is_sure.all(1)
    for a, name in enumerate(names[:-1]):
        b = slice(a + 1, None)
        both = has_moved[a] & has_moved[b]
        same = both & (moves[a] == moves[b])
        weights = np.where(
            same, 1 / np.maximum(makers[a] - 1, 1), (1 / makers[a] + 1 / makers[b]) / 2
        )
        # Where only one has dice, they surely differ if it never made the other's move.
        may_agree = same | (moves[a] == others[b]) | (others[a] == moves[b])
        decided = (is_sure[a] & is_sure[b]) | ((is_sure[a] | is_sure[b]) & ~may_agree)
        plain = _share(same, both, weights)
        gain = np.maximum(_share(same, both & decided, weights) - plain, 0)
        agreement = plain + gain * np.where(has_dice[a] & has_dice[b], 1, 1 / 2)
        counts = both.sum(1), same.sum(1), (same & (makers[a] == 2)).sum(1)
        for other, alike, *counted in zip(names[b], agreement, *counts, strict=True):
            yield Pair(name, other, round(float(alike), 4), *map(int, counted))


def _share(
    same: NDArray[np.bool_], counted: NDArray[np.bool_], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    shares = (weights * (same & counted)).sum(1) / np.maximum((weights * counted).sum(1), 1e-12)
    scaled: NDArray[np.float64] = shares * np.minimum(counted.mean(1) / _ENOUGH, 1)
    return scaled
