"""The organiser's pages, and each thing that can be done from them."""

import csv
import io
from collections import Counter
from typing import NamedTuple, get_args
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from tdarena.report.amendments import describe
from tdarena.runner.watcher import Watcher
from tdarena.server import joining, notes
from tdarena.server.children import BeginSeason, Task, UpholdAppeal
from tdarena.server.errors import HttpError
from tdarena.server.published import Placing
from tdarena.server.routing import Form, Routes, number_in, own_form
from tdarena.server.server_file import new_invitation, new_token
from tdarena.server.spars import Spars
from tdarena.server.tokens import Member, Tokens
from tdarena.server.visits import Visit, see_other
from tdarena.store.contest import ContestRecord, RulingKind
from tdarena.store.contest_writer import RecordWriter, public_reason
from tdarena.store.run import Run
from tdarena.support.spreadsheet import spreadsheet_safe
from tdarena.support.times import read_time

organiser = Routes("organiser", reads_much=True)
ROUTES = (organiser,)

_HAND_INS_ON_A_PAGE = 100


@organiser.reads("/organiser")
def overview(visit: Visit, record: ContestRecord) -> Response:
    with Run(visit.service.folder) as run:
        amendments = list(map(describe, run.amendments()))
    return visit.page(
        "organiser.html",
        record=record,
        names=record.names(),
        scoreboard=visit.service.published.scoreboard.read(),
        teams=Tokens(record.database).count_of_teams(),
        amendments=amendments,
        waiting=record.waiting(),
        spars=Spars(record.database).waiting(),
        notes=notes.notes(record.database),
    )


class _EntrantRow(NamedTuple):
    name: str
    id: str
    page: str
    remark: str
    rank: int | str
    members: int
    hand_ins: int
    #: The state of its last hand-in.
    last: str


@organiser.reads("/organiser/entrants")
def entrants(visit: Visit, record: ContestRecord) -> Response:
    members = Counter(it.entrant for it in Tokens(record.database).members() if not it.revoked)
    placings, out = visit.service.published.scoreboard.read().entrants, record.disqualified()
    hand_ins, rows = record.hand_ins_by_entrant(), []
    for entrant in sorted(record.entrants(), key=lambda entrant: entrant.name.casefold()):
        placing, own = placings.get(entrant.id, Placing()), hand_ins[entrant.id]
        remarks = {
            "disqualified": entrant.name in out,
            "withdrawn": entrant.has_withdrawn,
            "house": placing.is_house,
        }
        row = _EntrantRow(
            name=entrant.name,
            id=entrant.roster_id or entrant.id,
            page=_page_of(entrant.id),
            remark=next(filter(remarks.get, remarks), ""),
            rank=placing.rank or "",
            members=members[entrant.id],
            hand_ins=len(own),
            last=own[-1].state if own else "",
        )
        rows.append(row)
    return visit.page("entrants.html", rows=rows)


@organiser.reads("/organiser/entrant")
def entrant(visit: Visit, record: ContestRecord) -> Response:
    return _entrants_page(visit, record, visit.request.query_params.get("id", ""))


def _entrants_page(visit: Visit, record: ContestRecord, id: str, new_link: str = "") -> Response:
    entrant, members = record.entrant_with_id(id), Tokens(record.database).members(id)
    hand_ins, rows = record.hand_ins(id), joining.roster_invitations(visit.service, record)
    code = next((code for code, row in rows.items() if row.id == id and not members), None)
    return visit.page(
        "entrant.html",
        entrant=entrant,
        placing=visit.service.published.scoreboard.read().entrants.get(id, Placing()),
        members=members,
        roster_link=code and visit.service.link(code),
        new_link=new_link,
        hand_ins=hand_ins[::-1],
        versions=sorted({own.version for own in hand_ins if own.version}, reverse=True),
        current=record.current(id),
        holds=record.holds(),
        is_closed=record.is_closed,
    )


def _page_of(id: str) -> str:
    return f"/organiser/entrant?{urlencode({'id': id})}"


@organiser.reads("/organiser/hand-ins")
def hand_ins(visit: Visit, record: ContestRecord) -> Response:
    skipped = number_in(visit.request.query_params.get("skip", "0"), "The count")
    listed, end = record.hand_ins()[::-1], skipped + _HAND_INS_ON_A_PAGE
    older = end < len(listed) and f"?skip={end}"
    return visit.page(
        "hand_ins.html", hand_ins=listed[skipped:end], names=record.names(), older=older
    )


@organiser.reads("/organiser/links.csv")
def roster_links(visit: Visit, record: ContestRecord) -> Response:
    """For a mail merge."""
    joined = {member.entrant for member in Tokens(record.database).members()}
    rows = [
        (spreadsheet_safe(row.roster_id), spreadsheet_safe(row.name), visit.service.link(code))
        for code, row in joining.roster_invitations(visit.service, record).items()
        if row.id not in joined and not row.has_withdrawn
    ]
    csv.writer(sheet := io.StringIO()).writerows([("id", "name", "link"), *rows])
    headers = {"content-disposition": 'attachment; filename="links.csv"'}
    return Response(sheet.getvalue(), media_type="text/csv", headers=headers)


@organiser.changes("/organiser/rulings")
def rule(visit: Visit, record: RecordWriter, form: Form) -> Response:
    kinds: dict[str, RulingKind] = {kind: kind for kind in get_args(RulingKind)}
    if not (kind := kinds.get(form.get("kind", ""))):
        raise HttpError(400, f"A ruling is one of: {', '.join(kinds)}.")
    id, reason = form.get("id", ""), form.get("reason", "")
    # A ruling takes an id or a name, and this id may be the name of another.
    names = record.names()
    subject = None if kind == "freeze" else names.get(id, id) if id in names.values() else id
    if "undo" in form:
        record.undo(kind, subject, reason)
    elif kind == "extend":
        record.rule(kind, subject, reason, until=read_time(f"{form.get('until')}Z", "The time"))
    elif kind == "pin":
        record.rule(kind, subject, reason, version=number_in(form.get("version"), "The version"))
    else:
        record.rule(kind, subject, reason)
    return see_other(_page_of(id) if subject else "/organiser#rulings")


@organiser.changes("/organiser/tokens")
def issue_token(visit: Visit, record: RecordWriter, form: Form) -> Response:
    """For a new member, or in place of the one that `replaces` names."""
    tokens = Tokens(record.database)
    if "replaces" in form:
        old = _revoke(tokens, form.get("replaces"))
        id, name = old.entrant, old.name
    else:
        id, name = record.entrant_with_id(form.get("id", "")).id, form.get("name", "")
    token = tokens.issue(id, joining.member_name(name))
    return _entrants_page(visit, record, id, visit.service.sign_in_link(token))


@organiser.changes("/organiser/revoke")
def revoke_token(visit: Visit, record: RecordWriter, form: Form) -> Response:
    return see_other(_page_of(_revoke(Tokens(record.database), form.get("token")).entrant))


def _revoke(tokens: Tokens, number: str | None) -> Member:
    if not (member := tokens.revoke(number_in(number, "The token's number"))):
        raise HttpError(409, "That token has been revoked or replaced already.")
    return member


@organiser.changes("/organiser/notes")
def note(visit: Visit, record: RecordWriter, form: Form) -> Response:
    if "remove" in form:
        notes.remove_note(record.database, number_in(form["remove"], "The note's number"))
    else:
        notes.post_note(record.database, form.get("text", ""))
    return see_other("/organiser#notes")


@organiser.changes("/organiser/close")
def close(visit: Visit, record: RecordWriter, form: Form) -> Response:
    if "sure" not in form:
        raise HttpError(400, "Closing cannot be undone, so tick the box to say that you mean it.")
    record.ask_to_close(number_in(form.get("matches", "0"), "The number of matches"))
    return see_other("/organiser")


@organiser.waits("POST", "/organiser/appeals")
async def appeal(visit: Visit) -> Response:
    form = await own_form(visit)
    if (outcome := form.get("outcome")) not in ("replay", "void"):
        raise HttpError(400, "Choose whether the match is played again or its deal is voided.")
    match = number_in(form.get("match"), "The match")
    reason = public_reason(form.get("reason", ""), is_needed=True, flag="a reason")
    await _have_done(visit, UpholdAppeal(match, outcome == "void", reason))
    return see_other("/organiser#appeals")


@organiser.waits("POST", "/organiser/seasons")
async def season(visit: Visit) -> Response:
    note = public_reason((await own_form(visit)).get("note", ""), is_needed=True, flag="a note")
    await _have_done(visit, BeginSeason(str(visit.service.file), note))
    return see_other("/organiser#seasons")


async def _have_done(visit: Visit, task: Task) -> None:
    with visit.service.rates.tasks.held():
        await run_in_threadpool(visit.service.children.run, task, Watcher())


@organiser.waits("POST", "/organiser/secrets")
async def replace_secret(visit: Visit) -> Response:
    which, file = (await own_form(visit)).get("replace"), visit.service.server_file
    if which == "invitation":
        file.save(invitation=new_invitation(), roster_key=new_invitation())
        return see_other("/organiser#access")
    if which == "organiser":
        file.save(organiser=new_token())
        return visit.keep_signed_in(see_other("/organiser#access"), file.secrets.organiser)
    raise HttpError(400, 'Say what to replace: "invitation" or "organiser".')
