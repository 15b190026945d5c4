"""Sending a file that the league's process may replace at any moment."""

import mimetypes
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

#: A file of up to this size is read at once, with no thread.
_PIECE_BYTES = 1 << 20
#: Python's own table, since the machine's may call a script something that no browser runs.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".js": "text/javascript"}


def download(request: Request, path: Path, headers: dict[str, str]) -> Response:
    """Raises `OSError`. Starlette's way would take the length of one file and send the next."""
    file = path.open("rb")
    status, kind = os.fstat(file.fileno()), _TYPES.get(path.suffix, "application/octet-stream")
    headers = headers | {"etag": f'"{status.st_mtime_ns:x}-{status.st_size:x}"'}
    # A proxy that compresses it marks the tag as weak.
    is_known = request.headers.get("if-none-match", "").removeprefix("W/") == headers["etag"]
    if status.st_size > _PIECE_BYTES and not is_known:
        headers["content-length"] = str(status.st_size)
        return StreamingResponse(_pieces(file), 200, headers, kind)
    with file:
        return (
            Response(None, 304, headers) if is_known else Response(file.read(), 200, headers, kind)
        )


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while piece := file.read(_PIECE_BYTES // 4):
            yield piece
