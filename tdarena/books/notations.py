"""How a start is written: in EPD, in PGN or in JSON. Nothing here knows what is legal."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct

from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.support.toml_keys import fill

STANDARD_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


class BadStart(Exception):
    """What is wrong with a start, and the cure. Whoever catches it knows the place."""


class WrittenStart(Struct):
    name: str = ""
    #: A chess position.
    fen: str = ""
    rules: dict[str, Any] = {}
    #: A freeform move may be any JSON.
    moves: list[Any] = []


class Notation(NamedTuple):
    #: Matches from the line end before each entry.
    beginning: re.Pattern[bytes]
    #: Takes an entry's text and its number. Raises `BadStart`.
    parse: Callable[[str, int], WrittenStart]
    is_chess: bool


_OPERATION = re.compile(r'(\w+)\s+(?:"([^"]*)"|([^;]*))')


def _from_epd(text: str, number: int) -> WrittenStart:
    """Four fields of FEN, and then FEN's two counters or EPD's operations, or both."""
    line = text.partition("\n")[0]
    if not (
        found := re.match(r"\s*((?:[^\s;]+\s+){3}[^\s;]+)(?:\s+(\d+)\b)?(?:\s+(\d+)\b)?", line)
    ):
        raise BadStart(f'"{one_line(line, 80)}" is no position. Write one as {STANDARD_FEN}')
    operations = {
        opcode: quoted or bare.strip()
        for opcode, quoted, bare in _OPERATION.findall(line, found.end())
    }
    counters = found[2] or operations.get("hmvc", "0"), found[3] or operations.get("fmvn", "1")
    fen = " ".join([*found[1].split(), *counters])
    return WrittenStart(operations.get("id") or fen, fen)


_PGN_TOKEN = re.compile(
    r"""\[(?P<tag>\w+)[ \t]+"(?P<value>(?:[^\n\\]|\\.)*?)"[ \t]*\]
    | (?P<result>1-0|0-1|1/2-1/2|½-½|\*)
    | \{[^}]*\} | ;[^\n]* | ^%[^\n]* | \$\d+ | \d*[.…]+ | \d+(?=\s) | e\.p\. | [!?]+
    | (?P<word>[(){}\[]|[^\s(){}\[;$!?*]+)""",
    re.MULTILINE | re.VERBOSE,
)
_NAMING_TAGS = ("opening", "variation", "eco")
_TWO_GAMES = "two games run together here. Begin each with its tags, and end it with *."


def _from_pgn(text: str, number: int) -> WrittenStart:
    """The main line, with no comments or variations."""
    tags: dict[str, str] = {}
    moves: list[str] = []
    depth, has_ended = 0, False
    for token in _PGN_TOKEN.finditer(text):
        word = token["word"]
        if token["tag"]:
            if token["tag"].lower() in tags or moves:
                raise BadStart(_TWO_GAMES)
            tags[token["tag"].lower()] = re.sub(r"\\(.)", r"\1", token["value"]).strip()
        elif word in ("{", "}", "[") or (word == ")" and not depth):
            raise BadStart(f"this game has a {word} with no partner. Add that, or remove it.")
        elif word in ("(", ")"):
            depth += 1 if word == "(" else -1
        elif token["result"] and not depth:
            has_ended = True
        elif word and not depth:
            if has_ended:
                raise BadStart(_TWO_GAMES)
            moves.append(word)
    if depth:
        raise BadStart("this game has a ( with no partner. Add that, or remove it.")
    opening, variation, eco = (tags.get(key, "").strip("?") for key in _NAMING_TAGS)
    name = ": ".join(filter(None, (opening, variation))) if opening else f"game {number}"
    name += f" ({eco})" if eco and not opening else ""
    return WrittenStart(name, tags.get("fen") or STANDARD_FEN, moves=moves)


def _from_json(text: str, number: int) -> WrittenStart:
    cure = 'Write each start on one line, as {"name": "…", "rules": {…}, "moves": […]}.'
    try:
        keys = json.loads(text.partition("\n")[0])
        json.dumps(keys, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        why = error.msg if isinstance(error, json.JSONDecodeError) else "a value cannot be kept"
        raise BadStart(f"this is not valid JSON ({why}). {cure}") from None
    if not isinstance(keys, dict):
        raise BadStart(f"this is not a JSON object. {cure}")
    try:
        return fill(WrittenStart, keys, one_line)
    except InputError as error:
        raise BadStart(str(error)) from None


_LINE = re.compile(rb"\n(?=[ \t]*[^\s#])")
_TAG_LINE = rb'\n[ \t]*\[\w+[ \t]+"[^\n]*'
#: Lines of tags, with any blank lines between them. One that goes on to moves is the last.
_TAGS = re.compile(rb"%b(?:(?<=[\] \t])(?:\n[ \t]*(?=\n))*+%b)*+" % (_TAG_LINE, _TAG_LINE))
NOTATIONS = {
    ".epd": Notation(_LINE, _from_epd, is_chess=True),
    ".pgn": Notation(_TAGS, _from_pgn, is_chess=True),
    ".jsonl": Notation(_LINE, _from_json, is_chess=False),
}
