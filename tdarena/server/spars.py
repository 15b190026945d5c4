"""The spars that entrants have asked for. Each is played as a small run of its own."""

import secrets
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from tdarena.server import bounds
from tdarena.support.text import counted
from tdarena.versions import copies

#: A note of a spar's run: the name of the version that asked for it.
ASKER = "asker"


class SparMatch(Struct, frozen=True):
    number: int
    #: Of the asker's seats, the first that had a fault, or else the first.
    seat: int
    result: Literal["win", "draw", "loss"]
    #: The kind of each side's fault, if it had one.
    fault: str = ""
    rivals_fault: str = ""

    @property
    def told(self) -> str:
        """Such as `loss (your fault: timeout)`."""
        faults = (("your", self.fault), ("their", self.rivals_fault))
        why = ", ".join(f"{whose} fault: {kind}" for whose, kind in faults if kind)
        return f"{self.result} ({why})" if why else self.result


class SparResult(Struct, frozen=True):
    matches: list[SparMatch] = []
    season: int = 1
    #: Why it has no matches.
    reason: str = ""

    def count(self, result: str) -> int:
        return sum(match.result == result for match in self.matches)

    @property
    def tally(self) -> str:
        return ", ".join(
            counted(self.count(result), result, plural)
            for result, plural in (("win", None), ("draw", None), ("loss", "losses"))
        )


class Spar(NamedTuple):
    id: str
    #: Ids, each with the version that was current when it was asked for.
    entrant: str
    version: int
    rival: str
    rivals_version: int
    time: float
    #: None while it waits.
    result: SparResult | None = None


class Spars:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def _select(self, clause: str, *values: object) -> list[Spar]:
        rows = self._execute(f"SELECT {', '.join(Spar._fields)} FROM spars {clause}", values)
        decode = msgspec.json.Decoder(SparResult).decode
        return [Spar._make((*row, result and decode(result))) for *row, result in rows]

    def with_id(self, id: str) -> Spar | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def of_entrant(self, entrant: str, most: int = -1) -> list[Spar]:
        """The latest first."""
        return self._select("WHERE entrant = ? ORDER BY time DESC LIMIT ?", entrant, most)

    def waiting(self) -> list[Spar]:
        return self._select("WHERE played IS NULL ORDER BY time")

    def next_to_play(self) -> Spar | None:
        """Entrants take turns, so one that asks for many keeps only itself waiting."""
        last_turn = "SELECT max(played) FROM spars AS own WHERE own.entrant = spars.entrant"
        clause = f"WHERE played IS NULL ORDER BY ({last_turn}), time LIMIT 1"
        return next(iter(self._select(clause)), None)

    def add(self, entrant: str, version: int, rival: str, rivals_version: int) -> Spar:
        spar = Spar(secrets.token_hex(10), entrant, version, rival, rivals_version, time.time())
        self._execute(f"INSERT INTO spars ({', '.join(Spar._fields)}) VALUES (?,?,?,?,?,?,?)", spar)
        return spar

    def finish(self, id: str, result: SparResult) -> None:
        values = msgspec.json.encode(result).decode(), time.time(), id
        self._execute("UPDATE spars SET result = ?, played = ? WHERE id = ?", values)


def spar_folder(run: Path, id: str) -> Path:
    return run / "spars" / id


def tidy_spars(run: Path, own: Sequence[Spar]) -> None:
    """Delete the runs of an entrant's older spars. `own` has the latest first."""
    for spar in [spar for spar in own if spar.result][bounds.SPARS_KEPT :]:
        copies.remove(spar_folder(run, spar.id))
