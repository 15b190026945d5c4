"""A contest's record: who entered, what they handed in and when, and what the organiser ruled.

Whether a hand-in is held, and which version is current, are never stored. They follow from the
times, the deadline and the rulings, so a ruling that is undone leaves nothing behind. Every time
is in seconds since 1970, by this machine's clock.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tdarena.store import database
from tdarena.support.errors import InputError, suggest
from tdarena.support.times import in_utc

T = TypeVar("T")
RulingKind = Literal["freeze", "extend", "pin", "disqualify"]
#: The `mark` of an entrant that joined through the server. No file is called so.
JOINED = "/"


class Entrant(Struct, frozen=True):
    #: It never changes, and is not published.
    id: str
    name: str
    #: Its id in the roster. That is `id` too, unless it entered before there was a roster.
    roster_id: str = ""
    #: Where its bot was last found, which tells it from a namesake. Empty if that is not known.
    mark: str = ""
    has_withdrawn: bool = False


class HandIn(Struct, frozen=True):
    receipt: str
    #: An id.
    entrant: str
    #: When all of it was first there. 0 if it is from before such times were kept.
    time: float
    #: Found in a folder, a download or a repository; uploaded; or a return to an earlier version.
    way: Literal["found", "upload", "return"]
    #: The name of its file or folder, which may be private.
    origin: str = ""
    #: Of an upload's bytes; or of what is wrong with something found that cannot be read.
    sha256: str = ""
    #: Of the bot in it, once that has been read.
    fingerprint: str = ""
    state: Literal["waiting", "accepted", "refused", "held"] = "waiting"
    #: The number of the version that it became, if it was accepted.
    version: int | None = None
    #: Why it was refused, which only its entrant may see; or why it is held. While one that
    #: cannot be read waits, what may be published of why.
    reason: str = ""
    #: When it was accepted or refused.
    judged: float | None = None


class Ruling(Struct, frozen=True):
    kind: RulingKind
    #: An id. A freeze has none.
    entrant: str | None
    reason: str
    time: float
    #: Of an extension, and of a pin.
    until: float | None = None
    version: int | None = None
    #: When and why it was undone.
    undone: float | None = None
    undo_reason: str = ""


class Season(Struct, frozen=True):
    """The start of a season after the first. Matches and deals are numbered on across seasons."""

    number: int
    note: str
    time: float
    first_match: int
    first_deal: int


class Closing(Struct, frozen=True):
    """A request that the running league play so many more matches, and close."""

    time: float
    matches: int


class ContestState(Struct, frozen=True):
    #: The tournament file's.
    deadline: float | None = None
    #: When the league first looked for hand-ins. What it found then is in time.
    began: float | None = None
    is_served: bool = False
    closing: Closing | None = None
    #: The note of a season that the running league has been asked to begin.
    next_season: str | None = None


class Holds:
    """Which hand-ins the deadline and the rulings hold."""

    def __init__(self, state: ContestState, rulings: Iterable[Ruling]) -> None:
        self._state = state
        self._standing = {(it.kind, it.entrant): it for it in rulings if it.undone is None}

    def ruling(self, kind: RulingKind, entrant: str | None = None) -> Ruling | None:
        """The latest of that kind that has not been undone."""
        return self._standing.get((kind, entrant))

    def deadline_of(self, entrant: str) -> float | None:
        deadline, extension = self._state.deadline, self.ruling("extend", entrant)
        return max(deadline, extension.until or 0) if deadline and extension else deadline

    def reason(self, entrant: str, time: float) -> str:
        """Why a hand-in of that time is held, or "" if it is not. It may be published."""
        if after := self._comes_after(entrant, time):
            return f"It was received on {in_utc(time)}, after {after}."
        return ""

    def _comes_after(self, entrant: str, time: float) -> str:
        state, deadline = self._state, self.deadline_of(entrant)
        freeze, extension = self.ruling("freeze"), self.ruling("extend", entrant)
        if (ban := self.ruling("disqualify", entrant)) and time > ban.time:
            return "its entrant was disqualified"
        if state.closing and time > state.closing.time:
            return "the league began to close"
        if deadline and time > max(deadline, state.began or 0):
            whose = "the" if deadline == state.deadline else "its extended"
            return f"{whose} deadline of {in_utc(deadline)}"
        if freeze and time > freeze.time:
            is_lifted = (
                extension and freeze.time < extension.time and time <= (extension.until or 0)
            )
            return "" if is_lifted else f"the freeze of {in_utc(freeze.time)}"
        return ""


def current_version(own: Sequence[HandIn], pin: Ruling | None) -> int | None:
    """Of an entrant with these hand-ins, the oldest first."""
    accepted = [hand_in for hand_in in own if hand_in.state == "accepted"]
    if not accepted:
        return None
    is_pinned = pin and pin.time >= (accepted[-1].judged or 0)
    if pin and is_pinned and any(hand_in.version == pin.version for hand_in in accepted):
        return pin.version
    return accepted[-1].version


class ContestRecord:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.database = connection
        self.folder = folder

    def _select(self, kind: type[T], table: str, clause: str = "", *values: object) -> list[T]:
        """The rows of a table that has a column for each field of `kind`, the oldest first."""
        assert issubclass(kind, Struct)
        fields = kind.__struct_fields__
        query = f"SELECT {', '.join(fields)} FROM {table} {clause} ORDER BY rowid"
        with database.explained(self.folder / database.FILE):
            rows = (
                dict(zip(fields, it, strict=True)) for it in self.database.execute(query, values)
            )
            return [msgspec.convert(row, kind, strict=False) for row in rows]

    def _fact(self, name: str, kind: type[T]) -> T | None:
        with database.explained(self.folder / database.FILE):
            query = "SELECT CAST(value AS TEXT) FROM facts WHERE name = ?"
            rows = self.database.execute(query, [name]).fetchall()
            return msgspec.json.decode(rows[0][0], type=kind) if rows else None

    @property
    def state(self) -> ContestState:
        return self._fact("contest", ContestState) or ContestState()

    @property
    def revision(self) -> int:
        """Grows whenever the record is changed."""
        return self._fact("revision", int) or 0

    @property
    def is_served(self) -> bool:
        return self.state.is_served

    @property
    def deadline(self) -> float | None:
        return self.state.deadline

    @property
    def closing(self) -> Closing | None:
        return self.state.closing

    @property
    def is_closed(self) -> bool:
        return (self._fact("progress", dict[str, object]) or {}).get("finished_with") is not None

    @property
    def has_roster(self) -> bool:
        return bool(self._select(Entrant, "entrants", "WHERE roster_id != ''"))

    def entrants(self) -> list[Entrant]:
        return self._select(Entrant, "entrants")

    def entrants_called(self, id_or_name: str) -> list[Entrant]:
        clause = "WHERE ?1 IN (id, name) OR (roster_id = ?1 AND roster_id != '')"
        return self._select(Entrant, "entrants", clause, _storable(id_or_name))

    def entrant(self, id_or_name: str) -> Entrant:
        """Raises `InputError` unless it means exactly one."""
        found = self.entrants_called(id_or_name)
        if not found:
            names = [entrant.name for entrant in self.entrants()]
            raise InputError(
                f'{self.folder} has no entrant "{id_or_name}". {suggest(id_or_name, names)}'
            )
        if len(found) > 1:
            ways = (f'"{self._surest_word(it)}" for {it.name}' for it in found)
            raise InputError(
                f'"{id_or_name}" is the name of one entrant and the id of another. Write '
                f"{' or '.join(ways)}."
            )
        return found[0]

    def _surest_word(self, entrant: Entrant) -> str:
        words = filter(None, (entrant.name, entrant.roster_id, entrant.id))
        return min(words, key=lambda word: len(self.entrants_called(word)))

    def entrant_with_id(self, id: str) -> Entrant:
        for entrant in self._select(Entrant, "entrants", "WHERE id = ?", id):
            return entrant
        raise InputError(f'{self.folder} has no entrant with the id "{id}".')

    def names(self) -> dict[str, str]:
        """Each entrant's name, by its id."""
        return {entrant.id: entrant.name for entrant in self.entrants()}

    def rulings(self) -> list[Ruling]:
        """The oldest first, with those that were undone."""
        return self._select(Ruling, "rulings")

    def disqualified(self) -> dict[str, Ruling]:
        """By the entrant's name."""
        clause = "WHERE kind = 'disqualify' AND undone IS NULL"
        rulings = self._select(Ruling, "rulings", clause)
        names = self.names() if rulings else {}
        return {names[ruling.entrant or ""]: ruling for ruling in rulings}

    def seasons(self) -> list[Season]:
        """Those after the first."""
        return self._select(Season, "seasons")

    def season_of(self, match: int) -> int:
        return 1 + sum(season.first_match <= match for season in self.seasons())

    @property
    def renamings(self) -> int:
        """How often names have changed. What was read under the old ones is then out of date."""
        return self._fact("renamings", int) or 0

    def holds(self) -> Holds:
        return Holds(self.state, self.rulings())

    def deadline_of(self, entrant: str) -> float | None:
        return self.holds().deadline_of(entrant)

    def hold(self, entrant: str, time: float) -> str:
        """Why its hand-in would be held at that time, or "" if it would not."""
        return _CLOSED if self.is_closed else self.holds().reason(entrant, time)

    def hand_ins(self, entrant: str | None = None) -> list[HandIn]:
        """One entrant's or everyone's, the oldest first."""
        if entrant is None:
            return self._hand_ins("")
        return self._hand_ins("WHERE entrant = ?", entrant)

    def hand_ins_by_entrant(self) -> defaultdict[str, list[HandIn]]:
        by_entrant = defaultdict(list)
        for hand_in in self.hand_ins():
            by_entrant[hand_in.entrant].append(hand_in)
        return by_entrant

    def hand_in(self, receipt: str) -> HandIn | None:
        return next(iter(self._hand_ins("WHERE receipt = ?", _storable(receipt))), None)

    def uploaders(self) -> set[str]:
        """The ids of those who have handed in through the server."""
        with database.explained(self.folder / database.FILE):
            query = "SELECT DISTINCT entrant FROM hand_ins WHERE way = 'upload'"
            return {id for (id,) in self.database.execute(query)}

    def waiting(self) -> list[HandIn]:
        """Those that are to be judged, the oldest first."""
        return [it for it in self._hand_ins("WHERE state = 'waiting'") if it.state == "waiting"]

    def held(self) -> dict[str, HandIn]:
        """By the entrant's name, its last hand-in if that is held."""
        latest = self._hand_ins("WHERE rowid IN (SELECT max(rowid) FROM hand_ins GROUP BY entrant)")
        names = self.names()
        return {names[it.entrant]: it for it in latest if it.state == "held"}

    def _hand_ins(self, clause: str, *values: object) -> list[HandIn]:
        holds, is_closed = self.holds(), self.is_closed

        def as_it_stands(hand_in: HandIn) -> HandIn:
            why = "" if hand_in.state == "refused" else holds.reason(hand_in.entrant, hand_in.time)
            if why or (is_closed and hand_in.state == "waiting"):
                return replace(hand_in, state="held", version=None, reason=why or _CLOSED)
            return hand_in if hand_in.state != "waiting" else replace(hand_in, version=None)

        return list(map(as_it_stands, self._select(HandIn, "hand_ins", clause, *values)))

    def log_of(self, receipt: str) -> str:
        """What was taken from a hand-in, and what its build and its trial said. It is private."""
        with database.explained(self.folder / database.FILE):
            query = "SELECT CAST(log AS TEXT) FROM hand_ins WHERE receipt = ?"
            return "".join(log for (log,) in self.database.execute(query, [_storable(receipt)]))

    def current(self, entrant: str) -> int | None:
        """The number of the version that plays for it."""
        return current_version(self.hand_ins(entrant), self.holds().ruling("pin", entrant))

    def folder_of(self, receipt: str) -> Path:
        """Where a hand-in is kept until it is judged."""
        return self.folder / "hand-ins" / receipt


_CLOSED = "The league is closed."


def _storable(text: str) -> str:
    """SQLite refuses what is not Unicode, as a command's argument may be."""
    return text.encode(errors="replace").decode()
