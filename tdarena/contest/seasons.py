"""Beginning a league's next season, under the settings that its file has now.

The entrants, their versions, the rulings and the seed carry over. No match does.
"""

import time
from pathlib import Path

import trio
from msgspec.structs import replace

from tdarena.config.tournament import Surroundings, Tournament
from tdarena.core.settings import Settings
from tdarena.formats.league import Batch
from tdarena.games.registry import check_is_fit, source_of
from tdarena.replays.stored_game import game_folder
from tdarena.runner.starts import check_book
from tdarena.runner.watcher import Watcher
from tdarena.store import database
from tdarena.store.contest import Season
from tdarena.store.contest_writer import RecordWriter, reading_record, writing_record
from tdarena.store.run import NOTE, Progress, Run
from tdarena.store.seasons import end_season
from tdarena.store.writer import AlreadyRunning, RunWriter, sole_runner
from tdarena.support.errors import InputError
from tdarena.versions import copies

_WAIT_SECONDS = 0.2


async def begin_season(tournament: Tournament, folder: Path, note: str, watcher: Watcher) -> Season:
    """If the league is running, it is asked to, and does so once its matches under way end."""
    with Run(folder) as run:
        _settings_of_next(tournament, run)  # a refusal leaves the folder as it was
        before = run.seasons
    with writing_record(folder) as record:
        record.change_state(next_season=note)
    try:
        while not _has_been_answered(tournament, record.folder):
            watcher.say_once("The league is running, and begins it when its matches under way end.")
            await trio.sleep(_WAIT_SECONDS)
    finally:
        with writing_record(folder) as record:
            record.change_state(next_season=None)
            seasons = record.seasons()
    if len(seasons) < before:
        raise InputError("The running league could not begin a season. Its own output says why.")
    return seasons[-1]


def _has_been_answered(tournament: Tournament, folder: Path) -> bool:
    try:
        return not _is_asked(folder) or _begin(tournament, folder)
    except AlreadyRunning:
        return False


def begin_asked_season(tournament: Tournament, folder: Path, watcher: Watcher) -> None:
    """For a league that is about to be played."""
    if not _is_asked(folder):
        return
    try:
        _begin(tournament, folder)
    except AlreadyRunning:
        raise
    except InputError as error:
        watcher.warn(f"No season has begun: {error}")
        with writing_record(folder) as record:
            record.change_state(next_season=None)


def _is_asked(folder: Path) -> bool:
    if not (folder / database.FILE).is_file():
        return False
    with reading_record(folder) as record:
        return record.state.next_season is not None


def _begin(tournament: Tournament, folder: Path) -> bool:
    with sole_runner(folder), RunWriter(folder) as run:
        settings = _settings_of_next(tournament, run)
        copies.remove(kept := game_folder(folder, settings.season))
        source_of(settings.game).copy_to(kept)
        with run.transaction() as store:
            record = RecordWriter(store, folder)
            if (note := record.state.next_season) is not None:
                _change_season(run, record, settings, note)
                record.set_fact(NOTE + Surroundings.note, tournament.surroundings)
                record.conclude()
    return True


def _change_season(run: RunWriter, record: RecordWriter, settings: Settings, note: str) -> None:
    # A deal that was planned may have been seen by a bot, even if none of it was stored.
    first_deal = 1 + max(run.last_deal(), (run.note(Batch.note, Batch) or Batch()).last_deal)
    end_season(record, Season(settings.season, note, time.time(), run.next_number(), first_deal))
    record.database.execute("DELETE FROM facts WHERE name GLOB ?", [f"{NOTE}*"])
    record.set_fact(NOTE + Batch.note, Batch(first_deal=first_deal))
    record.set_fact("settings", settings)
    record.set_fact("progress", Progress())
    record.change_state(next_season=None)


def _settings_of_next(tournament: Tournament, run: Run) -> Settings:
    then, now = run.settings, tournament.settings
    if not (then.is_league and now.is_league):
        raise InputError(
            f'Only a league has seasons, so both the file and {run.folder} need format = "league".'
        )
    if run.is_finished or run.contest.closing:
        raise InputError(f"{run.folder} is closed. Begin another league, with another --out.")
    if not now.secret and now.seed != then.seed:
        raise InputError(f"{run.folder} keeps its seed from season to season. Leave seed out.")
    check_is_fit(now.game, now.rules)
    check_book(tournament, None)
    return replace(
        now,
        season=then.season + 1,
        seed=then.seed,
        secret=then.secret and now.secret,
        fingerprints=then.fingerprints,
    )
