"""The ranges that `tune` is given."""

import math
import re
from collections.abc import Mapping
from typing import Any

from tdarena.config.options import Several, as_list
from tdarena.protocols.uci_options import OUR_PARAMS, EngineOptions
from tdarena.stats.ranges import Number, ParamRange
from tdarena.support.errors import InputError
from tdarena.support.text import one_line

_NUMBER = r"[+-]?(?:\d+\.\d+|\.\d+|\d+)(?:[eE][+-]?\d+)?"
_RANGE = re.compile(rf"([^=]*[^=\s])\s*=\s*({_NUMBER})\s*\.\.\s*({_NUMBER})", re.ASCII)
#: A bot in any language can read whole numbers up to here exactly.
_LARGEST = 10**15
_MOST_PARAMS = 200


def read_ranges(
    given: Several | Mapping[str, Any], own: Mapping[str, Any], engine: EngineOptions | None = None
) -> list[ParamRange]:
    """From `NAME=LOW..HIGH`s, or a table of pairs.

    `own` are the params that the bot has, and `engine` the options that it declares.
    """
    if isinstance(given, Mapping):
        given = [_spelled(name, ends) for name, ends in given.items()]
    words = as_list(given)
    if not 0 < len(words) <= _MOST_PARAMS:
        raise InputError(f"Give --param NAME=LOW..HIGH for each of 1 to {_MOST_PARAMS} params.")
    ranges: dict[str, ParamRange] = {}
    for word in words:
        found = _range_of_option(word, own, engine) if engine else _range(word, own)
        if ranges.setdefault(found.name, found) is not found:
            raise InputError(f"--param {one_line(found.name)} is given twice. Give it one range.")
    return list(ranges.values())


def _spelled(name: str, ends: object) -> str:
    if ends is None:
        return name
    return f"{name}={'..'.join(map(str, ends)) if isinstance(ends, list | tuple) else ends}"


def _range_of_option(word: str, own: Mapping[str, Any], engine: EngineOptions) -> ParamRange:
    """It begins at the engine's default, and by default has the engine's range."""
    place, (name, _, ends) = f"--param {one_line(word, 80)}", map(str.strip, word.partition("="))
    if name in OUR_PARAMS:
        return _range(word, own)
    if not (option := engine.get(name)):
        raise InputError(f"{place}: the engine has no such option. {engine.instead_of(name)}")
    if option.kind not in ("spin", "string"):
        raise InputError(f"{place}: that option is a {option.kind}. Tune one that is a number.")
    # As the bot's params spell it, or else both would be sent.
    name = next((key for key in own if engine.get(key) == option), option.name)
    if re.fullmatch(_NUMBER, option.default):
        default = float(option.default)
        own = {name: int(default) if default.is_integer() else default, **own}
    if not ends and option.range:
        ends = "{}..{}".format(*option.range)
    found = _range(f"{name}={ends}", own)
    if wanted := option.wants(found.low) or option.wants(found.high):
        raise InputError(
            f"{place}: the engine takes {wanted}. Keep to that, or give only its name."
        )
    return found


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
