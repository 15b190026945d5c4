"""Sending a file that the site's process may replace at any moment."""

import gzip
import mimetypes
import os
from collections import OrderedDict
from pathlib import Path
from typing import BinaryIO

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

_PIECE_BYTES = 256 << 10
#: Text of such a size is compressed once, and kept. The standings of 200 bots are over a megabyte.
_WORTH_COMPRESSING = range(16 << 10, 8 << 20)
_MOST_KEPT = 256
#: Python's own table, since the machine's may call a script something that no browser runs.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".js": "text/javascript"}

#: By path, the tag and the compressed bytes. The last to be asked for is last.
_compressed: OrderedDict[Path, tuple[str, bytes]] = OrderedDict()


class _OpenFile(Response):
    """Starlette's own way takes the length of one file, and may send the one that replaced it."""

    def __init__(self, file: BinaryIO, headers: dict[str, str], kind: str) -> None:
        super().__init__(None, 200, headers, kind)
        self._file = file

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._file:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            while scope["method"] != "HEAD" and (piece := self._file.read(_PIECE_BYTES)):
                await send({"type": "http.response.body", "body": piece, "more_body": True})
        await send({"type": "http.response.body"})


def download(request: Request, path: Path, headers: dict[str, str]) -> Response:
    """For the event loop. Raises `OSError`."""
    file = path.open("rb")
    status, kind = os.fstat(file.fileno()), _TYPES.get(path.suffix, "application/octet-stream")
    tag = f'W/"{status.st_mtime_ns:x}-{status.st_size:x}"'
    headers = headers | {"etag": tag, "vary": "accept-encoding"}
    if request.headers.get("if-none-match") == tag:
        file.close()
        return Response(None, 304, headers)
    is_text = kind.startswith("text/") or path.suffix == ".json"
    takes_gzip = "gzip" in request.headers.get("accept-encoding", "").replace(" ", "").split(",")
    if not (is_text and takes_gzip and status.st_size in _WORTH_COMPRESSING):
        return _OpenFile(file, headers | {"content-length": str(status.st_size)}, kind)
    with file:
        known, data = _compressed.pop(path, ("", b""))
        _compressed[path] = tag, (data := data if known == tag else gzip.compress(file.read(), 4))
    if len(_compressed) > _MOST_KEPT:
        _compressed.popitem(last=False)
    return Response(data, 200, headers | {"content-encoding": "gzip"}, kind)
