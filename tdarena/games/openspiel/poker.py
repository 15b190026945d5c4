"""The poker games, read into a `PokerTable` only when somebody looks at them."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec
import pyspiel

from tdarena.games import Played, Rules
from tdarena.games.notation import Notation
from tdarena.games.openspiel import poker_table
from tdarena.games.openspiel.engine import ImperfectInformation
from tdarena.games.openspiel.poker_table import PokerTable

_RANKS = {
    "2": "two", "3": "three", "4": "four", "5": "five", "6": "six", "7": "seven", "8": "eight",
    "9": "nine", "10": "ten", "J": "jack", "Q": "queen", "K": "king", "A": "ace",
}  # fmt: skip
_SUITS = {"s": "♠", "h": "♥", "d": "♦", "c": "♣"}
#: OpenSpiel's actions in Leduc poker. Its universal poker folds by the same number.
_FOLD, _CALL, _RAISE = range(3)
_LEDUC_STACK = 100


class _Notation(Notation):
    def move(self, move: str) -> str:
        return move.rpartition("move=")[2]

    def scores(self, places: Sequence[int], scores: Sequence[float]) -> Sequence[str]:
        return [poker_table.net(score) for score in scores]


class Poker(ImperfectInformation):
    viewer = "poker.js"
    has_open_scores = True
    #: What is particular to the game, for `explain_rules`.
    in_short: str

    @abstractmethod
    def table(self) -> PokerTable: ...

    def scene(self, seat: int | None) -> dict[str, Any]:
        return poker_table.scene(self.table(), self.to_move(), seat)

    def render(self, seat: int | None) -> str:
        return poker_table.render(self.scene(seat))

    def notation(self) -> Notation:
        return _Notation()

    @classmethod
    def explain_rules(cls, rules: Rules, players: int) -> Sequence[str]:
        return [
            "Win chips, by having the best hand when the betting is over, or by making all the "
            "others fold.",
            cls.in_short,
            *super().explain_rules(rules, players),
        ]

    def explain_move(self, played: Played["Poker"]) -> str:
        return poker_table.of_step(played.before.table(), self.table(), played)

    @classmethod
    def explain_words(cls, rules: Rules, players: int) -> Mapping[str, str]:
        return poker_table.WORDS

    def explain_result(self, names: Sequence[str]) -> str:
        return poker_table.of_result(self.table(), names)


def _small_deck(players: int) -> list[str]:
    """Kuhn's and Leduc's games have a rank more than they have players, up to the king."""
    return list(_RANKS)[-players - 2 : -1]


def _hand(cards: Sequence[str]) -> str:
    """For cards with no straight and no flush among them, and at most five."""
    ranks = Counter(card.rstrip("".join(_SUITS.values())) for card in cards)
    order = list(_RANKS)
    first, *others = sorted(ranks, key=lambda it: (ranks[it], order.index(it)), reverse=True)

    def many(rank: str) -> str:
        return "sixes" if rank == "6" else f"{_RANKS[rank]}s"

    if others and ranks[others[0]] > 1:
        kind = "a full house" if ranks[first] > 2 else "two pair"
        return f"{kind} ({many(first)} and {many(others[0])})"
    if ranks[first] > 1:
        return f"{('a pair of', 'three', 'four')[ranks[first] - 2]} {many(first)}"
    return f"{_RANKS[first]} high"


def _winnings(state: Any) -> list[float] | None:
    return state.returns() if state.is_terminal() else None


class KuhnPoker(Poker):
    in_short = (
        "In Harold Kuhn's game each has one card, and the highest is the best. There is one bet "
        "at most, of one chip. Bots say Pass to check or fold, and Bet to bet or call."
    )

    def table(self) -> PokerTable:
        deck, steps = _small_deck(self.players), self.state.full_history()
        cards = [[deck[step.action]] for step in steps[: self.players]]
        stakes, folded = [1] * self.players, set()
        for step in steps[self.players :]:
            if step.action:
                stakes[step.player] = 2
            elif max(stakes) > 1:
                folded.add(step.player)
        hands = list(map(_hand, cards))
        return PokerTable(cards, [], 0, stakes, None, folded, hands, _winnings(self.state))


def _leduc_table(state: Any) -> PokerTable:
    players, has_suits = (
        state.num_players(),
        not state.get_game().get_parameters()["suit_isomorphism"],
    )
    deck = [rank + suit for rank in _small_deck(players) for suit in ("♠♥" if has_suits else [""])]
    dealt: list[str] = []
    stakes, folded = [1] * players, set()
    for step in state.full_history():
        if step.player < 0:
            dealt.append(deck[step.action])
        elif step.action == _FOLD:
            folded.add(step.player)
        else:
            size = 4 if dealt[players:] else 2
            stakes[step.player] = max(stakes) + size * (step.action == _RAISE)
    cards, board = [[card] for card in dealt[:players]], dealt[players:]
    # With no pair the board's card is the same for all, so a seat's own decides.
    hands = [_hand(own + [it for it in board if it[0] == own[0][0]]) for own in cards]
    stacks = [_LEDUC_STACK - stake for stake in stakes]
    return PokerTable(cards, board, 1, stakes, stacks, folded, hands, _winnings(state))


class LeducPoker(Poker):
    in_short = (
        "In Leduc poker each has one card. They bet 2 chips at a time, a card is turned up on the "
        "board, and they bet 4 at a time. A pair with the board is best, and then the highest card."
    )

    def table(self) -> PokerTable:
        return _leduc_table(self.state)


class _Hands:
    """Follows a match of several hands with a game of one, which OpenSpiel does not give out."""

    def __init__(self, players: int, hands: int) -> None:
        self._hands = hands
        self._game = pyspiel.load_game("leduc_poker", {"players": players})
        self._state = self._game.new_initial_state()
        self._read = self._ready = 0
        self._number = 1
        self._totals = [0.0] * players

    def table_after(self, history: Sequence[int]) -> PokerTable:
        for action in history[self._read :]:
            if not self._state.is_terminal():
                self._state.apply_action(action)
                for seat, won in enumerate(_winnings(self._state) or ()):
                    self._totals[seat] += won
                continue
            self._ready += 1  # each seat says "Continue"
            if self._ready == len(self._totals) and self._number < self._hands:
                self._state, self._ready = self._game.new_initial_state(), 0
                self._number += 1
        self._read = len(history)
        return _leduc_table(self._state)._replace(number=self._number, totals=self._totals[:])


class RepeatedLeduc(LeducPoker):
    in_short = f"{LeducPoker.in_short} The chips of all the hands are added up."

    @cached_property
    def _hands(self) -> _Hands:
        return _Hands(self.players, self.state.get_game().get_parameters()["num_hands"])

    def table(self) -> PokerTable:
        return self._hands.table_after(self.state.history())


def _cards(text: str) -> list[str]:
    """From such as `Jh2c`."""
    return [rank.replace("T", "10") + _SUITS[suit] for rank, suit in re.findall("(.)(.)", text)]


class UniversalPoker(Poker):
    in_short = "Each has its own cards, and shares those on the board. Hands rank as in any poker."

    def table(self) -> PokerTable:
        state = self.state
        facts = msgspec.json.decode(state.to_json())
        sizes = str(state.get_game().get_parameters()["numBoardCards"]).split()
        stakes = facts["player_contributions"]
        has_stacks = state.get_game().get_parameters()["betting"] == "nolimit"
        stacks = [
            stack - stake for stack, stake in zip(facts["starting_stacks"], stakes, strict=False)
        ]
        board = re.findall("..", facts["board_cards"])
        best = zip(facts["best_hand_rank_types"], facts["best_five_card_hands"], strict=True)
        return PokerTable(
            [_cards(hand) for hand in facts["player_hands"]],
            _cards("".join(sorted(board, key=facts["acpc_state"].rfind))),  # in the order dealt
            sum(map(int, sizes)),
            stakes,
            stacks if has_stacks else None,
            {it.player for it in state.full_history() if it.player >= 0 and it.action == _FOLD},
            [
                f"a {kind.lower()}" if re.search("Straight|Flush", kind) else _hand(_cards(five))
                for kind, five in best
            ],
            _winnings(state),
        )
