"""Declaring a route. Each says who may use it, and none is reached before that is checked."""

import errno
import traceback
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from tdarena.server.bodies import form_in
from tdarena.server.errors import HttpError
from tdarena.server.visits import Access, Visit
from tdarena.store.contest import ContestRecord
from tdarena.store.contest_writer import NameTaken, RecordWriter, reading_record
from tdarena.store.database import Damaged
from tdarena.support.errors import ArenaError, InputError

T = TypeVar("T")
Form = dict[str, str]
Handler = Callable[[Visit], Awaitable[Response]]
Reader = Callable[[Visit, ContestRecord], Response]
Changer = Callable[[Visit, RecordWriter, Form], Response]


class Endpoint(NamedTuple):
    method: str
    path: str
    access: Access
    handle: Handler

    async def answer(self, visit: Visit) -> Response:
        try:
            return await self.handle(visit)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            return visit.refusal(_as_refusal(error, visit))


class Routes:
    def __init__(self, access: Access, *, reads_much: bool = False) -> None:
        """Unless they read much, its pages are made in the event loop, which is quickest."""
        self._access = access
        self._reads_much = reads_much
        self.endpoints: list[Endpoint] = []

    def reads(self, path: str) -> Callable[[Reader], None]:
        """A GET that is answered from one snapshot of the record."""

        def add(reader: Reader) -> None:
            def read(visit: Visit) -> Response:
                service = visit.service
                reading = reading_record(service.folder) if self._reads_much else service.reading()
                with reading as record:
                    visit.admit(record, self._access)
                    return reader(visit, record)

            async def handle(visit: Visit) -> Response:
                return await run_in_threadpool(read, visit) if self._reads_much else read(visit)

            self.endpoints.append(Endpoint("GET", path, self._access, handle))

        return add

    def waits(self, method: str, path: str) -> Callable[[Handler], None]:
        """One that reads its own body, or has slow work for a thread."""

        def add(handler: Handler) -> None:
            async def handle(visit: Visit) -> Response:
                with visit.service.reading() as record:
                    visit.admit(record, self._access)
                return await handler(visit)

            self.endpoints.append(Endpoint(method, path, self._access, handle))

        return add

    def changes(self, path: str) -> Callable[[Changer], None]:
        """A form that is carried out in one transaction."""

        def add(changer: Changer) -> None:
            @self.waits("POST", path)
            async def handle(visit: Visit) -> Response:
                form = await own_form(visit)
                return await in_transaction(visit, lambda record: changer(visit, record, form))

        return add


async def own_form(visit: Visit) -> Form:
    """The fields of a form that one of our pages has sent, for one who is signed in."""
    form = await form_in(visit.request)
    visit.check_form_key(form.get("key", ""))
    return form


async def in_transaction(visit: Visit, work: Callable[[RecordWriter], T]) -> T:
    """It is on the disk when this returns."""

    def carry_out() -> T:
        with visit.service.writing() as record:
            if visit.member:  # it may have been revoked while its body came
                visit.admit(record, "entrant")
            return work(record)

    return await run_in_threadpool(carry_out)


def number_in(text: str | None, what: str) -> int:
    if not (text and text.isascii() and text.strip().isdigit() and len(text) <= 15):
        raise HttpError(400, f"{what} must be a whole number.")
    return int(text)


def _as_refusal(error: Exception, visit: Visit) -> HttpError:
    """Our other errors may name paths and private ids, so only the organiser reads them."""
    match error:
        case HttpError():
            return error
        case NameTaken():
            return HttpError(409, str(error))
        case InputError() if visit.is_organiser and not isinstance(error, Damaged):
            return HttpError(400, str(error))
        case ArenaError() | OSError():
            visit.service.watcher.warn_once(f"A request could not be carried out: {error}")
            is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            why = "The server's disk is full" if is_full else "The server cannot do that now"
            told = f" {error}" if visit.is_organiser else " Try again later, or tell the organiser."
            outcome = ", so nothing was stored" if visit.request.method == "POST" else ""
            return HttpError(503, f"{why}{outcome}.{told}")
    told = "".join(traceback.format_exception(error))
    visit.service.watcher.warn_once(f"A request met a bug in tdarena.\n{told}")
    return HttpError(500, "The server has a bug. Its organiser has been shown it.")
