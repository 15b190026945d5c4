"""The options that a UCI engine declares, and the params that set them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tdarena.protocols.codec import as_words
from tdarena.protocols.lines import ProtocolError
from tdarena.support.errors import suggest
from tdarena.support.text import one_line

#: The params that bound a search.
BOUNDS = ("nodes", "depth")
#: How much less time the engine is told of than it has.
MARGIN = "margin_ms"
#: All other params are the engine's options.
OUR_PARAMS = (*BOUNDS, MARGIN)

_MOST_OPTIONS = 1000
_OPTION = re.compile(rb"^[ \t]*option[ \t]+name[ \t](.{1,200}?)[ \t]type[ \t]+(\w+)(.*)", re.M)


class EngineOption(NamedTuple):
    name: str
    kind: str
    #: The rest of its line, such as `default 1 min 1 max 1024`.
    details: str = ""

    @property
    def default(self) -> str:
        return found[1] if (found := re.search(r"\bdefault (\S+)", self.details)) else ""

    @property
    def range(self) -> tuple[int, int] | None:
        """The lowest and the highest value of a whole number."""
        ends = [re.search(rf"\b{end} (-?\d{{1,20}})\b", self.details) for end in ("min", "max")]
        low, high = ends
        return (int(low[1]), int(high[1])) if self.kind == "spin" and low and high else None

    def wants(self, value: Any) -> str | None:
        """What it takes, if `value` is not that. An engine would ignore the value in silence."""
        if self.kind in ("check", "button"):
            return None if isinstance(value, bool) else "true or false"
        if self.kind == "combo":
            choices = self.details.split(" var ")[1:]
            is_known = as_words(value).casefold() in map(str.casefold, choices)
            return None if is_known else f"one of {', '.join(choices)}"
        if not self.range:
            return None
        low, high = self.range
        is_within = type(value) is int and low <= value <= high
        return None if is_within else f"a whole number from {low} to {high}"


class EngineOptions:
    def __init__(self) -> None:
        #: By their names without case, which UCI ignores.
        self._declared: dict[str, EngineOption] = {}

    def hear(self, lines: bytes) -> None:
        """Take in what the engine said before `uciok`."""
        for found in _OPTION.findall(lines)[: _MOST_OPTIONS - len(self._declared)]:
            self.add(EngineOption(*(" ".join(it.decode(errors="replace").split()) for it in found)))

    def add(self, option: EngineOption) -> None:
        self._declared[option.name.casefold()] = option

    def get(self, name: str) -> EngineOption | None:
        return self._declared.get(name.casefold())

    def instead_of(self, name: str) -> str:
        """The cure for a name that is none of them."""
        names = [*OUR_PARAMS, *(option.name for option in self._declared.values())]
        return one_line(suggest(name, names), 400)

    def check(self, chosen: Mapping[str, Any]) -> None:
        for name, value in chosen.items():
            if (option := self.get(name)) is None:
                detail = f'has no option "{one_line(name, 80)}"'
                raise ProtocolError("crash", detail, self.instead_of(name))
            if wanted := option.wants(value):
                detail = f"does not take the value given for {one_line(name, 80)}"
                raise ProtocolError("crash", detail, f"Give {one_line(wanted, 200)}.")

    def commands(self, chosen: Mapping[str, Any]) -> Iterator[str]:
        for name, value in chosen.items():
            option = self.get(name) or EngineOption(name, "string")
            if option.kind != "button":
                yield f"setoption name {option.name} value {as_words(value)}"
            elif value:
                yield f"setoption name {option.name}"

    def features(self, chosen: Mapping[str, Any]) -> tuple[str, ...]:
        """As `KIND NAME`, the options without which `commands` would give other lines."""
        options = ((name, option) for name in chosen if (option := self.get(name)))
        return tuple(
            f"{option.kind} {option.name}"
            for name, option in options
            if option.kind == "button" or option.name != name
        )

    def recall(self, features: tuple[str, ...]) -> None:
        for kind, _, name in (feature.partition(" ") for feature in features):
            self.add(EngineOption(name, kind))
