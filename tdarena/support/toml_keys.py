"""Reading TOML into typed values, with errors that name the place and the cure."""

import contextlib
import json
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import msgspec.inspect as types

from tdarena.support.errors import InputError, suggest
from tdarena.support.file_limits import TOML_BYTES, TOML_DEPTH
from tdarena.support.text import one_line, read_text

StructT = TypeVar("StructT", bound=msgspec.Struct)
#: Says where a key stands, such as `cup.toml, line 7: [limits] move_ms`.
Place = Callable[[str], str]

_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'
    r"|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
_LONG_DOTTED_KEY = re.compile(rf"(?:\.[\w \t-]*+){{{TOML_DEPTH + 1}}}")
_SYNTAX_CURES = (
    ("[“”‘’«»]", 'Use plain quotes ("), not curly ones.'),
    ("[\u00a0\u2000-\u200b\u202f\u3000]", "It holds a special space: type plain ones."),
    (r'"[^"]*\\[^"]*"', "Write paths with /, since \\ starts an escape."),
    (r"=\s*(True|False|TRUE|FALSE|yes|no)\b", "Write true or false."),
    (r"=\s*\d+([, .]\d{3})+\s*$", "Write the number without separators."),
    (r"=\s*[^\s\"'\[{\d]", 'Put text in quotes: key = "text".'),
    (r"^[^=\[]*$", "Write key = value, or start a comment with #."),
    (r"^\s*[^=\"']*[^\sA-Za-z0-9_.\"'=-][^=]*=|^\s*\w+ +\w+.*=", "Put such a key in quotes."),
)


class TomlFile:
    def __init__(self, path: Path, shown_as: str | None = None) -> None:
        self.name = shown_as or str(path)
        text = read_text(path, TOML_BYTES, shown_as)
        self._lines = text.split("\n")
        try:
            self.keys = _parse(text)
        except RecursionError:
            raise InputError(f"{self.name} is nested over {TOML_DEPTH} deep. Flatten it.") from None
        except ValueError as error:
            raise InputError(self._syntax_error(str(error))) from None

    def _syntax_error(self, problem: str) -> str:
        if not (at := re.search(r" \(at line (\d+), column \d+\)", problem)):
            return f"{self.name}: this is not valid TOML ({problem}). Look for an unclosed quote."
        line = self._lines[int(at[1]) - 1][:500]
        cures = (cure for pattern, cure in _SYNTAX_CURES if re.search(pattern, line))
        twice = "twice" in problem or "overwrite" in problem
        cure = "Give each key once." if twice else next(cures, "Write key = value.")
        shown = one_line(line.strip(), 80)
        return f"{self.name}, line {at[1]}: {problem[: at.start()]} in `{shown}`. {cure}"

    def place(self, table: str = "") -> Place:
        def where(key: str) -> str:
            number = self._line_of(table, key)
            spot = f"{self.name}, line {number}" if number else self.name
            return f"{spot}: [{table}] {key}" if table else f"{spot}: {key}"

        return where

    def _line_of(self, table: str, key: str) -> int | None:
        inside = ""
        for number, line in enumerate(self._lines, 1):
            if header := re.match(r"\s*\[([^\]=]+)\]\s*(#|$)", line):
                inside = re.sub(r"[\"']", "", header[1]).strip()
                if inside == f"{table}.{key}".lstrip("."):
                    return number
            elif inside == table and re.match(rf"\s*[\"']?{re.escape(key)}[\"']?\s*[=.]", line):
                return number
        return None


def _parse(text: str) -> dict[str, Any]:
    """Raises `ValueError`, or `RecursionError` if it is nested too deep."""
    # Looked for first, since tomllib's memory grows with the square of a key's parts.
    if _LONG_DOTTED_KEY.search(_STRING_OR_COMMENT.sub("", text)):
        raise RecursionError
    keys = tomllib.loads(text)
    level: list[Any] = [keys]
    for _ in range(TOML_DEPTH):
        inner = (held.values() if isinstance(held, dict) else held for held in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
    if level:
        raise RecursionError
    return keys


def fill(
    kind: type[StructT],
    keys: Mapping[str, Any],
    place: Place,
    *,
    elsewhere: Mapping[str, str] | None = None,
) -> StructT:
    """`keys` as a `kind`. `elsewhere` says where keys that are often misplaced belong."""
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    for key, value in keys.items():
        if key not in fields:
            home = (elsewhere or {}).get(key)
            cure = f"It belongs {home}." if home else suggest(key, fields)
            raise InputError(f"{place(key)} is not a known key. {cure}")
        try:
            msgspec.convert(value, fields[key].type)
        except msgspec.ValidationError:
            shown = one_line(json.dumps(value, ensure_ascii=False, default=str), 60)
            wanted = types.type_info(fields[key].type)
            raise InputError(f"{place(key)} = {shown} {_objection(value, wanted)}") from None
    for key, field in fields.items():
        if field.required and key not in keys:
            raise InputError(f"{place(key)} is missing. Add it.")
    try:
        return msgspec.convert(keys, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{place(', '.join(keys))}: {error}") from None


def read_value(text: str, kind: type[msgspec.Struct] | None = None, key: str = "") -> Any:
    """A value typed on the command line: plain text if `kind` wants that for `key`, else TOML."""
    for field in msgspec.structs.fields(kind) if kind else ():
        if field.encode_name == key and text[:1] not in "\"'":
            with contextlib.suppress(msgspec.ValidationError):
                return msgspec.convert(text, field.type)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        return _parse(f"value = {text}")["value"]
    except RecursionError:
        shown = one_line(text, 30)
        raise InputError(f"`{shown}` is nested over {TOML_DEPTH} deep. Flatten it.") from None
    except ValueError:
        return text


def _objection(value: Any, wanted: types.Type) -> str:
    wanted = wanted.type if isinstance(wanted, types.Metadata) else wanted
    if isinstance(wanted, types.LiteralType):
        return f"is not one of the choices. {suggest(str(value), map(str, wanted.values))}"
    return f"must be {describe(wanted)}."


def describe(wanted: types.Type) -> str:
    """The values of a type, in words."""
    match wanted:
        case types.Metadata():
            return describe(wanted.type)
        case types.UnionType():
            options = (each for each in wanted.types if not isinstance(each, types.NoneType))
            return " or ".join(map(describe, options))
        case types.LiteralType():
            return ", ".join(map(str, wanted.values))
        case types.IntType() | types.FloatType():
            noun = "a whole number" if isinstance(wanted, types.IntType) else "a number"
            low = "" if wanted.ge is None else f" from {wanted.ge:,}"
            low += "" if wanted.gt is None else f" above {wanted.gt:,}"
            return noun + low + ("" if wanted.le is None else f" up to {wanted.le:,}")
        case types.BoolType():
            return "true or false"
        case types.StrType():
            return "text in quotes"
        case types.ListType() | types.VarTupleType():
            return f"a list, each item {describe(wanted.item_type)}"
        case types.DictType() if not isinstance(wanted.value_type, types.AnyType):
            return f"a table, each value {describe(wanted.value_type)}"
    return "a table" if isinstance(wanted, types.DictType | types.StructType) else "another value"
