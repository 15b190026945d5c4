"""A book that is open: a file of starts, or a folder of maps."""

import hashlib
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

import msgspec

from tdarena.books.entries import Entries, unpacked
from tdarena.books.notations import NOTATIONS, WrittenStart
from tdarena.core.records import Start
from tdarena.support.errors import InputError
from tdarena.support.file_limits import MAPS_BYTES, MB, START_BYTES
from tdarena.support.text import read_text

MAP_RULE = "map"
#: What else a folder of maps may hold, beside hidden files, backups and folders.
_NO_MAPS = ("readme", "license", "licence", "thumbs", "desktop")


class Book(ABC):
    path: Path
    #: Of its starts, wherever the book is and however it was saved or packed.
    digest: str
    #: Whether each start has a position of chess.
    is_chess = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def written(self, number: int) -> WrittenStart:
        """From 1. Raises `BadStart`."""

    @abstractmethod
    def place(self, number: int) -> str:
        """Where a start is written, for a message. It may be slow."""


class FileOfStarts(Book):
    def __init__(self, path: Path) -> None:
        self.path = path
        with unpacked(path, NOTATIONS) as (suffix, source):
            self._notation = NOTATIONS[suffix]
            self._entries = Entries(path, source, self._notation.beginning)
        self.digest, self.is_chess = self._entries.digest, self._notation.is_chess
        before = (line.strip() for line in self._entries.text(0).split("\n"))
        for lines_in, line in enumerate(before):
            if line.startswith("1."):
                raise InputError(
                    f"{self._entries.place(0, lines_in)}: this game has no tags. Begin each with "
                    'one, such as [Event "?"].'
                )

    def __len__(self) -> int:
        return len(self._entries)

    def written(self, number: int) -> WrittenStart:
        return self._notation.parse(self._entries.text(number), number)

    def place(self, number: int) -> str:
        return self._entries.place(number)


class FolderOfMaps(Book):
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._files = sorted(filter(_is_map, path.iterdir()))
        except OSError as error:
            raise InputError(
                f"{path}: cannot be read ({error.strerror}). Check the path."
            ) from None
        self._maps: dict[str, str] = {}
        size = 0
        for file in self._files:
            if file.stem in self._maps:
                raise InputError(f"{file}: another map is named {file.stem}. Rename or move one.")
            self._maps[file.stem] = text = read_text(file, START_BYTES)
            if not text.strip():
                raise InputError(f"{file}: this map is empty. Fill it in, or move it elsewhere.")
            if (size := size + len(text)) > MAPS_BYTES:
                raise InputError(f"{path} is over {MAPS_BYTES // MB} MB, the limit. Remove maps.")
        self.digest = hashlib.sha256(msgspec.json.encode([*self._maps.values()])).hexdigest()

    def __len__(self) -> int:
        return len(self._files)

    def written(self, number: int) -> WrittenStart:
        name = self._files[number - 1].stem
        return WrittenStart(name, rules={MAP_RULE: self._maps[name]})

    def place(self, number: int) -> str:
        return str(self._files[number - 1])


class PlayedStarts(Book):
    """Those that a run has played, and so are no secret."""

    def __init__(self, run: Path, starts: Iterable[Start]) -> None:
        self.path = run
        self._starts = sorted(starts, key=lambda start: start.number)
        self.digest = hashlib.sha256(msgspec.json.encode(self._starts)).hexdigest()

    def __len__(self) -> int:
        return len(self._starts)

    def written(self, number: int) -> WrittenStart:
        start = self._starts[number - 1]
        return WrittenStart(start.name, start.fen, start.rules, list(start.moves))

    def place(self, number: int) -> str:
        return f'{self.path}, start "{self._starts[number - 1].name}"'


def _is_map(file: Path) -> bool:
    is_aside = file.name.startswith((".", "#", "~")) or file.name.endswith(("~", ".bak"))
    # A broken link is a map that has gone missing.
    return (
        not is_aside and file.stem.lower() not in _NO_MAPS and (file.is_file() or not file.exists())
    )


#: A league reads its tournament file every few seconds, and must not read a large book each time.
_open_files: weakref.WeakValueDictionary[object, Book] = weakref.WeakValueDictionary()


def open_book(path: Path) -> Book:
    if path.is_dir():
        book: Book = FolderOfMaps(path)
    elif path.is_file():
        stat = path.stat()
        state = path, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        book = _open_files[state] = _open_files.get(state) or FileOfStarts(path)
    else:
        raise InputError(f"{path}: there is no such book. Check the path.")
    if not len(book):
        raise InputError(f"{path} holds no start. Add one, or name another book.")
    return book
