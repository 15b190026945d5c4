"""A book's file as numbered entries, which are read one at a time.

A book may hold millions, of which a run plays a few. So the file is gone through once, to find
where each entry begins, and no entry is parsed until it is wanted. Its text is copied to a file
with no name, so that an archive can be read at any place and no edit changes a run under way.
"""

import contextlib
import gzip
import hashlib
import re
import tempfile
import weakref
import zipfile
import zlib
from array import array
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from tdarena.support.errors import InputError
from tdarena.support.file_limits import BOOK_BYTES, BOOK_STARTS, MB, START_BYTES
from tdarena.support.text import in_words, text_of

_PIECE_BYTES = MB


class Entries:
    def __init__(self, path: Path, source: IO[bytes], beginning: re.Pattern[bytes]) -> None:
        """`beginning` matches from the line end before each entry."""
        self._path = path
        self._text = tempfile.SpooledTemporaryFile(8 * MB)  # noqa: SIM115
        weakref.finalize(self, self._text.close)
        # What comes before the first beginning is entry 0. The last offset is the text's end.
        self._offsets = offsets = array("I", [0])
        digest, last = hashlib.sha256(), b"\n"
        self._text.write(last)
        for piece in _pieces(path, source):
            digest.update(piece)
            self._text.write(piece)
            # The last entry may go on in this piece, so it is looked for again.
            text, base = last + piece, offsets[-1]
            is_known = len(offsets) > 1
            found = [match.start() + base for match in beginning.finditer(text)]
            offsets.extend(found[is_known:])
            last = text[offsets[-1] - base :]
            self._check_length(len(offsets) - 1, len(last))
            if len(offsets) - 1 > BOOK_STARTS:
                raise InputError(f"{path} has over {BOOK_STARTS:,} starts, the limit. Shorten it.")
        offsets.append(self._text.tell())
        #: Of the text, however it was saved or packed.
        self.digest = digest.hexdigest()

    def __len__(self) -> int:
        return len(self._offsets) - 2

    def text(self, number: int) -> str:
        """From 1. It runs up to the next entry."""
        start, end = self._offsets[number : number + 2]
        self._check_length(number, end - start)
        self._text.seek(start)
        return self._text.read(end - start).decode()[1:]

    def place(self, number: int, lines_in: int = 0) -> str:
        """Where an entry is, for a message. This reads all that comes before it."""
        self._text.seek(0)
        line, left = 1 + lines_in, self._offsets[number]
        while piece := self._text.read(min(left, _PIECE_BYTES)):
            line, left = line + piece.count(b"\n"), left - len(piece)
        return f"{self._path}, line {line}"

    def _check_length(self, number: int, length: int) -> None:
        if length > START_BYTES:
            raise InputError(
                f"{self.place(number)}: this start is over {START_BYTES // MB} MB, the limit. "
                "Check that the file is a book, or shorten the start."
            )


def _pieces(path: Path, source: IO[bytes]) -> Iterator[bytes]:
    """Whole lines, in UTF-8 and with `\\n` line ends."""
    size = 0
    while piece := source.read(_PIECE_BYTES):
        # In a wide encoding, and where lines end in `\r`, there is no line end to stop at.
        is_indivisible = b"\0" in piece or b"\n" not in piece
        piece += source.read(BOOK_BYTES // 16) if is_indivisible else source.readline(START_BYTES)
        if is_indivisible and source.read(1):
            raise InputError(f"{path} is too large to convert. Save it as UTF-8, with LF or CRLF.")
        if (size := size + len(piece)) > BOOK_BYTES:
            raise InputError(f"{path} is over {BOOK_BYTES // MB:,} MB, the limit. Shorten it.")
        if is_indivisible or not piece.isascii():
            yield text_of(piece, path).encode()
        else:
            yield piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in piece else piece


@contextlib.contextmanager
def unpacked(path: Path, suffixes: Collection[str]) -> Iterator[tuple[str, IO[bytes]]]:
    """The suffix and the bytes of a file, or of the one book that an archive holds."""
    try:
        with contextlib.ExitStack() as stack:
            name, source = path.name, stack.enter_context(path.open("rb"))
            stream: IO[bytes] | gzip.GzipFile = source
            if _suffix(name) == ".gz":
                name, stream = path.stem, stack.enter_context(gzip.open(source))
            elif _suffix(name) == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(source))
                name = _only_book(path, archive, suffixes)
                stream = stack.enter_context(archive.open(name))
            if _suffix(name) not in suffixes:
                raise InputError(
                    f"{path}: a book is a folder of maps, or a file that ends in "
                    f"{in_words(suffixes, 'or')}, which may be zipped or gzipped."
                )
            yield _suffix(name), stream  # type: ignore[misc]
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be unpacked ({error}). Pack or fetch it again.") from None
    except OSError as error:
        if error.filename != str(path):
            raise  # the disk that takes the copy is full
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _only_book(path: Path, archive: zipfile.ZipFile, suffixes: Collection[str]) -> str:
    shown = (name for name in archive.namelist() if not PurePosixPath(name).name.startswith("."))
    books = [name for name in shown if _suffix(name) in suffixes]
    if len(books) != 1:
        raise InputError(
            f"{path} must hold one {in_words(suffixes, 'or')} file, and holds {len(books):,}. "
            "Unzip it, and name the file or the folder of maps to play."
        )
    return books[0]
