"""The play of Tiger.

Each phase has a method that makes its moves, and then carries the turn on to the next point at
which somebody has to move.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from tdarena.games.game import Game, IllegalMove, Result, places_by
from tdarena.games.played import Played
from tdarena.games.tiger import board, display, encoding, explanation, sentences
from tdarena.games.tiger.board import BANDS, COLOURS, FULL_HAND, standoff
from tdarena.games.tiger.moves import (
    BAITS,
    BIDS,
    CARDS,
    GIFTS,
    MARKER_BAITS,
    SNEAKS,
    from_hand,
    from_supply,
)
from tdarena.games.tiger.types import (
    Band,
    Card,
    Cause,
    Claimed,
    Colour,
    Ended,
    Phase,
    Pile,
    Prowled,
    Robbed,
    TigerRules,
    TigerView,
)

if TYPE_CHECKING:
    from random import Random

_TWO_OF_EACH: Pile = dict.fromkeys(COLOURS, 2)
_NOTHING: Pile = dict.fromkeys(COLOURS, 0)


class Tiger(Game[TigerRules, TigerView]):
    name = "tiger"
    summary = "Pick towers in secret, rob your neighbours, and stay clear of the tiger."
    player_counts = (2, 3)
    rules_type = TigerRules
    view_type = TigerView
    event_types = (Claimed, Robbed, Prowled, Ended)
    has_open_scores = True
    viewer = "viewer.js"

    #: A `Pile` for each tower in classic, and a number in retire.
    towers: dict[Colour, Any]
    #: What the cards that are showing lead to, and the thefts that are yet to be paid.
    standoff: board.Standoff
    thefts: tuple[tuple[int, int], ...] = ()
    eaten: tuple[int, ...] = ()
    #: Why the game ended, once it has.
    cause: Cause | None = None

    def __init__(self, rules: TigerRules, players: int, seed: int) -> None:
        super().__init__(rules, players, seed)
        self.classic = rules.variant == "classic"
        self.turn = self.speed = 1
        self.tiger = board.CENTRE
        self.claimed = [0] * players
        #: All that has changed `claimed`.
        self.gains: list[Claimed | Robbed] = []
        self.cards = [FULL_HAND.copy() for _ in range(players)]
        self.at: list[Card | None] = [None] * players
        #: `playing` holds the seats that have not retired.
        self.movers = self.playing = tuple(range(players))
        self.phase: Phase = "choose" if self.classic else "bid"
        if self.classic:
            self.towers = {tower: _NOTHING | {tower: 1} for tower in COLOURS}
            self.bank = _TWO_OF_EACH.copy()
            self.supply = [_TWO_OF_EACH.copy() for _ in range(players)]
        else:
            self.towers = dict.fromkeys(COLOURS, 1)
            self.bids: list[Band | None] = [None] * players
            self.marker: int | None = None

    def to_move(self) -> Sequence[int]:
        return self.movers

    def legal(self, seat: int) -> Sequence[str]:
        phase = self.phase
        if phase == "choose":
            hand = self.cards[seat]
            return from_hand(
                hand["red"], hand["green"], hand["blue"], hand["hide"], not self.classic
            )
        if not self.classic:
            return tuple(BIDS if phase == "bid" else MARKER_BAITS)
        supply = self.supply[seat]
        return from_supply(phase, supply["red"] > 0, supply["green"] > 0, supply["blue"] > 0)

    def play(self, moves: Mapping[int, str]) -> None:
        movers, phase = self.movers, self.phase
        if not movers:
            raise IllegalMove("the match is over")
        if len(moves) != len(movers):
            raise IllegalMove(f"the seats to move are {list(movers)}, not {list(moves)}")
        for seat in movers:
            if moves.get(seat) not in self.legal(seat):
                raise IllegalMove(f"seat {seat} cannot play {moves.get(seat)!r}")
        if phase == "choose":
            self._show_cards(moves)
        elif phase == "bait":
            self._bait(moves)
        elif phase == "give":
            self._give(moves[movers[0]])
        elif phase == "sneak":
            self._sneak(movers[0], moves[movers[0]])
        else:
            self._bid(moves)

    def view(self, seat: int) -> TigerView:
        view = TigerView(
            turn=self.turn,
            phase=self.phase,
            speed=self.speed,
            tiger=self.tiger,
            towers=self.towers,
            claimed=self.claimed,
            cards=self.cards,
            at=self.at,
        )
        if self.classic:
            view.bank, view.supply = self.bank, self.supply
            if self.thefts:
                view.thief = self.thefts[0][0]
        else:
            view.bids, view.marker = self.bids, self.marker
            view.retired = [each for each in range(self.players) if each not in self.playing]
        return view

    def result(self) -> Result:
        merits = self.claimed[:]
        for seat in self.eaten:
            merits[seat] = -1
        return Result(places_by(merits), self.claimed[:])

    @classmethod
    def sample(
        cls, rules: TigerRules, players: int, seat: int, view: TigerView, rng: Random
    ) -> Self:
        # Nothing on the table is hidden, so there is nothing to draw.
        game = cls(rules, players, 0)
        game.turn, game.phase = view.turn, view.phase
        game.speed, game.tiger = view.speed, view.tiger
        game.claimed, game.at = view.claimed[:], view.at[:]
        game.cards = [hand.copy() for hand in view.cards]
        game.towers = {
            tower: held if isinstance(held, int) else held.copy()
            for tower, held in view.towers.items()
        }
        game.standoff = standoff(tuple(view.at))
        if view.bank and view.supply:
            game.bank, game.supply = view.bank.copy(), [pile.copy() for pile in view.supply]
        if view.bids:
            game.bids = view.bids[:]
        if isinstance(view.marker, int):
            game.marker = view.marker
        if view.retired:
            game.playing = tuple(each for each in game.playing if each not in view.retired)
        if isinstance(view.thief, int):
            game.thefts = game.standoff.thefts[game.standoff.thefts.index((view.thief, seat)) :]
        together = view.phase in ("bid", "choose") or (view.phase == "bait" and game.classic)
        game.movers = game.playing if together else (seat,)
        return game

    @classmethod
    def actions(cls, rules: TigerRules, players: int) -> Sequence[str]:
        return encoding.actions(rules)

    @classmethod
    def encode_view(
        cls, rules: TigerRules, players: int, seat: int, view: TigerView
    ) -> Sequence[float]:
        return encoding.encode(rules, players, seat, view)

    def render(self, seat: int | None) -> str:
        return display.render(self._state())

    def scene(self, seat: int | None) -> object:
        return display.scene(self._state())

    @classmethod
    def explain_rules(cls, rules: TigerRules, players: int) -> Sequence[str]:
        return explanation.of_rules(rules)

    def ending(self) -> str:
        assert self.cause
        return "turn-limit" if self.cause == "turns" else self.cause

    def explain_move(self, played: Played[Tiger]) -> str:
        return sentences.of_step(played.before._state(), self._state(), played)

    @classmethod
    def explain_words(cls, rules: TigerRules, players: int) -> Mapping[str, str]:
        return sentences.words(rules)

    def explain_result(self, names: Sequence[str]) -> str:
        return explanation.of_result(self._state(), names)

    def explain_score(self, seat: int) -> Sequence[tuple[str, float]]:
        return explanation.of_score(self.gains, seat, victims_lose=not self.classic)

    def _state(self) -> display.TigerState:
        return display.TigerState(self.view(0), self.rules.arm, self.movers, self.eaten, self.cause)

    def _bid(self, moves: Mapping[int, str]) -> None:
        bids = [BIDS[moves[seat]] for seat in self.movers]
        self.bids[:] = bids
        self.marker = bids.index(max(bids, key=BANDS.index))
        self.phase = "choose"

    def _show_cards(self, moves: Mapping[int, str]) -> None:
        for seat in self.movers:
            if card := CARDS.get(moves[seat]):
                self.at[seat] = card
                self.cards[seat][card] -= 1
            else:
                self._retire(seat)
        self.standoff = standoff(tuple(self.at))
        if self.classic:
            self._loot_by_colour()
            self._ask_victims(self.standoff.thefts)
        else:
            self._settle_without_choices()
            self._prowl()

    def _retire(self, seat: int) -> None:
        self.playing = tuple(each for each in self.playing if each != seat)
        band = board.band_of(self.speed)
        if band == self.bids[seat]:
            self._claim(Claimed(seat, "bid", board.PAYOUT[band]))

    def _loot_by_colour(self) -> None:
        for seat, tower in self.standoff.alone:
            supply = self.supply[seat]
            for colour, count in self.towers[tower].items():
                if colour != COLOURS[seat]:
                    supply[colour] += count
                elif count:
                    self._claim(Claimed(seat, "tower", count))
            self.towers[tower] = _NOTHING.copy()

    def _settle_without_choices(self) -> None:
        for seat, tower in self.standoff.alone:
            self._claim(Claimed(seat, "tower", self.towers[tower]))
            self.towers[tower] = 0
        for thief, victim in self.standoff.thefts:
            if self.claimed[victim]:
                self.claimed[victim] -= 1
                self._rob(thief, victim)
        if self.standoff.sneaker is not None:
            self._claim(Claimed(self.standoff.sneaker, "sneak", 1))

    def _ask_victims(self, thefts: tuple[tuple[int, int], ...]) -> None:
        while thefts and not any(self.supply[thefts[0][1]].values()):
            thefts = thefts[1:]
        self.thefts = thefts
        if thefts:
            self.phase, self.movers = "give", (thefts[0][1],)
        elif self.standoff.sneaker is not None:
            self.phase, self.movers = "sneak", (self.standoff.sneaker,)
        else:
            self._prowl()

    def _give(self, move: str) -> None:
        thief, victim = self.thefts[0]
        self.supply[victim][GIFTS[move]] -= 1
        self._rob(thief, victim)
        self._ask_victims(self.thefts[1:])

    def _sneak(self, seat: int, move: str) -> None:
        if move != "pass":
            self.supply[seat][SNEAKS[move]] -= 1
            self._claim(Claimed(seat, "sneak", 1))
        self._prowl()

    def _prowl(self) -> None:
        arm = self.rules.arm
        if target := self.standoff.target:
            self.tiger = tiger = board.walk(self.tiger, target, self.speed, arm)
            self.announce(Prowled(target, tiger.arm, tiger.steps))
            if tiger.steps == arm:
                self.eaten = self.standoff.prey
        self.cause = self._cause_to_end()
        if self.cause:
            self.movers = ()
            self.announce(Ended(self.cause, list(self.eaten)))
        else:
            if self.speed < 2 * arm and "hide" not in self.at:
                self.speed += 1
            self._restock()

    def _cause_to_end(self) -> Cause | None:
        if self.eaten:
            return "eaten"
        if self.classic:
            return "supply" if _NOTHING in self.supply else None
        if not self.playing:
            return "retired"
        return "turns" if self.turn == board.LAST_TURN else None

    def _restock(self) -> None:
        self.phase = "bait"
        if self.classic:
            for tower in COLOURS:
                if self.bank[tower] and tower not in self.at:
                    self.bank[tower] -= 1
                    self.towers[tower][tower] += 1
            self.movers = self.playing
        else:
            self.towers = {tower: count or 1 for tower, count in self.towers.items()}
            assert self.marker is not None
            self._claim(Claimed(self.marker, "marker", 1))
            self.movers = (self.marker,)

    def _bait(self, moves: Mapping[int, str]) -> None:
        for seat, move in moves.items():
            if not self.classic:
                self.towers[MARKER_BAITS[move]] += 1
                self.marker = (seat + 1) % self.players
            elif move != "pass":
                colour, tower = BAITS[move]
                self.supply[seat][colour] -= 1
                self.towers[tower][colour] += 1
        if self.turn % board.HAND_SIZE == 0:
            self.cards = [FULL_HAND.copy() for _ in range(self.players)]
        self.turn += 1
        self.at = [None] * self.players
        self.phase, self.movers = "choose", self.playing

    def _claim(self, claim: Claimed) -> None:
        self.claimed[claim.seat] += claim.points
        self.gains.append(claim)
        self.announce(claim)

    def _rob(self, thief: int, victim: int) -> None:
        self.claimed[thief] += 1
        self.gains.append(theft := Robbed(thief, victim))
        self.announce(theft)
