"""`greedy` sorts a turn's thousand moves by a cheap guess, and tries the best on the real rules."""

from tdarena import sdk
from tdarena.builtin.pai_sho.judgement import lead
from tdarena.builtin.pai_sho.move_ordering import MoveOrdering, promising
from tdarena.games.pai_sho import PaiShoView
from tdarena.games.pai_sho.notation import parse
from tdarena.games.pai_sho.position import Position

_TRIES = 12


def greedy(turn: sdk.Turn[PaiShoView]) -> str:
    """The move that leaves the best lead at once, whatever the reply."""
    position = Position(turn.rules, turn.view, turn.seat)
    moves = promising(MoveOrdering(position), turn.legal, _TRIES, turn.rng)
    return max(moves, key=lambda move: lead(position.after(parse(move)), turn.seat))
