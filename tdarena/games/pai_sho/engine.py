"""Pai Sho as the arena plays it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Self

from tdarena.games.game import Game, IllegalMove, Result
from tdarena.games.pai_sho import drawing, encoding, explanation, sentences
from tdarena.games.pai_sho.moves import legal_moves
from tdarena.games.pai_sho.notation import parse
from tdarena.games.pai_sho.position import Position, first_view
from tdarena.games.pai_sho.types import (
    MOST_TURNS,
    Captured,
    Ended,
    PaiShoRules,
    PaiShoView,
    Returned,
    WentOut,
)
from tdarena.games.played import Played

if TYPE_CHECKING:
    from random import Random

#: Where the `over` event's reason would not be understood by itself.
_ENDINGS = {"turns": "turn-limit", "nobody": "no-survivor"}


class PaiSho(Game[PaiShoRules, PaiShoView]):
    name = "pai-sho"
    summary = "Set flower tiles in harmony on a round board, and keep yours out of the Pot."
    player_counts = (2, 3, 4)
    rules_type = PaiShoRules
    view_type = PaiShoView
    event_types = (Captured, Returned, WentOut, Ended)
    concessions = frozenset({"resign"})
    max_moves = max(player_counts) * MOST_TURNS
    has_open_scores = True
    viewer = "viewer.js"

    def __init__(self, rules: PaiShoRules, players: int, seed: int) -> None:
        super().__init__(rules, players, seed)
        self.position = Position(rules, first_view(players), mover=0)
        self._legal: tuple[str, ...] = ()

    @classmethod
    def sample(
        cls, rules: PaiShoRules, players: int, seat: int, view: PaiShoView, rng: Random
    ) -> Self:
        game = cls(rules, players, seed=0)
        game.position = Position(rules, view, mover=seat)
        return game

    def to_move(self) -> Sequence[int]:
        return () if self.position.ending else (self.position.mover,)

    def legal(self, seat: int) -> Sequence[str]:
        if seat not in self.to_move():
            return ()
        self._legal = self._legal or tuple(legal_moves(self.position, seat))
        return self._legal

    def play(self, moves: Mapping[int, str]) -> None:
        if self.position.ending:
            raise IllegalMove("the game is over")
        seat = self.position.mover
        if list(moves) != [seat]:
            raise IllegalMove(f"seat {seat} alone is to move")
        if moves[seat] not in self.legal(seat):
            raise IllegalMove(moves[seat])
        self.position = self.position.after(parse(moves[seat]))
        self._legal = ()
        for event in self.position.events:
            self.announce(event)

    def view(self, seat: int) -> PaiShoView:
        return self.position.view()

    def result(self) -> Result:
        return self.position.result()

    def ending(self) -> str:
        assert self.position.ending
        return _ENDINGS.get(reason := self.position.ending.reason, reason)

    @classmethod
    def actions(cls, rules: PaiShoRules, players: int) -> Sequence[str]:
        return encoding.actions(rules, players)

    @classmethod
    def encode_view(
        cls, rules: PaiShoRules, players: int, seat: int, view: PaiShoView
    ) -> Sequence[float]:
        return encoding.encode(rules, players, seat, view)

    def render(self, seat: int | None) -> str:
        return drawing.text(self.position)

    def scene(self, seat: int | None) -> dict[str, object]:
        return drawing.scene(self.position)

    @classmethod
    def explain_rules(cls, rules: PaiShoRules, players: int) -> Sequence[str]:
        return explanation.of_rules(rules)

    def explain_move(self, played: Played[PaiSho]) -> str:
        if not played.moves:
            return sentences.of_start(self.rules)
        (move,) = played.moves.values()
        return sentences.of_move(played.before.position, self.position, move, played.names)

    @classmethod
    def explain_words(cls, rules: PaiShoRules, players: int) -> Mapping[str, str]:
        return sentences.words(rules)

    def explain_result(self, names: Sequence[str]) -> str:
        return explanation.of_result(self.position, names)

    def explain_score(self, seat: int) -> Sequence[tuple[str, float]]:
        return explanation.of_score(self.position, seat)
