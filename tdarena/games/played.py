"""What a game is given to put a move into a sentence."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

GameT = TypeVar("GameT", covariant=True)


class Played(Generic[GameT]):
    """One call of `play`, as one seat saw it."""

    def __init__(
        self,
        seat: int | None,
        names: Sequence[str],
        moves: Mapping[int, str],
        events: Sequence[Any],
        before: Callable[[], GameT],
    ) -> None:
        self._seat = seat
        #: A sentence that never asked for `seat` serves every seat that heard the same.
        self.is_personal = False
        #: What to call each seat. Put them into the sentence unchanged.
        self.names = names
        #: By who made them, and as `seat` heard them. There are none at the start of a match.
        self.moves = moves
        #: The game's own events that `seat` was told because of them.
        self.events = events
        self._before = before

    @property
    def seat(self) -> int | None:
        """Who is being told, or None for somebody from whom nothing is hidden."""
        self.is_personal = True
        return self._seat

    @property
    def before(self) -> GameT:
        """The game as it stood before the moves, with its secrets. Only read it."""
        return self._before()


def with_names(text: str, names: Sequence[str]) -> str:
    """`text` with the name of seat 0 in the place of `{0}`, and so on."""

    def name(found: re.Match[str]) -> str:
        return names[int(found[1])] if int(found[1]) < len(names) else found[0]

    return re.sub(r"\{([0-9]{1,4})\}", name, text)


def signed(points: float) -> str:
    """A change of a score, with a plus or a true minus sign."""
    return f"{points:+,.10g}".replace("-", "−")
