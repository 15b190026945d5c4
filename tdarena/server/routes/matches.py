"""An entrant's matches, of the ladder and of its spars: their list, replays, input and logs."""

from collections.abc import Mapping
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from tdarena.core.records import Fault, Outcome
from tdarena.server import replayer
from tdarena.server.routing import Routes, number_in
from tdarena.server.visits import Visit
from tdarena.store.contest import ContestRecord
from tdarena.store.register import version_name

entrant = Routes("entrant")
ROUTES = (entrant,)

_ON_A_PAGE = 25
_LADDER, _SPAR = "/me/matches/{match}/{seat}", "/me/spars/{spar}/{match}/{seat}"


class _MatchRow(NamedTuple):
    number: int
    seat: int
    version: int
    result: str
    score: str
    rivals: str
    fault: Fault | None


@entrant.reads("/me/matches")
def matches(visit: Visit, record: ContestRecord) -> Response:
    query, name = visit.request.query_params, record.entrant_with_id(visit.entrant).name
    numbers = {own.version for own in record.hand_ins(visit.entrant) if own.version}
    version = number_in(query["version"], "The version") if "version" in query else None
    bots = {version_name(name, number): number for number in numbers if version in (None, number)}
    before = number_in(query.get("before", "9" * 15), "The match")
    only_faults, index = "faults" in query, visit.service.matches
    seats = index.seats_of(record, bots, _ON_A_PAGE, before, only_faults=only_faults)
    last = seats[-1].outcome.plan.number if seats else 0
    has_older = bool(index.seats_of(record, bots, 1, last, only_faults=only_faults))
    return visit.page(
        "matches.html",
        seats=[_row(*own, bots) for own in seats],
        only_version=version,
        only_faults=only_faults,
        older=has_older and f"?{visit.request.url.include_query_params(before=last).query}",
        is_behind=index.is_behind,
    )


def _row(outcome: Outcome, seat: int, versions: Mapping[str, int]) -> _MatchRow:
    plan, place = outcome.plan, outcome.places[seat]
    if max(outcome.places) == 1:
        result = "drawn"
    else:
        result = "won" if place == 1 else "lost" if len(set(plan.bots)) == 2 else f"place {place}"
    return _MatchRow(
        number=plan.number,
        seat=seat,
        version=versions[plan.bots[seat]],
        result=result,
        score=f"{outcome.scores[seat]:g}",
        rivals=", ".join(dict.fromkeys(bot for bot in plan.bots if bot != plan.bots[seat])),
        fault=next((fault for fault in outcome.faults if fault.seat == seat), None),
    )


async def _made(visit: Visit, wanted: replayer.Wanted) -> bytes:
    rates = visit.service.rates
    rates.replays.spend(visit.entrant)
    with rates.replays_waiting.held():
        return await run_in_threadpool(visit.service.replayer.make, wanted)


def _seat_asked_for(visit: Visit) -> replayer.SeatOfMatch:
    params = visit.request.path_params
    number, seat = number_in(params["match"], "The match"), number_in(params["seat"], "The seat")
    return replayer.SeatOfMatch(visit.entrant, params.get("spar"), number, seat)


async def _replay(visit: Visit) -> Response:
    wanted = replayer.ReplayWanted(_seat_asked_for(visit), visit.path)
    return HTMLResponse(await _made(visit, wanted))


async def _input(visit: Visit) -> Response:
    return PlainTextResponse(await _made(visit, replayer.InputWanted(_seat_asked_for(visit))))


for _path in (_LADDER, _SPAR):
    entrant.waits("GET", _path)(_replay)
    entrant.waits("GET", f"{_path}/input.txt")(_input)


@entrant.waits("GET", "/me/viewers/{season}.js")
async def viewer(visit: Visit) -> Response:
    """The site has only the latest season's, and only once it has a replay."""
    season = number_in(visit.request.path_params["season"], "The season")
    script = await _made(visit, replayer.ViewerWanted(season))
    return Response(script, 200, {"cache-control": "private, max-age=600"}, "text/javascript")


@entrant.waits("GET", "/me/versions/{version}/log.txt")
async def versions_log(visit: Visit) -> Response:
    version = number_in(visit.request.path_params["version"], "The version")
    return PlainTextResponse(await _made(visit, replayer.VersionsLogWanted(visit.entrant, version)))


@entrant.waits("GET", "/me/spars/{spar}/log.txt")
async def spars_log(visit: Visit) -> Response:
    wanted = replayer.SparsLogWanted(visit.entrant, visit.request.path_params["spar"])
    return PlainTextResponse(await _made(visit, wanted))
