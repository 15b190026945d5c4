"""What a server answers, as far as the client reads it."""

from typing import Literal

from msgspec import Struct


class Admitted(Struct):
    name: str
    token: str
    team_invitation: str


class Me(Struct):
    id: str
    name: str
    contest: str
    current: int | None
    deadline: str | None
    upload_mb: float
    uploads_left: int


class HandInAnswer(Struct):
    receipt: str
    sha256: str
    time: str
    state: Literal["waiting", "accepted", "refused", "held"]
    version: int | None
    reason: str
    log: str = ""


class SparAsked(Struct):
    spar: str


class SparAnswer(Struct):
    spar: str
    state: Literal["waiting", "done"]
    version: int
    rival: str
    rivals_version: int
    wins: int
    draws: int
    losses: int
    replays: list[str]
    results: list[str]
    reason: str
