"""What a seat is told of its match, in any protocol."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from tdarena.core.settings import Limits
from tdarena.games import Event
from tdarena.games.registry import AnyGame


class Moved(Event, tag="move"):
    """A move that was made. Every seat is told of every move, once and in order."""

    seat: int
    move: str


class TimeBank:
    """The time that a seat has left in one match."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._bank_us = limits.bank_ms * 1000
        self.bank_ms = limits.bank_ms
        #: The most that its next move may take.
        self.ms = limits.move_ms + limits.bank_ms
        #: Its answers until the bank is renewed, if it ever is.
        self.moves_to_go = limits.bank_moves

    def spend(self, took_us: int) -> None:
        overtime_us = max(0, took_us - self.limits.move_ms * 1000)
        self._bank_us = max(0, self._bank_us - overtime_us) + self.limits.increment_ms * 1000
        if self.moves_to_go == 1:
            self.moves_to_go = self.limits.bank_moves
            self._bank_us += self.limits.bank_ms * 1000
        elif self.moves_to_go:
            self.moves_to_go -= 1
        self.bank_ms = self._bank_us // 1000
        self.ms = self.limits.move_ms + self.bank_ms


class Seating(Struct):
    """A seat in a match that starts."""

    match: int
    #: In play. A codec only reads it, and sends no more than the seat may see.
    game: AnyGame
    rules: Any
    teams: Sequence[Sequence[int]]
    seat: int
    #: For its own dice.
    seed: int
    params: dict[str, Any]
    #: Of every seat. They are kept up to date as the match is played.
    banks: Sequence[TimeBank]
