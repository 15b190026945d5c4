"""JSON Schema for the protocol, generated from the types that are sent."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from tdarena.core.seating import Moved
from tdarena.games import FreeformGame
from tdarena.games.freeform import CheckedGame
from tdarena.games.registry import AnyGame
from tdarena.protocols import messages


def schema_for(games: Sequence[type[AnyGame]]) -> dict[str, Any]:
    """It accepts each message that a bot of these games is sent. Replies are in `$defs`."""
    parts = [(game.view_type, game.rules_type, *game.event_types) for game in games]
    move_types = [game.move_type for game in games if issubclass(game, FreeformGame)]
    sent = (messages.Hello, messages.Start, messages.Act, messages.End)
    others = (messages.Greeting, messages.Answer, Moved, str)
    kinds = list(
        dict.fromkeys(functools.reduce(operator.add, parts, (*sent, *others, *move_types)))
    )
    references, definitions = msgspec.json.schema_components(kinds)
    reference: dict[type, Any] = dict(zip(kinds, references, strict=True))

    def definition(kind: type) -> dict[str, Any]:
        found: dict[str, Any] = definitions[reference[kind]["$ref"].rpartition("/")[2]]
        return found

    def any_of(options: Iterable[type]) -> dict[str, Any]:
        return {"anyOf": [reference[kind] for kind in dict.fromkeys(options)]}

    definitions["view"] = any_of(game.view_type for game in games)
    definitions["rules"] = any_of(game.rules_type for game in games)
    definitions["event"] = any_of([Moved, *(event for g in games for event in g.event_types)])
    if any(issubclass(game, CheckedGame) for game in games):
        # A referee declares no types, so its events and moves may be anything.
        is_typed = len(move_types) == len(games)
        definitions["move"] = any_of([*move_types, str]) if is_typed else {}
        definition(messages.Answer)["properties"]["move"] = {"$ref": "#/$defs/move"}
        definitions["event"]["anyOf"] += [] if is_typed else [{"type": "object"}]
    events = {"type": "array", "items": {"$ref": "#/$defs/event"}}
    definition(messages.Start)["properties"]["rules"] = {"$ref": "#/$defs/rules"}
    definition(messages.Act)["properties"] |= {"view": {"$ref": "#/$defs/view"}, "events": events}
    definition(messages.End)["properties"]["events"] = events
    for game in games:
        # As they are sent: with every default filled in, and open to fields added later.
        rules = definition(game.rules_type)
        rules.pop("additionalProperties", None)
        rules["required"] = list(rules["properties"])
        for option in rules["properties"].values():
            option.pop("default", None)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"tdarena protocol {messages.VERSION}: {', '.join(game.name for game in games)}",
        "description": "A message to a bot. Its replies are Greeting and Answer, in $defs.",
        **any_of(sent),
        "$defs": definitions,
    }
