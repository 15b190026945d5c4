"""Giving a run's entrants their new names: in its store, its logs and its versions.

A log must never lie under another's name, even after a kill. So the logs are first put aside under
their entrants' ids, then the store is changed, and then they are put back under its names.
"""

from pathlib import Path

from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.formats.draws.head_to_head import HeadToHead
from tdarena.runner.entrants import RollCall, renames_told, roll_call
from tdarena.runner.watcher import Watcher
from tdarena.store import logs, renaming
from tdarena.store.contest_writer import RecordWriter
from tdarena.store.register import under_name
from tdarena.store.run import Entry
from tdarena.store.writer import RunWriter
from tdarena.support.files import replacing
from tdarena.versions import copies, stored
from tdarena.versions.cache import digest_of

_ASIDE = "renamed-logs"


def take_new_names(run: RunWriter, tournament: Tournament, watcher: Watcher) -> None:
    """No match may be under way."""
    _put_logs_back(run)
    if (roll := roll_call(run, tournament)).renames:
        _rename(run, roll)
        _put_logs_back(run)
        watcher.say(f"Renamed: {renames_told(roll.renames)}.")


def _rename(run: RunWriter, roll: RollCall) -> None:
    (run.folder / _ASIDE).mkdir()
    places = _places_aside(run)
    for entry in (entry for entry in run.entries if entry.owner in roll.renames):
        _copy_version(run.folder, entry, under_name(entry, roll.renames[entry.owner]).name)
        if (folder := logs.bot_folder(run.folder, entry.name)).exists():
            folder.rename(places[entry.name])
        else:
            places[entry.name].mkdir()
    with run.transaction() as store:
        renaming.rename(run, roll.renames, [HeadToHead.note])
        record = RecordWriter(store, run.folder)
        for entrant in roll.changed:
            record.save_entrant(entrant)
        record.conclude()
    run.refresh()


def _places_aside(run: RunWriter) -> dict[str, Path]:
    """By a bot's name. Its place does not depend on that name."""
    ids = {name: id for id, name in run.contest.names().items()}
    aside = run.folder / _ASIDE
    return {it.name: aside / digest_of(ids.get(it.owner), it.version) for it in run.entries}


def _put_logs_back(run: RunWriter) -> None:
    if not (run.folder / _ASIDE).exists():
        return
    for name, place in _places_aside(run).items():
        if place.exists():
            copies.remove(folder := logs.bot_folder(run.folder, name))
            folder.parent.mkdir(exist_ok=True)
            place.rename(folder)
    copies.remove(run.folder / _ASIDE)


def _copy_version(run: Path, entry: Entry, name: str) -> None:
    """Its record goes by its fingerprint too, so the old one misleads nobody."""
    fingerprint = entry.fingerprint or ""
    if bot := stored.kept_in_run(run, entry.name, fingerprint):
        stored.note_in_run(run, replace(bot, name=name), fingerprint)
    if (notes := stored.record_path(run, entry.name, fingerprint, "notes.json")).exists():
        with replacing(stored.record_path(run, name, fingerprint, "notes.json")) as partial:
            partial.write_bytes(notes.read_bytes())
