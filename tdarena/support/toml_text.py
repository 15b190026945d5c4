"""Values as TOML, each on one line."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec


def pairs(table: Mapping[str, Any]) -> list[str]:
    """TOML has no null, so None is left out."""
    return [
        f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else spelled(key)} = {spelled(value)}"
        for key, value in table.items()
        if value is not None
    ]


def spelled(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(pairs(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(spelled, value))}]"
    # JSON leaves these controls as they are, which neither TOML nor a terminal should get.
    text = msgspec.json.encode(value).decode()
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)


def rule_pairs(rules: Mapping[str, Any]) -> list[str]:
    """Each as `--rule` takes it."""
    return [
        f"{key}={value if isinstance(value, str) else spelled(value)}"
        for key, value in rules.items()
        if value is not None
    ]
