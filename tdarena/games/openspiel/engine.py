"""A match of any game of OpenSpiel's. A seat is OpenSpiel's player of the same number."""

import functools
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import Any, ClassVar, Self

import msgspec
import pyspiel

from tdarena.games import Dice, Event, Game, IllegalMove, Result, Rules, View, places_by
from tdarena.games.game import PlayedFor
from tdarena.games.moves import UNTOLD
from tdarena.games.openspiel import library
from tdarena.games.openspiel.audit import load_or_explain
from tdarena.games.openspiel.returns import played_for
from tdarena.games.openspiel.words import Meanings, Words, spell_all

_CHANCE, _SIMULTANEOUS, _TERMINAL = (
    int(getattr(pyspiel.PlayerId, name)) for name in ("CHANCE", "SIMULTANEOUS", "TERMINAL")
)
#: What the other seats hear of a move that they may not see.
HIDDEN = "?"
#: Games with secrets whose moves are all made in the open. OpenSpiel does not say which they are.
_OPEN_MOVES = frozenset({
    "bargaining", "bridge", "crazy_eights", "dou_dizhu", "go_fish", "kuhn_poker", "leduc_poker",
    "liars_dice", "oh_hell", "repeated_leduc_poker", "spades", "tiny_bridge_4p", "universal_poker",
})  # fmt: skip
_PARTNERSHIPS = frozenset({"bridge", "euchre", "spades", "tiny_bridge_4p"})


class OpenSpielView(View):
    """OpenSpiel's own texts for what a player knows. Each is null in a game that has none."""

    observation: str | None
    #: All that the player has seen so far. Only in games with secrets.
    information_state: str | None
    #: OpenSpiel's number for each action so far, chance included. Only in games with no secrets.
    history: list[int] | None


class ChanceOutcome(Event, tag="chance"):
    """What chance did, in a game with no secrets."""

    outcome: str


class OpenSpielGame(Game[Rules, OpenSpielView]):
    """`loading` makes a subclass for each spec."""

    view_type = OpenSpielView
    #: Each game ends by a length of its own.
    max_moves = 1_000_000
    #: The game's `name` and the parameters that are no rules, such as a wrapped game.
    fixed: ClassVar[library.Parameters]
    #: Whether the number of seats is passed as the parameter `players`.
    takes_players: ClassVar[bool]
    meanings: ClassVar[Meanings]
    #: Whether moves are spelled only when they are read, which needs words that never clash.
    is_lazy = False

    def __init__(self, rules: Rules, players: int, seed: int, state: Any = None) -> None:
        super().__init__(rules, players, seed)
        self.state = self.loaded(rules, players).new_initial_state() if state is None else state
        self._draws: Counter[tuple[int, int]] = Counter()
        self._last_movers: Sequence[int] = ()
        self._spelled: dict[int, dict[str, int]] = {}
        self._words: dict[int, Words] = {}
        self._settle()

    @classmethod
    def parameters(cls, rules: Rules) -> dict[str, Any]:
        chosen = {key: rule for key, rule in msgspec.to_builtins(rules).items() if rule is not None}
        return {**chosen, **cls.fixed}

    @classmethod
    def loaded(cls, rules: Rules, players: int | None = None) -> Any:
        """OpenSpiel's game for these rules. Raises `Refusal`."""
        seats = {"players": players} if players and cls.takes_players else {}
        return load_or_explain(cls.parameters(rules) | seats)

    @classmethod
    def seats_for(cls, rules: Rules) -> Sequence[int]:
        if not cls.takes_players:
            return [cls.loaded(rules).num_players()]
        return [count for count in cls.player_counts if cls._seats(rules, count)]

    @classmethod
    def _seats(cls, rules: Rules, count: int) -> bool:
        try:
            return bool(cls.loaded(rules, count).num_players() == count)
        except library.Refusal:
            return False

    @classmethod
    def teams(cls, rules: Rules, players: int) -> Sequence[Sequence[int]]:
        if cls.fixed["name"] in _PARTNERSHIPS:
            return [[0, 2], [1, 3]]
        return super().teams(rules, players)

    @classmethod
    def played_for_under(cls, rules: Rules) -> PlayedFor:
        return played_for(cls.loaded(rules))

    @classmethod
    def worst_score(cls, rules: Rules, players: int) -> float:
        return float(cls.loaded(rules, players).min_utility())

    def _settle(self) -> None:
        """Let chance act, and find who is to move."""
        state = self.state
        while (player := state.current_player()) == _CHANCE:
            self._play_chance(self._draw(state.chance_outcomes()))
        if player >= 0:
            self._movers = [player]
        elif player == _TERMINAL:
            self._movers = []
        else:
            self._movers = [seat for seat in range(self.players) if state.legal_actions(seat)]
        self._is_simultaneous = player == _SIMULTANEOUS

    def _draw(self, outcomes: list[tuple[int, float]]) -> int:
        # A stream for each size of draw, so that a hand that ends early shifts no later deal.
        stream = self._chance_owner(), len(outcomes)
        self._draws[stream] += 1
        bounds = list(accumulate(chance for _, chance in outcomes))
        point = Dice(self.seed, "chance", *stream, self._draws[stream]).below(1 << 52) / (1 << 52)
        return outcomes[bisect_right(bounds, point * bounds[-1])][0]

    def _chance_owner(self) -> int:
        """Whose stream the next draw is from: a seat's, a hand's, or -1 for the table's."""
        return -1

    def _play_chance(self, action: int) -> None:
        self.state.apply_action(action)

    def to_move(self) -> Sequence[int]:
        return self._movers

    def legal(self, seat: int) -> Sequence[str]:
        if self.is_lazy:
            return self.words(seat)
        if seat not in self._spelled:
            self._spelled[seat] = spell_all(self.state, seat)
        return list(self._spelled[seat])

    def words(self, seat: int) -> Words:
        if (words := self._words.get(seat)) is None:
            words = self._words[seat] = Words(self.state, seat, self.meanings)
            self._spelled[seat] = words.spelled
        return words

    def action(self, seat: int, move: str) -> int:
        """OpenSpiel's number for a move."""
        if move not in self._spelled.get(seat, ()) and move not in self.legal(seat):
            raise IllegalMove(move)
        return self._spelled[seat][move]

    def play(self, moves: Mapping[int, str]) -> None:
        movers = self._movers
        if self._is_simultaneous:
            actions = [pyspiel.INVALID_ACTION] * self.players
            for seat in movers:
                actions[seat] = self.action(seat, moves[seat])
            self.state.apply_actions(actions)
        else:
            self.state.apply_action(self.action(movers[0], moves[movers[0]]))
        for words in self._words.values():
            words.expire()
        self._words, self._spelled, self._last_movers = {}, {}, movers
        self._settle()

    def result(self) -> Result:
        returns = self.state.returns()
        return Result(places_by(returns), returns)

    def observation(self, seat: int) -> str | None:
        is_given = self.state.get_game().get_type().provides_observation_string
        return self.state.observation_string(seat) if is_given else None

    def information_state(self, seat: int) -> str | None:
        is_given = self.state.get_game().get_type().provides_information_state_string
        return self.state.information_state_string(seat) if is_given else None

    def render(self, seat: int | None) -> str:
        if seat is None:
            return str(self.state).rstrip()
        return (self.observation(seat) or self.information_state(seat) or "").rstrip()


class ImperfectInformation(OpenSpielGame):
    """A game with secrets. A seat learns what OpenSpiel's texts for that player say."""

    def view(self, seat: int) -> OpenSpielView:
        return OpenSpielView(self.observation(seat), self.information_state(seat), None)

    def told(self, seat: int, move: str) -> str:
        if self.fixed["name"] in _OPEN_MOVES:
            return move
        # How often a seat moves in a row can be a secret too: in the phantom games, it has
        # then found a piece of the other's.
        is_again = not self._is_simultaneous and self._last_movers == self._movers
        return UNTOLD if is_again else HIDDEN


class PerfectInformation(OpenSpielGame):
    """A game in which all see all, but for the moves that are being made at once."""

    event_types = (ChanceOutcome,)

    def _chance_owner(self) -> int:
        # Dice for each seat, so that one bot's choices never change another's luck.
        return self._last_movers[0] if len(self._last_movers) == 1 else -1

    def _play_chance(self, action: int) -> None:
        self.announce(ChanceOutcome(self.state.action_to_string(_CHANCE, action)))
        self.state.apply_action(action)

    def view(self, seat: int) -> OpenSpielView:
        return OpenSpielView(self.observation(seat), None, self.state.history())

    def render(self, seat: int | None) -> str:
        return super().render(None)

    @classmethod
    def sample(
        cls, rules: Rules, players: int, seat: int, view: OpenSpielView, rng: Random
    ) -> Self:
        game = cls(rules, players, rng.getrandbits(64), state_after(cls, rules, players, view))
        game.is_lazy = True  # a search reads one move of most positions
        return game


def state_after(
    kind: type[OpenSpielGame],
    rules: Rules,
    players: int,
    view: OpenSpielView,
    start: str | None = None,
) -> Any:
    """A new state that has had the view's history, from the usual position or from `start`."""
    history = tuple(view.history or ())
    return _state_after(kind, msgspec.json.encode(rules), players, history, start).clone()


@functools.lru_cache(maxsize=1)
def _state_after(
    kind: type[OpenSpielGame],
    rules: bytes,
    players: int,
    history: tuple[int, ...],
    start: str | None,
) -> Any:
    game = kind.loaded(msgspec.json.decode(rules, type=kind.rules_type), players)
    state, at = game.new_initial_state(start) if start else game.new_initial_state(), 0
    while at < len(history):
        if state.is_simultaneous_node():
            state.apply_actions(list(history[at : at + game.num_players()]))
            at += game.num_players()
        else:
            state.apply_action(history[at])
            at += 1
    return state
