"""Each bot's own folder in a run: its log, its faults and its build's words, and no one else's."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tdarena.core.records import LogEntry
from tdarena.support.text import printable

LOG = "log.txt"
FAULTS = "faults.txt"
#: A file that outgrows this becomes `NAME.old`, in place of the one before.
MOST_BYTES = 1 << 20


def bot_folder(run: Path, name: str) -> Path:
    """A name that a file system could misread is tidied, and told apart by a checksum."""
    tidy = re.sub(r"[^\w @~.+-]|^[. ]", "_", name)[:48]
    if tidy != name:
        tidy += f"-{zlib.crc32(name.encode()):08x}"
    return run / "logs" / tidy


def build_log(run: Path, name: str) -> Path:
    return bot_folder(run, name) / "build.txt"


def write_build_log(run: Path, name: str, said: str) -> None:
    path = build_log(run, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(printable(said), encoding="utf-8")


def start_log(run: Path, name: str) -> None:
    folder = bot_folder(run, name)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / LOG).touch()


def write_output(run: Path, entries: Iterable[LogEntry]) -> None:
    by_bot = defaultdict(list)
    for entry in entries:
        text = entry.output.decode(errors="backslashreplace").replace("\r\n", "\n").rstrip("\n")
        by_bot[entry.bot].append(f"=== match {entry.match}, seat {entry.seat} ===\n{text}\n")
    for name, texts in by_bot.items():
        append(run, name, LOG, texts)


def append(run: Path, name: str, file: str, texts: Iterable[str]) -> None:
    """Add to one of a bot's files. They are safe to show in a terminal."""
    path = bot_folder(run, name) / file
    path.parent.mkdir(parents=True, exist_ok=True)
    size = path.stat().st_size if path.exists() else 0
    pending = bytearray()
    for text in texts:
        data = printable(text).encode()
        if size + len(pending) + len(data) > MOST_BYTES:
            _add(path, pending)
            path.replace(path.with_suffix(".old"))
            size, pending = 0, bytearray()
        pending += data
    _add(path, pending)


def _add(path: Path, data: bytearray) -> None:
    with path.open("ab") as file:
        file.write(data)
