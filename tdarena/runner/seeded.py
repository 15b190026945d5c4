"""A disqualification in an earlier stage, which is made or undone when the final has begun."""

from msgspec.structs import replace

from tdarena.config.played import as_it_played
from tdarena.config.tournament import Surroundings, Tournament
from tdarena.store.contest_writer import RecordWriter
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter


def with_field_as_begun(tournament: Tournament, run: Run) -> Tournament:
    """Nobody moves up into a final that has begun, and nobody is pushed out of it."""
    if tournament.settings.is_league or not run.has_begun:
        return tournament
    today = {entrant.name: entrant for entrant in tournament.entrants}
    ruled, known = tournament.disqualifications, {entry.owner for entry in run.entries}
    too_late = [name for name in today if name in ruled and name not in known]
    if not (too_late or any(name in known and not it.undone for name, it in ruled.items())):
        return tournament
    foreign = Surroundings.of(run).foreign(run.folder)
    entrants = [
        today.get(entry.name) or as_it_played(entry, run.folder, foreign)[0]
        for entry in run.entries
        if entry.described and (entry.status != "withdrawn" or entry.owner in ruled)
    ]
    warnings = (
        f"{name} is no longer disqualified, but {run.folder} has begun without it. To play the "
        "stage again with it, name another folder with --out."
        for name in too_late
    )
    return replace(tournament, entrants=entrants, warnings=(*tournament.warnings, *warnings))


def inherit_rulings(tournament: Tournament, run: RunWriter) -> None:
    """Each is known by its time and is taken once, so one that is undone here stays undone."""
    ids = {name: id for id, name in run.contest.names().items()}
    taken = {(ruling.entrant, ruling.time) for ruling in run.contest.rulings()}
    known, standing = {entry.owner for entry in run.entries}, run.contest.disqualified()
    for name, ruling in tournament.disqualifications.items() if run.has_begun else ():
        if name not in known or name not in ids:
            continue
        here = standing.get(name)
        is_new = not (here or ruling.undone or (ids[name], ruling.time) in taken)
        if is_new or (here and ruling.undone and here.time == ruling.time):
            with run.transaction() as store:
                record = RecordWriter(store, run.folder)
                if is_new:
                    record.insert("rulings", replace(ruling, entrant=ids[name]))
                else:
                    record.lift(replace(ruling, entrant=ids[name]))
                record.conclude()
