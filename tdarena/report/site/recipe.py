"""The settings of a run, in the form in which they play it again."""

import re
from typing import Any

import msgspec

from tdarena.games.registry import source_of
from tdarena.planners.registry import options_of, planner_of
from tdarena.store.run import Run
from tdarena.text import command_line

#: Where the reader fills in a bot, since how each is started is not published.
_BLANK = "PATH"


def recipe(run: Run) -> str:
    """A tournament file or, for a run that no file can describe, a command."""
    settings = run.settings
    keys = {
        "game": source_of(settings.game).published(),
        "players": settings.players,
        "seed": settings.seed if run.is_seed_public else None,
        "opening": settings.opening,
        "isolation": settings.isolation,
    }
    limits = msgspec.structs.asdict(settings.limits)
    if start := planner_of(settings).command(options_of(settings), settings.deals):
        return _command(start, keys | limits, settings.rules)
    keys |= {
        "format": settings.format,
        "deals": settings.deals,
        **settings.options,
    }
    tables = {"rules": settings.rules, "limits": limits, "bots": _bots(run)}
    lines = _pairs(keys)
    for title, table in tables.items():
        lines += ["", f"[{title}]", *_pairs(table)] if table else []
    return "\n".join(lines)


def _bots(run: Run) -> dict[str, Any]:
    own = {name: run.described(name).get("limits") for name in run.playing}
    return {name: {"run": _BLANK, "limits": it} if it else _BLANK for name, it in own.items()}


def _command(start: list[str], options: dict[str, Any], rules: dict[str, Any]) -> str:
    given = [(key.replace("_", "-"), value) for key, value in options.items() if value is not None]
    given += [
        ("rule", f"{key}={value if isinstance(value, str) else _toml(value)}")
        for key, value in rules.items()
        if value is not None
    ]
    flags = [command_line(f"--{key}", value) for key, value in given]
    return " \\\n  ".join([*start, *flags])


def _pairs(table: dict[str, Any]) -> list[str]:
    return [
        f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _toml(key)} = {_toml(value)}"
        for key, value in table.items()
        if value is not None
    ]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return msgspec.json.encode(value).decode()
