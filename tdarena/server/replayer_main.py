"""The process that makes an entrant's replays, inputs and logs. See `replayer`."""

import contextlib
import os
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec

from tdarena.games.registry import source_of
from tdarena.replays.stored_game import game_as_played, replaying
from tdarena.report import match_text
from tdarena.report.site.match_page import seat_files, seat_page
from tdarena.report.site.pages import Pages
from tdarena.report.site.privacy import Censor
from tdarena.server import replayer
from tdarena.server.errors import HttpError
from tdarena.server.own_matches import asker_in, own_match, spar_run
from tdarena.server.replayer import Made, SeatOfMatch, Wanted
from tdarena.store import logs
from tdarena.store.contest_writer import reading_record
from tdarena.store.run import Run
from tdarena.support.errors import ArenaError


def main(folder: str) -> None:
    pipe, pages = Connection(os.dup(0)), Pages("tdarena.server")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    decode = msgspec.msgpack.Decoder(Wanted).decode
    with contextlib.suppress(EOFError, ConnectionError):
        while wanted := decode(pipe.recv_bytes()):
            try:
                made = Made(_make(Path(folder), pages, wanted))
            except HttpError as error:
                made = Made(not_found=error.text)
            except (ArenaError, OSError) as error:
                made = Made(failure=str(error))
            except Exception:
                made = Made(failure=f"a bug in tdarena or in the game.\n{traceback.format_exc()}")
            pipe.send_bytes(msgspec.msgpack.encode(made))


def _make(folder: Path, pages: Pages, wanted: Wanted) -> bytes:
    match wanted:
        case replayer.ReplayWanted(seat, path):
            return _replay(folder, pages, seat, path)
        case replayer.InputWanted(seat):
            with (
                own_match(folder, seat) as (run, _, record),
                _playing_game(run),
                replaying(run, record) as replay,
            ):
                return b"".join(match_text.wire(run, replay, seat.seat))
        case replayer.ViewerWanted(season):
            return _viewer(folder, season)
        case replayer.VersionsLogWanted(entrant, version):
            return _versions_log(folder, entrant, version)
        case replayer.SparsLogWanted(entrant, spar):
            with spar_run(folder, entrant, spar) as (run, _):
                return _log(run, asker_in(run))


@contextlib.contextmanager
def _playing_game(run: Run) -> Iterator[None]:
    """A game may be a program, and each spar has its own copy of that."""
    try:
        yield
    finally:
        source_of(game_as_played(run)).stop()


def _replay(folder: Path, pages: Pages, seat: SeatOfMatch, path: str) -> bytes:
    with own_match(folder, seat) as (run, season, record), _playing_game(run):
        _, html = seat_page(
            pages,
            path.removeprefix("/"),
            run,
            record,
            seat.seat,
            Censor(run, shows_seed=False),
            "replay.html",
            site=run.settings.name,
            viewer_link=f"/me/viewers/{season}.js",
        )
    return html


def _viewer(folder: Path, season: int) -> bytes:
    with reading_record(folder) as record:
        is_known = 1 <= season <= 1 + len(record.seasons())
    if is_known:
        with Run(folder, season) as run, _playing_game(run):
            if script := dict(seat_files(run)).get("static/viewer.js"):
                return script
    raise HttpError(404, "That season's game has no viewer.")


def _versions_log(folder: Path, entrant: str, version: int) -> bytes:
    with Run(folder) as run:
        name = run.contest.entrant_with_id(entrant).name
        for entry in run.entries:
            if (entry.owner, entry.version) == (name, version):
                return _log(run, entry.name)
    raise HttpError(404, f"You have no version {version}.")


def _log(run: Run, bot: str) -> bytes:
    """What a bot wrote as it played."""
    path = logs.bot_folder(run.folder, bot) / logs.LOG
    parts = (part.read_bytes() for part in (path.with_suffix(".old"), path) if part.is_file())
    text = Censor(run, shows_seed=False)(b"".join(parts).decode(errors="replace"))
    return (text or "It has written nothing to standard error.\n").encode()
