"""A request, with who has made it."""

import math
import time
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from tdarena.report.site.pages import Pages
from tdarena.server import bounds
from tdarena.server.errors import HttpError
from tdarena.server.guards import POLICY
from tdarena.server.server_file import derived, is_same
from tdarena.server.service import Service
from tdarena.server.tokens import Member, Tokens
from tdarena.store.contest import ContestRecord
from tdarena.support.text import counted
from tdarena.support.times import in_iso, in_utc

#: Who may use a route.
Access = Literal["anyone", "entrant", "organiser", "entrant or organiser"]

_COOKIE_SECONDS = 180 * 86_400
_TITLES = {403: "Not allowed", 404: "Not found", 413: "Too large", 429: "Too many"}


@cache
def templates() -> Pages:
    times = {"in_utc": in_utc, "in_iso": in_iso, "time_left": _time_left}
    return Pages("tdarena.server", policy=POLICY, bounds=bounds, **times)


def _time_left(deadline: float) -> str:
    """Rounded down, so that nobody counts on time that is not there."""
    seconds = deadline - time.time()
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute"), (1, "second")):
        if seconds >= 2 * size:
            return counted(int(seconds // size), unit)
    return "now" if seconds > 0 else "past"


@dataclass
class Visit:
    request: Request
    service: Service
    #: Empty unless it is one that holds.
    token: str = ""
    member: Member | None = None
    is_organiser: bool = False

    @property
    def entrant(self) -> str:
        """The id, in a route that only an entrant may use."""
        assert self.member
        return self.member.entrant

    @property
    def path(self) -> str:
        return str(self.request.scope["path"])

    @property
    def is_from_program(self) -> bool:
        return self.path.startswith("/api/") or "authorization" in self.request.headers

    @property
    def _cookie(self) -> str:
        """A browser sends a host's cookies to all its ports, which may be other contests."""
        if self.service.address.is_secure:
            return f"__Host-tdarena-{self.request.url.port or 443}"
        return f"tdarena-{self.request.url.port or 80}"

    def identify(self, record: ContestRecord, token: str | None = None) -> None:
        """By `token`, or else by the one that came with the request."""
        if token is None and self.is_from_program:
            scheme, _, given = self.request.headers.get("authorization", "").partition(" ")
            token = given.strip() if scheme.lower() == "bearer" else ""
        elif token is None:
            token = self.request.cookies.get(self._cookie, "")
        self.is_organiser = is_same(token, self.service.server_file.secrets.organiser)
        self.member = Tokens(record.database).holder(token) if token else None
        self.token = token if self.member or self.is_organiser else ""

    def admit(self, record: ContestRecord, access: Access) -> None:
        self.identify(record)
        if access != "anyone" and not self.token:
            raise HttpError(
                401,
                "This needs a token that is in use. If yours is lost or revoked, ask the organiser "
                "for another.",
            )
        if access == "organiser" and not self.is_organiser:
            raise HttpError(403, "Only the organiser may do that.")
        if access == "entrant" and not self.member:
            raise HttpError(403, "That is for an entrant, and this is the organiser's token.")

    @property
    def form_key(self) -> str:
        """In each of our forms. Another site can have the cookie sent, but cannot know this."""
        return derived(self.token, "forms")

    def check_form_key(self, given: str) -> None:
        if not (self.is_from_program or is_same(given, self.form_key)):
            raise HttpError(403, "That form is not one of this sign-in's. Load its page again.")

    def keep_signed_in(self, response: Response, token: str) -> Response:
        """The empty token signs out."""
        seconds, is_secure = _COOKIE_SECONDS if token else 0, self.service.address.is_secure
        response.set_cookie(self._cookie, token, seconds, secure=is_secure, httponly=True)
        return response

    @property
    def page_values(self) -> dict[str, Any]:
        """What every template is given."""
        briefing, keys = self.service.published.briefing.read(), self.service.keys
        return {
            "visit": self,
            "keys": keys,
            "briefing": briefing,
            "site": briefing.contest,
            "root": "/",
        }

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        _, html = templates().page("", template, **self.page_values, **values)
        return HTMLResponse(html, status)

    def refusal(self, error: HttpError) -> Response:
        response: Response
        if self.is_from_program:
            response = JSONResponse({"error": error.text}, error.status)
        elif error.status == 401:
            response = self.page("sign_in.html", 401, problem="")
        else:
            title = _TITLES.get(error.status, "That did not work")
            response = self.page("refusal.html", error.status, title=title, text=error.text)
        if error.status == 401:
            response.headers["www-authenticate"] = "Bearer"
        if error.retry_seconds:
            response.headers["retry-after"] = str(math.ceil(error.retry_seconds))
        return response


def see_other(path: str) -> Response:
    return RedirectResponse(path, 303)
