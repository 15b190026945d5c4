"""How an option is declared, and the options that several commands share.

An option is a keyword of a function of `tdarena.api`, or a field of the request that the function
takes, annotated with an `Option`. From that one line come the keyword and its type, the check of
its value, and the flag with its help.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from tdarena.core.settings import MOST_SEED, SANDBOX_MEMORY_MB, Isolation, Limits, RateBy
from tdarena.core.time_control import with_tc_spelled_out
from tdarena.support.errors import InputError

#: A path, or a bot's spec.
Spec = str | os.PathLike[str]
#: The type of an option that may be repeated. `as_list` reads it.
Several = Spec | Sequence[Spec]
MOST_DEALS = 10**12


class Option(NamedTuple):
    help: str = ""
    #: What stands for its value in the help.
    metavar: str | None = None
    #: The range of a number.
    within: Meta | None = None
    short_flag: str | None = None
    is_python_only: bool = False


MatchNumber = Annotated[int, Option(within=Meta(ge=1))]
#: Of a command that reads results.
RateByOption = Annotated[
    RateBy | None, Option("Count who finished ahead, or the scores.  [default: the run's own]")
]
#: Of a command that takes a results.zip as its run.
OwnGamesOption = Annotated[
    Several, Option("For a results.zip: your own copy of its plugged-in game.", "GAME")
]
SeasonOption = Annotated[
    int | None, Option("Of a league, from 1.  [default: the latest]", "N", Meta(ge=1))
]


def flag(keyword: str) -> str:
    return f"--{keyword.rstrip('_').replace('_', '-')}"


def as_list(values: Several) -> list[str]:
    if isinstance(values, str | os.PathLike):
        return [os.fspath(values)]
    return [os.fspath(value) for value in values]


@dataclass(kw_only=True)
class RuleOptions:
    players: Annotated[int | None, Option("Seats at each match.", "N")] = None
    rule: Annotated[Several | Mapping[str, Any], Option('See "tdarena games".', "KEY=VALUE")] = ()
    rules: Annotated[Mapping[str, Any] | None, Option(is_python_only=True)] = None


@dataclass(kw_only=True)
class IsolationOption:
    isolation: Annotated[
        Isolation | None,
        Option(
            "Keep each bot's process; start one for each match; also confine it; or confine it "
            "and keep it for other deals."
        ),
    ] = None


@dataclass(kw_only=True)
class MeasureOption:
    rate_by: Annotated[
        RateBy | None,
        Option("Count who finished ahead, or the scores.  [default: what the game is played for]"),
    ] = None


@dataclass(kw_only=True)
class BookOptions:
    book: Annotated[
        Spec | None, Option("Starts for the deals: .epd, .pgn, .jsonl or a folder of maps.", "PATH")
    ] = None
    book_plies: Annotated[
        int | None, Option("Cut the book's lines to N moves.", "N", Meta(ge=0, le=10**6))
    ] = None


@dataclass(kw_only=True)
class DealOptions(BookOptions, IsolationOption):
    seed: Annotated[int | None, Option("[default: drawn afresh]", "N")] = None
    opening: Annotated[
        int | None, Option("First moves played at random.", "N", Meta(ge=0, le=10**6))
    ] = None

    def __post_init__(self) -> None:
        if self.seed is not None and not 0 <= self.seed <= MOST_SEED:
            raise InputError("--seed must be a whole number from 0, below 2^128.")


def _limit(key: str, help: str, default: str = "") -> Option:
    return Option(f"{help}  [default: {default or getattr(Limits(), key)}]", "N")


@dataclass(kw_only=True)
class LimitOptions:
    """Those that are given replace a file's. Their ranges and defaults are those of `Limits`."""

    move_ms: Annotated[int | None, _limit("move_ms", "Time for each move.")] = None
    bank_ms: Annotated[
        int | None, _limit("bank_ms", "Time for each match, drawn on when a move runs over.")
    ] = None
    increment_ms: Annotated[
        int | None, _limit("increment_ms", "Added to the bank after each move.")
    ] = None
    bank_moves: Annotated[int | None, Option("Renew the bank after so many moves.", "N")] = None
    tc: Annotated[
        str | None,
        Option("The whole clock, in seconds: 8+0.08, or 40/60 for 40 moves.", "BANK+INCREMENT"),
    ] = None
    start_ms: Annotated[int | None, _limit("start_ms", "Time to answer hello.")] = None
    memory_mb: Annotated[
        int | None,
        _limit(
            "memory_mb",
            "Memory for each bot.",
            f"{SANDBOX_MEMORY_MB} in the sandbox, else no limit",
        ),
    ] = None
    cores: Annotated[int | None, _limit("cores", "Cores for each match.")] = None
    build_ms: Annotated[int | None, _limit("build_ms", "Time for each build.")] = None
    game_ms: Annotated[
        int | None, _limit("game_ms", "Time for the game's own code to make a move.")
    ] = None

    @property
    def limits(self) -> dict[str, Any]:
        values = {key: getattr(self, key) for key in (*Limits.__struct_fields__, "tc")}
        given = {key: value for key, value in values.items() if value is not None}
        return with_tc_spelled_out(given, flag)


@dataclass(kw_only=True)
class AdjudicationOptions:
    resign: Annotated[
        str | Mapping[str, Any] | None,
        Option(
            "A side loses once its eval is -score or less for so many moves. With both=true the "
            "winner must agree.",
            "moves=N,score=S",
        ),
    ] = None
    draw: Annotated[
        str | Mapping[str, Any] | None,
        Option(
            "A draw once both evals are within score of 0 for so many moves.",
            "after=N,moves=N,score=S",
        ),
    ] = None
    draw_after: Annotated[int | None, Option("A draw after so many moves of each side.", "N")] = (
        None
    )


@dataclass(kw_only=True)
class TermOptions(RuleOptions, IsolationOption, LimitOptions):
    """The terms on which a bot plays."""


@dataclass(kw_only=True)
class GameOptions(TermOptions, DealOptions, AdjudicationOptions):
    """What stands in for a tournament file."""
