"""The built-in bots for Tiger.

`greedy` goes for the richest tower that is out of the tiger's reach, and gives no thought to the
other players. `search` is Monte Carlo tree search in which seats that move at once each keep a
tally of their own. The tree branches on the move at hand and on later cards; the rollout policy
makes the small choices between them, so that the playouts go to those that get players eaten.
"""

import math
import time
from collections.abc import Sequence
from random import Random

from tdarena import sdk
from tdarena.builtin.appraisal import Appraisal
from tdarena.games.tiger import Tiger, TigerView
from tdarena.games.tiger.board import COLOURS, distance
from tdarena.games.tiger.moves import CARDS

#: Playouts a move.
EFFORT = 300

_EXPLORATION = 0.5
#: How often a seat in the tree tries a move at random, whatever it has learnt.
_WHIM = 0.1
#: A move may be played if it was tried at least this often, as a share of the favourite's tries.
_CLOSE_ENOUGH = 0.6


def greedy(turn: sdk.Turn[TigerView]) -> str:
    game, seat = _position(turn), turn.seat
    if game.phase == "bid":
        return "bid middle"
    if game.phase == "bait" and game.classic:
        return "pass"
    if game.phase != "choose":
        return _policy_move(game, seat, turn.rng)
    loot = {move: _loot(game, seat, move) for move in turn.legal if _is_safe(game, move)}
    if not loot:
        return turn.rng.choice(turn.legal) if game.classic else "retire"
    return turn.rng.choice([move for move in loot if loot[move] == max(loot.values())])


def _loot(game: Tiger, seat: int, move: str) -> int:
    """The points that a card would earn if nobody else were about: the tower's, and a sneak."""
    if (card := CARDS[move]) == "hide":
        return 0
    points: int = game.towers[card][COLOURS[seat]] if game.classic else game.towers[card]
    return points + 1


def search(turn: sdk.Turn[TigerView], effort: int, deadline: float) -> Appraisal:
    game = _position(turn)
    root = _CardNode(game)
    mine = root.tallies[turn.seat] = _MoveRecord(game.legal(turn.seat))
    for _ in range(effort):
        root.descend(_position(turn), turn.rng)
        if time.monotonic() > deadline:
            break
    records = zip(mine.moves, mine.winnings, mine.tries, strict=True)
    worths = {move: won / tries for move, won, tries in records if tries and move in turn.legal}
    if (move := mine.settle(turn.rng)) not in turn.legal:
        move = max(turn.legal, key=lambda move: worths.get(move, 0))
    return Appraisal(move, worths)


class _MoveRecord:
    """How one seat's moves have done in one position."""

    __slots__ = ("moves", "tries", "winnings")

    def __init__(self, moves: Sequence[str]) -> None:
        self.moves = moves
        self.tries = [0] * len(moves)
        self.winnings = [0.0] * len(moves)

    def pick(self, rng: Random) -> int:
        """The move to try, by UCB1. Without some dice, seats that are alike would stay in step."""
        if 0 in self.tries:
            return rng.choice([index for index, tries in enumerate(self.tries) if not tries])
        if rng.random() < _WHIM:
            return rng.randrange(len(self.moves))
        doubt = _EXPLORATION * math.sqrt(math.log(sum(self.tries)))
        hopes = [
            won / tries + doubt / math.sqrt(tries)
            for won, tries in zip(self.winnings, self.tries, strict=True)
        ]
        return hopes.index(max(hopes))

    def settle(self, rng: Random) -> str:
        """One of the moves that were tried most, so that a rival cannot be sure which."""
        floor = _CLOSE_ENOUGH * max(self.tries)
        return rng.choices(self.moves, [tries * (tries >= floor) for tries in self.tries])[0]


class _CardNode:
    """A position of the tree. Below the root, each is one where cards are chosen."""

    __slots__ = ("children", "tallies")

    def __init__(self, game: Tiger) -> None:
        self.tallies = {seat: _MoveRecord(_candidates(game, seat)) for seat in game.movers}
        self.children: dict[tuple[str, ...], _CardNode] = {}

    def descend(self, game: Tiger, rng: Random) -> list[float]:
        """Play `game` to its end, adding one node on the way. Returns the seats' `_shares`."""
        picks = [(seat, tally, tally.pick(rng)) for seat, tally in self.tallies.items()]
        moves = {seat: tally.moves[index] for seat, tally, index in picks}
        game.play(moves)
        while game.movers and game.phase != "choose":
            _follow_policy(game, rng)
        path = tuple(moves.values())
        if path in self.children:
            shares = self.children[path].descend(game, rng)
        else:
            if game.movers:
                self.children[path] = _CardNode(game)
            while game.movers:
                _follow_policy(game, rng)
            shares = _shares(game)
        for seat, tally, index in picks:
            tally.tries[index] += 1
            tally.winnings[index] += shares[seat]
        return shares


def _candidates(game: Tiger, seat: int) -> Sequence[str]:
    """The legal moves, but with only the colour that the seat would soonest part with."""
    legal = game.legal(seat)
    if game.phase in ("bid", "choose") or not game.classic or len(legal) == 1:
        return legal
    colour = _spare(game, seat)
    return [move for move in legal if move == "pass" or move.split()[1] == colour]


def _spare(game: Tiger, seat: int) -> str:
    """The colour to part with. A seat baits with its own, which scores for no other looter."""
    supply, own = game.supply[seat], COLOURS[seat]
    if game.phase == "bait" and supply[own]:
        return own
    for colour in COLOURS[seat - 1], COLOURS[seat - 2]:
        if supply[colour]:
            return colour
    return own


def _follow_policy(game: Tiger, rng: Random) -> None:
    game.play({seat: _policy_move(game, seat, rng) for seat in game.movers})


def _policy_move(game: Tiger, seat: int, rng: Random) -> str:
    """A sensible move, found without looking ahead."""
    phase = game.phase
    if phase == "choose":
        legal = game.legal(seat)
        safe = [move for move in legal if _is_safe(game, move)]
        return rng.choice(safe or (legal if game.classic else ["retire"]))
    if not game.classic:
        return rng.choice(game.legal(seat))
    if phase == "give":
        return f"give {_spare(game, seat)}"
    # An empty supply ends the game, which only suits whoever is ahead.
    left, lead = sum(game.supply[seat].values()), _lead(game, seat)
    if phase == "sneak":
        return f"sneak {_spare(game, seat)}" if left > 1 or (left and lead >= 0) else "pass"
    return f"bait {_spare(game, seat)} {COLOURS[seat]}" if lead > 0 else "pass"


def _is_safe(game: Tiger, move: str) -> bool:
    card = CARDS.get(move)
    if card is None or card == "hide":
        return card == "hide"
    return distance(game.tiger, card, game.rules.arm) > game.speed


def _lead(game: Tiger, seat: int) -> int:
    claimed = game.claimed
    return claimed[seat] - max(claimed[:seat] + claimed[seat + 1 :])


def _shares(game: Tiger) -> list[float]:
    """For each seat, the share of its rivals that it beats, with half for a tie."""
    places = game.result().places
    rivals = len(places) - 1
    return [(rivals + 1 - place - (places.count(place) - 1) / 2) / rivals for place in places]


def _position(turn: sdk.Turn[TigerView]) -> Tiger:
    return Tiger.sample(turn.rules, turn.players, turn.seat, turn.view, turn.rng)
