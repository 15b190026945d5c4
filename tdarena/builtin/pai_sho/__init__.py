"""The built-in bots of Pai Sho.

A turn can have over a thousand moves, so neither bot plays them all out. `MoveOrdering` sorts them
by a cheap guess, and only the best are tried on the real rules.
"""

import math

from tdarena import sdk
from tdarena.builtin.appraisal import Appraisal
from tdarena.builtin.pai_sho.judgement import lead
from tdarena.builtin.pai_sho.lookahead import Lookahead
from tdarena.builtin.pai_sho.move_ordering import MoveOrdering, promising
from tdarena.games.pai_sho import PaiShoView
from tdarena.games.pai_sho.notation import parse
from tdarena.games.pai_sho.position import Position

#: Positions that `search` may judge for one move.
EFFORT = 200
_GREEDY_TRIES = 12


def greedy(turn: sdk.Turn[PaiShoView]) -> str:
    """The move that leaves the best lead at once, whatever the reply."""
    position = Position(turn.rules, turn.view, turn.seat)
    moves = promising(MoveOrdering(position), turn.legal, _GREEDY_TRIES, turn.rng)
    return max(moves, key=lambda move: lead(position.after(parse(move)), turn.seat))


def search(turn: sdk.Turn[PaiShoView], effort: int, deadline: float) -> Appraisal:
    """The best move found by judging `effort` positions, or as many as fit before `deadline`."""
    position = Position(turn.rules, turn.view, turn.seat)
    lookahead = Lookahead(turn.seat, effort, deadline, turn.rng)
    move = lookahead.choose(position, turn.legal)
    return Appraisal(move, {m: 0.5 + math.tanh(v / 40) / 2 for m, v in lookahead.values.items()})
