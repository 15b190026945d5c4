"""A clock as chess players write it, in seconds: `8+0.08`, `40/60` or `40/2:30+1`."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from tdarena.core.settings import DAY_MS, Limits
from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.support.toml_keys import Place

_SECONDS = r"\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}"
_TIME_CONTROL = re.compile(
    rf"(?:(\d{{1,6}})/)?(?:(\d{{1,6}}):)?({_SECONDS})s?(?:\+({_SECONDS})s?)?", re.ASCII
)
#: The limits that `tc` stands for.
CLOCK = ("move_ms", "bank_ms", "increment_ms", "bank_moves")


def with_tc_spelled_out(limits: Mapping[str, Any], place: Place) -> dict[str, Any]:
    """The keys of `Limits` in place of `tc`, if that is among `limits`."""
    others = dict(limits)
    if (tc := others.pop("tc", None)) is None:
        return others
    for key in CLOCK:
        if key in others:
            raise InputError(f"{place('tc')} sets the whole clock, so leave out {place(key)}.")
    where = f"{place('tc')} {one_line(str(tc), 40)}"
    if not (found := _TIME_CONTROL.fullmatch(str(tc).replace(" ", ""))):
        raise InputError(
            f'{where} is no time control. Write SECONDS+INCREMENT, such as "8+0.08", or '
            'MOVES/SECONDS, such as "40/60".'
        )
    moves, minutes, seconds, increment = found.groups()
    bank_ms = (60 * int(minutes or 0) + Decimal(seconds)) * 1000
    increment_ms = Decimal(increment or 0) * 1000
    if bank_ms % 1 or increment_ms % 1:
        raise InputError(f"{where}: times are kept in milliseconds. Give at most three decimals.")
    if not (0 < bank_ms <= DAY_MS and increment_ms <= DAY_MS) or (moves and not int(moves)):
        raise InputError(f"{where}: give more than no time and no moves, and at most a day.")
    clock = 0, int(bank_ms), int(increment_ms), int(moves) if moves else None
    return others | dict(zip(CLOCK, clock, strict=True))


def as_tc(limits: Limits) -> str:
    """As PGN's tag has it. It can only call a move's own time an increment."""
    if not limits.has_bank:
        return f"1/{_seconds(limits.move_ms)}"
    moves = f"{limits.bank_moves}/" if limits.bank_moves else ""
    increment_ms = limits.move_ms + limits.increment_ms
    increment = f"+{_seconds(increment_ms)}" if increment_ms else ""
    return f"{moves}{_seconds(limits.bank_ms + limits.move_ms)}{increment}"


def _seconds(ms: int) -> str:
    return f"{ms / 1000:.9g}"
