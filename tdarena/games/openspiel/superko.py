"""The positions that a game of Go has had, and the moves that would bring one back."""

import functools
from collections.abc import Container
from typing import Any

import pyspiel

#: Black's stones and White's, with a bit for each point.
Position = tuple[int, int]

_BLACK, _WHITE = (bytes.maketrans(b"XO+", bits) for bits in (b"100", b"010"))


class Past:
    def __init__(self, size: int) -> None:
        self._size = size
        self._now: Position = (0, 0)
        #: By a seat and the number of its stones. Copies share the tuples.
        self._positions: dict[tuple[int, int], tuple[Position, ...]] = {}

    def copy(self) -> "Past":
        twin = Past(self._size)
        twin._now, twin._positions = self._now, dict(self._positions)
        return twin

    def add(self, state: Any) -> None:
        self._now = self._position(state)
        for seat, stones in enumerate(self._now):
            key = seat, stones.bit_count()
            self._positions[key] = (*self._positions.get(key, ()), self._now)

    def repeating_points(self, state: Any, seat: int, legal: Container[int]) -> set[int]:
        """Trying every move is slow. A move adds one stone to the mover's, which rules out most."""
        stones, found = self._now[seat], set()
        for earlier in self._positions.get((seat, stones.bit_count() + 1), ()):
            if earlier[seat] & stones == stones:
                row, from_right = divmod((earlier[seat] ^ stones).bit_length() - 1, self._size)
                point = (row + 1) * self._size - 1 - from_right
                if point in legal and self._position(state.child(point)) == earlier:
                    found.add(point)
        return found

    def _position(self, state: Any) -> Position:
        # Between the heading and the columns' letters, each row has its number and its points.
        rows = str(state).partition("\n")[2].rstrip().rpartition("\n")[0]
        points = rows.encode().translate(None, b"0123456789 \n")
        return int(points.translate(_BLACK), 2), int(points.translate(_WHITE), 2)


@functools.lru_cache(maxsize=1)  # a search starts from one position many times
def _past_of(game: str, history: tuple[int, ...]) -> Past:
    state = pyspiel.load_game(game).new_initial_state()
    past = Past(state.get_game().get_parameters()["board_size"])
    past.add(state)
    for action in history:
        state.apply_action(action)
        past.add(state)
    return past


def past_of(state: Any) -> Past:
    """The positions up to and with that of `state`."""
    return _past_of(str(state.get_game()), tuple(state.history())).copy()
