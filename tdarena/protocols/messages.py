"""The messages of the bot protocol, as they go on the wire."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET, Struct, UnsetType, json

from tdarena.games.moves import listed

VERSION = 1
NOTE_LENGTH = 200


class Message(Struct, tag_field="type"):
    """One line from the arena to a bot."""


class Hello(Message, tag="hello"):
    """Sent once to each process. Reply with `{"id": 0}`."""

    id: int
    protocol: int
    game: str
    params: dict[str, Any]


class Start(Message, tag="start"):
    """A match begins. No reply."""

    match: int
    game: str
    rules: Any
    players: int
    seat: int
    teams: Sequence[Sequence[int]]
    seed: int
    #: Only for a bot that answered `hello` with `live_params`.
    params: dict[str, Any] | UnsetType = UNSET


class Act(Message, tag="act", gc=False):
    """Your move. Reply with the same `id` and one of `legal` as `move`."""

    id: int
    view: Any
    events: Sequence[Any]
    legal: Sequence[str]
    ms: int
    bank_ms: int
    #: If true, `legal` holds only examples, and `move` may be whatever the game accepts.
    freeform: bool | UnsetType = UNSET
    #: Where the bank is renewed: after how many answers, this one among them.
    moves_to_go: int | UnsetType = UNSET


class End(Message, tag="end"):
    """The match is over. No reply."""

    events: Sequence[Any]
    places: Sequence[int]
    scores: Sequence[float]


class Greeting(Struct, omit_defaults=True):
    """A bot's reply to `hello`."""

    id: int
    name: str | None = None
    version: str | None = None
    live_params: bool = False


class Answer(Struct, omit_defaults=True, gc=False):
    """A bot's reply to `act`. The `note` is kept for the replay, cut at 200 characters."""

    id: int
    move: str
    note: str | None = None
    #: How the bot thinks that it stands, in its own units: 0 is level, and more is better for it.
    eval: float | None = None
    #: Such a number for each move that it weighed.
    evals: dict[str, float] | None = None


def line_of(message: object) -> bytes:
    return json.encode(message, enc_hook=listed) + b"\n"
