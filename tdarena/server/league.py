"""The league of a server, as its own process plays it."""

import logging
from collections.abc import Callable
from pathlib import Path

from tdarena.config.file import read_tournament
from tdarena.config.tournament import Tournament
from tdarena.contest.league import play_league
from tdarena.contest.terms import LeagueTerms
from tdarena.runner.active_run import Machines
from tdarena.runner.watcher import Watcher
from tdarena.server.published import Published
from tdarena.store import database
from tdarena.store.contest_writer import reading_record
from tdarena.support.blocking import run_blocking


def play_served(
    file: Path, folder: Path, machines: Machines, watcher: Watcher, on_ready: Callable[[], None]
) -> None:
    if machines.cluster:
        logging.disable()  # Dask logs a lost peer with a traceback; we say it in a sentence

    def read(fetches: bool) -> Tournament:
        return read_tournament(file, fetches=fetches, served=True)

    def publish() -> Path:
        """Another process writes the site. That this is called shows that the league has begun."""
        on_ready()
        return Published(folder).site

    if _is_closed(folder):
        on_ready()
    else:
        terms = LeagueTerms(watch=True)
        run_blocking(
            play_league, read(fetches=True), folder, watcher, machines, terms, read, publish
        )


def _is_closed(folder: Path) -> bool:
    if not (folder / database.FILE).exists():
        return False
    with reading_record(folder) as record:
        return record.is_closed
