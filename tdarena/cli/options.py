"""Options that several commands share, and what they come to."""

from __future__ import annotations

import functools
import itertools
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tdarena.errors import InputError

if TYPE_CHECKING:
    from tdarena.config.tournament import Tournament
    from tdarena.runner.active_run import Machines

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1, 10**12)
RESULTS = Path("results")
_LIMITS = {
    "move_ms": "Time for each move.  [default: 1000]",
    "bank_ms": "Time for each match, drawn on when a move runs over.  [default: 0]",
    "start_ms": "Time to answer hello.  [default: 10000]",
    "memory_mb": "Memory for each bot.  [default: 1024 in the sandbox, else no limit]",
    "cores": "Cores for each match.  [default: 1]",
    "build_ms": "Time for each build.  [default: 300000]",
}


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda it, option: option(it), options[::-1], command)


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def limits(*keys: str) -> Callable[[Command], Command]:
    chosen = keys or _LIMITS
    return together(
        *(click.option(_flag(k), type=int, metavar="N", help=_LIMITS[k]) for k in chosen)
    )


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format", type=click.Choice(formats), default=formats[0], show_default=True
    )


rules = together(
    click.option("--players", type=int, metavar="N", help="Seats at each match."),
    click.option("--rule", multiple=True, metavar="KEY=VALUE", help='See "tdarena games".'),
)
seed = click.option(
    "--seed", type=click.IntRange(0, (1 << 128) - 1), metavar="N", help="[default: drawn afresh]"
)
opening = click.option(
    "--opening", type=click.IntRange(0, 10**6), metavar="N", help="First moves played at random."
)
isolation = click.option(
    "--isolation",
    type=click.Choice(["reuse", "fresh", "sandbox"]),
    help="Keep each bot's process, start one for each match, or also confine it.",
)
machines = together(
    click.option("--out", type=PATH, metavar="RUN", help="The run's folder; resumed if it exists."),
    click.option(
        "--jobs", "-j", type=click.IntRange(1, 4096), metavar="N",
        help="Matches at once.  [default: one for each core]",
    ),
    click.option("--no-pin", is_flag=True, help="Do not keep each worker on its own cores."),
    click.option("--cluster", metavar="ADDRESS", help="Play on the workers of a Dask scheduler."),
)  # fmt: skip
table_options = together(
    format_option("table", "markdown", "csv", "json"),
    click.option("--versus", is_flag=True, help="Add the head-to-head table."),
)


def machines_of(given: dict[str, Any]) -> Machines:
    from tdarena.runner.active_run import Machines

    return Machines(given["jobs"], not given["no_pin"], given["cluster"])


def tournament_of(
    game: str, given: dict[str, Any], *, fewest: int = 0, **others: Any
) -> Tournament:
    """A tournament with no entrants yet, from the options that a command was `given`."""
    from tdarena.config.tournament import Tournament, find_game, settle
    from tdarena.keys import fill
    from tdarena.settings import Limits

    spec, found = find_game(game, Path.cwd())
    chosen = {key: given[key] for key in _LIMITS if given.get(key) is not None}
    settings = settle(
        spec,
        found,
        rules=_rules(given.get("rule", ()), found.rules_type),
        rules_place="--rule ".__add__,
        players=given.get("players"),
        players_place="--players" if given.get("players") is not None else "One seat a bot",
        seed=given.get("seed"),
        limits=fill(Limits, chosen, _flag),
        fewest=fewest,
        isolation=given.get("isolation") or "reuse",
        opening=given.get("opening") or 0,
        **{"name": found.name, **others},
    )
    return Tournament(settings=settings, game=found, entrants=[])


def _rules(pairs: Sequence[str], kind: Any) -> dict[str, Any]:
    from tdarena.keys import read_value

    chosen = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or key in chosen:
            raise InputError(f"--rule {pair}: write each rule once, as KEY=VALUE.")
        chosen[key] = read_value(text, kind, key)
    return chosen


def new_folder(kind: str, game: str) -> Path:
    """A folder under `results` that no other run has, even one that starts in the same second."""
    stem = f"{kind}-{re.sub(r'[^A-Za-z0-9_-]', '_', game)}-{time.strftime('%Y%m%d-%H%M%S')}"
    for copy in itertools.count(1):
        folder = RESULTS / (stem if copy == 1 else f"{stem}-{copy}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        except (NotADirectoryError, PermissionError) as error:
            raise InputError(f"{folder}: {error.strerror}. Name a folder with --out.") from None
        break
    return folder
