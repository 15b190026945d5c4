"""The ranges that `tune` is given."""

import math
import re
from collections.abc import Mapping
from typing import Any

from tdarena.config.options import Several, as_list
from tdarena.stats.ranges import Number, ParamRange
from tdarena.support.errors import InputError
from tdarena.support.text import one_line

_NUMBER = r"[+-]?(?:\d+\.\d+|\.\d+|\d+)(?:[eE][+-]?\d+)?"
_RANGE = re.compile(rf"([^=]*[^=\s])\s*=\s*({_NUMBER})\s*\.\.\s*({_NUMBER})", re.ASCII)
#: A bot in any language can read whole numbers up to here exactly.
_LARGEST = 10**15
_MOST_PARAMS = 200


def read_ranges(given: Several | Mapping[str, Any], own: Mapping[str, Any]) -> list[ParamRange]:
    """From `NAME=LOW..HIGH`s, or a table of pairs. `own` are the params that the bot has."""
    if isinstance(given, Mapping):
        given = [_spelled(name, ends) for name, ends in given.items()]
    words = as_list(given)
    if not 0 < len(words) <= _MOST_PARAMS:
        raise InputError(f"Give --param NAME=LOW..HIGH for each of 1 to {_MOST_PARAMS} params.")
    ranges: dict[str, ParamRange] = {}
    for word in words:
        found = _range(word, own)
        if ranges.setdefault(found.name, found) is not found:
            raise InputError(f"--param {one_line(found.name)} is given twice. Give it one range.")
    return list(ranges.values())


def _spelled(name: str, ends: object) -> str:
    return f"{name}={'..'.join(map(str, ends)) if isinstance(ends, list | tuple) else ends}"


def _range(word: str, own: Mapping[str, Any]) -> ParamRange:
    place = f"--param {one_line(word, 80)}"
    if "..." in word or one_line(word) != word or not (found := _RANGE.fullmatch(word.strip())):
        raise InputError(f"{place}: write NAME=LOW..HIGH, such as depth=1..8 or risk=0.0..1.0.")
    name, *texts = found.groups()
    low: Number = float(texts[0])
    high: Number = float(texts[1])
    if max(abs(low), abs(high)) > _LARGEST:
        raise InputError(f"{place}: an end is too large. Keep both within 1e15 of zero.")
    if not re.search("[.eE]", "".join(texts)):
        low, high = int(low), int(high)
    if low >= high:
        raise InputError(f"{place}: LOW must be below HIGH.")
    if isinstance(low, float) and math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-100):
        raise InputError(f"{place}: the ends are too close to tell apart. Widen the range.")
    start = own.get(name)
    if name in own and (type(start) not in (int, float) or abs(own[name]) > _LARGEST):
        raise InputError(
            f"{place}: the bot has {name} = {one_line(repr(start), 40)}, which is not a number "
            "that can be tuned. Have the bot take one, such as 0 or 1 for a switch."
        )
    return ParamRange(name, low, high, start)
