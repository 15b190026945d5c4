"""The state of a game, what each move does to it, and how it ends."""

from __future__ import annotations

from functools import cache
from typing import Literal

from tdarena.games.game import Event, Result, places_by
from tdarena.games.pai_sho.board import AROUND, DIRECTIONS, POINTS, XY, Point, distance, point_at
from tdarena.games.pai_sho.harmony import has_ring, pairs_on
from tdarena.games.pai_sho.notation import Kill, Move, Pass, Place, Push, Resign, Rotate, Slide
from tdarena.games.pai_sho.tiles import (
    BARRED,
    CAPTURE,
    FLOWERS,
    FULL_SET,
    KINDS,
    NON_FLOWERS,
    SPECIALS,
    Board,
    Tile,
    acting_as,
)
from tdarena.games.pai_sho.types import (
    Captured,
    Ended,
    PaiShoRules,
    PaiShoView,
    Placed,
    Returned,
    WentOut,
)

#: A player with no more flowers and specials than this outside the Pot is out.
DEPLETED = 3
LOTUS_REACH = 3


@cache
def pond(lotus: Point) -> frozenset[Point]:
    """The points on which a tile earns a final point for being near the lotus on `lotus`."""
    return frozenset(point for point in POINTS if distance(point, lotus) <= LOTUS_REACH)


def first_view(players: int) -> PaiShoView:
    return PaiShoView(
        turn=1,
        board=[],
        reserve=[FULL_SET] * players,
        pot=[0] * players,
        scores=[0] * players,
        out=[],
        passes=0,
        turns=[0] * players,
        went_out=[None] * players,
    )


class Position:
    """Nothing is hidden, so a view and the seat to move are the whole state."""

    def __init__(self, rules: PaiShoRules, view: PaiShoView, mover: int) -> None:
        self.rules = rules
        self.like = acting_as(rules.chrysanthemum)
        self.players = len(view.pot)
        self.board: Board = {point_at(*each.at): Tile(each.seat, each.tile) for each in view.board}
        self.reserve = [{kind: reserve[kind] for kind in KINDS} for reserve in view.reserve]
        self.pot = view.pot[:]
        self.turn = view.turn
        self.turns = view.turns[:]
        self.passes = view.passes
        self.went_out = view.went_out[:]
        self.playing = [seat for seat, turn in enumerate(self.went_out) if turn is None]
        #: Each seat's flowers and specials outside the Pot.
        self.living = [sum(held[kind] for kind in FLOWERS + SPECIALS) for held in self.reserve]
        for tile in self.board.values():
            self.living[tile.seat] += tile.kind not in NON_FLOWERS
        self.mover = mover
        self.ending: Ended | None = None
        #: What the last move caused.
        self.events: list[Event] = []
        self._read_board()

    def view(self) -> PaiShoView:
        board = self.board
        return PaiShoView(
            self.turn,
            [Placed(XY[point], board[point].seat, board[point].kind) for point in sorted(board)],
            self.reserve,
            self.pot,
            self.scores,
            [seat for seat in range(self.players) if seat not in self.playing],
            self.passes,
            self.turns,
            self.went_out,
        )

    def after(self, move: Move) -> Position:
        """The position that a legal `move` leads to. This one stays as it is."""
        after = object.__new__(Position)
        vars(after).update(vars(self))
        after.board = self.board.copy()
        after.reserve = [held.copy() for held in self.reserve]
        after.pot, after.living = self.pot[:], self.living[:]
        after.turns, after.went_out = self.turns[:], self.went_out[:]
        after.events = []
        after._make(move)
        after._close_turn(move)
        return after

    def final_scores(self) -> list[int]:
        """The scores if the game ended here."""
        scores = self.scores[:]
        if self.blooming is not None:
            scores[self.blooming] += self.rules.pot_bonus
        wheels, near_lotus = self.wheels_and_ponds()
        for seat in wheels:
            scores[seat] -= 1
        for seat in near_lotus:
            scores[seat] += 1
        return scores

    def wheels_and_ponds(self) -> tuple[list[int], list[int]]:
        """The owner of each wheel on the board, and of each tile that is near its own lotus."""
        board = self.board
        wheels = []
        near_lotus: dict[Point, int] = {}
        for point, tile in board.items():
            if tile.kind == "wheel":
                wheels.append(tile.seat)
            elif tile.kind == "lotus":
                for other in pond(point).intersection(board):
                    if board[other].seat == tile.seat and board[other].kind != "lotus":
                        near_lotus[other] = tile.seat
        return wheels, list(near_lotus.values())

    def result(self) -> Result:
        scores = self.final_scores()
        winner = self.ending.seat if self.ending and self.rules.win == "first" else None
        merits = [
            (went_out is None, went_out, seat == winner, scores[seat])
            for seat, went_out in enumerate(self.went_out)
        ]
        return Result(places_by(merits), scores)

    def _make(self, move: Move) -> None:
        board = self.board
        match move:
            case Slide(origin=origin, to=to):
                tile, captured = board.pop(origin), board.get(to)
                if captured:
                    self._send_to_pot(to)
                board[to] = tile
                if captured and CAPTURE[tile.kind][captured.kind].mover_goes:
                    self._send_to_pot(to)
            case Place(kind=kind, at=at):
                self.reserve[self.mover][kind] -= 1
                board[at] = Tile(self.mover, kind)
            case Push(boat=boat, direction=direction, steps=steps):
                pushed = boat + direction if boat + direction in board else boat + 2 * direction
                self._set_down(board.pop(pushed), pushed + steps * direction)
                board[boat + steps * direction] = board.pop(boat)
            case Rotate(wheel=wheel, spin=spin):
                lifted = [board.pop(wheel + step, None) for step in AROUND]
                for index, turned in enumerate(lifted):
                    if turned:
                        self._set_down(turned, wheel + AROUND[(index + spin) % len(AROUND)])
            case Kill(knotweed=knotweed):
                for direction in DIRECTIONS.values():
                    if knotweed + direction in board:
                        self._send_to_pot(knotweed + direction)
            case Resign():
                self._go_out(self.mover, "resigned")

    def _send_to_pot(self, point: Point) -> None:
        tile = self.board.pop(point)
        self.pot[tile.seat] += 1
        self.living[tile.seat] -= tile.kind not in NON_FLOWERS
        self.events.append(Captured(tile.seat, tile.kind, XY[point]))

    def _set_down(self, tile: Tile, point: Point) -> None:
        """Land a tile that was pushed or turned."""
        if point in BARRED[tile.kind]:
            self.reserve[tile.seat][tile.kind] += 1
            self.events.append(Returned(tile.seat, tile.kind, XY[point]))
        else:
            self.board[point] = tile

    def _go_out(self, seat: int, reason: Literal["resigned", "depleted"]) -> None:
        staying = {point: tile for point, tile in self.board.items() if tile.seat != seat}
        self.events.append(WentOut(seat, reason, cleared=len(self.board) - len(staying)))
        self.board = staying
        self.went_out[seat] = self.turn
        self.playing = [other for other in self.playing if other != seat]

    def _close_turn(self, move: Move) -> None:
        mover = self.mover
        for seat in self.playing:
            if self.living[seat] <= DEPLETED:
                self._go_out(seat, "depleted")
        self.passes = self.passes + 1 if isinstance(move, Pass) else 0
        self.turns[mover] += 1
        self.turn += 1
        self._read_board()
        in_turn = sorted(self.playing, key=lambda seat: seat < mover)
        self.ending = self._find_ending(in_turn)
        if self.ending:
            self.events.append(self.ending)
        else:
            self.mover = in_turn[1] if in_turn[0] == mover else in_turn[0]

    def _read_board(self) -> None:
        pots = [self.pot[seat] for seat in self.playing]
        fewest = min(pots, default=0)
        #: The one seat with the fewest tiles in the Pot: its lotus blooms, and it earns the bonus.
        self.blooming = self.playing[pots.index(fewest)] if pots.count(fewest) == 1 else None
        self.pairs = pairs_on(self.board, self.blooming)
        self.scores = [0] * self.players
        for pair in self.pairs:
            self.scores[pair.seat] += pair.points

    def _find_ending(self, in_turn: list[int]) -> Ended | None:
        """`in_turn` has those who still play, from the mover on."""
        if len(in_turn) < 2:
            return Ended("survivor", in_turn[0]) if in_turn else Ended("nobody")
        for seat in in_turn:
            if self.scores[seat] >= self.rules.target:
                return Ended("target", seat)
            if len(self.pairs) >= 4 and has_ring(self.pairs, seat):
                return Ended("ring", seat)
        if self.passes >= len(in_turn):
            return Ended("passes")
        if min(map(self.turns.__getitem__, in_turn)) >= self.rules.max_turns:
            return Ended("turns")
        return None
