"""An alpha-beta search of the forcing moves: captures, threats and the answers to them.

A side may always pass, so one that is not threatened can settle for the position as it stands. With
several rivals, only the one with the best reply moves (Schadd and Winands's best-reply search).
"""

import time

from tdarena.builtin.pai_sho.bitboards import BOAT, DRAGON, Action
from tdarena.builtin.pai_sho.sketch import Sketch
from tdarena.builtin.pai_sho.tactics import US, Strike, Tactics

_STRIKES_TRIED, _THREATS_TRIED = 4, 4
_LONGEST_EXCHANGE = 5
#: A threat with less promise than this is on one tile that can flee, and only one such is tried.
_PROMISING = 2
#: A threat that is not answered costs this many times its gain, as the Pot bonus may go with it.
_FOLLOW_THROUGH = 1.2
#: What it costs to have to answer a threat.
_TEMPO = 0.3


class SpentError(Exception):
    """The effort or the time is used up."""


class Skirmish:
    def __init__(self, positions: int, deadline: float) -> None:
        self.positions, self.deadline = positions, deadline
        #: Cleared by a line that is cut short, and so by any search that more depth could change.
        self.is_exhausted = True

    def value(self, sketch: Sketch, side: int, depth: int, floor: float, ceiling: float) -> float:
        """For `side`, which is to move. Threats are made above `depth` 0, and answered at it."""
        self.positions -= 1
        if self.positions < 0 or time.monotonic() > self.deadline:
            raise SpentError
        self.is_exhausted &= depth > 0
        tactics, real_gain = Tactics(sketch), sketch.terms.real_gain
        best = sketch.lead() if side == US else -sketch.lead()
        if perils := hanging(tactics, side):
            best -= _FOLLOW_THROUGH * perils[0].gain if depth >= 0 else _loss(tactics, side, perils)
        if best >= ceiling or depth <= -_LONGEST_EXCHANGE:
            return best
        attackers = {peril.action[1] for peril in perils}
        # An even exchange is worth trying if it removes an attacker, or may open the way for more.
        least = -real_gain if depth >= 0 else real_gain
        moves: list[tuple[int, Action]] = [
            (strike.seat, strike.action)
            for strike in tactics.strikes(side)
            if strike.gain > least or strike.victim in attackers
        ]
        moves = list(dict.fromkeys(moves))[:_STRIKES_TRIED]
        if depth >= 0 and perils:
            moves += answers(tactics, side, perils, 2)
        if depth > 0:
            threats = tactics.threats(side, 1)[: 1 if perils else _THREATS_TRIED]
            count = sum(threat.promise >= _PROMISING for threat in threats) + (not perils)
            moves += [(threat.seat, threat.action) for threat in threats[:count]]
        for seat, action in moves:
            after = sketch.after(seat, action)
            value = -self.value(after, 1 - side, depth - 1, -ceiling, -max(floor, best))
            if value > best and (best := value) >= ceiling:
                break
        return best


def hanging(tactics: Tactics, side: int) -> list[Strike]:
    """The best strike on each tile that the side would lose if it passed, the worst loss first."""
    found: dict[int, Strike] = {}
    for strike in tactics.strikes(1 - side):
        if strike.gain < tactics.sketch.terms.real_gain:
            break
        found.setdefault(strike.victim, strike)
    return list(found.values())


def answers(
    tactics: Tactics, side: int, perils: list[Strike], most: int
) -> list[tuple[int, Action]]:
    """Ways to save the two most valuable of the tiles in peril, with up to `most` flights each."""
    found = []
    for peril in perils[:2]:
        seat, _ = tactics.owner(side, peril.victim)
        actions = tactics.escapes(side, peril.victim, peril.action, most)
        if DRAGON <= peril.action[0] < BOAT and (most > 2 or not actions or len(perils) > 1):
            actions += tactics.guards(side, peril.victim)
        found += [(seat, action) for action in actions]
    return found


def _loss(tactics: Tactics, side: int, perils: list[Strike]) -> float:
    """A guess at what is lost, if the side saves one tile."""
    first = perils[0]
    if not tactics.refuges(side, first.victim, first.action):
        return first.gain
    return perils[1].gain if len(perils) > 1 else _TEMPO
