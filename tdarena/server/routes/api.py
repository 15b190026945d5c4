"""The requests that programs make, and `tdarena join`, `submit` and `spar` among them."""

from typing import Any

from msgspec import Struct
from starlette.responses import JSONResponse, Response

from tdarena.server import entering, joining
from tdarena.server.bodies import json_in
from tdarena.server.routing import Routes, in_transaction
from tdarena.server.spars import SparResult
from tdarena.server.visits import Visit
from tdarena.store.contest import ContestRecord, HandIn
from tdarena.support.times import in_iso

anyone, entrant, either = Routes("anyone"), Routes("entrant"), Routes("entrant or organiser")
ROUTES = anyone, entrant, either


class _JoinBody(Struct):
    invitation: str
    name: str = ""


class _SparBody(Struct):
    rival: str


@anyone.reads("/api/standings")
def standings(visit: Visit, _: ContestRecord) -> Response:
    return Response(bytes(visit.service.published.standings.read()), media_type="application/json")


@anyone.waits("POST", "/api/join")
async def join(visit: Visit) -> Response:
    body = await json_in(visit.request, _JoinBody)
    with visit.service.reading() as record:  # a stranger must not take the write lock
        joining.invitation_by(visit, record, body.invitation)
    joined = await in_transaction(
        visit, lambda record: joining.join(visit, record, body.invitation, body.name)
    )
    return JSONResponse(joined._asdict(), 201)


@entrant.reads("/api/me")
def me(visit: Visit, record: ContestRecord) -> Response:
    deadline = record.deadline_of(visit.entrant)
    return JSONResponse(
        {
            "id": visit.entrant,
            "name": record.entrant_with_id(visit.entrant).name,
            "current": record.current(visit.entrant),
            "hand_ins": list(map(_as_data, record.hand_ins(visit.entrant))),
            "contest": visit.service.published.briefing.read().contest,
            "deadline": deadline and in_iso(deadline),
            "upload_mb": visit.service.keys.upload_mb,
            "uploads_left": entering.hand_ins_left(visit, record),
        }
    )


@entrant.waits("POST", "/api/hand-ins")
async def upload(visit: Visit) -> Response:
    name = visit.request.query_params.get("filename", "")
    hand_in = await entering.take_upload(visit, lambda file: file.read_body(visit.request, name))
    return JSONResponse(_as_data(hand_in), 202)


@either.reads("/api/hand-ins/{receipt}")
def hand_in(visit: Visit, record: ContestRecord) -> Response:
    found = entering.hand_in_asked_for(visit, record)
    return JSONResponse(_as_data(found) | {"log": record.log_of(found.receipt)})


def _as_data(hand_in: HandIn) -> dict[str, Any]:
    return {
        "receipt": hand_in.receipt,
        "sha256": hand_in.sha256,
        "time": in_iso(hand_in.time),
        "state": hand_in.state,
        "version": hand_in.version,
        "reason": hand_in.reason,
    }


@entrant.waits("POST", "/api/spars")
async def ask_for_spar(visit: Visit) -> Response:
    rival = (await json_in(visit.request, _SparBody)).rival
    spar = await entering.ask_for_spar(visit, rival)
    return JSONResponse({"spar": spar.id}, 202)


@entrant.reads("/api/spars/{spar}")
def spar(visit: Visit, record: ContestRecord) -> Response:
    found = entering.spar_asked_for(visit, record)
    result, page = found.result or SparResult(), f"{visit.service.address.url}/me/spars/{found.id}"
    return JSONResponse(
        {
            "spar": found.id,
            "state": "done" if found.result else "waiting",
            "version": found.version,
            "rival": record.entrant_with_id(found.rival).name,
            "rivals_version": found.rivals_version,
            "wins": result.count("win"),
            "draws": result.count("draw"),
            "losses": result.count("loss"),
            "replays": [f"{page}/{match.number}/{match.seat}" for match in result.matches],
            "results": [match.told for match in result.matches],
            "reason": result.reason,
        }
    )
