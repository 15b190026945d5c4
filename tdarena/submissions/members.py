"""The members of a zip or a tar file, read as a stranger's."""

import bz2
import contextlib
import gzip
import importlib
import lzma
import os
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from tdarena.support.errors import InputError
from tdarena.support.problems import Detail, Problem

#: Longest first.
SUFFIXES = (
    *(".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"),
    *(".tgz", ".tbz2", ".txz", ".tar", ".zip"),
)
#: All that is read of a tar file, with what is passed over.
MOST_TAR_GB = 8

_IS_UTF8 = 0x800
_UNICODE_PATH = 0x7075
_CHUNK = 1 << 16
_MOST_AT_ONCE = 1 << 20
_ZSTD = b"\x28\xb5\x2f\xfd"


class Member(NamedTuple):
    parts: tuple[str, ...]
    kind: Literal["folder", "file", "link", "hard link"]
    size: int
    is_executable: bool
    #: A file's content, or a link's goal.
    chunks: Callable[[], Iterator[bytes]]


def archive_suffix(name: str) -> str:
    return next((suffix for suffix in SUFFIXES if name.lower().endswith(suffix)), "")


def reaches_outside(name: str) -> InputError:
    wording, cure = '"{}" reaches outside its folder.', "Hand in plain files only."
    return InputError(Problem.of("hand-in", wording, Detail(name), cure=cure))


def too_large(limit: str) -> InputError:
    wording = f"it unpacks to more than {limit}."
    return InputError(Problem.of("hand-in", wording, cure="Hand in the sources alone."))


def parts_of(name: str) -> tuple[str, ...]:
    name = unicodedata.normalize("NFC", name.replace("\\", "/"))
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or re.match(r"/|[A-Za-z]:", name):
        raise reaches_outside(name)
    return parts


@contextlib.contextmanager
def opened(archive: Path) -> Iterator[Iterator[Member]]:
    """The members in order. An archive that is cut short is refused, at the latest at its end."""
    with archive.open("rb") as file:
        start = file.read(512)
        file.seek(0)
        stream = _decompressed(file, start)
        # By content first, since `tar -czf entry.zip` happens.
        is_tar = stream or start[257:262] == b"ustar"
        is_zip = not is_tar and (start[:2] == b"PK" or archive_suffix(archive.name) == ".zip")
        try:
            yield _zip_members(file) if is_zip else _tar_members(stream or file)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each decompressor has errors of its own, and more may come
            if isinstance(error, OSError) and error.errno:
                raise
            if isinstance(error, RuntimeError) and is_zip:
                wording = "the zip has a password or a rare compression."
                raise InputError(Problem.of("hand-in", wording, cure="Zip it plainly.")) from None
            wording = f"the {'zip' if is_zip else 'tar file'} is damaged ({{}})."
            problem = Problem.of("damaged", wording, Detail(str(error)), cure="Hand it in again.")
            raise InputError(problem) from None


def _decompressed(file: IO[bytes], start: bytes) -> Any:
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if re.match(rb"BZh\d1AY", start):
        return bz2.BZ2File(file)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(file)
    if start.startswith(_ZSTD):
        try:
            return importlib.import_module("compression.zstd").ZstdFile(file)
        except ImportError:
            wording = "zstd is read only by Python 3.14 and later."
            raise InputError(Problem.of("hand-in", wording, cure="Hand in a zip.")) from None
    return None


def _zip_members(file: IO[bytes]) -> Iterator[Member]:
    zipped = zipfile.ZipFile(file)
    # Cut short, a zip that holds another would be read as that one, with bytes before it.
    file.seek(0)
    start = min((member.header_offset for member in zipped.infolist()), default=0)
    if start < 0 or (start and file.read(4) == b"PK\x03\x04"):
        raise zipfile.BadZipFile("it is cut short")
    for member in zipped.infolist():
        name, mode = _zip_name(member), member.external_attr >> 16
        is_folder = name.endswith(("/", "\\"))
        yield Member(
            parts_of(name),
            "folder" if is_folder else "link" if stat.S_ISLNK(mode) else "file",
            member.file_size,  # zipfile gives no more than this, so it can be trusted
            bool(mode & stat.S_IXUSR),
            partial(_zip_chunks, zipped, member),
        )


def _zip_chunks(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    packed: Any
    with zipped.open(member) as packed:
        size = _CHUNK
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile expands all that it has read of these at once, and 40 bytes can hold 45 MB.
            size = packed.MIN_READ_SIZE = 128
        yield from iter(partial(packed.read, size), b"")


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Alike on every Python: only from 3.12 does zipfile heed the Unicode path field."""
    if member.flag_bits & _IS_UTF8:
        return member.filename
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if (
            kind == _UNICODE_PATH
            and size > 5
            and field[:5] == struct.pack("<BL", 1, zlib.crc32(raw))
        ):
            return field[5:].decode()
    try:
        return raw.decode()  # macOS writes UTF-8 without saying so
    except UnicodeDecodeError:
        return member.orig_filename


class _BoundedStream:
    """tarfile reads a header of any declared size into memory, and seeks any distance."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tell = stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MOST_AT_ONCE:
            raise tarfile.ReadError("a header is far too long")
        self._check(self.tell())
        self.last_read = self._stream.read(size)
        return self.last_read

    def seek(self, offset: int) -> int:
        self._check(offset)
        return self._stream.seek(offset)

    def _check(self, offset: int) -> None:
        if offset > MOST_TAR_GB << 30:
            raise too_large(f"{MOST_TAR_GB} GB")


def _tar_members(stream: IO[bytes]) -> Iterator[Member]:
    bounded: Any = _BoundedStream(stream)
    tar: Any = tarfile.TarFile(fileobj=bounded, encoding="utf-8")
    while member := tar.next():
        tar.members.clear()
        parts, runs = parts_of(member.name), bool(member.mode & stat.S_IXUSR)
        if member.size < 0:
            raise tarfile.ReadError("a size is negative")
        if member.issym() or member.islnk():
            goal = partial(iter, [os.fsencode(member.linkname)])
            yield Member(parts, "link" if member.issym() else "hard link", 0, runs, goal)
        elif member.isdir() or member.isreg():
            chunks = partial(_tar_chunks, tar, member)
            yield Member(parts, "folder" if member.isdir() else "file", member.size, runs, chunks)
    # tarfile takes any end of the data, and any damaged header, for the end of the archive.
    if bounded.last_read != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it is cut short")
    while bounded.read(_CHUNK):  # a compressed stream is checked at its end
        pass


def _tar_chunks(tar: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
    content = tar.extractfile(member)
    assert content
    return iter(partial(content.read, _CHUNK), b"")
