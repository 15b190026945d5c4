"""What an entrant asks of the contest, by a page or by the API: a hand-in, or a spar."""

import time
from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool

from tdarena.server import bounds
from tdarena.server.bodies import Upload, new_upload
from tdarena.server.errors import HttpError
from tdarena.server.rates import check_rate
from tdarena.server.routing import in_transaction
from tdarena.server.spars import Spar, Spars
from tdarena.server.visits import Visit
from tdarena.store.contest import ContestRecord, HandIn
from tdarena.store.contest_writer import RecordWriter
from tdarena.support.errors import suggest
from tdarena.support.text import counted, one_line, plain

_HOUR = 3600


def _times_today(visit: Visit, record: ContestRecord) -> list[float]:
    since, own = time.time() - 24 * _HOUR, record.hand_ins(visit.entrant)
    return [hand_in.time for hand_in in own if hand_in.way != "found" and hand_in.time > since]


def hand_ins_left(visit: Visit, record: ContestRecord) -> int:
    return max(0, visit.service.keys.uploads_per_day - len(_times_today(visit, record)))


def check_may_hand_in(visit: Visit, record: ContestRecord) -> None:
    most, times = visit.service.keys.uploads_per_day, _times_today(visit, record)
    check_rate(times, most, 24 * _HOUR, f"{counted(most, 'hand-in')} in 24 hours")


async def take_upload(visit: Visit, read: Callable[[Upload], Awaitable[None]]) -> HandIn:
    """It has a receipt only once both its file and its row are on the disk."""
    service = visit.service
    with service.reading() as record:
        check_may_hand_in(visit, record)
    with (
        service.rates.uploads.held(visit.entrant),
        new_upload(service.incoming, service.keys.upload_mb) as upload,
    ):
        await read(upload)
        await run_in_threadpool(upload.sync)

        def hand_in(record: RecordWriter) -> HandIn:
            check_may_hand_in(visit, record)
            entrant = visit.entrant
            return record.add_upload(entrant, upload.path, upload.name, upload.sha256, upload.time)

        return await in_transaction(visit, hand_in)


def go_back(visit: Visit, record: RecordWriter, version: int) -> HandIn:
    check_may_hand_in(visit, record)
    if not any(own.version == version for own in record.hand_ins(visit.entrant)):
        raise HttpError(404, f"You have no version {version} that can play.")
    return record.go_back(visit.entrant, version)


def hand_in_asked_for(visit: Visit, record: ContestRecord) -> HandIn:
    """Another entrant's is as unknown as one that was never given."""
    hand_in = record.hand_in(visit.request.path_params["receipt"])
    if not hand_in or not (visit.is_organiser or hand_in.entrant == visit.entrant):
        raise HttpError(404, "You have no hand-in with that receipt.")
    return hand_in


async def ask_for_spar(visit: Visit, rivals_name: str) -> Spar:
    spar = await in_transaction(visit, lambda record: _add_spar(visit, record, rivals_name))
    visit.service.sparring.woken.set()
    return spar


def _add_spar(visit: Visit, record: RecordWriter, rivals_name: str) -> Spar:
    spars, most = Spars(record.database), visit.service.keys.spars_per_hour
    if not most:
        raise HttpError(403, "This contest has no sparring.")
    if record.holds().ruling("disqualify", visit.entrant):
        raise HttpError(403, "A disqualified entrant cannot spar.")
    if record.is_closed:
        raise HttpError(409, "The contest is closed.")
    rival, rivals_version = _rival(visit, record, rivals_name)
    if not (version := record.current(visit.entrant)):
        raise HttpError(409, "You have no version that plays yet. Hand one in first.")
    times = [spar.time for spar in spars.of_entrant(visit.entrant, most)]
    check_rate(times, most, _HOUR, f"{counted(most, 'spar')} an hour")
    if len(spars.waiting()) >= bounds.SPARS_WAITING:
        text = f"{bounds.SPARS_WAITING} spars are waiting already. Try again later."
        raise HttpError(429, text, retry_seconds=60)
    return spars.add(visit.entrant, version, rival, rivals_version)


def _rival(visit: Visit, record: ContestRecord, name: str) -> tuple[str, int]:
    """By its public name alone, since an id may be a student's number."""
    out = record.disqualified()
    present = {it.name: it.id for it in record.entrants() if not it.has_withdrawn}
    rivals = {name: id for name, id in present.items() if name not in out and id != visit.entrant}
    ids = {plain(name): id for name, id in rivals.items()}
    if plain(name) == plain(record.entrant_with_id(visit.entrant).name):
        raise HttpError(400, "That is your own name. Choose a rival.")
    if not (rival := ids.get(plain(name))):
        name = one_line(name, bounds.NAME_LENGTH)
        raise HttpError(404, f'There is no rival "{name}". {suggest(name, rivals)}')
    if not (version := record.current(rival)):
        raise HttpError(409, f"{name} has no version that plays yet.")
    return rival, version


def spar_asked_for(visit: Visit, record: ContestRecord) -> Spar:
    spar = Spars(record.database).with_id(visit.request.path_params["spar"])
    if not spar or spar.entrant != visit.entrant:
        raise HttpError(404, "You have asked for no such spar.")
    return spar
