"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
RESULTS = Path("results")
_LIMITS = {
    "move_ms": "Time for each move.  [default: 1000]",
    "bank_ms": "Time for each match, drawn on when a move runs over.  [default: 0]",
    "increment_ms": "Added to the bank after each move.  [default: 0]",
    "start_ms": "Time to answer hello.  [default: 10000]",
    "memory_mb": "Memory for each bot.  [default: 1024 in the sandbox, else no limit]",
    "cores": "Cores for each match.  [default: 1]",
    "build_ms": "Time for each build.  [default: 300000]",
    "game_ms": "Time for the game's own code to make a move.  [default: 20000]",
}


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda it, option: option(it), options[::-1], command)


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def limits() -> Callable[[Command], Command]:
    return together(
        *(click.option(_flag(k), type=int, metavar="N", help=_LIMITS[k]) for k in _LIMITS)
    )


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format", type=click.Choice(formats), default=formats[0], show_default=True
    )


rules = together(
    click.option("--players", type=int, metavar="N", help="Seats at each match."),
    click.option("--rule", multiple=True, metavar="KEY=VALUE", help='See "tdarena games".'),
)
seed = click.option("--seed", type=int, metavar="N", help="[default: drawn afresh]")
opening = click.option("--opening", type=int, metavar="N", help="First moves played at random.")
isolation = click.option(
    "--isolation",
    type=click.Choice(["reuse", "fresh", "sandbox", "sandbox-reuse"]),
    help="Keep each bot's process; start one for each match; also confine it; or confine it and "
    "keep it for other deals.",
)
workers = together(
    click.option(
        "--jobs", "-j", type=int, metavar="N",
        help="Matches at once.  [default: one for each core]",
    ),
    click.option("--no-pin", is_flag=True, help="Do not keep each worker on its own cores."),
    click.option("--cluster", metavar="ADDRESS", help="Play on the workers of a Dask scheduler."),
)  # fmt: skip
machines = together(
    click.option("--out", type=PATH, metavar="RUN", help="The run's folder; resumed if it exists."),
    workers,
)
table_options = together(
    click.option("--versus", is_flag=True, help="Add the head-to-head table."),
    format_option("table", "markdown", "csv", "json"),
)
