"""The messages of the referee protocol, and what must hold of each reply. No I/O."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct, json

from tdarena.games.game import ENDING_FORM, PlayedFor, is_ending

VERSION = 1
#: A seed is under this, so that it is exact as a double.
SEED_BOUND = 1 << 53

_Teams = list[list[int]]


def request(kind: str, number: int, fields: Mapping[str, Any]) -> bytes:
    return json.encode({"type": kind, "id": number, **fields})


class Facts(Struct):
    """The reply to `hello`."""

    name: str
    players: Annotated[list[Annotated[int, Meta(ge=1, le=1000)]], Meta(min_length=1)]
    has_chance: bool = False
    played_for: PlayedFor = "place"
    worst_score: float | None = None
    summary: str = ""
    rules: dict[str, Any] = {}
    #: For the count of seats that it covers, or for several by their count.
    teams: _Teams | dict[int, _Teams] | None = None
    concessions: list[str] = []
    max_moves: Annotated[int, Meta(ge=1)] = 10_000
    #: A sentence for each word of the game, to show where it is first used.
    words: dict[str, str] = {}
    has_open_scores: bool = False
    #: What it reads beyond the files in its command.
    files: list[str] = []

    def __post_init__(self) -> None:
        # Bots are told the name, and the SDK would take one with a colon for a game to load.
        if not (0 < len(self.name) <= 80 and self.name.isprintable()) or ":" in self.name:
            raise ValueError('"name" must be 1 to 80 printable characters, with no colon')
        for count, teams in self.teams_by_count.items():
            seated = sorted(seat for team in teams for seat in team)
            if count not in self.players or seated != list(range(count)) or not all(teams):
                raise ValueError(f'"teams" must list each seat once, for a count in {self.players}')

    @property
    def teams_by_count(self) -> dict[int, _Teams]:
        if isinstance(self.teams, dict):
            return self.teams
        return {sum(map(len, self.teams)): self.teams} if self.teams else {}


class SeatToMove(Struct):
    seat: int
    view: Any
    legal: list[str]
    freeform: bool = False


class Announcement(Struct):
    event: dict[str, Any]
    to: int | None = None


class Sentence(Struct):
    text: str
    to: int | None = None


class Heard(Struct):
    seat: int
    move: str


class Objection(Struct):
    seat: int
    why: str


class Ruling(Struct):
    """The reply to `start` or `play`: a position, or the moves that are illegal."""

    turns: list[SeatToMove] | None = None
    places: list[int] = []
    scores: list[int | float] = []
    events: list[Announcement] | None = None
    #: In the order of the moves, or by seat.
    told: list[str | Heard | None] | dict[int, str] | str | None = None
    text: str | None = None
    #: A string is for every seat.
    sentence: list[Sentence] | str | None = None
    illegal: list[Objection] | None = None
    ending: str | None = None

    def validate(self, players: int, moves: Mapping[int, str]) -> None:
        """Raises `ValueError` if it is no sound answer to `moves`, which are none at the start."""
        if self.illegal:
            if any(objection.seat not in moves for objection in self.illegal):
                raise ValueError('"illegal" names a seat that made no move')
            return
        if self.turns is None:
            raise ValueError('it has no "turns". Give an empty list when the match is over')
        self.turns.sort(key=lambda turn: turn.seat)
        seats = [turn.seat for turn in self.turns]
        if len(set(seats)) < len(seats) or not all(0 <= seat < players for seat in seats):
            raise ValueError(f'"turns" must name seats from 0 to {players - 1}, none twice')
        if not all(turn.legal for turn in self.turns):
            raise ValueError('each turn needs at least one move in "legal"')
        if not len(self.places) == len(self.scores) == players:
            raise ValueError('"places" and "scores" need an entry a seat, in mid-match too')
        if min(self.places) != 1 or not all(map(math.isfinite, self.scores)):
            raise ValueError('"places" must count from 1, and "scores" must be finite')
        if self.ending and not is_ending(self.ending):
            raise ValueError(f'"ending" must be {ENDING_FORM}')
        for announcement in self.events or ():
            if announcement.to not in (None, *range(players)):
                raise ValueError('an event\'s "to" must be a seat or null')
            if announcement.event.get("type") == "move":
                raise ValueError('the arena tells every move itself. Give the event another "type"')
        if isinstance(self.sentence, list) and any(
            part.to not in (None, *range(players)) for part in self.sentence
        ):
            raise ValueError('a sentence\'s "to" must be a seat or null')
        self.told = self._told_by_seat(list(moves)) if moves else None

    def sentence_for(self, seat: int | None) -> str:
        """What one seat is told or, for None, all that anybody is."""
        if not isinstance(self.sentence, list):
            return self.sentence or ""
        heard = (part for part in self.sentence if seat is None or part.to in (None, seat))
        return " ".join(part.text for part in heard)

    def _told_by_seat(self, seats: list[int]) -> dict[int, str] | None:
        if not self.told:
            return None
        if isinstance(self.told, dict):
            return self.told
        told = [self.told] if isinstance(self.told, str) else self.told
        if all(isinstance(entry, Heard) for entry in told):
            return {entry.seat: entry.move for entry in told if isinstance(entry, Heard)}
        if len(told) != len(seats) or any(isinstance(entry, Heard) for entry in told):
            raise ValueError('"told" needs a string for each of the moves, in their order')
        return {seat: move for seat, move in zip(seats, told, strict=True) if isinstance(move, str)}
