"""Text from outside: decoded as people save it, and made safe to show."""

import math
import os
import re
import shlex
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from tdarena.support.errors import InputError
from tdarena.support.file_limits import MB, RESULTS_BYTES

#: The encodings that the docs name, for bytes with no NUL and with one. "utf_16" needs its mark.
_NARROW = ["utf_16", "utf_8", "cp1252"]
_WIDE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# Controls, the marks that reorder a line, and what XML or UTF-8 cannot carry.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def read_text(path: Path, most: int = RESULTS_BYTES, shown_as: str | None = None) -> str:
    """The text of a file that a person saved, in any usual encoding, with `\\n` line ends."""
    data, name = read_bytes(path, most), Path(shown_as or path)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{name}: this is not a text file. If it is a workbook, save it as CSV.")
    return text_of(data, name)


def read_bytes(path: Path, most: int) -> bytes:
    """A file of at most so many bytes. It may be a pipe, or a device that never ends."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            pieces = [file.read(size)] if size <= most else []
            while size <= most and (piece := file.read(1 << 16)):
                pieces.append(piece)
                size += len(piece)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if size > most:
        raise InputError(
            f"{path} is over {most // MB:,} MB, the limit for such a file. Check that it is the "
            "one you mean, or shorten it."
        )
    return b"".join(pieces)


def text_of(data: bytes, path: Path) -> str:
    """As `read_text`, for bytes that were read from `path` already."""
    text, encoding = decoded(data)
    if not encoding or "\0" in text:
        raise InputError(f"{path}: this is not a text file that can be read. Save it as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decoded(data: bytes, *more_encodings: str) -> tuple[str, str]:
    """The text and its encoding. Both are empty if no encoding fits."""
    from charset_normalizer import from_bytes

    encodings = _WIDE if b"\0" in data else [*_NARROW, *more_encodings]
    fits = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    # It ranks by how the words look, and so takes some short UTF-8 files for Windows-1252.
    in_our_order = sorted(fits, key=lambda fit: encodings.index(fit.encoding))
    ranked = list(fits) if encodings is _WIDE else in_our_order
    return next(((str(fit), fit.encoding) for fit in ranked), ("", ""))


def printable(text: str) -> str:
    """`text` with every control character but the tab and the newline spelled out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str, width: int | None = None) -> str:
    """`text` made printable on a single line, and cut to `width` characters."""
    line = printable(text).replace("\n", "\\n").replace("\t", "\\t")
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def command_line(*words: object) -> str:
    """A command to paste into a shell. Print it bare: quotes around it would undo its own."""
    return " ".join(map(_quoted, words))


def _quoted(word: object) -> str:
    text = str(word)
    if isinstance(word, Path) and text.startswith("-"):
        text = f"./{text}"
    if one_line(text) == text:
        return shlex.quote(text)
    # The terminal is never sent these characters, so the shell has to spell them.
    data = text.encode(errors="surrogateescape")
    as_is = set(range(32, 127)) - set(b"'\\")
    spelled = (chr(byte) if byte in as_is else f"\\{byte:03o}" for byte in data)
    return f"$'{''.join(spelled)}'"


def plain(text: str) -> str:
    """`text` without case, spacing or invisible marks. Names that are alike so are one name."""
    text = _COLOUR.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return " ".join(text.casefold().split())


def interval(low: float | None, high: float | None, spec: str = ".0f") -> str:
    return " to ".join("open" if end is None else format(end, spec) for end in (low, high))


def with_interval(estimate: str, low: float | None, high: float | None, spec: str) -> str:
    return f"{estimate} (95% interval {interval(low, high, spec)})"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 deal`, `1,200 deals`, `2 matches`."""
    plural = plural or noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def in_words(items: Iterable[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def quoted_lines(lines: Iterable[str], indent: str = "  ") -> str:
    """What a program wrote, to follow a sentence. Each line is on its own, behind a bar."""
    return "".join(f"\n{indent}| {line}" for line in lines)


def listed(names: Sequence[object], most: int = 6) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more
