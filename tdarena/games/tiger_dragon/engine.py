"""The play of Tiger & Dragon."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from tdarena.games.dice import Dice
from tdarena.games.game import Game, IllegalMove, Result, places_by
from tdarena.games.played import Played
from tdarena.games.tiger_dragon import encoding, explanation, picture, scoring, sentences
from tdarena.games.tiger_dragon.tiles import (
    ANSWERS_TO,
    ATTACKS,
    BIT,
    BURIALS,
    CAN_REVEAL,
    DECK,
    DEFENCES,
    HAND_SIZE,
    NOT_WILD,
    PARTS,
    REVEALS,
    STAR,
    mask,
    unseen,
)
from tdarena.games.tiger_dragon.types import (
    Attack,
    Dealt,
    Scored,
    TigerDragonRules,
    TigerDragonView,
)

if TYPE_CHECKING:
    from random import Random

_ALONE = [(seat,) for seat in range(5)]
_ATTACK = [{tile: Attack(seat, tile) for tile in ANSWERS_TO} for seat in range(5)]


class TigerDragon(Game[TigerDragonRules, TigerDragonView]):
    name = "tiger-dragon"
    summary = "Shed your tiles by answering attacks; the last one decides your score."
    player_counts = (2, 3, 4, 5)
    rules_type = TigerDragonRules
    view_type = TigerDragonView
    event_types = (Dealt, Scored)
    has_chance = True
    max_moves = 1_000_000  # every round scores, so the target ends a match long before
    has_open_scores = True
    viewer = "viewer.js"

    attack: Attack | None
    movers: tuple[int, ...]
    #: The moves of the one seat that is to move; empty while all reveal.
    choices: tuple[str, ...]
    #: How each round ended, and the table as the last one left it.
    finishes: tuple[scoring.RoundEnd, ...] = ()
    last_round: picture.RoundState | None = None

    def __init__(self, rules: TigerDragonRules, players: int, seed: int) -> None:
        super().__init__(rules, players, seed)
        self.scores = [0] * players
        self.round = 0
        self._deal(starter=0)

    @classmethod
    def seats_for(cls, rules: TigerDragonRules) -> Sequence[int]:
        return (4,) if rules.partners else cls.player_counts

    @classmethod
    def teams(cls, rules: TigerDragonRules, players: int) -> Sequence[Sequence[int]]:
        return [[0, 2], [1, 3]] if rules.partners else super().teams(rules, players)

    def to_move(self) -> Sequence[int]:
        return self.movers

    def legal(self, seat: int) -> Sequence[str]:
        return self.choices or REVEALS[self.held[seat] & CAN_REVEAL]

    def told(self, seat: int, move: str) -> str:
        if move[0] == "b" and self.hand_sizes[seat] > 1 and move[-1] != STAR:
            return "bury"
        return move

    def play(self, moves: Mapping[int, str]) -> None:
        if not self.choices:
            return self._reveal(moves)
        seat = self.movers[0]
        move = moves[seat]
        if move not in self.choices:
            raise IllegalMove(move)
        attack = self.attack
        if move != "pass":
            verb, tile, face = PARTS[move]
            hand = self.hands[seat]
            hand.remove(tile)
            self.hand_sizes[seat] -= 1
            if tile not in hand:
                self.held[seat] ^= BIT[tile]
                if tile != face:
                    self.revealed[seat] = None
            if verb == "bury" and hand:
                self.buried[seat].append(face)
                self.face_down[seat] += 1
                self.burials.append((seat, len(hand)))
            else:
                self.face_up[seat].append(face)
            if verb != "attack":
                self.attack = None
                if not hand:
                    return self._finish_round(seat, tile)
                self.choices = ATTACKS[self.held[seat]]
                return None
            self.attack = attack = _ATTACK[seat][face]
        assert attack is not None
        seat = (seat + 1) % self.players
        self.movers = _ALONE[seat]
        if seat == attack.seat:
            self.attack = None
            self.choices = BURIALS[self.held[seat]]
        else:
            self.choices = DEFENCES[self.held[seat] & ANSWERS_TO[attack.tile]]
        return None

    def view(self, seat: int) -> TigerDragonView:
        return TigerDragonView(
            self.round,
            self.starter,
            self.scores,
            self.hands[seat],
            self.hand_sizes,
            self.attack,
            self.face_up,
            self.face_down,
            self.buried[seat],
            self.revealed,
        )

    def result(self) -> Result:
        return Result(places_by(self.scores), self.scores[:])

    @classmethod
    def sample(
        cls, rules: TigerDragonRules, players: int, seat: int, view: TigerDragonView, rng: Random
    ) -> Self:
        game = cls(rules, players, rng.getrandbits(64))
        game.news.clear()
        game.round, game.starter, game.scores = view.round, view.starter, view.scores[:]
        game.hand_sizes, game.face_down = view.hand_sizes[:], view.face_down[:]
        game.face_up = [row[:] for row in view.face_up]
        game.revealed = view.revealed[:]
        pool = unseen(view, seat)
        rng.shuffle(pool)
        for other, shown in enumerate(view.revealed):
            if other == seat:
                hand, buried = view.hand[:], view.buried[:]
            else:
                hand = [shown + STAR] if shown else []
                hand += [pool.pop() for _ in range(view.hand_sizes[other] - len(hand))]
                buried = [pool.pop() for _ in range(view.face_down[other])]
            game.hands[other], game.buried[other] = sorted(hand), buried
            # The view does not say where in the row they lie, and no rule asks.
            game.burials += [(other, HAND_SIZE[players] - 1 - 2 * n) for n in range(len(buried))]
        game.held = list(map(mask, game.hands))
        game._resume(seat, view.attack)
        return game

    @classmethod
    def actions(cls, rules: TigerDragonRules, players: int) -> Sequence[str]:
        return encoding.ACTIONS

    @classmethod
    def encode_view(
        cls, rules: TigerDragonRules, players: int, seat: int, view: TigerDragonView
    ) -> Sequence[float]:
        return encoding.encode(rules, players, seat, view)

    def render(self, seat: int | None) -> str:
        return picture.render(picture.scene(self.rules, self._state(), seat, self._just_finished()))

    def scene(self, seat: int | None) -> dict[str, Any]:
        finish = self._just_finished()
        drawn = picture.scene(self.rules, self._state(), seat, finish)
        if finish and self.last_round:
            # The move that ends a round also deals the next, and would otherwise never be seen.
            drawn["last_round"] = picture.scene(self.rules, self.last_round, seat, finish)
        return drawn

    @classmethod
    def explain_rules(cls, rules: TigerDragonRules, players: int) -> Sequence[str]:
        return explanation.of_rules(rules, players)

    def explain_move(self, played: Played[TigerDragon]) -> str:
        before = played.before
        finish = self.finishes[-1] if len(self.finishes) > len(before.finishes) else None
        return sentences.of_step(self.rules, before._state(), self._state(), finish, played)

    @classmethod
    def explain_words(cls, rules: TigerDragonRules, players: int) -> Mapping[str, str]:
        return sentences.words(rules)

    def explain_result(self, names: Sequence[str]) -> str:
        return explanation.of_result(self.rules, self.finishes[-1], self.scores, names)

    def explain_score(self, seat: int) -> Sequence[tuple[str, float]]:
        return list(explanation.of_score(self.rules, self.finishes, seat))

    def _just_finished(self) -> scoring.RoundEnd | None:
        is_under_way = self.movers and any(self.face_up)
        return self.finishes[-1] if self.finishes and not is_under_way else None

    def _state(self) -> picture.RoundState:
        return picture.RoundState(
            self.round, self.starter, self.scores, self.movers, self.attack,
            self.hands, self.face_up, self.buried, self.burials,
        )  # fmt: skip

    def _resume(self, seat: int, attack: Attack | None) -> None:
        """Work out from the table what `seat` is asked."""
        if not any(self.face_up):
            if self.rules.card != "cliff" or any(self.revealed):
                self._open_round()
            return
        self.attack, self.movers, held = attack, _ALONE[seat], self.held[seat]
        if attack:
            self.choices = DEFENCES[held & ANSWERS_TO[attack.tile]]
        else:  # a hand is even only between its Defend row's tile and its attack
            self.choices = BURIALS[held] if self.hand_sizes[seat] % 2 else ATTACKS[held]

    def _deal(self, starter: int) -> None:
        self.round += 1
        self.starter = starter
        players, size = self.players, HAND_SIZE[self.players]
        tiles = Dice(self.seed, "round", self.round).shuffled(DECK)
        self.hands = [tiles[seat * size : (seat + 1) * size] for seat in range(players)]
        self.hands[starter].append(tiles[-1])
        self.face_up: list[list[str]] = []
        self.buried: list[list[str]] = []
        #: Who buried a tile, and how many they then had left: that is its place in the row.
        self.burials: list[tuple[int, int]] = []
        for seat, hand in enumerate(self.hands):
            hand.sort()
            self.face_up.append([])
            self.buried.append([])
            self.news.append((seat, Dealt(self.round, starter, hand[:])))
        self.held = list(map(mask, self.hands))
        self.hand_sizes = list(map(len, self.hands))
        self.face_down = [0] * players
        self.revealed: list[str | None] = [None] * players
        self.attack = None
        self.movers = tuple(range(players))
        self.choices = ()
        if self.rules.card != "cliff":
            self._open_round()

    def _reveal(self, moves: Mapping[int, str]) -> None:
        if not self.movers:
            raise IllegalMove("the match is over")
        for seat in self.movers:
            if moves[seat] not in self.legal(seat):
                raise IllegalMove(moves[seat])
        for seat, hand in enumerate(self.hands):
            self.revealed[seat] = tile = PARTS[moves[seat]][1]
            hand[hand.index(tile)] += STAR
            hand.sort()
            self.held[seat] = mask(hand)
        self._open_round()

    def _open_round(self) -> None:
        held = self.held[self.starter]
        self.movers = _ALONE[self.starter]
        self.choices = ATTACKS[held if self.rules.wild_opening else held & NOT_WILD]

    def _finish_round(self, seat: int, final: str) -> None:
        card, played = self.rules.card, self.face_up[seat]
        bonus = scoring.bonus(card, seat, self.face_down)
        points = scoring.points(card, final, played[-2], bonus)
        self.scores[seat] += points
        if self.rules.partners:
            self.scores[(seat + 2) % 4] += points
        for_tile = scoring.points(card, final, played[-2], 0)
        ending = scoring.RoundEnd(self.round, seat, played[-1], points, points - for_tile)
        self.finishes += (ending,)
        self.announce(Scored(seat, played[-1], points))
        self.movers = self.choices = ()
        self.last_round = self._state()
        if self.scores[seat] < self.rules.target:
            self._deal(seat if self.rules.start == "winner" else (self.starter + 1) % self.players)
