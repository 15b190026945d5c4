"""Running a server, from its checks until it is stopped."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from tdarena.config.tournament import Tournament
from tdarena.games.registry import source_of
from tdarena.process.sandbox.unavailable import SandboxUnavailable
from tdarena.runner.active_run import Machines
from tdarena.runner.watcher import Watcher
from tdarena.server.address import AddressOptions, listen
from tdarena.server.app import application
from tdarena.server.children import Children, PlayLeague, Publish
from tdarena.server.connections import answering
from tdarena.server.keepers import SparKeeper, TaskKeeper, wait_for_last_runner
from tdarena.server.match_index import MatchIndex
from tdarena.server.published import Published
from tdarena.server.replayer import Replayer
from tdarena.server.server_file import ServerFile
from tdarena.server.service import Service
from tdarena.store import database
from tdarena.support.errors import InputError, MachineError
from tdarena.support.files import try_lock
from tdarena.versions import copies

_LOCK = "server.lock"
_THREAD_SECONDS = 2


def check_can_serve(file: Path, tournament: Tournament) -> None:
    settings = tournament.settings
    if not settings.is_league:
        raise InputError(f'Only a league can be served. Set format = "league" in {file}.')
    try:
        tournament.sandbox.open(())
    except SandboxUnavailable as error:
        raise MachineError(
            f"The sandbox is unavailable: {error.reason}A server does not start without it."
        ) from None
    finally:
        source_of(settings.game).stop()


def serve(
    file: Path,
    tournament: Tournament,
    folder: Path,
    options: AddressOptions,
    machines: Machines,
    watcher: Watcher,
    on_ready: Callable[[Service], None],
) -> NoReturn:
    """It ends only by an exception, such as the `KeyboardInterrupt` of a signal."""
    with contextlib.ExitStack() as stack:
        listener, address = listen(options)
        stack.enter_context(listener)
        stack.enter_context(_sole_server(folder))
        children = Children(str(folder))
        service = Service(
            file=file,
            folder=folder,
            keys=tournament.server,
            address=address,
            server_file=ServerFile(folder),
            published=Published(folder),
            children=children,
            league=TaskKeeper(children, PlayLeague(str(file), machines), "The league", watcher),
            publishing=TaskKeeper(children, Publish(), "The writing of the site", watcher),
            sparring=SparKeeper(children, folder, watcher.warn),
            matches=MatchIndex(folder),
            replayer=Replayer(folder),
            watcher=watcher,
        )
        copies.remove(service.incoming)  # what a killed server was being sent
        service.incoming.mkdir()
        last_to_close = stack.enter_context(contextlib.ExitStack())
        threads = stack.enter_context(contextlib.ExitStack())
        for stop in (service.sparring.woken.set, children.stop, service.replayer.stop):
            stack.callback(stop)

        def in_background(work: Callable[[], None]) -> None:
            (thread := threading.Thread(target=work, daemon=True)).start()
            threads.callback(thread.join, _THREAD_SECONDS)

        def keep_league() -> None:
            wait_for_last_runner(folder, children.stopping)
            service.league.keep()

        in_background(keep_league)
        # A league that was served before may take a while to open, and a deadline will not wait.
        has_pages = service.published.is_whole and (folder / database.FILE).exists()
        if not has_pages:
            service.league.wait_until_ready()
        last_to_close.enter_context(_kept_open(folder))
        in_background(service.publishing.keep)
        if not has_pages:
            service.publishing.wait_until_ready()
        stack.enter_context(answering(application(service), listener, options))
        in_background(lambda: service.matches.keep(children.stopping))
        service.league.wait_until_ready()
        in_background(service.sparring.keep)
        service.server_file.save(url=address.url)
        on_ready(service)
        while True:
            children.stopping.wait(0.2)  # in steps, as in `support.blocking`


@contextlib.contextmanager
def _sole_server(folder: Path) -> Iterator[None]:
    try:
        # It is to hold the entrants' code, and the seed.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = try_lock(folder / _LOCK)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be a run's folder ({error.strerror}). Name another with --out."
        ) from None
    if not lock:
        raise InputError(f"{folder} is being served already. Stop that server, or use --out.")
    with lock:
        yield


@contextlib.contextmanager
def _kept_open(folder: Path) -> Iterator[None]:
    """The last writer to close the store takes it out of WAL mode, in which no reader waits."""
    path = folder / database.FILE
    connection = database.open_to_write(path, checks=False)
    try:
        with database.explained(path):
            connection.execute("SELECT count(*) FROM facts").fetchall()
        yield
    finally:
        database.close_writer(connection, path)
