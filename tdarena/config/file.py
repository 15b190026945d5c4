"""The tournament file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from msgspec import Meta, Struct, defstruct, structs

from tdarena.bots import specs
from tdarena.bots.bot import Bot
from tdarena.bots.submissions import Submission, find_submissions
from tdarena.config.options import Count
from tdarena.config.tournament import (
    MOST_SEED,
    SandboxKeys,
    Tournament,
    find_game,
    settle,
)
from tdarena.errors import InputError, check_is_bot
from tdarena.keys import TomlFile, fill
from tdarena.planners.planner import Options
from tdarena.planners.registry import AnyPlanner, all_planners, as_stored
from tdarena.results.expect import Expectation
from tdarena.settings import Isolation, Limits
from tdarena.text import one_line, plain


class _Keys(Struct):
    """Those that every format has."""

    game: str
    name: str | None = None
    players: Annotated[int, Meta(ge=1, le=1000)] | None = None
    format: str = "round-robin"
    deals: Count = 100
    seed: int | None = None
    opening: Annotated[int, Meta(ge=0, le=10**6)] = 0
    isolation: Isolation | None = None
    submissions: str | None = None
    seeding: str | None = None
    top: Annotated[int, Meta(ge=2)] | None = None
    rules: dict[str, Any] = {}
    limits: dict[str, Any] = {}
    sandbox: dict[str, Any] = {}
    bots: dict[str, Any] = {}
    expect: dict[str, Any] = {}


_AT_THE_TOP = "at the top, above the first [table]"
_IN_TABLES = {
    **dict.fromkeys(Limits.__struct_fields__, "under [limits]"),
    **dict.fromkeys(SandboxKeys.__struct_fields__, "under [sandbox]"),
}


def read_tournament(path: Path, overrides: Mapping[str, Any] = {}) -> Tournament:
    """`overrides` are top-level keys from the command line."""
    file = TomlFile(path)
    base = path.absolute().parent
    place = file.place()
    keys = fill(_keys_type(), {**file.keys, **overrides}, place, elsewhere=_elsewhere(file))
    try:
        game_spec, game = find_game(keys.game, base)
    except InputError as error:
        raise InputError(f"{place('game')}: {error}") from None
    _check_top(keys, file)
    planner = _formats()[keys.format]
    options = _options(planner, file)
    entrants, warnings, seeded_as = _entrants(keys, file, base)
    names = [entrant.name for entrant in entrants]
    planner.check(options, names, place)
    has_strangers = any(isinstance(entrant, Submission) for entrant in entrants)
    for key in keys.rules.keys() & _top_keys().keys() - set(game.rules_type.__struct_fields__):
        raise InputError(f"{file.place('rules')(key)} is not a rule. It belongs {_AT_THE_TOP}.")
    settings = settle(
        game_spec,
        game,
        name=keys.name or path.name.removesuffix(".toml"),
        rules=keys.rules,
        rules_place=file.place("rules"),
        players=keys.players,
        players_place=place("players"),
        seed=keys.seed,
        limits=fill(Limits, keys.limits, file.place("limits"), elsewhere=_top_keys()),
        format=keys.format,
        deals=keys.deals,
        options=as_stored(options),
        opening=keys.opening,
        isolation=keys.isolation or ("sandbox" if has_strangers or keys.submissions else "reuse"),
    )
    private = [base / each for each in (path.name, keys.submissions, keys.seeding) if each]
    return Tournament(
        settings=settings,
        game=game,
        entrants=entrants,
        seeded_as=seeded_as,
        wants_secret=keys.seed is None,
        sandbox=_sandbox(keys, file, base),
        expect=_expectations(keys, file, names),
        private=tuple(private),
        warnings=tuple(warnings),
    )


def _formats() -> dict[str, type[AnyPlanner]]:
    return {name: planner for name, planner in all_planners().items() if planner.is_for_files}


def _format_of_options() -> dict[str, str]:
    formats = _formats().items()
    return {key: name for name, it in formats for key in it.options_type.__struct_fields__}


def _keys_type() -> type[_Keys]:
    """`_Keys` with the formats' names and keys, so that a slip in one gets the nearest word."""
    names: Any = Literal[tuple(_formats())]
    fields = [("format", names, "round-robin"), *((key, Any, None) for key in _format_of_options())]
    return cast("type[_Keys]", defstruct("AllKeys", fields, bases=(_Keys,)))


def _top_keys() -> dict[str, str]:
    return dict.fromkeys((*_Keys.__struct_fields__, *_format_of_options()), _AT_THE_TOP)


def _options(planner: type[AnyPlanner], file: TomlFile) -> Options:
    own, place = planner.options_type.__struct_fields__, file.place()
    for key, format in _format_of_options().items():
        if key in file.keys and key not in own:
            raise InputError(f'{place(key)} is for format = "{format}". Set that, or remove it.')
    return fill(planner.options_type, {k: file.keys[k] for k in own if k in file.keys}, place)


def _elsewhere(file: TomlFile) -> dict[str, str]:
    try:
        game = find_game(str(file.keys["game"]), Path(file.name).absolute().parent)[1]
    except (KeyError, InputError):
        return _IN_TABLES
    return _IN_TABLES | dict.fromkeys(game.rules_type.__struct_fields__, "under [rules]")


def _check_top(keys: _Keys, file: TomlFile) -> None:
    place = file.place()
    if keys.top and not keys.seeding:
        raise InputError(f'{place("top")} needs seeding = "…", the run to take the best from.')
    if keys.seed is not None and not 0 <= keys.seed <= MOST_SEED:
        raise InputError(f"{place('seed')} must be a whole number from 0, below 2^128.")
    name = keys.name
    if name is not None and (not name.strip(". ") or "/" in name or name != one_line(name, 100)):
        raise InputError(f"{place('name')} names the run's folder. Keep it short, with no /.")


def _entrants(
    keys: _Keys, file: TomlFile, base: Path
) -> tuple[list[Bot | Submission], list[str], dict[str, str]]:
    """The entrants in order, warnings, and the fingerprints with which they were seeded."""
    entrants: list[Bot | Submission] = [
        _bot(name, described, file, base) for name, described in keys.bots.items()
    ]
    if len(set(map(plain, keys.bots))) < len(keys.bots):
        raise InputError(
            f"{file.name}: two names in [bots] differ only in case or spacing. Rename one."
        )
    warnings: list[str] = []
    seeded_as: dict[str, str] = {}
    if keys.submissions is not None:
        folder = Path(os.path.abspath(base / os.path.expanduser(keys.submissions)))
        if not os.path.isdir(folder):
            raise InputError(f"{file.place()('submissions')}: {folder} is not a folder. Check it.")
        found, warnings = find_submissions(folder, keys.bots)
        entrants += found
    if keys.seeding is not None:
        from tdarena.config.seeding import seeded

        try:
            entrants, left_out, seeded_as = seeded(entrants, base / keys.seeding, keys.top)
        except InputError as error:
            raise InputError(f"{file.place()('seeding')}: {error}") from None
        warnings += left_out
    if len(entrants) < 2:
        raise InputError(
            f"{file.name}: a tournament needs at least two bots. List them under [bots], such as "
            'random = "builtin:random", or give submissions = "folder".'
        )
    return entrants, warnings, seeded_as


def _bot(name: str, described: Any, file: TomlFile, base: Path) -> Bot:
    spot = file.place("bots")(name)
    if not plain(name) or name != one_line(name.strip(), 100):
        raise InputError(f"{spot}: give it a short name of plain text, with no spaces around it.")
    if isinstance(described, dict):
        bot = specs.from_table(described, base, file.place(f"bots.{name}"), spot)
    elif isinstance(described, str) and name not in ("game", "format", "isolation"):
        bot = specs.from_spec(described, base, place=spot)
    elif home := (_top_keys() | _IN_TABLES).get(name):
        raise InputError(f"{spot} is not a bot. It belongs {home}.")
    else:
        raise InputError(f"{spot} must be a path or a command in quotes, or a table with run = ….")
    return structs.replace(bot, name=name)


def _sandbox(keys: _Keys, file: TomlFile, base: Path) -> SandboxKeys:
    place = file.place("sandbox")
    given = fill(SandboxKeys, keys.sandbox, place, elsewhere=_top_keys())
    read = tuple(os.path.abspath(base / os.path.expanduser(folder)) for folder in given.read)
    for folder in read:
        if not os.path.exists(folder):
            raise InputError(f"{place('read')}: {folder} does not exist. Check the path.")
    return structs.replace(given, read=read)


def _expectations(keys: _Keys, file: TomlFile, names: list[str]) -> dict[str, Expectation]:
    expected = {}
    for name, given in keys.expect.items():
        spot = file.place("expect")(name)
        check_is_bot(name, names, spot)
        if not isinstance(given, dict):
            raise InputError(f'{spot} must be a table, such as {{ above = "greedy", by = 50 }}.')
        expected[name] = it = fill(Expectation, given, f"{spot}.".__add__)
        if it.above is not None:
            check_is_bot(it.above, [other for other in names if other != name], f"{spot}.above")
        elif "by" in given or it.max_faults is None:
            raise InputError(f'{spot} needs above = "ANOTHER BOT", or max_faults alone.')
    return expected
