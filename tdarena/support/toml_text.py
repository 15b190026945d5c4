"""Values as TOML, each on one line."""

import re
from collections.abc import Mapping
from typing import Any


def document(keys: Mapping[str, Any], tables: Mapping[str, Mapping[str, Any]]) -> str:
    """`keys` at the top, and then each table that is not empty."""
    lines = pairs(keys)
    for title, table in tables.items():
        lines += ["", f"[{title}]", *pairs(table)] if table else []
    return "\n".join(lines)


def pairs(table: Mapping[str, Any]) -> list[str]:
    """TOML has no null, so None is left out."""
    import tomlkit

    given = ((key, value) for key, value in table.items() if value is not None)
    return [f"{tomlkit.key(key).as_string()} = {spelled(value)}" for key, value in given]


def spelled(value: Any) -> str:
    import tomlkit

    # tomlkit would write a table, or a list of them, under headers of their own.
    if isinstance(value, dict):
        return f"{{ {', '.join(pairs(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelled, value))}]"
    text = "null" if value is None else tomlkit.item(value).as_string()
    # TOML allows these controls as they are, but a terminal should not get them.
    return re.sub("[\x80-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)


def rule_pairs(rules: Mapping[str, Any]) -> list[str]:
    """Each as `--rule` takes it."""
    return [
        f"{key}={value if isinstance(value, str) else spelled(value)}"
        for key, value in rules.items()
        if value is not None
    ]
