"""One season of a `results.zip`, as a `Run`. It is read into a temporary store."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from tdarena.core.records import MatchRecord
from tdarena.store import database
from tdarena.store.amendments import COUNT, seal_of_amendment
from tdarena.store.contest import Entrant, HandIn
from tdarena.store.results_format import PublicSeason
from tdarena.store.results_zip import ResultsZip
from tdarena.store.run import NOTE, Progress, Run
from tdarena.store.writer import RunWriter


class PublishedRun(Run):
    def __init__(self, results: ResultsZip, season: PublicSeason, game: str) -> None:
        """`game` is the spec that loads its game here. The one in the zip is never used."""
        self._results, self._season, self._game = results, season, game
        super().__init__(results.path)

    def _locate(self, folder: Path) -> tuple[Path, Path]:
        return folder, folder

    def _connect(self) -> sqlite3.Connection:
        return _Filler(self._results, self._season, self._game).filled()

    def edits(self) -> Iterator[str]:
        if not (self._results.is_as_sealed or self.is_past_season):
            yield "Its settings, bots, starts, rulings or amendments have been edited."


class _Filler(RunWriter):
    def __init__(self, results: ResultsZip, season: PublicSeason, game: str) -> None:
        self._results, self._season = results, season
        self._facts = {
            "settings": replace(season.settings, game=game),
            "bots": season.bots,
            "progress": Progress(season.matches, season.matches),
            "seed_hash": results.contents.seed_hash,
            "contest": results.contents.state,
            NOTE + COUNT: len(season.amendments),
        }
        super().__init__(results.path)

    def _locate(self, folder: Path) -> tuple[Path, Path]:
        return folder, folder

    def _connect(self) -> sqlite3.Connection:
        return database.temporary({name: _json(fact) for name, fact in self._facts.items()})

    def filled(self) -> sqlite3.Connection:
        try:
            with database.explained(self.path):
                try:
                    self._add_matches()
                    self._add_rounds_and_amendments()
                    self._add_record()
                except sqlite3.IntegrityError:
                    self._results.refuse("it has a match or a round twice")
                self._database.commit()
        except BaseException:
            self._database.close()
            raise
        return self._database

    def _add_matches(self) -> None:
        for match, outcome, is_as_sealed in self._results.matches(self._season):
            number = outcome.plan.number
            self._insert([MatchRecord(outcome, match.as_transcript().pack())])
            if match.is_set_aside:
                self._set_aside("number = ?", [number])
            elif not is_as_sealed:
                query = "UPDATE transcripts SET seal = x'' WHERE number = ?"
                self._database.execute(query, [number])

    def _add_rounds_and_amendments(self) -> None:
        results, season, execute = self._results, self._season, self._database.execute
        for drawn in season.rounds:
            execute("INSERT INTO rounds VALUES (?,?)", (drawn.number, _json(drawn)))
        for number, public in enumerate(season.amendments, 1):
            old = [results.outcome(outcome, season) for outcome in public.old]
            new = public.new and results.outcome(public.new, season)
            text = _json(replace(public.amendment, old=old, new=new))
            seal = seal_of_amendment(number, text, results.seed)
            execute("INSERT INTO amendments VALUES (?,?,?)", (number, text, seal))

    def _add_record(self) -> None:
        """Each entrant's public name is its id here."""
        contents = self._results.contents
        names = {ruling.entrant for ruling in contents.rulings if ruling.entrant is not None}
        for name in sorted(names | contents.held.keys()):
            self._add_row("entrants", Entrant(name, name))
        for ruling in contents.rulings:
            self._add_row("rulings", ruling)
        for name, time in contents.held.items():
            self._add_row("hand_ins", HandIn(name, name, time, "found"))
        for began in filter(None, (season.began for season in contents.seasons)):
            self._add_row("seasons", began, facts_before="{}")

    def _add_row(self, table: str, row: msgspec.Struct, **more: object) -> None:
        values = asdict(row) | more
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        self._database.execute(query, [*values.values()])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
