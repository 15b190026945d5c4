"""Matches taken apart into comparisons of two sides.

A comparison's vector x has an entry for each bot, and nearly all are 0. So it is kept as two short
rows, `bots` and `shares`, in which a share of 0 is padding. The matches are visited a chunk at a
time, and only sums outlive a chunk.
"""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdarena.stats.graph import Arrows, strong_components
from tdarena.stats.results import Block, Results

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_CHUNK = 1 << 15


class Vectors(NamedTuple):
    """Sparse vectors over the bots, one a row."""

    bots: Ints
    shares: Floats

    def dot(self, values: Floats) -> Floats:
        products: Floats = np.einsum("ij,ij->i", values[self.bots], self.shares)
        return products

    def total(self, weights: Floats, size: int) -> Floats:
        """Σ weight · x."""
        terms = (self.shares * weights[:, None]).ravel()
        return np.bincount(self.bots.ravel(), terms, size).astype(float, copy=False)

    def add_squares(self, matrix: Floats, weights: Floats) -> Floats:
        """Add Σ weight · xxᵀ to `matrix`, and return it."""
        cells = matrix.reshape(-1)
        for bots, shares in zip(self.bots.T, self.shares.T, strict=True):
            where = bots[:, None] * len(matrix) + self.bots
            np.add.at(cells, where.ravel(), ((weights * shares)[:, None] * self.shares).ravel())
        return matrix


class Tally(NamedTuple):
    """One row for each two sides that met, with the sums over their comparisons."""

    x: Vectors
    w: Floats
    wy: Floats
    y: Floats
    meetings: Floats

    @classmethod
    def of_pairs(cls, a: Ints, b: Ints, w: Floats, wy: Floats) -> "Tally":
        """From sums for pairs of unlike bots: their total weight, and what `a` won of it."""
        x = Vectors(np.stack([a, b], axis=1), np.tile([1.0, -1.0], (len(a), 1)))
        return cls(x, w, wy, wy, w)

    def facing(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Rows, each with a bot of its first side and one of its second."""
        columns = list(zip(self.x.bots.T, self.x.shares.T, strict=True))
        for (ours, our_shares), (theirs, their_shares) in product(columns, repeat=2):
            rows = np.flatnonzero((our_shares > 0) & (their_shares < 0))
            yield rows, ours[rows], theirs[rows]

    def arrows(self, size: int) -> Arrows:
        """Whether each bot ever took points from each other."""
        arrows = np.zeros((size, size), bool)
        for rows, ours, theirs in self.facing():
            won, lost = self.y[rows] > 0, self.y[rows] < self.meetings[rows]
            arrows[ours[won], theirs[won]] = arrows[theirs[lost], ours[lost]] = True
        return arrows

    def groups(self, size: int) -> list[Ints]:
        """The sets of bots that results link, in the order of their first bots."""
        met = np.zeros((size, size), bool)
        for _, ours, theirs in self.facing():
            met[ours, theirs] = met[theirs, ours] = True
        return [np.array(group) for group in sorted(strong_components(met))]


class _Chunk(NamedTuple):
    """Comparisons of the sides `a` and `b`."""

    deal: Ints
    a: Ints
    b: Ints
    y: Floats
    w: Floats


class _Sums:
    """Columns summed by key. Rows wait until they outnumber the sums, so merging stays cheap."""

    def __init__(self, width: int) -> None:
        self._parts: list[list[NDArray[Any]]] = [[np.zeros(0, np.int64), *[np.zeros(0)] * width]]
        self._waiting = 0

    def add(self, keys: Ints, *columns: Floats) -> None:
        self._parts.append([keys, *columns])
        self._waiting += len(keys)
        if self._waiting > len(self._parts[0][0]):
            self.merged()

    def merged(self) -> list[NDArray[Any]]:
        """The distinct keys in order, then each column's sums."""
        if self._waiting:
            keys, *columns = map(np.concatenate, zip(*self._parts, strict=True))
            self._parts.clear()
            self._parts, self._waiting = [sum_by(keys, columns)], 0
        return self._parts[0]


class Comparisons:
    def __init__(self, results: Results) -> None:
        self._blocks = results.blocks()
        sides = [((side, 1.0),) if isinstance(side, str) else side for side in results.side_numbers]
        #: The bots, in the order of every vector.
        self.names = sorted({bot for side in sides for bot, _ in side})
        numbers = {name: number for number, name in enumerate(self.names)}
        shape = len(sides), max(map(len, sides), default=1)
        self._sides = Vectors(np.zeros(shape, np.int64), np.zeros(shape))
        for row, side in enumerate(sides):
            self._sides.bots[row, : len(side)] = [numbers[bot] for bot, _ in side]
            self._sides.shares[row, : len(side)] = [share for _, share in side]

    def tally(self) -> Tally:
        """Alike comparisons summed, so that the cost of a fit follows the bots."""
        sides = len(self._sides.bots)
        sums = _Sums(4)
        for block in self._blocks:
            for _, a, b, y, w in _chunks(block, np.arange(len(block.deals))):
                y = np.where(a < b, y, 1 - y)
                sums.add(np.minimum(a, b) * sides + np.maximum(a, b), w, w * y, y, np.ones(len(y)))
        keys, *columns = sums.merged()
        return Tally(self._differences(keys // sides, keys % sides), *columns)

    def scatter(self, theta: Floats) -> tuple[Floats, Floats]:
        """Σ ggᵀ, g being a deal's pull on `theta`, and each bot's number of deals."""
        size = len(self.names)
        squares, deals = np.zeros((size, size)), np.zeros(size)
        for keys, pulls in self._pulls(theta):
            deals += add_deal_squares(squares, keys, pulls)
        return squares, deals

    def _pulls(self, theta: Floats) -> Iterator[tuple[Ints, Floats]]:
        """The entries of g for whole deals, each under the key deal · size + bot."""
        size = len(self.names)
        for parts in _whole_deals(self._blocks):
            of_blocks = [_values_in(block.deals[rows]) for block, rows in parts]
            labels = _values_in(np.concatenate(of_blocks))
            sums = _Sums(1)
            for deal, a, b, y, w in (chunk for part in parts for chunk in _chunks(*part)):
                x = self._differences(a, b)
                inside = x.shares != 0
                pulls = x.shares * (w * (y - logistic(x.dot(theta))))[:, None]
                keys = np.searchsorted(labels, deal)[:, None] * size + x.bots
                sums.add(keys[inside], pulls[inside])
            keys, pulls = sums.merged()
            yield keys, pulls

    def _differences(self, a: Ints, b: Ints) -> Vectors:
        """vector(a) less vector(b), with a bot that is on both sides in one entry."""
        bots, shares = self._sides
        width = bots.shape[1]
        x = Vectors(np.hstack([bots[a], bots[b]]), np.hstack([shares[a], -shares[b]]))
        if width > 1:
            for ours in range(width):
                for theirs in range(width, 2 * width):
                    same = x.bots[:, ours] == x.bots[:, theirs]
                    x.shares[same, ours] += x.shares[same, theirs]
                    x.shares[same, theirs] = 0
        return x


def logistic(gaps: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(gaps / 2)


def _whole_deals(blocks: list[Block]) -> Iterator[list[tuple[Block, NDArray[np.uint16]]]]:
    """The matches of one range of deals after another, as rows of the blocks that hold them."""
    if not blocks:
        return
    spans = [(int(block.deals.min()), int(block.deals.max())) for block in blocks]
    sample = np.sort(np.concatenate([np.sort(block.deals)[::64] for block in blocks]))
    starts = _values_in(sample[:: max(1, _CHUNK // 256)]).tolist()
    for start, end in pairwise([*starts, max(most for _, most in spans) + 1]):
        parts = []
        for block, (least, most) in zip(blocks, spans, strict=True):
            if start <= most and least < end:
                inside = (block.deals >= max(start, least)) & (block.deals <= min(end - 1, most))
                parts.append((block, np.flatnonzero(inside).astype(np.uint16)))
        yield parts


def _chunks(block: Block, rows: NDArray[Any]) -> Iterator[_Chunk]:
    """The comparisons of two unlike sides in some of a block's matches."""
    ends, sizes = np.cumsum(block.sizes, dtype=np.int64), block.sizes[rows]
    for size in _values_in(sizes[sizes > 1]).tolist():
        alike, seats, pairs = rows[sizes == size], np.triu_indices(size, 1), math.comb(size, 2)
        step = max(1, _CHUNK // pairs)
        for matches in (alike[at : at + step] for at in range(0, len(alike), step)):
            first, second = ((ends[matches, None] - size + seat).ravel() for seat in seats)
            a, b = block.sides[first].astype(np.int64), block.sides[second].astype(np.int64)
            y = 0.5 + 0.5 * np.sign(block.places[second].astype(float) - block.places[first])
            w = np.repeat(block.weights[matches] / (size - 1), pairs)
            deal, unlike = block.deals[matches].repeat(pairs), a != b
            yield _Chunk(deal[unlike], a[unlike], b[unlike], y[unlike], w[unlike])


def sum_by(keys: Ints, columns: list[Floats]) -> list[NDArray[Any]]:
    least = keys.min()
    if keys.max() - least < 4 * len(keys):  # near enough to count without sorting
        slots = keys - least
        used = np.flatnonzero(np.bincount(slots))
        return [used + least, *(np.bincount(slots, each)[used] for each in columns)]
    distinct, slots = np.unique(keys, return_inverse=True)
    return [distinct, *(np.bincount(slots, each) for each in columns)]


def add_deal_squares(matrix: Floats, keys: Ints, pulls: Floats) -> Ints:
    """Add each deal's ggᵀ, from its entries under the sorted keys deal · size + index.

    Gives the number of deals in which each index has an entry.
    """
    deal, indices = np.divmod(keys, len(matrix))
    _, starts, widths = np.unique(deal, return_index=True, return_counts=True)
    for width in _values_in(widths):
        rows = starts[widths == width, None] + np.arange(width)
        _add_squares(matrix, Vectors(indices[rows], pulls[rows]))
    return np.bincount(indices, minlength=len(matrix))


def _add_squares(matrix: Floats, vectors: Vectors) -> None:
    count, width = vectors.bots.shape
    if width * 8 < len(matrix):
        vectors.add_squares(matrix, np.ones(count))
    else:  # vectors this full are multiplied faster with their zeros written out
        full = np.zeros((count, len(matrix)))
        np.put_along_axis(full, vectors.bots, vectors.shares, axis=1)
        matrix += full.T @ full


def _values_in(array: NDArray[Any]) -> NDArray[Any]:
    """In order. A plain `np.unique` imports `numpy.ma`, which takes longer than a small fit."""
    return np.unique(array, return_counts=True)[0]
