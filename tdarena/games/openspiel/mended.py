"""Games with secrets in which OpenSpiel's texts alone would tell a seat too much or too little."""

from collections.abc import Mapping
from typing import Any

from tdarena.games import Event, Rules
from tdarena.games.openspiel.engine import HIDDEN, ImperfectInformation
from tdarena.games.openspiel.poker import RepeatedLeduc


class DarkHex(ImperfectInformation):
    """OpenSpiel's text counts the tries of both seats, which tells of the rival's failed ones."""

    def information_state(self, seat: int) -> str:
        text: str = self.state.information_state_string(seat)
        if self.state.get_game().get_parameters()["obstype"] == "reveal-numturns":
            return text
        board, _, own_tries = text.rsplit("\n", 2)
        return f"{board}\n{own_tries}"


class Skat(ImperfectInformation):
    """OpenSpiel's text has only the last two tricks, so all is told but what goes to the skat."""

    def told(self, seat: int, move: str) -> str:
        return HIDDEN if "|Phase:discarding" in self.state.observation_string(seat) else move


class Shown(Event, tag="shown"):
    """A card that is turned face up: a seat's at the showdown, or with no seat the public one."""

    seat: int | None
    card: int


class RepeatedLeducPoker(RepeatedLeduc):
    """Each hand has its own luck, and its open cards reach the seats that have no more to say."""

    event_types = (Shown,)

    def __init__(self, rules: Rules, players: int, seed: int, state: Any = None) -> None:
        self._hand = 0
        #: The private card of each seat that has not folded.
        self._cards: dict[int, int] = {}
        self._dealt = 0
        super().__init__(rules, players, seed, state)

    def _chance_owner(self) -> int:
        return self._hand

    def _play_chance(self, action: int) -> None:
        if self._dealt < self.players:
            self._cards[self._dealt] = action
        else:
            self.announce(Shown(None, action))
        self._dealt += 1
        self.state.apply_action(action)

    def _is_between_hands(self) -> bool:
        return any(self.legal(seat) == ["Continue"] for seat in self._movers)

    def play(self, moves: Mapping[int, str]) -> None:
        move = moves[seat := self._movers[0]]
        super().play(moves)
        if move == "Fold":
            del self._cards[seat]
        if move != "Continue" and self._is_between_hands():
            if len(self._cards) > 1:
                for holder, card in self._cards.items():
                    self.announce(Shown(holder, card))
            self._hand, self._cards, self._dealt = self._hand + 1, {}, 0

    # Between hands OpenSpiel's texts have every seat's card, folded or not.
    def observation(self, seat: int) -> str | None:
        return "Between hands" if self._is_between_hands() else super().observation(seat)

    def information_state(self, seat: int) -> str | None:
        return "Between hands" if self._is_between_hands() else super().information_state(seat)
