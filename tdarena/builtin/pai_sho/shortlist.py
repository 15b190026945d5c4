"""The few dozen of a turn's thousand moves that are worth a search."""

from collections.abc import Iterable, Sequence
from itertools import islice
from random import Random

from tdarena.builtin.pai_sho.bitboards import (
    ALLOWED,
    BESIDE,
    DRAGON,
    FLOWERS,
    FRIENDS,
    KNOTWEED,
    LOTUS,
    RESERVE,
    WHEEL,
    Action,
    beside,
    ponds_of,
    spelled,
    squares,
)
from tdarena.builtin.pai_sho.dangers import blocks, finishes
from tdarena.builtin.pai_sho.skirmish import answers, hanging
from tdarena.builtin.pai_sho.tactics import THEM, US, Tactics
from tdarena.games.pai_sho.notation import Slide, parse
from tdarena.games.pai_sho.position import Position

_THREATS, _FORKS_FEARED, _GAINS, _SHOVES = 8, 2, 5, 2
#: With such a lead in the Pot, a turn is better spent on the plan than on a threat.
_SAFE_LEAD = 3


def shortlist(
    position: Position, tactics: Tactics, steps: Iterable[Action], legal: Sequence[str], rng: Random
) -> list[str]:
    """The most pressing first. `steps` are those of the plan."""
    moves = ["pass"] * (position.passes == len(position.playing) - 1)
    wins = (move for move, _ in finishes(position, position.mover))
    if (win := next(wins, None)) is not None:
        moves += [move for move in legal if parse(move) == win]
    rivals = tactics.sketch.rivals
    finishing = [move for rival in rivals for move, _ in islice(finishes(position, rival), 3)]
    actions = [strike.action for strike in tactics.strikes(US)]
    actions += [action for _, action in answers(tactics, US, hanging(tactics, US), 4)]
    moves += [*map(spelled, actions), *blocks(position, finishing)]
    actions = list(steps)
    if min(position.pot[rival] for rival in rivals) - position.pot[position.mover] < _SAFE_LEAD:
        actions += [threat.action for threat in tactics.threats(US, 2)[:_THREATS]]
    actions += _gains(tactics, rng)
    for fork in tactics.threats(THEM, 1)[:_FORKS_FEARED]:
        if fork.victims.bit_count() > 1:
            actions += [a for v in squares(fork.victims) for a in tactics.escapes(US, v, None, 1)]
    moves += map(spelled, actions)
    shoves = [move for move in legal if move.startswith(("push", "turn"))]
    if finishing:
        ends = {move.to for move in finishing if isinstance(move, Slide)}
        moves += [m for m in legal if isinstance(s := parse(m), Slide) and s.to in ends] + shoves
    moves += [*rng.sample(shoves, min(_SHOVES, len(shoves))), "pass"]
    allowed = set(legal)
    return [move for move in dict.fromkeys(moves) if move in allowed]


def _gains(tactics: Tactics, rng: Random) -> list[Action]:
    """The quiet moves that add most to the final score at once, one for each tile or kind."""
    sketch, terms, own = tactics.sketch, tactics.sketch.terms, tactics.sides[US]
    seat, lotuses, flowers = terms.seat, sketch.kinds[LOTUS] & own, sketch.flowers() & own
    is_blooming, ponds = sketch.blooming() == seat, ponds_of(lotuses)

    def worth(kind: int, square: int, others: int) -> float:
        if kind == LOTUS:
            rest = ponds_of(lotuses & others)
            near = (ponds_of(1 << square) & ~rest & own & ~lotuses).bit_count()
            return terms.pond * near + is_blooming * (BESIDE[square] & flowers).bit_count()
        points = terms.pond * ((ponds >> square & 1) - (kind == WHEEL))
        if kind in FLOWERS:
            points += is_blooming * (BESIDE[square] & lotuses).bit_count()
        return points + (kind <= DRAGON and sketch.harmony(seat, kind, square, others))

    sources = [(kind, origin, points) for _, kind, origin, points in tactics.bearings[US]]
    sources = [source for source in sources if source[0] < KNOTWEED]
    sources += [
        (kind, RESERVE, terms.starts[seat][kind])
        for kind, left in enumerate(sketch.reserve[seat])
        if left and kind != WHEEL
    ]
    found = []
    for kind, origin, points in sources:
        others = own if origin == RESERVE else own ^ 1 << origin
        before = terms.in_hand[kind] if origin == RESERVE else worth(kind, origin, others)
        points &= ALLOWED[kind] & tactics.empty & ~tactics.perils(US, kind)
        friends = sum(sketch.kinds[other] for other in FRIENDS[kind]) & others
        ends = list(
            squares(points & beside(own & ~lotuses if kind == LOTUS else friends | lotuses))
        )
        if in_ponds := points & ponds:
            ends.append((in_ponds & tactics.covered[US] or in_ponds).bit_length() - 1)
        if ends:
            gain, to = max((worth(kind, to, others) - before + rng.random() / 9, to) for to in ends)
            found.append((gain, (kind, origin, to)))
    return [action for _, action in sorted(found, reverse=True)[:_GAINS]]
