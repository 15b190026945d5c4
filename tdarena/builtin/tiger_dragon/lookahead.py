"""Information-set Monte Carlo tree search, to the end of the round.

Each playout starts from a guess at the hidden hands. Every seat has a tree of its own, whose nodes
are known by that seat's hand and by what the table has shown, so nobody plays as if the guess were
known. A seat leaves its tree at the first young node, and then follows the rollout policy.

The luck of the deal is far larger than the gap between two moves, and two things keep it from
drowning a short search. At the root all moves meet the same guesses, and the worse half is dropped
at intervals (sequential halving). Below it, a node starts with the policy's move alone and admits
the others as its visits grow (progressive widening), choosing among them by upper confidence bound.
"""

import math
import time
from collections.abc import Sequence
from functools import cache, partial

from msgspec.structs import replace

from tdarena.builtin.appraisal import MOST_NODES, Appraisal
from tdarena.builtin.tiger_dragon.guesses import Guesser
from tdarena.builtin.tiger_dragon.playouts import RoundInPlay, Sight
from tdarena.builtin.tiger_dragon.rollout_policy import greedy
from tdarena.builtin.tree_search import Edge, select
from tdarena.games.tiger_dragon import TigerDragonView
from tdarena.sdk import Turn

#: Playouts a move.
EFFORT = 250
#: In matches won. It keeps a few lucky playouts from overruling a sound default.
_HEAD_START = 1.5
#: A node admits one more move each time that it has had this many visits.
_WIDENING = 20
_EXPLORATION = 0.1


def search(turn: Turn[TigerDragonView], effort: int, deadline: float) -> Appraisal:
    guesser = Guesser(turn)
    trees = Trees(turn, RoundInPlay(turn, safe=guesser.lacking()))
    default = greedy(replace(turn, legal=turn.simulate().legal(turn.seat)))
    moves = list(turn.legal)
    totals, guesses = dict.fromkeys(moves, 0.0), 0
    # A move that is dropped is compared with the best on the guesses that both met.
    dropped: list[tuple[list[str], dict[str, float]]] = []
    stages = math.ceil(math.log2(len(moves))) or 1
    for stage in range(stages):
        now = time.monotonic()
        until = now + (deadline - now) / (stages - stage)
        for _ in range(max(1, effort // stages // len(moves))):
            hands, guesses = guesser.hands(), guesses + 1
            for move in moves:
                totals[move] += trees.explore(hands, move)
            if time.monotonic() >= until:
                break
        moves.sort(key=lambda move: -totals[move] - _HEAD_START * (move == default))
        dropped.append((moves, {move: totals[move] / guesses for move in moves}))
        moves = moves[: (len(moves) + 1) // 2]
    best = moves[0]
    worths: dict[str, float] = {}
    for weighed, means in dropped:
        worths |= {move: totals[best] / guesses + means[move] - means[best] for move in weighed}
    return Appraisal(best, worths)


class _Node:
    __slots__ = ("choices", "edges", "visits")

    def __init__(self, default: int) -> None:
        #: In the order of admission. Most nodes never widen, so it is filled in late.
        self.choices: Sequence[int] = ()
        self.edges = {default: Edge()}
        self.visits = 0


class Trees:
    """What each seat has learnt about the choices that follow the root."""

    def __init__(self, turn: Turn[TigerDragonView], position: RoundInPlay) -> None:
        self.turn, self.position = turn, position
        self.worths = cache(partial(_worths, turn))
        self.nodes: dict[Sight, _Node] = {}
        self._path: list[tuple[int, Edge]] = []
        self._in_tree: list[bool] = []

    def explore(self, hands: list[int], move: str) -> float:
        """Play one guess out after `move`, learn from it, and give its worth to the searcher."""
        self._path, self._in_tree = [], [True] * len(hands)
        worths = self.worths(*self.position.play_out(hands, move, self._in_tree, self._choose))
        for seat, edge in self._path:
            edge.visits += 1
            edge.reward += worths[seat]
        return worths[self.turn.seat]

    def _choose(self, sight: Sight, default: int) -> int:
        seat, choice = sight[0], default
        if (node := self.nodes.get(sight)) is None:
            node = _Node(default)
            if len(self.nodes) < MOST_NODES:
                self.nodes[sight] = node
        node.visits += 1
        if node.visits <= _WIDENING:
            self._in_tree[seat] = False
        else:
            if not node.choices:
                node.choices = sorted(
                    self.position.choices(sight), key=lambda each: each != default
                )
            admitted = node.choices[: 1 + node.visits // _WIDENING]
            choice = select(node.edges, admitted, seat, self.turn.rng, _EXPLORATION)
        self._path.append((seat, node.edges[choice]))
        return choice


def _worths(turn: Turn[TigerDragonView], finisher: int, points: int) -> list[float]:
    """For each seat, about what share of its rivals it will beat, if the round ends so."""
    scores, target = turn.view.scores[:], turn.rules.target
    for seat in next(team for team in turn.teams if finisher in team):
        scores[seat] += points

    def chance(lead: int) -> float:
        if scores[finisher] >= target:
            return (lead > 0) + (lead == 0) / 2
        spread = 1.5 * math.sqrt(target - max(scores) + 4)  # a lead is safer the nearer the end is
        return 0.5 + math.tanh(lead / spread / 2) / 2

    return [
        sum(chance(score - scores[team[0]]) for team in turn.teams if seat not in team)
        / (len(turn.teams) - 1)
        for seat, score in enumerate(scores)
    ]
