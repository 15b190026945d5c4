"""What holds for every request and every answer, whatever its route."""

import asyncio
import contextlib
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tdarena.server import bounds
from tdarena.server.address import Address

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'"
)
NO_FRAMES = "frame-ancestors 'none'"
#: An answer may set its own in place of any.
_HEADERS = {
    "content-security-policy": f"{POLICY}; {NO_FRAMES}",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    # Not "no-referrer", under which a browser gives our own forms the origin "null".
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
_ONLY_TLS = {"strict-transport-security": "max-age=2592000"}


class Guards:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._address = address
        headers = _HEADERS | (_ONLY_TLS if address.is_secure else {})
        self._headers = [(name.encode(), value.encode()) for name, value in headers.items()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        is_body_unread = scope["method"] == "POST"

        async def receive_noting_end() -> Message:
            nonlocal is_body_unread
            message = await receive()
            is_body_unread = message.get("more_body", False)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                added = (header for header in self._headers if header[0] not in own)
                message["headers"] = [*message["headers"], *added]
            elif is_body_unread and not message.get("more_body"):
                # Many clients read only once they have sent all, and would see a broken pipe.
                await send({**message, "more_body": True})
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(bounds.LINGER_SECONDS):
                        while is_body_unread:
                            await receive_noting_end()
                message = {"type": "http.response.body"}
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive_noting_end, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if not self._address.answers_to(headers.get("host", "")):
            text = "This server does not go by that name. Its organiser can give it one with --url."
            return JSONResponse({"error": text}, 400)
        if scope["method"] not in ("GET", "HEAD") and self._is_from_elsewhere(headers):
            return JSONResponse({"error": "That form was sent from another site."}, 403)
        return None

    def _is_from_elsewhere(self, headers: Headers) -> bool:
        """A browser sends one of these headers with every form, and no page can set either."""
        if headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return True
        origin = headers.get("origin", self._address.url)
        scheme = urlsplit(self._address.url).scheme
        return origin not in (self._address.url, f"{scheme}://{headers.get('host')}")
