"""Which bots a chain of arrows leads to. A set of bots is held as the bits of an integer."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Arrows = NDArray[np.bool_]


def strong_components(arrows: Arrows) -> list[list[int]]:
    """The largest sets whose members all reach each other, by Kosaraju's two searches.

    No arrow leads from a set to an earlier one.
    """
    forward, backward = _rows(arrows), _rows(arrows.T)
    finished = [node for tree in _search(forward, list(range(len(arrows)))) for node in tree]
    return [sorted(tree) for tree in _search(backward, finished[::-1])]


def closure(arrows: Arrows) -> Arrows:
    """Whether any number of arrows, or none, lead from each bot to each."""
    size, rows = len(arrows), _rows(arrows)
    reached = [0] * size
    for component in reversed(strong_components(arrows)):
        found = targets = 0
        for node in component:
            found |= 1 << node
            targets |= rows[node]
        while new := targets & ~found:
            found |= reached[new.bit_length() - 1]
        for node in component:
            reached[node] = found
    width = (size + 7) // 8
    packed = np.frombuffer(b"".join(row.to_bytes(width, "little") for row in reached), np.uint8)
    return np.unpackbits(packed.reshape(size, width), 1, size, "little").view(bool)


def _rows(arrows: Arrows) -> list[int]:
    return [int.from_bytes(row, "little") for row in np.packbits(arrows, 1, "little").copy()]


def _search(rows: list[int], roots: list[int]) -> Iterator[list[int]]:
    """Depth first from each root not yet seen. Gives each tree's nodes as they are finished."""
    unseen = (1 << len(rows)) - 1
    for root in roots:
        if not unseen >> root & 1:
            continue
        unseen ^= 1 << root
        path, tree = [root], []
        while path:
            if onward := rows[path[-1]] & unseen:
                path.append(onward.bit_length() - 1)
                unseen ^= 1 << path[-1]
            else:
                tree.append(path.pop())
        yield tree
