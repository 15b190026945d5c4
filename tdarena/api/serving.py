"""`serve`."""

import importlib.util
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from tdarena.api.call import Call
from tdarena.api.fields import Conclusion
from tdarena.api.keywords import takes
from tdarena.config.file import read_tournament
from tdarena.config.options import Option, Spec
from tdarena.runner.options import MachineOptions
from tdarena.server.address import AddressOptions, check_is_safe
from tdarena.store.contest_writer import reading_record
from tdarena.support.errors import InputError

if TYPE_CHECKING:
    from tdarena.server.service import Service


class Serving(Conclusion):
    url: str
    #: The invitation. With a roster there is none, since each row has its own.
    link: str | None
    #: The run's folder, and the file that has the organiser's token.
    run: str
    token_file: str


@dataclass
class ServeRequest(AddressOptions, MachineOptions):
    file: Spec
    _: KW_ONLY
    out: Annotated[Spec | None, Option("The run's folder; resumed if it exists.", "RUN")] = None
    #: Called once it listens.
    on_ready: Callable[[Serving], None] | None = None


@takes(ServeRequest)
def serve(request: ServeRequest) -> NoReturn:
    """Run a league with its site and its entrants' pages, until an exception stops it."""
    check_is_safe(request)
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn", "python_multipart"))):
        raise InputError(
            'A server needs an extra. Install tdarena with it: pip install ".[server]".'
        )
    from tdarena.server import serving

    file = Path(request.file)
    tournament = read_tournament(file, fetches=False, served=True)
    serving.check_can_serve(file, tournament)

    def announce(service: "Service") -> None:
        if request.on_ready:
            request.on_ready(_as_conclusion(service))

    with Call(request, request.out) as call:
        folder = call.folder_named(tournament.settings.name)
        serving.serve(file, tournament, folder, request, call.machines, call.watcher, announce)


def _as_conclusion(service: "Service") -> Serving:
    url, file = service.address.url, service.server_file
    with reading_record(service.folder) as record:
        link = None if record.has_roster else service.link(file.secrets.invitation)
    invite = f"Entrants join at {link}" if link else "Your page has each roster row's own link."
    text = (
        f"Serving {url}\n{invite}\nYour page is {url}/organiser, and your token is in {file.path}."
    )
    fields = {"url": url, "link": link, "run": str(service.folder), "token_file": str(file.path)}
    return Serving.told(fields, text)
