"""A seat's turn as arrays, which are the same in an environment and in a bot of the SDK."""

import functools
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import msgspec
import numpy as np
from numpy.typing import NDArray

from tdarena.games.game import Game, Rules, is_overridden
from tdarena.support.errors import GameError, InputError, suggest

#: Its keys are "observation" and "action_mask".
Observation = dict[str, NDArray[Any]]
#: A game's legal lists are mostly a few short tuples, which come up again and again.
_MOST_KEPT_MASKS = 4096
_MOST_ACTIONS_TO_KEEP = 256


class Encoding:
    """Of one game, with one set of rules and seats. Raises `InputError` if the game has none."""

    def __init__(self, game: type[Game[Any, Any]], rules: Rules, players: int) -> None:
        if not (is_overridden(game, "actions") and is_overridden(game, "encode_view")):
            raise InputError(
                f"{game.name} has no encoding for learners. A game in Python gets one from the "
                "class methods actions and encode_view: see docs/reference/environments.md."
            )
        self._game, self._rules, self._players = game, rules, players
        self.actions = tuple(game.actions(rules, players))
        self._numbers = {move: number for number, move in enumerate(self.actions)}
        self._masks: dict[Iterable[str], NDArray[np.int8]] = {}

    def observe(self, seat: int, view: Any, legal: Iterable[str]) -> Observation:
        """The arrays are new, so the caller may keep or change them."""
        values = self._game.encode_view(self._rules, self._players, seat, view)
        return {"observation": np.array(values, np.float32), "action_mask": self.mask(legal)}

    def mask(self, legal: Iterable[str]) -> NDArray[np.int8]:
        can_keep = type(legal) is tuple and len(self.actions) <= _MOST_ACTIONS_TO_KEEP
        if can_keep and (kept := self._masks.get(legal)) is not None:
            return kept.copy()
        mask = np.zeros(len(self.actions), np.int8)
        try:
            mask[list(map(self._numbers.__getitem__, legal))] = 1
        except KeyError as move:
            raise GameError(
                f"The move {move} of {self._game.name} is legal, but actions() does not list it."
            ) from None
        if can_keep and len(self._masks) < _MOST_KEPT_MASKS:
            self._masks[legal] = mask.copy()
        return mask

    def move_of(self, action: SupportsIndex) -> str:
        try:
            if (number := operator.index(action)) >= 0:
                return self.actions[number]
        except (TypeError, IndexError):
            pass
        raise InputError(
            f"{action!r:.80} is not an action of {self._game.name}. "
            f"Give a whole number from 0 to {len(self.actions) - 1}."
        )

    def action_of(self, move: str) -> int:
        if move not in self._numbers:
            cure = suggest(str(move), self.actions)
            raise InputError(f"{move!r:.80} is not a move of {self._game.name}. {cure}")
        return self._numbers[move]


def encoding_of(game: type[Game[Any, Any]], rules: Rules, players: int) -> Encoding:
    """It is made once, since listing the actions of a board game takes longer than a move."""
    return _kept_encoding(game, msgspec.json.encode(rules), players)


@functools.lru_cache(16)
def _kept_encoding(game: type[Game[Any, Any]], rules: bytes, players: int) -> Encoding:
    return Encoding(game, msgspec.json.decode(rules, type=game.rules_type), players)
