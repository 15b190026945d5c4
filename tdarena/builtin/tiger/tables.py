"""Thousands of games of Tiger that move in step, a whole turn at a time.

The last axis of every array counts the games. Only the cards are chosen from outside: the gifts,
sneaks and baits are those of `greedy.small_choice`.
"""

import copy
import math
from collections.abc import Sequence
from functools import cache
from itertools import permutations, product
from typing import Self

import numpy as np

from tdarena.builtin.arrays import Array
from tdarena.builtin.tiger.greedy import spending_order
from tdarena.games.tiger import Tiger
from tdarena.games.tiger.board import (
    COLOURS,
    FULL_HAND,
    HAND_SIZE,
    LAST_TURN,
    PAYOUT,
    band_of,
    standoff,
)
from tdarena.games.tiger.moves import CARDS

#: A seat's choice is an index in this. One that has retired keeps choosing to.
CHOICES = (*CARDS, "retire")
HIDE, RETIRE = CHOICES.index("hide"), CHOICES.index("retire")
_TOWERS = np.arange(3, dtype=np.int16)[:, None]
_CHOICES = np.arange(len(CHOICES), dtype=np.int16)[:, None]
#: The speeds from which a bid pays the same.
_TOP_BAND = 6


@cache
def _standoffs(players: int) -> Array:
    """A column for each showing of the cards, with the rows that `Tables.play` reads."""
    seats, columns = range(players), []
    for at in product([*CARDS.values(), None], repeat=players):
        alone, thefts, sneaker, target, prey = standoff(at)
        columns.append([
            *((seat, tower) in alone for seat in seats for tower in COLOURS),
            *(pair in thefts for pair in permutations(seats, 2)),
            *(seat == sneaker for seat in seats),
            *(seat in prey for seat in seats),
            *(tower not in at for tower in COLOURS),
            target is not None,
            COLOURS.index(target or "red"),
            "hide" not in at,
        ])  # fmt: skip
    return np.ascontiguousarray(np.array(columns, np.int16).T)


def _parts(rows: Array, *shapes: tuple[int, ...]) -> list[Array]:
    """Views of `rows`, one after another, in these shapes."""
    parts, start = [], 0
    for shape in shapes:
        end = start + math.prod(shape)
        parts.append(rows[start:end].reshape(*shape, rows.shape[1]))
        start = end
    return parts


class Tables:
    def __init__(self, games: Sequence[Tiger]) -> None:
        """The games are about to show their cards in the same turn."""
        first = games[0]
        self.players, self.turn, self.is_classic = first.players, first.turn, first.classic
        self.arm = first.rules.arm
        self._hold(np.ascontiguousarray(np.array(list(map(_column, games)), np.int16).T))

    def _hold(self, rows: Array) -> None:
        self.rows, seats, self.count = rows, self.players, rows.shape[1]
        common = (), (), (), (), (seats,), (seats,), (seats, len(CARDS))
        classic, retire = ((3, 3), (3,), (seats, 3)), ((3,), (seats,), (seats, _TOP_BAND + 1), ())
        parts = _parts(rows, *common, *(classic if self.is_classic else retire))
        #: A `tag` is for the caller, and follows a game into its copies.
        self.tag, self.speed, self.tiger_arm, self.tiger_steps = parts[:4]
        self.claimed, self.eaten, self.cards, self.towers = parts[4:8]
        if self.is_classic:
            self.bank, self.supply = parts[8:]
        else:
            self.retired, self.payouts, self.marker = parts[8:]

    def take(self, games: Array) -> Self:
        """Copies of some of the games, by their indices."""
        taken = copy.copy(self)
        taken._hold(self.rows.take(games, axis=1))
        return taken

    def legal(self) -> Array:
        """By seat and choice."""
        held: Array = self.cards > 0
        if self.is_classic:
            return held
        held &= self.retired[:, None] == 0
        return np.concatenate([held, np.ones_like(held[:, :1])], axis=1)

    def distances(self, towers: Array = _TOWERS) -> Array:
        is_near = towers == self.tiger_arm
        return self.arm + self.tiger_steps - is_near * (2 * self.tiger_steps)

    def loot(self) -> Array:
        """The points that each seat would take from each tower."""
        if self.is_classic:
            return self.towers[:, : self.players].swapaxes(0, 1)
        return self.towers[None]

    def leads(self) -> Array:
        claimed = self.claimed
        if self.players == 2:
            return claimed - claimed[::-1]
        return claimed - np.maximum(claimed[[1, 2, 0]], claimed[[2, 0, 1]])

    def shares(self) -> Array:
        """For each seat, the share of its rivals that it is ahead of, with half for a tie."""
        merits = self.claimed - self.eaten * (self.claimed + 1)
        signs = np.sign(merits[:, None] - merits).sum(axis=1, dtype=np.int16)
        return np.float32(0.5) + signs * np.float32(0.5 / (self.players - 1))

    def play(self, choices: Array) -> Array:
        """Play a turn with each seat's choice. Gives which games ended."""
        seats, showing = self.players, choices[0]
        for choice in choices[1:]:
            showing = showing * len(CHOICES) + choice
        alone, thefts, sneaks, prey, is_empty, is_heading, target, is_faster = _parts(
            _standoffs(seats).take(showing, axis=1),
            (seats, 3), (seats * (seats - 1),), (seats,), (seats,), (3,), (), (), (),
        )  # fmt: skip
        self.cards -= choices[:, None] == _CHOICES[:RETIRE]
        if self.is_classic:
            self._settle_by_colour(alone, thefts, sneaks)
            is_over: Array = self.supply.sum(axis=1, dtype=np.int16).min(axis=0) == 0
        else:
            self._settle_without_choices(choices, alone, thefts, sneaks)
            is_over = (self.retired.min(axis=0) == 1) | (self.turn == LAST_TURN)
        beyond_centre = self.arm - np.maximum(self.distances(target) - self.speed, 0)
        self.tiger_steps += is_heading * (abs(beyond_centre) - self.tiger_steps)
        self.tiger_arm += is_heading * (beyond_centre > 0) * (target - self.tiger_arm)
        self.eaten[:] = prey * (beyond_centre == self.arm)
        is_over |= self.eaten.any(axis=0)
        self.speed += is_faster * (self.speed < 2 * self.arm)
        if self.is_classic:
            self._restock_by_colour(is_empty)
        else:
            self._pass_the_marker(is_over)
        if self.turn % HAND_SIZE == 0:
            self.cards[:] = np.array(list(FULL_HAND.values()))[:, None]
        self.turn += 1
        return is_over

    def _settle_by_colour(self, alone: Array, thefts: Array, sneaks: Array) -> None:
        for seat, is_on in enumerate(alone):
            haul = (self.towers * is_on[:, None]).sum(axis=0, dtype=np.int16)
            self.claimed[seat] += haul[seat]
            haul[seat] = 0
            self.supply[seat] += haul
        self.towers *= 1 - alone.max(axis=0)[:, None]
        for (thief, victim), robs in zip(permutations(range(self.players), 2), thefts, strict=True):
            self.claimed[thief] += self._spend(victim, robs, "give")
        is_wise = (self.supply.sum(axis=1, dtype=np.int16) > 1) | (self.leads() >= 0)
        for seat, wants in enumerate(sneaks * is_wise):
            self.claimed[seat] += self._spend(seat, wants, "sneak")

    def _spend(self, seat: int, wanted: Array, phase: str) -> Array:
        """Take one from the seat's supply where it is `wanted`. Gives where there was one."""
        left = wanted
        for colour in spending_order(seat, phase):
            spent = np.minimum(left, self.supply[seat, colour])
            self.supply[seat, colour] -= spent
            if phase == "bait":
                self.towers[seat, colour] += spent
            left = left - spent
        return wanted - left

    def _restock_by_colour(self, is_empty: Array) -> None:
        added = np.minimum(self.bank, is_empty)
        self.bank -= added
        self.towers.reshape(9, -1)[::4] += added  # each tower's own colour
        for seat, is_ahead in enumerate((self.leads() > 0).astype(np.int16)):
            self._spend(seat, is_ahead, "bait")

    def _settle_without_choices(
        self, choices: Array, alone: Array, thefts: Array, sneaks: Array
    ) -> None:
        is_retiring = (choices == RETIRE) - self.retired
        band = np.minimum(self.speed, _TOP_BAND)
        self.claimed += is_retiring * self.payouts[:, band, np.arange(self.count)]
        self.retired += is_retiring
        self.claimed += (alone * self.towers).sum(axis=1, dtype=np.int16)
        self.towers *= 1 - alone.max(axis=0)
        for (thief, victim), robs in zip(permutations(range(self.players), 2), thefts, strict=True):
            stolen = np.minimum(robs, self.claimed[victim])
            self.claimed[victim] -= stolen
            self.claimed[thief] += stolen
        self.claimed += sneaks

    def _pass_the_marker(self, is_over: Array) -> None:
        holds = self.marker == _TOWERS
        self.claimed += holds[: self.players] & ~is_over
        self.towers[:] = np.maximum(self.towers, 1) + holds
        self.marker += 1
        self.marker *= self.marker < self.players


def _column(game: Tiger) -> list[int]:
    seats = range(game.players)
    column = [0, game.speed, COLOURS.index(game.tiger.arm or "red"), game.tiger.steps]
    column += [*game.claimed, *(0 for _ in seats)]
    column += [hand[card] for hand in game.cards for card in FULL_HAND]
    if game.classic:
        piles = [*(game.towers[tower] for tower in COLOURS), game.bank, *game.supply]
        return column + [pile[colour] for pile in piles for colour in COLOURS]
    column += [*(game.towers[tower] for tower in COLOURS), *(s not in game.playing for s in seats)]
    bands = list(map(band_of, range(_TOP_BAND + 1)))
    column += [PAYOUT[band] * (band == bid) for bid in game.bids for band in bands]
    return [*column, game.marker or 0]
