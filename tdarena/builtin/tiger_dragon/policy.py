"""How seats play in a playout, in many rounds at once.

A seat plays the tile that scores highest. A score is a weighted sum of the `traits` that the seat
can see of the tile, and is read from a table. `benchmarks/fit_tiger_dragon.py` fits the weights.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tdarena.builtin.arrays import Array
from tdarena.builtin.tiger_dragon.greedy import DRAGON, ONE, TILES

#: All that a seat knows of a tile is one number, its *note*: `HELD` for each in its hand, `UNSEEN`
#: for each that it cannot place, `CAME_BACK` if no rival answered it, and `SHOWN` if one led it.
CAME_BACK, SHOWN, UNSEEN, HELD = 1, 2, 4, 36
_NOTES = 9 * HELD
#: A hand's stage counts the attacks that it has yet to make after this one, up to `STAGES - 1`.
STAGES, RIVAL_STAGES = 4, 3
#: Half the largest hand is less than this.
_LONGEST = 7
DECISIONS = ATTACK, BURY = 0, 1
#: A score of 1 is this much in a table. The lowest four bits are kept for the tile's own number.
SCALE = 256
NOT_HELD = -20_000
WEIGHTS = Path(__file__).with_name("weights.json")

_NUMBERS = np.arange(len(TILES), dtype=np.int16)[:, None]
_SORTS = np.int16(2 * _NOTES) * ((_NUMBERS == ONE) + 2 * (_NUMBERS >= DRAGON)).astype(np.int16)
_PER_RIVAL_STAGE = 3 * 2 * _NOTES
PER_STAGE = RIVAL_STAGES * _PER_RIVAL_STAGE


class Sight(NamedTuple):
    """What the seat that chooses can see. The last axis of each array counts the rounds."""

    decision: int
    seat: Array
    #: Whether the choice is used. It is made in every round, since that is quicker than sorting.
    is_asked: Array
    #: For each tile. One that may not be played is noted as not held.
    notes: Array
    #: For odd tiles and for even ones, whether a rival may have their wild.
    is_wild_out: Array
    #: For each tile, what going out on it is worth, in eighths.
    prizes: Array
    stage: Array
    #: That of the rival who is nearest to going out.
    rival_stage: Array

    def rows(self) -> Array:
        """For each tile, its place in a table."""
        rows = self.notes + _SORTS
        offsets = self.stage * np.int16(PER_STAGE) + self.rival_stage * np.int16(_PER_RIVAL_STAGE)
        rows.reshape(5, 2, -1)[:] += self.is_wild_out * np.int16(_NOTES) + offsets
        return rows


class Challenge(NamedTuple):
    """What each seat can see of an attack with a number, by seat and round."""

    #: Whether the seat can answer it, and would not go out by that.
    is_asked: Array
    #: The seat's note of the tile.
    notes: Array
    #: Whether this tile has come back to the attacker before.
    is_again: Array
    #: Half the size of the seat's hand, and of the attacker's.
    to_go: Array
    attackers_to_go: Array

    def rows(self) -> Array:
        round_rows = (self.attackers_to_go * 2 + self.is_again) * _NOTES
        return self.to_go * (_LONGEST * 2 * _NOTES) + round_rows + self.notes


@cache
def defence_traits() -> dict[str, Array]:
    """Each trait of a `Challenge`. A seat answers if they score above 0, and otherwise bluffs."""
    to_go, attackers_to_go, is_again, note = np.ogrid[:_LONGEST, :_LONGEST, :2, :_NOTES]
    held, unseen = note // HELD, note % HELD // UNSEEN
    return {
        "always": np.ones((_LONGEST, _LONGEST, 2, _NOTES)),
        "with a wild": held == 0,
        "with a wild, early": (held == 0) * to_go / 3,
        "two or more held": held >= 2,
        "three or more held": held >= 3,
        "held, none unseen": (held > 0) & (unseen == 0),
        "one unseen": unseen == 1,
        "unseen": unseen / 4,
        "held less unseen": np.clip(held - unseen, -3, 3) / 2,
        "again": is_again,
        "again, with a wild": is_again * (held == 0),
        "to go": to_go / 3,
        "one to go": to_go == 1,
        "attacker to go": attackers_to_go / 3,
        "attacker nearly out": attackers_to_go == 0,
        "attacker close": attackers_to_go == 1,
        "attacker close, again": (attackers_to_go <= 2) * is_again,
    }


@cache
def traits(players: int) -> dict[str, Array]:
    """Each trait, by the rival's stage, the sort of tile, whether its wild is out, and its note."""
    rival_stage, sort, is_wild_out, note = np.ogrid[:RIVAL_STAGES, :3, :2, :_NOTES]
    held, unseen, is_wild = note // HELD, note % HELD // UNSEEN, sort == 2
    came_back = (note & CAME_BACK > 0) & ~is_wild
    shown = (note & SHOWN > 0) & ~came_back & ~is_wild & (unseen > 0)
    elsewhere = np.array([0.85, 0.72, 0.58] if players == 2 else [0.6, 0.5, 0.4])[rival_stage]
    # The chance that an attack with it goes unanswered.
    safe = np.where(came_back, 1, elsewhere ** (unseen + is_wild_out + shown)) * ~is_wild
    is_open = ~came_back & ~is_wild
    return {
        "held": held,
        "one": sort == 1,
        "wild": is_wild,
        "wild, rival nearly out": is_wild & (rival_stage == 0),
        "one, rival nearly out": (sort == 1) & (rival_stage == 0),
        "safe": safe,
        "safe, rival nearly out": safe * (rival_stage == 0),
        "safe, rival close": safe * (rival_stage == 1),
        "safe, with more held": safe * np.minimum(held - 1, 3),
        "came back": came_back,
        "none unseen": is_open & (unseen == 0),
        "one unseen": is_open & (unseen == 1),
        "unseen": is_open * unseen / 4,
        "unseen, last held": is_open * unseen / 4 * (held == 1),
        "shown": shown,
        "shown, last held": shown & (held == 1),
        "two or more held": held >= 2,
        "three or more held": held >= 3,
        "more held than unseen": is_open & (held > unseen + is_wild_out),
        "held less unseen": is_open * np.clip(held - unseen, -3, 3) / 2,
    }


class Weights(msgspec.Struct):
    #: For each of `traits`, and for "prize", by decision and stage.
    tile: dict[str, list[list[float]]]
    defence: dict[str, float]


class Policy:
    def __init__(self, players: int, weights: Weights) -> None:
        answering = sum(weights.defence[name] * trait for name, trait in defence_traits().items())
        self.defence_scores = np.ravel(answering)
        self.defences = self.defence_scores > 0
        known = traits(players)
        scores: Any = 0
        for name, trait in known.items():
            scores = scores + np.multiply.outer(np.array(weights.tile[name], np.float32), trait)
        rounded = 16 * np.rint(np.clip(scores, -45, 45) * (SCALE // 16))
        self.tables = np.where(known["held"], rounded, NOT_HELD).astype(np.int16).reshape(2, -1)
        prize = np.clip(weights.tile["prize"], -20, 20)
        self.prize_weights = (16 * np.rint(prize * (SCALE // 16 // 8))).astype(np.int16)

    def scores(self, sight: Sight) -> Array:
        scores = self.tables[sight.decision].take(sight.rows(), mode="clip")
        scores += sight.prizes * self.prize_weights[sight.decision].take(sight.stage, mode="clip")
        scores += _NUMBERS
        return scores

    def choose(self, sight: Sight) -> Array:
        tiles: Array = self.scores(sight).max(axis=0) & 15
        return tiles

    def defends(self, challenge: Challenge) -> Array:
        return self.defences.take(challenge.rows(), mode="clip")


def table_name(players: int, partners: bool) -> str:
    return "partners" if partners else "two players" if players == 2 else "more players"


@cache
def fitted(players: int, partners: bool) -> Policy:
    tables = msgspec.json.decode(WEIGHTS.read_bytes(), type=dict[str, Weights])
    return Policy(players, tables[table_name(players, partners)])
