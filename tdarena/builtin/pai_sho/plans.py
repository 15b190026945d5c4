"""The two ways to end the game, and the next step towards the nearer.

Both take far more moves than a search can see, so each is a plan: which tile should go to which
point, and the shortest safe way there.

A *garden* is flowers on their own colour, set like the squares of a chessboard. Kinds that follow
each other in the circle of harmony are on squares of different shade, so all neighbours are in
harmony, at double points. A *ring* is the eight points around the centre.
"""

from random import Random
from typing import NamedTuple

from tdarena.builtin.pai_sho.bitboards import (
    ALLOWED,
    BESIDE,
    FLOWERS,
    FRIENDS,
    KIND,
    LOTUS,
    OWN_COLOUR,
    POINT,
    RESERVE,
    SQUARE,
    Action,
    bits,
    squares,
)
from tdarena.builtin.pai_sho.routes import Route, Router
from tdarena.builtin.pai_sho.tactics import THEM, US, Tactics
from tdarena.games.pai_sho.board import AROUND, CENTRE, XY
from tdarena.games.pai_sho.position import Position

#: What a step of the plan is worth, in points, against other quiet moves.
STEP, _RING_STEP = 3.0, 5.0
_GOALS = 3
#: About how many moves a garden takes for each point, and to begin.
_MOVES_A_POINT, _MOVES_TO_BEGIN = 1.2, 3
#: A ring is more easily spoilt than a garden, so its moves count for more.
_RING_RISK = 1.5

RING = bits(AROUND)
_INNER = RING | bits([CENTRE])
_SIDES, _CORNERS = ([SQUARE[point] for point in AROUND[start::2]] for start in (0, 1))
#: The kinds that can be on all four sides of a ring, and are soon there.
_SIDE_KINDS = [KIND[name] for name in ("rhododendron", "chrysanthemum", "jade", "lily")]
#: By kind, the points of a garden that are for it.
_BEDS = [
    OWN_COLOUR[kind] & bits(point for point, (x, y) in XY.items() if (x + y + kind) % 2 == 0)
    for kind in FLOWERS
]


class Plan(NamedTuple):
    #: The next steps, and what each is worth.
    steps: dict[Action, float]
    #: The tiles that should stay where they are.
    settled: int = 0


def plan(position: Position, tactics: Tactics, rng: Random) -> Plan:
    seat, terms, router = position.mover, tactics.sketch.terms, Router(tactics)

    def step(route: Route) -> Action:
        return route.kind, route.origin, rng.choice(list(squares(route.ends)))

    garden = {step(route): STEP * share for route, share in _garden_routes(tactics, router, rng)}
    is_blooming = position.blooming == seat
    if tactics.sides[THEM] & RING or not (is_blooming or position.rules.win == "first"):
        return Plan(garden)
    garden_moves = _MOVES_TO_BEGIN + _MOVES_A_POINT * (terms.target - position.scores[seat])
    most, best = min(garden_moves / _RING_RISK, terms.turns_left), None
    for kind in _SIDE_KINDS:
        if ring := _ring(tactics, router, kind, is_blooming, most):
            most, best = ring.moves - 1, ring
    if best is None:
        return Plan(garden)
    return Plan(dict.fromkeys(garden, STEP / 3) | {step(best.first): _RING_STEP}, best.settled)


def _garden_routes(tactics: Tactics, router: Router, rng: Random) -> list[tuple[Route, float]]:
    """Those that gain most for each move, each with that gain as a share of the best."""
    sketch, own, empty = tactics.sketch, tactics.sides[US], tactics.empty
    seat = sketch.terms.seat
    bedded = sum(sketch.kinds[kind] & _BEDS[kind] for kind in FLOWERS) & own
    lonely = sum(1 << square for square in squares(bedded) if not BESIDE[square] & bedded)

    def prospects(kind: int, goal: int) -> float:
        """A garden wants room. It grows towards the axes, down which its flowers come."""
        room = (BESIDE[goal] & OWN_COLOUR[kind] & empty).bit_count()
        depth, is_at_home = min(map(abs, XY[POINT[goal]])), router.starts[LOTUS] >> goal & 1
        return 0.2 * room + 0.12 * depth + 0.2 * is_at_home + rng.random() / 20

    goals = []
    for kind in FLOWERS:
        # A flower that is alone in its bed leaves it only to join another.
        for spares, least in (own & ~bedded, 0), (lonely, 1):
            may_place = sketch.reserve[seat][kind] > 0 and not least
            first = router.reaches[kind].spread(spares & sketch.kinds[kind], empty)
            first = (first | router.starts[kind] * may_place) & router.stops[kind] & empty
            for moves, points in enumerate(router.ripples(kind, first, empty), 1):
                for goal in squares(points & _BEDS[kind]):
                    if (gain := sketch.harmony(seat, kind, goal, bedded)) >= least:
                        pace = (gain + prospects(kind, goal)) / (moves + 1)
                        goals.append((pace, kind, goal, spares, may_place))
    goals.sort(reverse=True)
    found: dict[Route, float] = {}
    for pace, kind, goal, spares, may_place in goals[: 3 * _GOALS]:
        if len(found) < _GOALS and (route := router.route(kind, goal, empty, spares, may_place)):
            found.setdefault(route._replace(moves=0), pace / goals[0][0])
    return list(found.items())[::-1]


class _Ring(NamedTuple):
    moves: int
    first: Route
    settled: int


def _ring(
    tactics: Tactics, router: Router, side_kind: int, is_blooming: bool, most: float
) -> _Ring | None:
    """The ring with this kind on its sides, if it can be made in `most` moves.

    It is built in thought, tile by tile, since each one that is set may shut the way for the next.
    """
    sketch, empty = tactics.sketch, tactics.empty
    tiles, reserve = sketch.tiles[sketch.terms.seat], sketch.reserve[sketch.terms.seat][:]
    corner_kinds = FRIENDS[side_kind] + [LOTUS] * is_blooming
    wanted = dict.fromkeys(_CORNERS, corner_kinds) | {side: [side_kind] for side in _SIDES}
    settled = sum(1 << goal for goal, kinds in wanted.items() if tiles.get(goal) in kinds)
    goals = [goal for goal in wanted if not settled >> goal & 1]
    spares, routes, moves = tactics.sides[US] & ~settled, [], 0
    while goals:
        # The corners come first, since the sides shut the way out of the centre. But a tile of our
        # own that stands in the way comes before them, to its place or else to anywhere.
        in_the_way = spares & _INNER
        now = goals if in_the_way else [goal for goal in goals if goal in _CORNERS] or goals
        options = [
            (route, goal)
            for goal in now
            for kind in wanted[goal]
            if ALLOWED[kind] >> goal & 1
            and (
                route := router.route(
                    kind, goal, empty, in_the_way or spares, reserve[kind] > 0 and not in_the_way
                )
            )
        ]
        if options:
            route, goal = min(options)
            goals.remove(goal)
            empty ^= 1 << goal
        elif in_the_way:
            origin = in_the_way.bit_length() - 1
            kind = tiles[origin]
            ends = router.reaches[kind].of(origin, ~empty) & empty & router.stops[kind] & ~_INNER
            route = Route(1, kind, origin, ends)
        else:
            return None
        routes.append(route)
        moves += route.moves
        if not route.ends or moves + len(goals) > most:
            return None
        if route.origin == RESERVE:
            reserve[route.kind] -= 1
        else:
            spares, empty = spares ^ 1 << route.origin, empty | 1 << route.origin
    return _Ring(moves, routes[0], settled) if routes else None
