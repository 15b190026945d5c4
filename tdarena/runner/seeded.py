"""A disqualification in an earlier stage, which comes when the final has begun."""

from msgspec.structs import replace

from tdarena.config.played import as_it_played
from tdarena.config.tournament import Surroundings, Tournament
from tdarena.store.contest_writer import RecordWriter
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter


def with_field_as_begun(tournament: Tournament, run: Run) -> Tournament:
    """Nobody moves up into a final that has begun."""
    if tournament.settings.is_league or not (run.has_begun and _barred(tournament, run)):
        return tournament
    today = {entrant.name: entrant for entrant in tournament.entrants}
    foreign = Surroundings.of(run).foreign(run.folder)
    entrants = [
        today.get(entry.name) or as_it_played(entry, run.folder, foreign)[0]
        for entry in run.entries
        if entry.described and entry.status != "withdrawn"
    ]
    return replace(tournament, entrants=entrants)


def inherit_rulings(tournament: Tournament, run: RunWriter) -> None:
    """Once only, so that one which is undone here stays undone."""
    ruled = {ruling.entrant for ruling in run.contest.rulings() if ruling.kind == "disqualify"}
    ids = {name: id for id, name in run.contest.names().items()}
    for name in _barred(tournament, run) if run.has_begun else ():
        if name in ids and ids[name] not in ruled:
            with run.transaction() as store:
                record = RecordWriter(store, run.folder)
                record.insert("rulings", replace(tournament.disqualified[name], entrant=ids[name]))
                record.conclude()


def _barred(tournament: Tournament, run: Run) -> list[str]:
    return sorted(tournament.disqualified.keys() & {entry.owner for entry in run.entries})
