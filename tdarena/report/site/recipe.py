"""The settings of a run, in the form in which they play it again."""

from typing import Any

import msgspec

from tdarena.formats.registry import options_of, planner_of
from tdarena.games.registry import source_of
from tdarena.store.run import Run
from tdarena.support.text import command_line
from tdarena.support.toml_text import pairs, rule_pairs

#: Where the reader fills in a bot, since how each is started is not published.
_BLANK = "PATH"


def recipe(run: Run, *, shows_seed: bool) -> str:
    """A tournament file or, for a run that no file can describe, a command."""
    settings = run.settings
    keys = {
        "game": source_of(settings.game).published(),
        "players": settings.players,
        "seed": settings.seed if shows_seed else None,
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
        "house": list(settings.house) or None,
        "apart": list(map(list, settings.apart)) or None,
    }
    tables = {"rules": settings.rules, "limits": limits, "bots": _bots(run)}
    lines = pairs(keys)
    for title, table in tables.items():
        lines += ["", f"[{title}]", *pairs(table)] if table else []
    return "\n".join(lines)


def _bots(run: Run) -> dict[str, Any]:
    own = {it.owner: it.described.get("limits") for it in run.entries if it.status == "playing"}
    return {name: {"run": _BLANK, "limits": it} if it else _BLANK for name, it in own.items()}


def _command(start: list[str], options: dict[str, Any], rules: dict[str, Any]) -> str:
    if " GAME " in start[0]:  # the command takes its game as an argument
        start = [start[0].replace("GAME", command_line(options.pop("game"))), *start[1:]]
    given = [(key.replace("_", "-"), value) for key, value in options.items() if value is not None]
    given += [("rule", pair) for pair in rule_pairs(rules)]
    flags = [command_line(f"--{key}", value) for key, value in given]
    return " \\\n  ".join([*start, *flags])
