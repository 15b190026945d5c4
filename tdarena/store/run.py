"""Reading a stored run."""

import functools
import sqlite3
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from tdarena.core.records import Lineup, MatchPlan, MatchRecord, Outcome, Round, Start, TableDeal
from tdarena.core.settings import Limits, Settings
from tdarena.store import database, seasons
from tdarena.store.amendments import Amendment
from tdarena.store.contest import ContestRecord
from tdarena.support.errors import InputError, suggest
from tdarena.support.text import command_line

T = TypeVar("T")

#: A row of `matches` as the JSON of an `Outcome`, so that one call decodes it.
OUTCOME = """
    '[[' || number || ',' || round || ',' || deal || ',' || bots || ',' || rotations || ','
    || params || '],'
    || places || ',' || scores || ',' || faults || ',' || efforts || ',"' || digest || '",'
    || CASE capped WHEN 0 THEN 'false' ELSE 'true' END || ',' || json_quote(ending) || ']'
"""
SEATS_BOT = "EXISTS (SELECT 1 FROM json_each(bots) WHERE value = ?)"
#: Begins the name of a fact that a planner keeps.
NOTE = "note: "
_decode_outcome = msgspec.json.Decoder(Outcome).decode
_pack = msgspec.msgpack.Encoder(order="deterministic").encode


class Entry(msgspec.Struct, frozen=True):
    """A bot that is or was in the run."""

    name: str
    #: A version that has retired is off the board, but its matches are evidence for the others.
    status: Literal["playing", "retired", "withdrawn", "unplayable", "disqualified"]
    #: Of the version whose matches are stored.
    fingerprint: str | None
    #: How it was described, for a later run that takes its entrants from this one.
    described: dict[str, Any] = {}
    #: Why it is unplayable.
    reason: str = ""
    #: In a league: whose version it is, its number, and whether it is their last that could play.
    entrant: str | None = None
    version: int | None = None
    is_current: bool = False

    @property
    def owner(self) -> str:
        """The entrant, in a league or not."""
        return self.entrant or self.name

    @property
    def is_rated(self) -> bool:
        return self.status in ("playing", "retired")


class Progress(msgspec.Struct, frozen=True):
    planned: int = 0
    #: How many matches were stored when the run finished; None until then.
    finished_with: int | None = None


def seal_of(record: MatchRecord, seed: int) -> bytes:
    """Ties a record to the run's seed, so that an edit shows, even one that the rules allow."""
    plan, places, scores, faults, *rest = _without_unset_tail(record.outcome, 7)
    faults = [_without_unset_tail(fault, 7) for fault in faults]
    plan = _without_unset_tail(plan, 6 if plan.params else 5)
    sealed = (plan, places, scores, faults, *rest), record.transcript
    return blake2b(_pack(sealed), digest_size=8, key=b"%x" % seed).digest()


def _without_unset_tail(value: msgspec.Struct, count: int) -> tuple[Any, ...]:
    """Its first `count` fields, unless a later one is set. So a new field breaks no seal."""
    fields = astuple(value)
    return fields if any(fields[count:]) else fields[:count]


class Run:
    """A run's folder, as it was when opened. A runner may be writing to it meanwhile."""

    def __init__(self, folder: Path, season: int | None = None) -> None:
        """Of a league it has one `season`, by default the latest."""
        self.folder, self.path = self._locate(folder)
        self._database = self._connect()
        self._start = functools.lru_cache(256)(self._read_start)
        self.contest = ContestRecord(self._database, self.folder)
        self.seasons = 1 + len(self.contest.seasons())
        if season not in (None, self.seasons):
            seasons.show_season(self.contest, season or 0)
        self._read_facts()

    def _locate(self, folder: Path) -> tuple[Path, Path]:
        """Its folder and its store."""
        path = store_in(folder)
        return path.parent, path

    def edits(self) -> Iterator[str]:
        """What shows as edited, beside its matches and amendments."""
        return iter(())

    def _read_facts(self) -> None:
        self.settings = self.fact("settings", Settings)
        self.entries = self._read_entries()
        self.progress = self.fact("progress", Progress)

    @classmethod
    def with_match(cls, folder: Path, number: int) -> Self:
        """In the season that the match belongs to."""
        with cls(folder) as run:
            return cls(folder, run.contest.season_of(number))

    def _connect(self) -> sqlite3.Connection:
        return database.open_to_read(self.path)

    def _read_entries(self) -> list[Entry]:
        entries, out = self.fact("bots", list[Entry]), self.contest.disqualified()
        return [replace(it, status="disqualified") if it.owner in out else it for it in entries]

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with database.explained(self.path):
            # Not `yield from`: closing the generator would close a cursor that may outlive us.
            for row in self._database.execute(query, values):  # noqa: UP028
                yield row

    def fact(self, name: str, kind: type[T]) -> T:
        query = "SELECT value FROM facts WHERE name = ? AND typeof(value) = 'text'"
        if not (found := list(self._rows(query, name))):
            raise database.Damaged(self.path, f"it has no {name}")
        with database.explained(self.path):
            return msgspec.json.decode(found[0][0], type=kind)

    def note(self, name: str, kind: type[T]) -> T | None:
        """What a planner last saved under that name."""
        is_there = list(self._rows("SELECT 1 FROM facts WHERE name = ?", NOTE + name))
        return self.fact(NOTE + name, kind) if is_there else None

    @property
    def playing(self) -> list[str]:
        """The entrants, best seeded first."""
        return [entry.name for entry in self.entries if entry.status == "playing"]

    def entry_named(self, word: str) -> Entry | None:
        """A bot's name; or an entrant's name or id, which stands for its current version."""
        for entry in (entry for entry in self.entries if entry.name == word):
            return entry
        name = self.contest.entrant(word).name if self.contest.entrants_called(word) else word
        return self.current_of(name)

    def current_of(self, entrant: str) -> Entry | None:
        """The bot that plays for the entrant of that name."""
        own = (entry for entry in self.entries if entry.owner == entrant)
        return next((entry for entry in own if entry.is_current or not entry.entrant), None)

    def bot_named(self, word: str, place: str) -> Entry:
        """As `entry_named`. Raises `InputError` if there is none."""
        if not (entry := self.entry_named(word)):
            names = [entry.name for entry in self.entries]
            raise InputError(f'{place}: "{word}" is not in this run. {suggest(word, names)}')
        return entry

    def described(self, bot: str) -> dict[str, Any]:
        return next((entry.described for entry in self.entries if entry.name == bot), {})

    def limits_of(self, bot: str) -> Limits:
        """The run's, with any that the bot has of its own."""
        return self.settings.limits.but(self.described(bot).get("limits", {}))

    @property
    def is_finished(self) -> bool:
        return self.progress.finished_with is not None

    @property
    def is_past_season(self) -> bool:
        return self.settings.season < self.seasons

    @property
    def is_seed_public(self) -> bool:
        return self.is_finished or not (self.settings.secret or self.settings.is_league)

    def count(self) -> int:
        return int(next(self._rows("SELECT count(*) FROM matches"))[0])

    def count_of_deals(self, first: int, last: int) -> int:
        query = "SELECT count(*) FROM matches WHERE deal BETWEEN ? AND ?"
        return int(next(self._rows(query, first, last))[0])

    def count_superseded(self) -> int:
        return int(next(self._rows("SELECT count(*) FROM superseded"))[0])

    @property
    def has_begun(self) -> bool:
        """Whether it has had a result, and so is bound to its settings."""
        return bool(self.count() or self.amendments() or self.seasons > 1)

    def amendments(self) -> list[Amendment]:
        with database.explained(self.path):
            rows = self.sealed_amendments()
            return [msgspec.json.decode(text, type=Amendment) for _, text, _ in rows]

    def sealed_amendments(self) -> Iterator[tuple[int, str, bytes]]:
        query = "SELECT number, CAST(amendment AS TEXT), seal FROM amendments ORDER BY number"
        return self._rows(query)

    def voided(self) -> set[TableDeal]:
        plans = (change.old[0].plan for change in self.amendments() if change.kind == "void")
        return {TableDeal.of(plan.deal, plan.bots) for plan in plans}

    def superseded(self, plan: MatchPlan) -> list[MatchRecord]:
        """The earlier records of a match."""
        query = """
            SELECT outcome, start, CAST(ifnull(packed, '') AS BLOB) FROM superseded
            WHERE deal = ? AND number = ? ORDER BY rowid
        """
        with database.explained(self.path):
            rows = self._rows(query, plan.deal, plan.number)
            return [MatchRecord(self._checked(text, start), packed) for text, start, packed in rows]

    def partial_deals(self) -> set[int]:
        """The deals of which some table has played only some rotations."""
        query = "SELECT deal FROM matches GROUP BY deal, rotations HAVING count(*) % rotations"
        return {deal for (deal,) in self._rows(query)}

    def has_played(self, name: str) -> bool:
        return bool(list(self._rows(f"SELECT 1 FROM matches WHERE {SEATS_BOT} LIMIT 1", name)))

    def rounds(self) -> list[Round]:
        rows = self._rows("SELECT drawn FROM rounds ORDER BY number")
        with database.explained(self.path):
            return [msgspec.json.decode(drawn, type=Round) for (drawn,) in rows]

    def outcomes(self, round: int | None = None) -> Iterator[Outcome]:
        """In schedule order."""
        if round is None:
            return self._outcomes("ORDER BY number")
        return self._outcomes("WHERE round = ? ORDER BY number", round)

    def outcomes_by_deal(self) -> Iterator[Outcome]:
        return self._outcomes("ORDER BY deal, bots, params")

    def outcomes_by_table(self, deal: int) -> Iterator[Outcome]:
        """Those of one deal, with the matches among the same bots together."""
        names = "SELECT DISTINCT value FROM json_each(bots) ORDER BY value"
        table = f"SELECT json_group_array(value) FROM ({names})"
        return self._outcomes(f"WHERE deal = ? ORDER BY ({table}), bots, params", deal)

    def outcomes_of_deal(self, deal: int) -> list[Outcome]:
        return list(self._outcomes("WHERE deal = ? ORDER BY number", deal))

    def outcomes_of_deals(self, first: int, last: int) -> Iterator[Outcome]:
        return self._outcomes("WHERE deal BETWEEN ? AND ? ORDER BY deal, bots, params", first, last)

    def faulted_outcomes(self) -> Iterator[Outcome]:
        return self._outcomes("WHERE faults != '[]' ORDER BY number")

    def _outcomes(self, clause: str, *values: object) -> Iterator[Outcome]:
        with database.explained(self.path):
            for row in self._rows(f"SELECT {OUTCOME}, start FROM matches {clause}", *values):
                yield self._checked(*row)

    def _checked(self, text: object, start: int | None) -> Outcome:
        if not isinstance(text, str):
            raise database.Damaged(self.path, "a match lacks some of its fields")
        outcome = _decode_outcome(text)
        seats = self.settings.players
        if not len(outcome.plan.bots) == len(outcome.places) == len(outcome.efforts) == seats:
            raise database.Damaged(self.path, f"match {outcome.plan.number} has the wrong seats")
        return outcome if start is None else self.with_start(outcome, start)

    def with_start(self, outcome: Outcome, start: int) -> Outcome:
        return replace(outcome, plan=replace(outcome.plan, start=self._start(start)))

    def _read_start(self, id: int) -> Start:
        for (text,) in self._rows("SELECT CAST(start AS TEXT) FROM starts WHERE id = ?", id):
            with database.explained(self.path):
                return msgspec.json.decode(text, type=Start)
        raise database.Damaged(self.path, "it lacks a start that a match began at")

    def starts(self) -> Iterator[Start]:
        """Those that its matches began at."""
        query = "SELECT DISTINCT start FROM matches WHERE start NOT NULL ORDER BY start"
        return (self._start(id) for (id,) in self._rows(query))

    def starts_of_deals(self, deals: Iterable[int]) -> Iterator[Start]:
        query = """
            SELECT DISTINCT start FROM matches
            WHERE deal IN (SELECT value FROM json_each(?)) AND start NOT NULL ORDER BY start
        """
        rows = self._rows(query, msgspec.json.encode([*deals]).decode())
        return (self._start(id) for (id,) in rows)

    def starts_met_before(self, deal: int) -> Iterator[tuple[int, Lineup, int]]:
        """Each earlier deal, in order, with one table that played it and its start's number."""
        numbers = dict(self._rows("SELECT id, json_extract(start, '$.number') FROM starts"))
        query = "SELECT deal, bots, start FROM matches WHERE deal < ? AND start NOT NULL"
        for earlier, bots, start in self._rows(f"{query} GROUP BY deal ORDER BY deal", deal):
            yield earlier, msgspec.json.decode(bots), numbers.get(start, 0)

    def records(self) -> Iterator[MatchRecord]:
        """In schedule order."""
        return (record for record, _ in self.sealed_records())

    def sealed_records(self, clause: str = "", *values: int) -> Iterator[tuple[MatchRecord, bytes]]:
        query = f"""
            SELECT {OUTCOME}, start, CAST(ifnull(packed, '') AS BLOB), seal
            FROM matches LEFT JOIN transcripts USING (number) {clause} ORDER BY number
        """
        with database.explained(self.path):
            for text, start, packed, seal in self._rows(query, *values):
                yield MatchRecord(self._checked(text, start), packed), seal

    def record(self, number: int) -> MatchRecord:
        for record, _ in self.sealed_records("WHERE number = ?", min(number, 1 << 62)):
            return record
        if (season := self.contest.season_of(number)) < self.settings.season:
            raise InputError(f"Match {number} is of season {season}, whose results are final.")
        raise InputError(
            f"{self.folder} has no match {number}. "
            f"To list the {self.count():,} that it has: "
            f"{command_line('tdarena', 'matches', self.folder)}"
        )


def is_results_zip(path: Path) -> bool:
    """Whether a run that the user has named is one as a site publishes it."""
    return path.suffix.lower() == ".zip" and not path.is_dir()


def store_in(folder: Path) -> Path:
    """The store of a run that the user has named."""
    folder = folder.parent if folder.name == database.FILE else folder
    if is_results_zip(folder):
        raise InputError(
            f"{folder} is no run's folder, and only verify, standings, matches and replay take a "
            "results.zip."
        )
    if not (folder / database.FILE).is_file():
        raise InputError(f"{folder} is not a run's folder. {_nearest_run(folder)}")
    return folder / database.FILE


def _nearest_run(folder: Path) -> str:
    around = [*folder.parent.glob(f"*/{database.FILE}"), *folder.glob(f"*/{database.FILE}")]
    around += Path("results").glob(f"*/{database.FILE}")
    if not around:
        return f'It has no {database.FILE}. Name a folder that "tdarena run" or "match" wrote.'
    return suggest(str(folder), sorted({str(path.parent) for path in around}))
