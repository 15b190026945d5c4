"""What needs no token: the league's site, joining, and signing in."""

from importlib.resources import files
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from tdarena.server import joining
from tdarena.server.bodies import form_in
from tdarena.server.errors import HttpError
from tdarena.server.guards import NO_FRAMES
from tdarena.server.routing import Endpoint, Routes, in_transaction, own_form
from tdarena.server.visits import Visit, see_other
from tdarena.store.contest import ContestRecord
from tdarena.store.contest_writer import reading_record

anyone, signed_in = Routes("anyone"), Routes("entrant or organiser")
ROUTES = anyone, signed_in

_PACKAGES_WITH_STATIC_FILES = ("tdarena.server", "tdarena.report.site")
#: The site's pages state their own policy, but a page cannot forbid frames by itself.
_PUBLIC = {"content-security-policy": NO_FRAMES, "cache-control": "no-cache"}


@anyone.reads("/join/{code}")
def invitation_page(visit: Visit, record: ContestRecord) -> Response:
    invitation = joining.invitation_by(visit, record, visit.request.path_params["code"])
    return visit.page("join.html", invitation=invitation, name="", problem="")


@anyone.waits("POST", "/join/{code}")
async def join(visit: Visit) -> Response:
    code, name = visit.request.path_params["code"], (await form_in(visit.request)).get("name", "")
    with reading_record(visit.service.folder) as record:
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
    with reading_record(visit.service.folder) as record:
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
        folders += [Path(str(files(package))) for package in _PACKAGES_WITH_STATIC_FILES]
    # The publisher's own list, and the files that it is still writing, begin with a dot.
    for folder in folders if "/." not in f"/{path}" and path.isprintable() else ():
        try:
            found = StaticFiles(directory=folder, check_dir=False)
            response = await found.get_response(path, visit.request.scope)
        except HTTPException:
            continue
        response.headers.update(_PUBLIC)
        return response
    raise HttpError(404, "There is no such page.")


#: It takes every path, and so must come last.
SITE = Endpoint("GET", "/{path:path}", "anyone", _site_file)
