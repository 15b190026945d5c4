"""A run's resolved settings. They are stored as JSON, so a new field needs a default."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, structs

from tdarena.core.adjudication import Adjudicate

Isolation = Literal["reuse", "fresh", "sandbox", "sandbox-reuse"]
#: Every format that is not named here is a tournament.
RunKind = Literal["tournament", "league", "regress", "bisect", "tune", "self-play", "play"]
#: The kinds that a tournament file can describe.
CONTESTS = ("tournament", "league")
RateBy = Literal["place", "score"]
ProtocolName = Literal["json", "uci", "gtp", "text"]

DAY_MS = 86_400_000
SANDBOX_MEMORY_MB = 1024
#: Bots in one fit, which keeps several matrices with a row and a column for each.
MOST_RATED = 4000
MOST_SEED = (1 << 128) - 1


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    move_ms: Annotated[int, Meta(ge=0, le=DAY_MS)] = 1000
    bank_ms: Annotated[int, Meta(ge=0, le=DAY_MS)] = 0
    start_ms: Annotated[int, Meta(ge=1, le=DAY_MS)] = 10_000
    memory_mb: Annotated[int, Meta(ge=1, le=1 << 24)] | None = None
    cores: Annotated[int, Meta(ge=1, le=4096)] = 1
    build_ms: Annotated[int, Meta(ge=1, le=DAY_MS)] = 300_000
    game_ms: Annotated[int, Meta(ge=1, le=DAY_MS)] = 20_000
    increment_ms: Annotated[int, Meta(ge=0, le=DAY_MS)] = 0
    #: The bank gains `bank_ms` again each time that a seat has answered so often.
    bank_moves: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None

    def __post_init__(self) -> None:
        if not self.bank_ms and not self.move_ms:
            raise ValueError("with no bank, a move needs time of its own. Give at least 1 ms.")

    @property
    def usual_ms(self) -> int:
        """About what a move may take: its own time or, with none, its share of the bank."""
        return self.move_ms or 1 + self.bank_ms // (self.bank_moves or 40) + self.increment_ms

    @property
    def has_bank(self) -> bool:
        return bool(self.bank_ms or self.increment_ms)

    def but(self, own: Mapping[str, int | None]) -> "Limits":
        """For a bot that has some limits of its `own`."""
        return structs.replace(self, **own) if own else self


class BookFacts(Struct, frozen=True):
    """What a run keeps of its book. It tells nothing of a start that has not been played."""

    #: Of its file or folder.
    name: str
    size: int
    digest: str
    #: Where its lines of moves are cut.
    plies: int | None = None


class Settings(Struct, frozen=True, kw_only=True):
    name: str
    #: What loads the game: its name, or `/path/to/file.py:Class`.
    game: str
    game_name: str
    #: Of a plugged-in game's file.
    game_hash: str | None = None
    rules_version: int
    has_chance: bool
    rules: dict[str, Any]
    players: int
    teams: list[list[int]]
    seed: int
    #: Whether the seed was drawn, and so is kept from the entrants until the run is over.
    secret: bool
    format: str = "round-robin"
    #: The format's own keys, which its planner reads.
    options: dict[str, Any] = {}
    deals: int = 100
    opening: int = 0
    book: BookFacts | None = None
    isolation: Isolation = "reuse"
    limits: Limits = Limits()
    #: Entrants that are rated but take no prize, and groups of entrants that never share a table.
    house: tuple[str, ...] = ()
    apart: tuple[tuple[str, ...], ...] = ()
    #: The run's measure. A run from before there were two has None, and is played by place.
    rate_by: RateBy | None = None
    #: The game's own. It may name no worst score.
    played_for: RateBy = "place"
    worst_score: float | None = None
    adjudicate: Adjudicate | None = None
    #: Of a league, from 1.
    season: int = 1
    #: No user sets these, and a run keeps them for life. The way in which it takes fingerprints of
    #: bots, and whether its tables play the same deals even in a game with chance.
    fingerprints: int = 3
    shares_deals: bool = False
    #: Whether engines are treated as chess testers expect: they are tried before play and asked for
    #: forced moves, a loss on time can be a draw, and to `tune` it is no more than a lost game.
    has_chess_customs: bool = True

    def continuing(self, stored: "Settings") -> "Settings":
        """These settings, with what a `stored` run keeps for life."""
        kept = ("season", "fingerprints", "shares_deals", "has_chess_customs")
        return structs.replace(self, **{key: getattr(stored, key) for key in kept})

    @property
    def overriding_measure(self) -> RateBy | None:
        """`rate_by`, if a file or a command must name it to play this run again."""
        return self.rate_by if self.rate_by != self.played_for else None

    @property
    def team_of(self) -> list[int]:
        return team_of_seats(self.teams)

    @property
    def needs_process_per_seat(self) -> bool:
        """Whether processes are kept between matches, and yet none may meet a deal twice."""
        return self.isolation == "sandbox-reuse" or (self.isolation == "reuse" and self.has_chance)

    @property
    def kind(self) -> RunKind:
        return kind_of(self.format)

    @property
    def is_league(self) -> bool:
        """Whether a changed bot joins as a new version, and the run goes on until it is closed."""
        return self.kind == "league"

    @property
    def is_contest(self) -> bool:
        return self.kind in CONTESTS

    @property
    def has_bracket(self) -> bool:
        return self.format == "knockout"

    @property
    def plays_only_latest(self) -> bool:
        """Whether it is a league with one version of each entrant, which goes by their name."""
        return self.is_league and self.options.get("versions") == "latest"


def kind_of(format: str) -> RunKind:
    return next((kind for kind in get_args(RunKind) if kind == format), "tournament")


def is_confined(isolation: object) -> bool:
    return isolation in ("sandbox", "sandbox-reuse")


def team_of_seats(teams: Sequence[Sequence[int]]) -> list[int]:
    """For each seat, the index of its side."""
    sides = {seat: index for index, team in enumerate(teams) for seat in team}
    return [sides[seat] for seat in range(len(sides))]


def seed_hash(seed: int) -> str:
    """What a run publishes in place of its seed: the SHA-256 of its decimal digits."""
    return sha256(str(seed).encode()).hexdigest()
