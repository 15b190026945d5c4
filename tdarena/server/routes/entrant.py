"""An entrant's pages: its bot, its hand-ins, its spars and its team."""

import time

from starlette.responses import PlainTextResponse, Response

from tdarena.layouts.kits import KITS
from tdarena.server import entering
from tdarena.server.downloads import download
from tdarena.server.errors import HttpError
from tdarena.server.notes import notes
from tdarena.server.published import Placing
from tdarena.server.routing import Form, Routes, number_in, own_form
from tdarena.server.spars import Spars
from tdarena.server.tokens import Tokens
from tdarena.server.visits import Visit, see_other
from tdarena.store.contest import ContestRecord, current_version
from tdarena.store.contest_writer import RecordWriter

entrant, either = Routes("entrant"), Routes("entrant or organiser")
ROUTES = entrant, either

_LATEST = 5
_SPARS_LISTED = 50


@entrant.reads("/me")
def home(visit: Visit, record: ContestRecord) -> Response:
    id, holds = visit.entrant, record.holds()
    hand_ins, scoreboard = record.hand_ins(id), visit.service.published.scoreboard.read()
    pin = holds.ruling("pin", id)
    return visit.page(
        "home.html",
        name=record.entrant_with_id(id).name,
        scoreboard=scoreboard,
        placing=scoreboard.entrants.get(id, Placing()),
        current=current_version(hand_ins, pin),
        versions=sorted({own.version for own in hand_ins if own.version}, reverse=True),
        hand_ins=hand_ins[: -_LATEST - 1 : -1],
        count_of_hand_ins=len(hand_ins),
        deadline=holds.deadline_of(id),
        is_closed=record.is_closed,
        is_holding=bool(holds.reason(id, time.time())),
        freeze=holds.ruling("freeze"),
        disqualification=holds.ruling("disqualify", id),
        notes=notes(record.database),
        seasons=record.seasons(),
    )


@either.reads("/rules")
def rules(visit: Visit, record: ContestRecord) -> Response:
    return visit.page("rules.html", languages=KITS, deadline=record.deadline)


@either.reads("/starter-packs/{language}.zip")
def starter_pack(visit: Visit, _: ContestRecord) -> Response:
    if (language := visit.request.path_params["language"]) not in KITS:
        raise HttpError(404, f"There are starter packs for {', '.join(KITS)}.")
    path = visit.service.published.starter_pack(language)
    headers = {"content-disposition": f'attachment; filename="starter-{language}.zip"'}
    return download(visit.request, path, headers)


@entrant.reads("/me/hand-ins")
def hand_ins(visit: Visit, record: ContestRecord) -> Response:
    listed = record.hand_ins(visit.entrant)[::-1]
    return visit.page("hand_ins.html", hand_ins=listed, names=None, older=None)


@entrant.waits("POST", "/me/hand-ins")
async def upload(visit: Visit) -> Response:
    hand_in = await entering.take_upload(
        visit, lambda file: file.read_form(visit.request, visit.check_form_key)
    )
    return see_other(f"/hand-ins/{hand_in.receipt}")


@entrant.changes("/me/go-back")
def go_back(visit: Visit, record: RecordWriter, form: Form) -> Response:
    hand_in = entering.go_back(visit, record, number_in(form.get("version"), "The version"))
    return see_other(f"/hand-ins/{hand_in.receipt}")


@either.reads("/hand-ins/{receipt}")
def hand_in(visit: Visit, record: ContestRecord) -> Response:
    found = entering.hand_in_asked_for(visit, record)
    return visit.page(
        "hand_in.html",
        hand_in=found,
        name=record.entrant_with_id(found.entrant).name,
        current=record.current(found.entrant),
        log=record.log_of(found.receipt),
        is_stopped=bool(visit.service.league.trouble),
    )


@either.reads("/hand-ins/{receipt}/log.txt")
def hand_ins_log(visit: Visit, record: ContestRecord) -> Response:
    return PlainTextResponse(record.log_of(entering.hand_in_asked_for(visit, record).receipt))


@entrant.reads("/me/spars")
def spars(visit: Visit, record: ContestRecord) -> Response:
    names, placings = record.names(), visit.service.published.scoreboard.read().entrants
    rivals = [id for id, it in placings.items() if it.can_play and id != visit.entrant]
    rivals.sort(key=lambda id: placings[id].rank or len(placings))
    return visit.page(
        "spars.html",
        spars=Spars(record.database).of_entrant(visit.entrant, _SPARS_LISTED),
        names=names,
        rivals=[(names[id], placings[id]) for id in rivals],
        current=record.current(visit.entrant),
        is_closed=record.is_closed,
    )


@entrant.waits("POST", "/me/spars")
async def ask_for_spar(visit: Visit) -> Response:
    spar = await entering.ask_for_spar(visit, (await own_form(visit)).get("rival", ""))
    return see_other(f"/me/spars/{spar.id}")


@entrant.reads("/me/spars/{spar}")
def spar(visit: Visit, record: ContestRecord) -> Response:
    found = entering.spar_asked_for(visit, record)
    return visit.page("spar.html", spar=found, rival=record.entrant_with_id(found.rival).name)


@entrant.reads("/me/team")
def team(visit: Visit, record: ContestRecord) -> Response:
    return _team_page(visit, record, "")


@entrant.changes("/me/team")
def invite(visit: Visit, record: RecordWriter, _: Form) -> Response:
    visit.service.rates.links.spend(visit.entrant)
    code = Tokens(record.database).invite_to(visit.entrant)
    return _team_page(visit, record, visit.service.link(code))


def _team_page(visit: Visit, record: ContestRecord, link: str) -> Response:
    members = [it for it in Tokens(record.database).members(visit.entrant) if not it.revoked]
    name = record.entrant_with_id(visit.entrant).name
    return visit.page("team.html", name=name, members=members, link=link)
