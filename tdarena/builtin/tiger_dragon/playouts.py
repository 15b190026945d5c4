"""The rest of a round, played out in thousands of guesses at once.

The last axis of every array counts the rounds, and they move in step: in each, one seat attacks,
and then one seat defends or buries. That is many times quicker than one playout at a time.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from tdarena.builtin.arrays import Array
from tdarena.builtin.tiger_dragon.greedy import DRAGON, FACES, INDEX, PASS, TILES, count
from tdarena.builtin.tiger_dragon.policy import (
    ATTACK,
    BURY,
    CAME_BACK,
    HELD,
    RIVAL_STAGES,
    SHOWN,
    STAGES,
    UNSEEN,
    Challenge,
    Policy,
    Sight,
)
from tdarena.games.tiger_dragon import TigerDragonRules, TigerDragonView, scoring
from tdarena.games.tiger_dragon.tiles import DECK, REVEALABLE, STAR

NO_STAR = -1
_MOST_POINTS = 32
#: What starting a round is worth, in points.
_FIRST_ATTACK = 0.5
#: For an attack with each wild, the tiles that answer it.
_ANSWERS_WILD = np.array([[tile < DRAGON and tile % 2 == odd for odd in (0, 1)] for tile in TILES])


@cache
def _points(card: str) -> Array:
    """By bonus, whether the final tile is the revealed one, the last attack and the final tile."""
    finals = FACES, [face + STAR * (face in REVEALABLE) for face in FACES]
    return np.array([
        [[[scoring.points(card, t, last, bonus) for t in row] for last in FACES] for row in finals]
        for bonus in (0, 1)
    ])  # fmt: skip


class Rounds:
    def __init__(
        self,
        rules: TigerDragonRules,
        view: TigerDragonView,
        policy: Policy,
        hands: Array,
        known: Array,
        stars: Array,
        is_frank: Array,
    ) -> None:
        """`hands` counts each seat's tiles in each round, and `stars` has the one it revealed.

        `known` is what each seat's notes have besides its hand and the face-up tiles. A seat that
        `is_frank` answers whenever it can.
        """
        self.rules, self.view, self.policy, self.stars = rules, view, policy, stars
        self.players, _, self.count = players, _, rounds = hands.shape
        self.seats = np.arange(players, dtype=np.int16)[:, None]
        self.may_bluff = ~is_frank
        self.each = np.arange(rounds)
        face_up = count(tile for row in view.face_up for tile in row)
        unplayed = (UNSEEN * (np.array(count(DECK)) - face_up) + known).astype(np.int16)
        self.notes = hands * np.int16(HELD - UNSEEN) + unplayed[:, :, None]
        self.sizes = self._in_each(view.hand_sizes)
        self.face_down = self._in_each(view.face_down)
        # Only a seat whose last tile was an attack can go out without making another.
        self.last_attacks = self._in_each([INDEX[row[-1]] if row else 0 for row in view.face_up])
        self.prizes = self._find_prizes()
        self.is_going = np.ones(rounds, bool)
        self.finishers, self.points = np.zeros((2, rounds), np.intp)

    def _in_each(self, by_seat: Sequence[int]) -> Array:
        return np.repeat(np.array(by_seat, np.int16)[:, None], self.count, axis=1)

    def _find_prizes(self) -> Array:
        needed = self.rules.target - np.array(self.view.scores)
        points = np.minimum(_points(self.rules.card)[0].mean(axis=1)[:, None], needed[:, None])
        plain, starred = np.rint(8 * np.log(1 + points / 3)).astype(np.int16)[..., None]
        if self.rules.card != "cliff":
            return plain
        is_star = self.stars[:, None] == np.arange(len(TILES))[:, None]
        return plain + is_star * (starred - plain)

    def play_out(self, seat: int, tiles: Array | None) -> None:
        """`seat` moves first, with `tiles` or `PASS`, and then all follow the policy to the end."""
        leader = np.full(self.count, seat, np.int16)
        if attack := self.view.attack:
            assert tiles is not None
            attacker = np.full(self.count, attack.seat, np.int16)
            has_passed = (self.seats - attack.seat - 1) % self.players
            waits = has_passed - has_passed[seat]
            may = np.where(tiles == PASS, waits > 0, waits == 0)
            leader = self._answer(attacker, np.full_like(leader, INDEX[attack.tile]), may, tiles)
            tiles = None
        elif self.view.hand_sizes[seat] % 2:
            assert tiles is not None
            self._shed(leader, tiles, is_buried=np.ones(self.count, bool))
            tiles = None
        while self.is_going.any():
            if tiles is None:
                tiles = self.policy.choose(self.sight(ATTACK, leader, self.is_going))
            self._attack(leader, tiles)
            leader, tiles = self._answer(leader, tiles), None

    def sight(self, decision: int, seat: Array, is_asked: Array) -> Sight:
        is_seat = self._marks(seat)
        notes, prizes = _of(is_seat, self.notes), _of(is_seat, self.prizes)
        # A wild is out if it is unseen, and no attack that it answers has come back.
        is_wild_out = notes[DRAGON:] | SHOWN == UNSEEN | SHOWN
        stage = np.minimum(abs((_of(is_seat, self.sizes) >> 1) - 1), STAGES - 1)
        nearest = (self.sizes + self._is_ally(seat) * np.int16(99)).min(axis=0)
        rival_stage = np.minimum(nearest >> 1, RIVAL_STAGES - 1)
        return Sight(decision, seat, is_asked, notes, is_wild_out, prizes, stage, rival_stage)

    def _marks(self, seat: Array) -> Array:
        """1 for the one seat in each round, and 0 for the others."""
        return (self.seats == seat).astype(np.int16)

    def _is_ally(self, seat: Array) -> Array:
        return (self.seats ^ seat) & 1 == 0 if self.rules.partners else self.seats == seat

    def _places(self, tiles: Array) -> Array:
        """Where in a seat's notes each round's tile is."""
        return tiles.astype(np.intp) * self.count + self.each

    def _attack(self, leader: Array, tiles: Array) -> None:
        is_leader, places = self._marks(leader), self._places(tiles)
        for notes, leads, is_ally in zip(self.notes, is_leader, self._is_ally(leader), strict=True):
            note = notes.take(places) - (leads * np.int16(HELD - UNSEEN) + np.int16(UNSEEN))
            notes.ravel()[places] = note | ~is_ally * np.int16(SHOWN)
        self.sizes -= is_leader
        self.last_attacks += is_leader * (tiles - self.last_attacks)

    def _answer(
        self, leader: Array, attacks: Array, may: Array | None = None, forced: Array | None = None
    ) -> Array:
        """The first seat that can, of those that `may`, answers. Gives who attacks next."""
        players, flat = self.players, self.notes.reshape(self.players, -1)
        parity, is_wild = attacks & 1, attacks >= DRAGON
        places, wild_places = self._places(attacks), self._places(DRAGON + parity)
        notes, is_leader = flat.take(places, axis=1), self._marks(leader)
        has_same = notes >= HELD
        can = has_same | (flat.take(wild_places, axis=1) >= HELD)
        is_free = self.sizes > 1 if forced is None else (self.sizes > 1) & (forced == PASS)
        is_asked = (
            can & is_free & self.may_bluff & self.is_going & ~is_wild & ~self._is_ally(leader)
        )
        is_again, to_go = _of(is_leader, notes) & CAME_BACK, self.sizes >> 1
        challenge = Challenge(is_asked, notes, is_again, to_go, _of(is_leader, to_go))
        can &= self.policy.defends(challenge) | ~is_asked
        (wild_rounds,) = (is_wild & self.is_going).nonzero()
        if len(wild_rounds):
            fitting = _ANSWERS_WILD[:, parity[wild_rounds]]
            can[:, wild_rounds] = (self.notes[:, :, wild_rounds] * fitting >= HELD).any(axis=1)
        if self.rules.partners:  # a partner answers only to go out
            can &= ~(self._is_ally(leader) & is_free)
        if may is not None:
            can &= may
        waits = self.seats - leader - 1
        waits += (waits < 0) * np.int16(players)
        wait = np.maximum(waits, ~can * np.int16(players - 1)).min(axis=0)
        came_back, seat = wait == players - 1, leader + 1 + wait
        seat -= (seat >= players) * np.int16(players)
        (unanswered,) = (came_back & ~is_wild).nonzero()
        starts = leader[unanswered].astype(np.intp) * flat.shape[1]
        for noted in places, wild_places:
            flat.ravel()[starts + noted[unanswered]] |= CAME_BACK
        is_asked = came_back | is_wild
        sight = self.sight(BURY, seat, is_asked & self.is_going)
        if len(wild_rounds):
            sight.notes[:, wild_rounds] *= fitting | came_back[wild_rounds]
        tiles = DRAGON + parity
        tiles += _of(self.seats == seat, has_same) * (attacks - tiles)
        tiles += is_asked * (self.policy.choose(sight) - tiles)
        if forced is not None:
            tiles = np.where(forced == PASS, tiles, forced)
        self._shed(seat, tiles, came_back)
        return seat

    def _shed(self, seat: Array, tiles: Array, is_buried: Array) -> None:
        """A tile goes to the Defend row. A round that is over plays on, but is read no more."""
        is_seat, places = self._marks(seat), self._places(tiles)
        shown = ~is_buried * np.int16(UNSEEN)
        for notes, sheds in zip(self.notes, is_seat, strict=True):
            notes.ravel()[places] -= shown + sheds * (HELD - shown)
        self.sizes -= is_seat
        (over,) = ((self.sizes.min(axis=0) == 0) & self.is_going).nonzero()
        if len(over):
            self._score(over, seat[over], tiles[over])
        self.face_down += is_seat * is_buried

    def _score(self, over: Array, seat: Array, finals: Array) -> None:
        is_star = (self.stars[seat, over] == finals).astype(np.intp)
        bare, with_one = _points(self.rules.card)[:, is_star, self.last_attacks[seat, over], finals]
        if self.players > 2:
            is_cave = self.rules.card == "cave"
            bonus = self.face_down[:, over].sum(axis=0) if is_cave else self.face_down[seat, over]
            bare = bare + (with_one - bare) * bonus
        self.finishers[over], self.points[over], self.is_going[over] = seat, bare, False

    def worths(self, seat: int) -> Array:
        """In each round, about what share of its rivals `seat` will beat in the match."""
        rules = self.rules
        table = _worths(tuple(self.view.scores), rules.target, rules.partners, rules.start, seat)
        return table[self.finishers, self.points]


def _of(is_seat: Array, by_seat: Array) -> Array:
    """For each round, what belongs to the one seat that is marked in it."""
    chosen: Array = is_seat[0] * by_seat[0]
    for marked, own in zip(is_seat[1:], by_seat[1:], strict=True):
        chosen += marked * own
    return chosen


@lru_cache(maxsize=64)
def _worths(scores: tuple[int, ...], target: int, partners: bool, start: str, seat: int) -> Array:
    """By who goes out, and for how many points."""
    sides = 2 if partners else len(scores)

    def worth(finisher: int, points: int) -> float:
        after = [float(score) for score in scores[:sides]]
        after[finisher % sides] += points
        if (most := max(after)) < target and start == "winner":
            after[finisher % sides] += _FIRST_ATTACK
        leads = [after[seat % sides] - after[side] for side in range(sides) if side != seat % sides]
        if most >= target:
            return sum((lead > 0) + (lead == 0) / 2 for lead in leads) / len(leads)
        spread = 3 * math.sqrt(target - most + 4)  # a lead is safer the nearer the end is
        return sum(0.5 + math.tanh(lead / spread) / 2 for lead in leads) / len(leads)

    return np.array([[worth(who, p) for p in range(_MOST_POINTS)] for who in range(len(scores))])
