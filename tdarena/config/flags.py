"""From the options that one command was given to the words of another."""

from tdarena.config.options import Given, RuleOptions, flag, take
from tdarena.core.settings import Limits
from tdarena.support.toml_text import rule_pairs


def game_flags(given: Given) -> list[object]:
    """The game's options that were given, but for the seed."""
    rules = take(RuleOptions, given)
    tables = rules.rules | (rules.rule if isinstance(rules.rule, dict) else {})
    pairs = [rules.rule] if isinstance(rules.rule, str) else rules.rule
    words: list[object] = []
    for pair in [*rule_pairs(tables), *(pairs if isinstance(pairs, list) else ())]:
        words += ["--rule", pair]
    for key in ("players", "opening", "isolation", *Limits.__struct_fields__):
        words += [] if given.get(key) is None else [flag(key), given[key]]
    return words
