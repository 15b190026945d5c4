"""Requests to a contest's server, and what is said when one fails."""

import contextlib
import http.client
import json
import os
import re
import ssl
import urllib.error
import urllib.request
from collections.abc import Iterator
from typing import IO, Any, TypeVar
from urllib.parse import urlsplit

import msgspec

import tdarena
from tdarena.support.errors import InputError, MachineError
from tdarena.support.file_limits import MB
from tdarena.support.hosts import is_loopback, origin_of
from tdarena.support.text import one_line

T = TypeVar("T")

_SILENT_SECONDS = 60
_MOST_ANSWER_MB = 256


class Unreachable(MachineError):
    """No answer came from the server itself. A later try may get one."""


class ServerRefusal(InputError):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the token to another address."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Connection:
    def __init__(self, url: str, token: str = "") -> None:
        self.url = origin_of(url)
        if token and not re.fullmatch(r"[\w-]+", token, re.ASCII):
            raise InputError(
                "That is no token: it has only letters, digits, - and _. Copy it anew."
            )
        self._headers = {"User-Agent": f"tdarena/{tdarena.__version__}"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        is_local = is_loopback(urlsplit(self.url).hostname or "")
        proxies = urllib.request.ProxyHandler({} if is_local else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)
        #: Whether others on the network can read what is sent.
        self.is_exposed = not (is_local or self.url.startswith("https:"))

    def get(self, path: str, kind: type[T]) -> T:
        return self._decoded(self.download(path), kind)

    def download(self, path: str) -> bytes:
        return self._request(path, None, {})

    def post(self, path: str, fields: dict[str, str], kind: type[T]) -> T:
        headers = {"Content-Type": "application/json"}
        return self._decoded(self._request(path, json.dumps(fields).encode(), headers), kind)

    def upload(self, path: str, file: IO[bytes], kind: type[T]) -> T:
        size = os.fstat(file.fileno()).st_size
        headers = {"Content-Type": "application/octet-stream", "Content-Length": str(size)}
        return self._decoded(self._request(path, file, headers), kind)

    def _request(self, path: str, body: bytes | IO[bytes] | None, headers: dict[str, str]) -> bytes:
        request = urllib.request.Request(self.url + path, body, self._headers | headers)
        with self._explained(), self._opener.open(request, timeout=_SILENT_SECONDS) as answer:
            data: bytes = answer.read(_MOST_ANSWER_MB * MB + 1)
            if len(data) > _MOST_ANSWER_MB * MB:
                raise self._no_contest(f"it sent over {_MOST_ANSWER_MB} MB")
            if answer.length:
                raise http.client.IncompleteRead(data, answer.length)
        return data

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except urllib.error.HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise InputError(
                    f"The certificate of {self.url} is not trusted ({cause.verify_message}), so "
                    "nothing was sent. If the organiser made it, name their copy in SSL_CERT_FILE."
                ) from None
            why = getattr(cause, "strerror", None) or cause
            raise Unreachable(
                f"{self.url} does not answer ({why}). Check the address, or try again later."
            ) from None

    def _refusal(self, error: urllib.error.HTTPError) -> InputError | MachineError:
        try:
            text = str(json.loads(error.read(MB))["error"])
        except (ValueError, LookupError, TypeError, OSError, http.client.HTTPException):
            text = ""
        if error.code >= 500:
            return Unreachable(text or f"{self.url} is down ({error.code}). Try again later.")
        if text:
            return ServerRefusal(error.code, text)
        if error.code == 413:
            return ServerRefusal(
                413, "The server's proxy takes nothing so large. Tell the organiser."
            )
        if moved := error.headers.get("Location"):
            return self._no_contest(f"it leads on to {one_line(moved, 200)}")
        return self._no_contest(f"it answered with {error.code}")

    def _decoded(self, data: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(data, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise self._no_contest("its answer is not one of tdarena's") from None

    def _no_contest(self, why: str) -> InputError:
        return InputError(f"{self.url} is no contest's server: {why}. Check the address.")
