"""Moves that a careless or hostile bot might send in a freeform turn."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from tdarena.games import IllegalMove
from tdarena.games.freeform import Examples

_NUMBERS = (-1, 0, 10**9)


def strange_moves(examples: Examples, others: Sequence[str], rng: Random) -> list[str]:
    """Some of `others`, and an example changed in small ways. Each decodes, so the game sees it."""
    example = rng.choice(examples)
    replies: list[Any] = [*rng.sample(others, min(3, len(others))), "", "nonsense", "é \n"]
    replies += [example[: len(example) // 2], f"{example} {example}", example.rpartition(" ")[0]]
    if numbers := list(re.finditer(r"\d+", example)):
        at = rng.choice(numbers)
        replies += [f"{example[: at.start()]}{number}{example[at.end() :]}" for number in _NUMBERS]
    with contextlib.suppress(ValueError):
        replies += map(json.dumps, _variants(json.loads(example), rng))
    moves = []
    for reply in replies:
        with contextlib.suppress(IllegalMove):
            moves.append(examples.spell(reply))
    return list(dict.fromkeys(moves))


def _variants(value: Any, rng: Random) -> Iterator[Any]:
    """`value` with one part emptied, doubled or of another kind."""
    yield None
    if isinstance(value, str):
        yield from ("", "nonsense")
    elif isinstance(value, list) and value:
        yield from ([], value + value)
        at = rng.randrange(len(value))
        yield from ([*value[:at], part, *value[at + 1 :]] for part in _variants(value[at], rng))
    elif isinstance(value, dict) and value:
        yield {}
        key = rng.choice(list(value))
        yield from (value | {key: part} for part in _variants(value[key], rng))
