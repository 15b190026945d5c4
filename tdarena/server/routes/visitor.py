"""What needs no token: the league's site, joining, and signing in."""

import contextlib
import re
from importlib.resources import files
from pathlib import Path

from starlette.responses import Response

from tdarena.server import joining
from tdarena.server.bodies import form_in
from tdarena.server.downloads import download
from tdarena.server.errors import HttpError
from tdarena.server.guards import NO_FRAMES
from tdarena.server.routing import Endpoint, Routes, in_transaction, own_form
from tdarena.server.visits import Visit, see_other
from tdarena.store.contest import ContestRecord

anyone, signed_in = Routes("anyone"), Routes("entrant or organiser")
ROUTES = anyone, signed_in

_PACKAGES = [Path(str(files(package))) for package in ("tdarena.server", "tdarena.report.site")]
#: No part begins with a dot, as the publisher's own files do, and as the way out of a folder does.
_SITE_PATH = re.compile(r"([\w-][\w.-]{0,200}/){0,4}[\w-][\w.-]{0,200}", re.ASCII)
#: The site's pages state their own policy, but a page cannot forbid frames by itself.
_PUBLIC = {"content-security-policy": NO_FRAMES, "cache-control": "no-cache"}


@anyone.reads("/join/{code}")
def invitation_page(visit: Visit, record: ContestRecord) -> Response:
    invitation = joining.invitation_by(visit, record, visit.request.path_params["code"])
    return visit.page("join.html", invitation=invitation, name="", problem="")


@anyone.waits("POST", "/join/{code}")
async def join(visit: Visit) -> Response:
    code, name = visit.request.path_params["code"], (await form_in(visit.request)).get("name", "")
    with visit.service.reading() as record:
        invitation = joining.invitation_by(visit, record, code)
    try:
        joined = await in_transaction(visit, lambda record: joining.join(visit, record, code, name))
    except HttpError as error:
        values = {"invitation": invitation, "name": name, "problem": error.text}
        return visit.page("join.html", error.status, **values)
    return visit.keep_signed_in(see_other("/me"), joined.token)


@anyone.reads("/sign-in")
def sign_in_page(visit: Visit, _: ContestRecord) -> Response:
    return visit.page("sign_in.html", problem="")


@anyone.waits("POST", "/sign-in")
async def sign_in(visit: Visit) -> Response:
    form = await form_in(visit.request)
    with visit.service.reading() as record:
        visit.identify(record, form.get("token", "").rpartition("#")[2].strip(' \t\r\n",'))
    if not visit.token:
        problem = "That token is wrong, or has been revoked. The organiser can give you another."
        return visit.page("sign_in.html", 401, problem=problem)
    home, wanted = "/organiser" if visit.is_organiser else "/me", form.get("page", "")
    is_own_page = wanted.startswith((f"{home}/", "/hand-ins/"))
    return visit.keep_signed_in(see_other(wanted if is_own_page else home), visit.token)


@signed_in.waits("POST", "/sign-out")
async def sign_out(visit: Visit) -> Response:
    await own_form(visit)
    return visit.keep_signed_in(see_other("/sign-in"), "")


async def _site_file(visit: Visit) -> Response:
    path = visit.request.path_params["path"] or "index.html"
    folders = [visit.service.published.site]
    if path.startswith("static/"):  # the site has only those that its own pages need
        folders += _PACKAGES
    for folder in folders if _SITE_PATH.fullmatch(path) else ():
        with contextlib.suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return download(visit.request, folder / path, _PUBLIC)
    raise HttpError(404, "There is no such page.")


#: It takes every path, and so must come last.
SITE = Endpoint("GET", "/{path:path}", "anyone", _site_file)
