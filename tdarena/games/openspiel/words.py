"""OpenSpiel's numbered actions, as the words that bots are sent."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tdarena.games.moves import LazyMoves

#: For a seat and a word, the actions that it has meant before.
Meanings = dict[tuple[int, str], list[int]]


def spell_all(state: Any, seat: int) -> dict[str, int]:
    """A seat's actions by their words. Actions that are spelled alike get their number too."""
    actions = state.legal_actions(seat)
    words = [state.action_to_string(seat, action) for action in actions]
    spelled = dict(zip(words, actions, strict=True))
    if len(spelled) == len(words) and "" not in spelled:
        return spelled
    uses = Counter(words)
    return {
        word if word and uses[word] == 1 else f"{word} #{action}".lstrip(): action
        for word, action in zip(words, actions, strict=True)
    }


def find_action(
    word: str, seat: int, actions: Sequence[int], spell: Callable[[int], str], meanings: Meanings
) -> int | None:
    """The action that is spelled `word`. Its earlier meanings are tried before all the others.

    OpenSpiel's own parsers are no help: they spell every action, or print when they fail.
    """
    for action in meanings.get((seat, word), ()):
        if action in actions and spell(action) == word:
            return action
    for action in actions:
        if spell(action) == word:
            meanings.setdefault((seat, word), []).append(action)
            return action
    return None


class Words(LazyMoves):
    """One seat's moves, in a game that never spells two actions alike."""

    __slots__ = ("_meanings", "_seat", "_state", "actions", "spelled")

    def __init__(self, state: Any, seat: int, meanings: Meanings) -> None:
        self._state = state
        self._seat = seat
        self._meanings = meanings
        self.actions: list[int] = state.legal_actions(seat)
        #: The words that have been read so far.
        self.spelled: dict[str, int] = {}

    def expire(self) -> None:
        """Let go of the state, which is about to change, so that a late reader fails."""
        self._state = None

    def spell(self, action: int) -> str:
        word: str = self._state.action_to_string(self._seat, action)
        self.spelled[word] = action
        return word

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, index: Any) -> Any:
        chosen = self.actions[index]
        return list(map(self.spell, chosen)) if isinstance(chosen, list) else self.spell(chosen)

    def __iter__(self) -> Iterator[str]:
        return map(self.spell, self.actions)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and (
            word in self.spelled
            or find_action(word, self._seat, self.actions, self.spell, self._meanings) is not None
        )
