"""Reading `[adjudicate]`, and the flags that stand in for it."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from tdarena.config.options import AdjudicationOptions, flag
from tdarena.core.adjudication import Adjudicate, Draw, Resign
from tdarena.core.settings import Settings
from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.support.toml_keys import Place, fill, read_value

_RULES: dict[str, type[msgspec.Struct]] = {"resign": Resign, "draw": Draw}
_EXAMPLES = {"resign": "moves=3,score=600", "draw": "after=34,moves=8,score=20"}
_FASTCHESS_KEYS = {"movecount": "moves", "movenumber": "after", "twosided": "both"}


def adjudicating(settings: Settings, table: Mapping[str, Any], place: Place) -> Settings:
    """The settings with the rules of `table`, if their game can be adjudicated."""
    if not table:
        return settings
    for rule in _RULES.keys() & table.keys():
        if isinstance(keys := table[rule], Mapping):
            _check_rule(rule, keys, place(rule))
    terms, where = fill(Adjudicate, table, place), place(next(iter(table)))
    if (sides := len(settings.teams)) != 2:
        raise InputError(f"{where} is for two sides, and this match has {sides}. Leave it out.")
    if settings.rate_by == "score":
        raise InputError(
            f"{where}: an adjudicated match has no final score, and this run is rated by score. "
            "Leave it out, or rate by place."
        )
    return msgspec.structs.replace(settings, adjudicate=terms)


def _check_rule(rule: str, keys: Mapping[str, Any], where: str) -> None:
    for theirs, ours in _FASTCHESS_KEYS.items():
        if theirs in keys and ours in _RULES[rule].__struct_fields__:
            raise InputError(f'{where}: "{theirs}" is called "{ours}" here. Rename it.')
    fill(_RULES[rule], keys, lambda key: f"{where}: {key}")


def table_of(options: AdjudicationOptions) -> dict[str, Any]:
    """The flags that were given, as `[adjudicate]` has them."""
    given = {key: getattr(options, key) for key in Adjudicate.__struct_fields__}
    return {
        key: _pairs(key, value) if isinstance(value, str) else value
        for key, value in given.items()
        if value is not None
    }


def _pairs(rule: str, text: str) -> dict[str, Any]:
    pairs = [word.partition("=") for word in re.findall(r"[^,\s]+", re.sub(r" ?= ?", "=", text))]
    keys = {key: read_value(value) for key, equals, value in pairs if equals}
    if not pairs or len(keys) < len(pairs):
        raise InputError(
            f"{flag(rule)} {one_line(text, 80)}: write each key once, as in {_EXAMPLES[rule]}."
        )
    return keys
