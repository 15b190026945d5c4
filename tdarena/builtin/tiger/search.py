"""A search of every showing of the cards, some turns deep, that is solved from the far end back.

Tiger hides only what the others are choosing at this moment, so each position is a small game of
its own, whose best play is a mix of cards. Beyond the tree, the games are played out by chance.

The tree is solved under two outlooks. The move is chosen in the hope that rivals mostly follow
their `habits`. The worths that are given are fair ones, against rivals who play their best.
"""

import time
from functools import cache
from itertools import product

import numpy as np

from tdarena.builtin.appraisal import Appraisal
from tdarena.builtin.arrays import Array, draws
from tdarena.builtin.tiger.equilibrium import solve, worths
from tdarena.builtin.tiger.greedy import small_choice
from tdarena.builtin.tiger.habits import habits
from tdarena.builtin.tiger.tables import CHOICES, HIDE, RETIRE, Tables
from tdarena.games.tiger import Tiger, TigerView
from tdarena.sdk import Turn

#: Each unit is `_GAMES_PER_EFFORT` games at the edge of the tree.
EFFORT = 300
_GAMES_PER_EFFORT = 50
#: With more effort than the first tree takes, each tree is twice the last, up to the largest.
_FIRST_TREE, _LARGEST_TREE = 15_000, 120_000
_ROOT_STEPS, _INNER_STEPS = 60, 12
#: A playout stops after this many turns, and is judged as it then stands.
_HORIZON = 20
#: How often a playout chooses a tower that is in reach, `hide` and a safe tower, in proportion.
_UNSAFE, _HIDING, _SAFE = 1, 6, 12
_DICE = 1 << 12
_HOPED, _FAIR = 0, 1


def search(turn: Turn[TigerView], effort: int, deadline: float) -> Appraisal:
    game = _position(turn)
    if game.phase != "choose":
        return _weigh_small_choice(turn, effort, deadline)
    root = Tables([game])
    mixes, earned = _solve(root, _payoffs(root, turn, effort, deadline), turn.seat, _ROOT_STEPS)
    asked = list(map(CHOICES.index, turn.legal))
    (move,) = turn.rng.choices(turn.legal, (mixes[turn.seat, asked, _HOPED, 0] + 1e-9).tolist())
    fair = earned[turn.seat, asked, _FAIR, 0].tolist()
    return Appraisal(move, dict(zip(turn.legal, fair, strict=True)))


def _solve(tables: Tables, payoffs: Array, searcher: int, steps: int) -> tuple[Array, Array]:
    """The mixes, and what each choice earns against them: by seat, choice, outlook and table."""
    legal = tables.legal()
    fixed = habits(tables, payoffs[..., _HOPED, :], searcher)
    both = payoffs.reshape(*payoffs.shape[:-2], -1)
    mixes = solve(both, np.tile(legal, 2), steps, np.concatenate([fixed, 0 * fixed], axis=2))
    shape = *legal.shape[:2], 2, -1
    return mixes.reshape(shape), worths(both, mixes).reshape(shape)


def _weigh_small_choice(turn: Turn[TigerView], effort: int, deadline: float) -> Appraisal:
    """The others, and our own later choices of this turn, are taken to be the usual ones."""
    usual = small_choice(_position(turn), turn.seat)
    found, going = {}, {}
    for move in sorted(turn.legal, key=lambda move: move != usual):
        game = _position(turn)
        game.play({seat: small_choice(game, seat) for seat in game.movers} | {turn.seat: move})
        while game.movers and game.phase != "choose":
            game.play({seat: small_choice(game, seat) for seat in game.movers})
        places = game.result().places
        ahead = sum((places[turn.seat] < p) + (places[turn.seat] == p) / 2 for p in places) - 0.5
        found[move] = [ahead / (turn.players - 1)] * 2
        if game.movers:
            going[move] = game
    if going:
        roots = Tables(list(going.values()))
        payoffs = _payoffs(roots, turn, effort, deadline)
        mixes, earned = _solve(roots, payoffs, turn.seat, _ROOT_STEPS // 2)
        found.update(zip(going, (mixes * earned).sum(axis=1)[turn.seat].T.tolist(), strict=True))
    best = max(found, key=lambda move: found[move][_HOPED])
    return Appraisal(best, {move: shares[_FAIR] for move, shares in found.items()})


def _payoffs(roots: Tables, turn: Turn[TigerView], effort: int, deadline: float) -> Array:
    """The mean of some trees, by their sizes. A later one that the clock cuts short is dropped."""
    left = effort * _GAMES_PER_EFFORT
    size = counted = min(left, _FIRST_TREE)
    mean = _Tree(size, deadline, turn).payoffs(roots)
    while (size := min(2 * size, _LARGEST_TREE, left - counted)) and time.monotonic() < deadline:
        payoffs = _Tree(size, deadline, turn).payoffs(roots)
        if time.monotonic() < deadline:
            counted += size
            mean += (payoffs - mean) * np.float32(size / counted)
    return mean


class _Tree:
    def __init__(self, size: int, deadline: float, turn: Turn[TigerView]) -> None:
        self.size, self.deadline, self.seat, self.rng = size, deadline, turn.seat, turn.rng

    def payoffs(self, tables: Tables, depth: int = 0) -> Array:
        """Each seat's share, by each seat's choice, the outlook and the table."""
        legal = tables.legal()
        seats, width, _ = legal.shape
        showings = _showings(seats, width)
        shown, parents = np.logical_and.reduce(
            [own[choices] for own, choices in zip(legal, showings, strict=True)]
        ).nonzero()
        children = tables.take(parents)
        # Games that began apart, but then saw the same cards, have the same tag and the same luck.
        children.tag *= showings.shape[1]
        children.tag += shown
        children.tag &= _DICE - 1
        is_over = children.play(showings.take(shown, axis=1))
        shares, (going,) = np.repeat(children.shares()[:, None], 2, axis=1), (~is_over).nonzero()
        if len(going):
            shares[:, :, going] = self._shares(children.take(going), depth + 1)
        payoffs = np.zeros((seats, showings.shape[1], 2, tables.count), np.float32)
        payoffs.swapaxes(1, 2)[:, :, shown, parents] = shares
        return payoffs.reshape(seats, *[width] * seats, 2, -1)

    def _shares(self, tables: Tables, depth: int) -> Array:
        """By seat, outlook and table."""
        if time.monotonic() >= self.deadline:
            return tables.shares()[:, None]
        if tables.legal().sum(axis=1).prod(axis=0).sum() > self.size or depth >= _HORIZON:
            return self._play_out(tables)[:, None]
        mixes, earned = _solve(tables, self.payoffs(tables, depth), self.seat, _INNER_STEPS)
        return (mixes * earned).sum(axis=1)

    def _play_out(self, leaves: Tables) -> Array:
        copies = max(1, min(self.size // 2 // leaves.count, _DICE))
        tables = leaves.take(np.repeat(np.arange(leaves.count), copies))
        tables.tag[:] = (leaves.tag[:, None] * copies + np.arange(copies)).ravel() & _DICE - 1
        shares, going = tables.shares(), np.arange(tables.count)
        dice = (draws(self.rng, tables.players, _DICE + _HORIZON) >> 8).astype(np.int16)
        for step in range(_HORIZON):
            if time.monotonic() >= self.deadline:
                break
            is_over = tables.play(_usual_cards(tables, dice[:, step:].take(tables.tag, axis=1)))
            shares[:, going] = tables.shares()
            (left,) = (~is_over).nonzero()
            if len(left) <= len(shares[0]) // 200:  # too few to matter
                break
            tables, going = tables.take(left), going[left]
        return shares.reshape(tables.players, -1, copies).mean(axis=2)


def _usual_cards(tables: Tables, dice: Array) -> Array:
    """Each seat's choice in a playout. `dice` are from 0 to 255."""
    is_safe = tables.distances() > tables.speed
    odds = np.minimum(tables.cards, 1)
    odds[:, :HIDE] *= _UNSAFE + is_safe * np.int16(_SAFE - _UNSAFE)
    odds[:, HIDE] *= _HIDING
    total = odds.sum(axis=1, dtype=np.int16)
    drawn, choices = dice * total >> 8, np.zeros_like(total)
    for card in range(HIDE):
        drawn -= odds[:, card]
        choices += drawn >= 0
    if not tables.is_classic:
        is_alone = tables.retired.sum(axis=0, dtype=np.int16) == tables.players - 1
        retires = (total < _HIDING) & (is_alone | (tables.leads() >= 0)) | (tables.retired > 0)
        choices += retires * (RETIRE - choices)
    return choices


@cache
def _showings(seats: int, width: int) -> Array:
    """Each seat's choice, in each showing of the cards."""
    return np.array(list(product(range(width), repeat=seats)), np.int16).T


def _position(turn: Turn[TigerView]) -> Tiger:
    return Tiger.sample(turn.rules, turn.players, turn.seat, turn.view, turn.rng)
