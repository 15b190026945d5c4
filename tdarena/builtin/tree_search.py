"""Information-set Monte Carlo tree search, for any game that can `sample`.

Each playout starts from a new guess at what is hidden. Every seat has a tree of its own, whose
nodes are known by what that seat sees, so no seat chooses by what it cannot know. Seats that move
at once choose from their own nodes, each blind to the others. A seat grows its tree by one node a
playout, and then moves at random.

In a game with no chance and no secrets, it also proves what a move leads to with best play (as in
Winands, Björnsson and Saito's MCTS-Solver), so the worth of a move near the end is exact.
"""

import math
import time
from collections.abc import Sequence
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

import msgspec

from tdarena.builtin.appraisal import Appraisal
from tdarena.games.game import Game, playable
from tdarena.games.registry import AnyGame
from tdarena.sdk import Turn

#: Playouts a move.
EFFORT = 200
#: A playout stops after this many steps, and is judged as it then stands.
HORIZON = 100
_EXPLORATION = 0.7
#: The trees grow no larger, however long the search, so that they fit in memory and are soon freed.
_MOST_NODES = 50_000
#: When no playout is longer than this, all their steps go into the trees, to be proven sooner.
_NEAR_END = 10

#: For each seat, the share of the other sides that its own is ahead of.
_Rewards = dict[int, float]

_encode = msgspec.json.Encoder().encode


class Edge:
    """How one move has done for the seat that chose it."""

    __slots__ = ("offered", "proven", "reward", "visits")

    def __init__(self) -> None:
        #: A move may be legal in only some guesses, so it is explored by how often it was.
        self.offered = 1
        self.visits = 0
        self.reward = 0.0
        #: What every seat gets after this move with best play, once that is known.
        self.proven: _Rewards | None = None

    def worth(self, seat: int, usual: float) -> float:
        """A few playouts prove little, so their mean is drawn towards the `usual` one."""
        return self.proven[seat] if self.proven else (self.reward + 2 * usual) / (self.visits + 2)


_Node = dict[str, Edge]


class _Step(NamedTuple):
    """A choice that was made in a tree, among `width` moves."""

    seat: int
    node: _Node
    edge: Edge
    width: int


def search(turn: Turn[Any], effort: int, deadline: float) -> Appraisal:
    trees = _Trees(turn)
    for playouts in range(effort):
        if time.monotonic() >= deadline or not trees.play_out(playouts, deadline):
            break
    edges = {move: trees.root[move] for move in trees.asked if move in trees.root}
    if not edges:
        return Appraisal(turn.rng.choice(trees.asked), {})
    usual = sum(edge.reward / edge.visits for edge in edges.values()) / len(edges)
    worths = {move: edge.worth(turn.seat, usual) for move, edge in edges.items()}
    finalists = [move for move, edge in edges.items() if edge.proven]
    if unproven := [move for move, edge in edges.items() if not edge.proven]:
        finalists.append(max(unproven, key=lambda move: (edges[move].visits, worths[move])))

    def merit(move: str) -> tuple[float, float]:
        """A win that was soonest proven is the shortest, and a loss that was last, the longest."""
        edge = edges[move]
        if not edge.proven:
            return worths[move], 0
        return worths[move], 1 / edge.visits if worths[move] > 0.5 else -1 / edge.visits

    return Appraisal(max(finalists, key=merit), worths)


class _Trees:
    def __init__(self, turn: Turn[Any]) -> None:
        assert turn.game is not None
        self.turn, self.concessions = turn, turn.game.concessions
        #: A critic is sent only the moves that it is asked about.
        self.asked = playable(turn.legal, self.concessions)
        self.root: _Node = {}
        #: Nodes by seat, depth and view. The depth keeps a position that recurs from being a loop.
        self.nodes: dict[tuple[int, int, bytes], _Node] = {}
        #: With no chance and no secret move, a view is the whole position, and endings are certain.
        self.can_prove = not turn.game.has_chance and turn.game.told is Game.told
        #: The steps of the longest playout so far.
        self.longest = 0

    def play_out(self, playouts: int, deadline: float) -> bool:
        """Play one guess on, and learn from it. False if there is nothing left to learn."""
        turn, game = self.turn, self.turn.simulate()
        if not (first := self._first_move(game, playouts)):
            return False
        path: list[_Step] = []
        in_tree = [True] * turn.players
        is_near_end = self.can_prove and 0 < self.longest <= _NEAR_END
        # Only the steps after the last that was random, or made at once with another, are proven.
        certain_from, proven = 0, None
        for depth in range(HORIZON):
            movers = game.to_move()
            if not movers or proven or time.monotonic() >= deadline:
                break
            chosen = {}
            for seat in movers:
                legal = game.legal(seat)
                if not depth and seat == turn.seat:
                    node, move, width = self.root, first, len(legal)
                elif in_tree[seat] and len(legal) > 1:
                    node, legal = self._node(game, seat, depth), playable(legal, self.concessions)
                    move, width = _select(node, legal, seat, turn.rng), len(legal)
                else:
                    chosen[seat] = self._at_random(legal)
                    certain_from = len(path) if len(legal) > 1 else certain_from
                    continue
                chosen[seat], edge = move, node[move]
                path.append(_Step(seat, node, edge, width))
                in_tree[seat], proven = edge.visits > 0 or is_near_end, edge.proven
            if len(movers) > 1:
                certain_from = len(path)
            if not proven:
                game.play(chosen)
        self.longest = max(self.longest, depth)
        rewards = proven or _rewards(game.result().places, turn.teams)
        for step in path:
            step.edge.visits += 1
            step.edge.reward += rewards[step.seat]
        if self.can_prove and (proven or not game.to_move()):
            _prove(path[certain_from:], rewards)
        return True

    def _first_move(self, game: AnyGame, playouts: int) -> str | None:
        root, seat, rng = self.root, self.turn.seat, self.turn.rng
        moves = [move for move in self.asked if move not in root or not root[move].proven]
        if not moves:
            return None
        # Each move gets some playouts however badly it starts, so that its number is sound.
        least = playouts / (len(self.asked) + 0.25) ** 2
        if neglected := [move for move in moves if move not in root or root[move].visits < least]:
            moves = neglected
        elif len(game.to_move()) > 1:
            # Those who move at once must not learn that we only weigh some of our moves.
            moves = list(playable(game.legal(seat), self.concessions))
        return _select(root, moves, seat, rng)

    def _node(self, game: AnyGame, seat: int, depth: int) -> _Node:
        key = seat, depth, _encode(game.view(seat))
        if len(self.nodes) >= _MOST_NODES:
            return self.nodes.get(key, {})
        return self.nodes.setdefault(key, {})

    def _at_random(self, legal: Sequence[str]) -> str:
        rng = self.turn.rng
        move = legal[int(rng.random() * len(legal))]
        return rng.choice(playable(legal, self.concessions)) if move in self.concessions else move


def _prove(path: Sequence[_Step], rewards: _Rewards) -> None:
    """The last step surely leads to `rewards`. So may those before, if no seat can do better."""
    for seat, node, edge, width in reversed(path):
        edge.proven = rewards
        known = [each.proven for each in node.values() if each.proven]
        rewards = max(known, key=itemgetter(seat))
        if rewards[seat] < 1 and len(known) < width:
            break


def _select(node: _Node, moves: Sequence[str], seat: int, rng: Random) -> str:
    """An untried move, else the one with the highest upper confidence bound."""
    if untried := [move for move in moves if move not in node]:
        move = rng.choice(untried)
        node[move] = Edge()
        node[move].offered = len(node)
        return move
    best, highest = moves[0], -math.inf
    for move in moves:
        edge = node[move]
        edge.offered += 1
        if edge.proven:
            bound = math.inf if edge.proven[seat] == 1 else edge.proven[seat]
        else:
            # The jitter keeps seats that move at once from exploring in lockstep.
            doubt = math.sqrt(math.log(edge.offered) / edge.visits) + rng.random() / 14
            bound = edge.reward / edge.visits + _EXPLORATION * doubt
        if bound > highest:
            best, highest = move, bound
    return best


def _rewards(places: Sequence[int], teams: Sequence[Sequence[int]]) -> _Rewards:
    """A tie counts as a half."""
    sides = [min(places[seat] for seat in team) for team in teams]
    if len(sides) == 1:
        return dict.fromkeys(teams[0], 0.5)
    return {
        seat: (sum((own < other) + (own == other) / 2 for other in sides) - 0.5) / (len(sides) - 1)
        for team, own in zip(teams, sides, strict=True)
        for seat in team
    }
