"""Reading a request's body, within its bounds. An upload goes to the disk as it comes."""

import asyncio
import contextlib
import hashlib
import os
import re
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import TypeVar
from urllib.parse import parse_qsl

import msgspec
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.requests import Request

from tdarena.server import bounds
from tdarena.server.errors import HttpError
from tdarena.support.text import one_line

T = TypeVar("T")


async def _chunks(request: Request, most: int, too_large: HttpError) -> AsyncIterator[bytes]:
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    stream, size, ends = request.stream(), 0, time.monotonic() + bounds.BODY_SECONDS
    while True:
        try:
            async with asyncio.timeout(min(bounds.SILENT_SECONDS, ends - time.monotonic())):
                chunk = await anext(stream, None)
        except TimeoutError:
            raise HttpError(400, "It came too slowly, and was not taken. Send it again.") from None
        if chunk is None:
            return
        if (size := size + len(chunk)) > most:
            raise too_large
        yield chunk


async def _small_body(request: Request) -> bytes:
    too_large = HttpError(413, f"This request may have at most {bounds.FORM_BYTES >> 10} KB.")
    return b"".join([chunk async for chunk in _chunks(request, bounds.FORM_BYTES, too_large)])


async def json_in(request: Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(await _small_body(request), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HttpError(
            400, f"The body is not the JSON that this request takes: {error}."
        ) from None


async def form_in(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await _small_body(request)).decode(errors="replace")))


class Upload:
    """A file as it comes in."""

    def __init__(self, descriptor: int, path: Path, most_mb: float) -> None:
        self._descriptor = descriptor
        self._most = int(most_mb * (1 << 20))
        self._too_large = HttpError(413, f"A hand-in may have at most {most_mb:g} MB.")
        self._hash = hashlib.sha256()
        self._size = 0
        self.path = path
        self.name = ""
        #: When its last byte came.
        self.time = 0.0

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    async def read_body(self, request: Request, name: str) -> None:
        self.name = _checked_name(name)
        async for chunk in _chunks(request, self._most, self._too_large):
            self._write(chunk)
        self._end()

    async def read_form(self, request: Request, check_key: Callable[[str], None]) -> None:
        """Of a form with the fields `key` and then `file`."""
        form = _UploadForm(self._write, check_key)
        try:
            _, options = parse_options_header(request.headers.get("content-type"))
            parser = form.parser(options[b"boundary"])
            async for chunk in _chunks(request, self._most + bounds.FORM_BYTES, self._too_large):
                parser.write(chunk)
            if not form.is_whole:
                raise FormParserError
        except (FormParserError, KeyError):
            raise HttpError(400, "The form did not come whole. Send it again.") from None
        if not form.file_name:
            raise HttpError(400, "Choose the file to hand in.")
        self.name = _checked_name(form.file_name)
        self._end()

    def _write(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > self._most:
            raise self._too_large
        self._hash.update(data)
        while data:
            data = data[os.write(self._descriptor, data) :]

    def _end(self) -> None:
        self.time = time.time()
        if not self._size:
            raise HttpError(400, "The file is empty. Send the bot's file, or a zip of its folder.")

    def sync(self) -> None:
        os.fsync(self._descriptor)


@contextlib.contextmanager
def new_upload(folder: Path, most_mb: float) -> Iterator[Upload]:
    """Its file is deleted afterwards, unless it has been moved."""
    descriptor, path = tempfile.mkstemp(dir=folder)
    try:
        yield Upload(descriptor, Path(path), most_mb)
    finally:
        os.close(descriptor)
        Path(path).unlink(missing_ok=True)


def _checked_name(name: str) -> str:
    is_plain = name == one_line(name, bounds.FILE_NAME_LENGTH) and not re.search(r"[/\\]", name)
    if not is_plain or name[:1] in ("", ".", "-") or len(name.encode()) > 255:
        raise HttpError(
            400,
            f"The file needs a plain name, such as bot.zip or bot.py, of at most "
            f"{bounds.FILE_NAME_LENGTH} characters and with no folder.",
        )
    return name


class _UploadForm:
    """Starlette's own parser would spool the file elsewhere first, and perhaps to memory."""

    def __init__(self, write: Callable[[bytes], None], check_key: Callable[[str], None]) -> None:
        self._write, self._check_key = write, check_key
        self._header_name = self._header_value = self._disposition = self._key = b""
        self._field = b""
        self._small_bytes = 0
        self.file_name: str | None = None
        self.is_whole = False

    def parser(self, boundary: bytes) -> MultipartParser:
        return MultipartParser(
            boundary,
            {
                "on_header_field": self._add_to_header_name,
                "on_header_value": self._add_to_header_value,
                "on_header_end": self._end_header,
                "on_headers_finished": self._begin_data,
                "on_part_data": self._add_data,
                "on_end": self._end,
            },
        )

    def _small(self, data: bytes) -> bytes:
        self._small_bytes += len(data) + 1
        if self._small_bytes > bounds.FORM_BYTES:
            raise HttpError(413, "The form has too much beside its file.")
        return data

    def _add_to_header_name(self, data: bytes, start: int, end: int) -> None:
        self._header_name += self._small(data[start:end])

    def _add_to_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header_value += self._small(data[start:end])

    def _end_header(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            self._disposition = self._header_value
        self._header_name = self._header_value = b""

    def _begin_data(self) -> None:
        _, options = parse_options_header(self._disposition)
        self._field, self._disposition = options[b"name"], b""
        if self._field == b"file":
            self._check_key(self._key.decode(errors="replace"))
            if self.file_name is not None:
                raise HttpError(400, "Hand in one file. If the bot has several, zip them.")
            self.file_name = options.get(b"filename", b"").decode(errors="replace")

    def _add_data(self, data: bytes, start: int, end: int) -> None:
        if self._field == b"file":
            self._write(data[start:end])
        elif (value := self._small(data[start:end])) and self._field == b"key":
            self._key += value

    def _end(self) -> None:
        self.is_whole = True
