"""The search of Pai Sho: a plan says where to go, and a search of the captures says what is safe.

Each move of a shortlist is made on the real rules, and then valued by a `Skirmish` that goes one
move deeper in each pass, until the effort is spent.
"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from tdarena.builtin.appraisal import Appraisal
from tdarena.builtin.pai_sho.bitboards import SQUARE, spelled
from tdarena.builtin.pai_sho.dangers import finishes, ring_fear
from tdarena.builtin.pai_sho.plans import STEP, Plan, plan
from tdarena.builtin.pai_sho.shortlist import shortlist
from tdarena.builtin.pai_sho.sketch import Sketch, Terms
from tdarena.builtin.pai_sho.skirmish import Skirmish, SpentError
from tdarena.builtin.pai_sho.tactics import THEM, Tactics
from tdarena.games.game import playable
from tdarena.games.pai_sho import PaiSho, PaiShoView
from tdarena.games.pai_sho.notation import Slide, parse
from tdarena.games.pai_sho.position import Position
from tdarena.sdk import Turn

#: Each unit is `_POSITIONS_PER_EFFORT` positions.
EFFORT = 200
_POSITIONS_PER_EFFORT = 2
#: With no more legal moves than this, each is searched for its own exact value.
_FEW = 4
_DEEPEST = 12
#: In points, a game that is won.
_WON = 1000.0
#: A later pass leaves out a move that trailed the best by this much, times the depth.
_MARGIN = 3.0
#: The lead that makes a win 88% likely, with the game still long, and at its end.
_LONG_LEAD, _LAST_LEAD = 30, 4


@dataclass(eq=False)
class _Candidate:
    move: str
    after: Position
    #: None if the move settles the searcher's place.
    sketch: Sketch | None
    #: What the move does for the plan, and against a rival's.
    bonus: float
    value: float = -math.inf
    #: The most that it is worth if a rival ends the game at once, when that has been looked for.
    limit: float | None = None


def search(turn: Turn[PaiShoView], effort: int, deadline: float) -> Appraisal:
    position = Position(turn.rules, turn.view, turn.seat)
    terms = Terms(position)
    tactics = Tactics(Sketch(terms, position))
    aim = plan(position, tactics, turn.rng)
    is_exact = len(turn.legal) <= _FEW
    moves = list(playable(turn.legal, PaiSho.concessions))
    if not is_exact:
        moves = shortlist(position, tactics, aim.steps, turn.legal, turn.rng) or moves[:_FEW]
    skirmish = Skirmish(effort * _POSITIONS_PER_EFFORT, deadline)
    candidates: list[_Candidate] = []
    # The first pass is always made, however small the effort.
    first = Skirmish(10**9, deadline)
    with suppress(SpentError):
        for move in moves:
            candidate = _candidate(position, terms, aim, move)
            candidate.value = _value(candidate, first, terms, 0 if is_exact else -1, -math.inf)
            candidates.append(candidate)
    if not candidates:
        return Appraisal(moves[0], {})
    skirmish.positions -= 10**9 - first.positions
    candidates.sort(key=lambda each: -each.value)
    with suppress(SpentError):
        for depth in range(1, _DEEPEST):
            if abs(candidates[0].value) >= _WON / 2:
                break
            skirmish.is_exhausted = True
            _deepen(candidates, skirmish, terms, depth, is_exact)
            if skirmish.is_exhausted and depth > 2:
                break
    for best in candidates:
        if time.monotonic() > deadline or _limit(best, terms) >= best.value:
            break
        best.value = _limit(best, terms)
    else:
        best = max(candidates, key=lambda each: each.value)
    scale = _LAST_LEAD + (_LONG_LEAD - _LAST_LEAD) * terms.leisure
    worths = {c.move: 0.5 + math.tanh(min(c.value, best.value) / scale) / 2 for c in candidates}
    return Appraisal(best.move, worths)


def _deepen(
    candidates: list[_Candidate], skirmish: Skirmish, terms: Terms, depth: int, is_exact: bool
) -> None:
    """Value the moves again, and keep the best one first, since the effort may run out midway."""
    if is_exact:
        values = [_value(each, skirmish, terms, depth, -math.inf) for each in candidates]
        for candidate, value in zip(candidates, values, strict=True):
            candidate.value = min(value, _limit(candidate, terms))
    else:
        bar = -math.inf
        for candidate in candidates[:]:
            if candidate.value < bar - _MARGIN * (depth - 1):
                continue
            candidate.value = _value(candidate, skirmish, terms, depth, bar)
            if candidate.value > bar:
                candidate.value = min(candidate.value, _limit(candidate, terms))
            if candidate.value > bar:
                bar = candidate.value
                candidates.insert(0, candidates.pop(candidates.index(candidate)))
    candidates.sort(key=lambda each: -each.value)


def _candidate(position: Position, terms: Terms, aim: Plan, move: str) -> _Candidate:
    after = position.after(parsed := parse(move))
    if after.ending or terms.seat not in after.playing:
        return _Candidate(move, after, None, 0, limit=math.inf)
    bonus = sum(worth for step, worth in aim.steps.items() if spelled(step) == move)
    if bonus >= STEP:  # a tile on its way need not stay for the harmonies that it happens to make
        bonus += max(0, position.scores[terms.seat] - after.scores[terms.seat])
    if isinstance(parsed, Slide) and aim.settled >> SQUARE[parsed.origin] & 1:
        bonus -= STEP
    bonus = terms.leisure**0.5 * bonus - ring_fear(after, terms.seat)
    return _Candidate(move, after, Sketch(terms, after), bonus)


def _value(
    candidate: _Candidate, skirmish: Skirmish, terms: Terms, depth: int, bar: float
) -> float:
    """Exact if it is above `bar`, and otherwise the most that it may be."""
    if candidate.sketch is None:
        return _outcome(candidate.after, terms.seat)
    ceiling = candidate.bonus - bar
    value = candidate.bonus - skirmish.value(candidate.sketch, THEM, depth, -math.inf, ceiling)
    return min(value, math.inf if candidate.limit is None else candidate.limit)


def _limit(candidate: _Candidate, terms: Terms) -> float:
    if candidate.limit is None:
        after, candidate.limit = candidate.after, math.inf
        for rival in after.playing:
            if rival != terms.seat:
                for _, ended in islice(finishes(after, rival), 3):
                    candidate.limit = min(candidate.limit, _outcome(ended, terms.seat))
    return candidate.limit


def _outcome(position: Position, seat: int) -> float:
    """Of a game that is over for `seat`. A middle place is worth about as much as an open game."""
    places = position.result().places
    ahead = sum((places[seat] < place) - (places[seat] > place) for place in places)
    share = ahead / (len(places) - 1)
    return _WON * share if abs(share) == 1 else _LONG_LEAD * math.atanh(share)
