"""An entrant's matches, of the ladder and of its spars: their list, replays, input and logs."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from tdarena.core.records import Fault, Outcome
from tdarena.games.registry import source_of
from tdarena.replays.stored_game import game_as_played, replaying
from tdarena.report import match_text
from tdarena.report.site.match_page import seat_files, seat_page
from tdarena.report.site.privacy import Censor
from tdarena.server.errors import HttpError
from tdarena.server.replays import OwnMatch, asker_in, ladder_match, spar_match, spar_run
from tdarena.server.routing import Routes, number_in
from tdarena.server.visits import Visit, templates
from tdarena.store import logs
from tdarena.store.contest import ContestRecord
from tdarena.store.contest_writer import reading_record
from tdarena.store.register import version_name
from tdarena.store.run import Run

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


async def _rationed(visit: Visit, work: Callable[[], Response]) -> Response:
    """Work that may be long. One such is done at a time, so the other pages stay quick."""
    rates = visit.service.rates
    rates.replays.spend(visit.entrant)
    with rates.replays_waiting.held():
        async with visit.service.replaying:
            return await run_in_threadpool(work)


def _asked_for(visit: Visit) -> contextlib.AbstractContextManager[OwnMatch]:
    params, folder = visit.request.path_params, visit.service.folder
    number, seat = number_in(params["match"], "The match"), number_in(params["seat"], "The seat")
    if "spar" in params:
        return spar_match(folder, visit.entrant, params["spar"], number, seat)
    return ladder_match(folder, visit.entrant, number, seat)


@contextlib.contextmanager
def _playing_game(run: Run) -> Iterator[None]:
    """A game may be a program, and each spar has its own copy of that."""
    try:
        yield
    finally:
        source_of(game_as_played(run)).stop()


async def _replay(visit: Visit) -> Response:
    def render() -> Response:
        with _asked_for(visit) as (run, season, record, seat), _playing_game(run):
            censor = Censor(run, shows_seed=False)
            values = visit.page_values | {"viewer_link": f"/me/viewers/{season}.js"}
            _, html = seat_page(templates(), "", run, record, seat, censor, "replay.html", **values)
        return HTMLResponse(html)

    return await _rationed(visit, render)


async def _input(visit: Visit) -> Response:
    def render() -> Response:
        with (
            _asked_for(visit) as (run, _, record, seat),
            _playing_game(run),
            replaying(run, record) as replay,
        ):
            return PlainTextResponse(b"".join(match_text.wire(run, replay, seat)))

    return await _rationed(visit, render)


for _path in (_LADDER, _SPAR):
    entrant.waits("GET", _path)(_replay)
    entrant.waits("GET", f"{_path}/input.txt")(_input)


@entrant.waits("GET", "/me/viewers/{season}.js")
async def viewer(visit: Visit) -> Response:
    """The site has only the latest season's, and only once it has a replay."""
    season = number_in(visit.request.path_params["season"], "The season")

    def read() -> Response:
        with reading_record(visit.service.folder) as record:
            is_known = 1 <= season <= 1 + len(record.seasons())
        if is_known:
            with Run(visit.service.folder, season) as run, _playing_game(run):
                if script := dict(seat_files(run)).get("static/viewer.js"):
                    headers = {"cache-control": "private, max-age=600"}
                    return Response(script, media_type="text/javascript", headers=headers)
        raise HttpError(404, "That season's game has no viewer.")

    return await _rationed(visit, read)


@entrant.waits("GET", "/me/versions/{version}/log.txt")
async def versions_log(visit: Visit) -> Response:
    version = number_in(visit.request.path_params["version"], "The version")

    def read() -> Response:
        with Run(visit.service.folder) as run:
            name = run.contest.entrant_with_id(visit.entrant).name
            for entry in run.entries:
                if (entry.owner, entry.version) == (name, version):
                    return _log(run, entry.name, run)
        raise HttpError(404, f"You have no version {version}.")

    return await _rationed(visit, read)


@entrant.waits("GET", "/me/spars/{spar}/log.txt")
async def spars_log(visit: Visit) -> Response:
    def read() -> Response:
        folder, id = visit.service.folder, visit.request.path_params["spar"]
        with spar_run(folder, visit.entrant, id) as (run, _), Run(folder) as league:
            return _log(run, asker_in(run), league)

    return await _rationed(visit, read)


def _log(run: Run, bot: str, league: Run) -> Response:
    """What a bot wrote as it played."""
    path = logs.bot_folder(run.folder, bot) / logs.LOG
    parts = (part.read_bytes() for part in (path.with_suffix(".old"), path) if part.is_file())
    text = Censor(league, shows_seed=False)(b"".join(parts).decode(errors="replace"))
    return PlainTextResponse(text or "It has written nothing to standard error.\n")
