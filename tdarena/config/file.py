"""The tournament file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

from msgspec import Meta, Struct, defstruct, structs

from tdarena.config import inheriting
from tdarena.config.adjudicating import adjudicating
from tdarena.config.book import (
    check_begins_with_no_book,
    check_is_no_part_of_game,
    with_book,
    with_book_asked_for,
)
from tdarena.config.expect import EVERYONE, grading_of, read_expectations
from tdarena.config.flags import rules_given, with_varied_deals
from tdarena.config.house_and_apart import check_names
from tdarena.config.intake import current_entries, intake_of
from tdarena.config.options import MOST_DEALS, TermOptions
from tdarena.config.server import ServerKeys
from tdarena.config.tournament import SandboxKeys, Tournament, find_game, settle
from tdarena.core.adjudication import Adjudicate
from tdarena.core.settings import (
    CONTESTS,
    MOST_SEED,
    Isolation,
    Limits,
    RateBy,
    Settings,
    is_confined,
    kind_of,
)
from tdarena.core.time_control import with_tc_spelled_out
from tdarena.formats.planner import Options
from tdarena.formats.registry import AnyPlanner, all_planners, as_stored
from tdarena.games.registry import AnyGame
from tdarena.store import database
from tdarena.store.contest_writer import reading_record
from tdarena.submissions.listing import Intake, Listing
from tdarena.submissions.submission import Submission
from tdarena.support.errors import InputError
from tdarena.support.text import one_line, plain
from tdarena.support.toml_keys import TomlFile, fill
from tdarena.versions import specs
from tdarena.versions.bot import Bot
from tdarena.versions.param_files import set_apart

if TYPE_CHECKING:
    from tdarena.config.seeding import Seeding


class _Keys(Struct):
    """Those that every format has."""

    game: str
    name: str | None = None
    players: Annotated[int, Meta(ge=1, le=1000)] | None = None
    format: str = "round-robin"
    deals: Annotated[int, Meta(ge=1, le=MOST_DEALS)] = 100
    seed: int | None = None
    opening: Annotated[int, Meta(ge=0, le=10**6)] | None = None
    book: Annotated[str, Meta(min_length=1)] | None = None
    book_plies: Annotated[int, Meta(ge=0, le=10**6)] | None = None
    isolation: Isolation | None = None
    rate_by: RateBy | None = None
    submissions: str | None = None
    roster: str | None = None
    deadline: Any = None
    seeding: str | None = None
    top: Annotated[int, Meta(ge=2)] | None = None
    house: list[str] = []
    apart: list[list[str]] = []
    rules: dict[str, Any] = {}
    limits: dict[str, Any] = {}
    adjudicate: dict[str, Any] = {}
    sandbox: dict[str, Any] = {}
    server: dict[str, Any] | None = None
    bots: dict[str, Any] = {}
    expect: dict[str, Any] = {}

    @property
    def is_league(self) -> bool:
        return kind_of(self.format) == "league"


_AT_THE_TOP = "at the top, above the first [table]"
_IN_TABLES = {
    **dict.fromkeys((*Limits.__struct_fields__, "tc"), "under [limits]"),
    **dict.fromkeys(Adjudicate.__struct_fields__, "under [adjudicate]"),
    **dict.fromkeys(SandboxKeys.__struct_fields__, "under [sandbox]"),
    **dict.fromkeys(ServerKeys.__struct_fields__, "under [server]"),
}


def read_tournament(
    path: Path, overrides: Mapping[str, Any] = {}, *, fetches: bool = True, served: bool = False
) -> Tournament:
    """`overrides` are top-level keys from the command line. `fetches`: the entries in git.

    A league that is `served` takes entries, even if the file names none.
    """
    file, base = TomlFile(path), path.absolute().parent
    keys, place = _keys(file, overrides), file.place()
    served = (served or keys.server is not None) and keys.is_league
    game = _game(keys, file, base)
    _check_top(keys, file)
    if served and keys.isolation and not is_confined(keys.isolation):
        raise InputError(
            f"{place('isolation')}: a league that is served runs uploads only in the sandbox. "
            "Remove that key."
        )
    options = _options(_formats()[keys.format], file, {})
    intake = intake_of(
        keys.submissions,
        keys.roster,
        keys.deadline,
        base,
        keys.bots,
        place,
        is_league=keys.is_league,
    )
    listing = _listing(intake, keys, fetches)
    entrants, warnings, seeding = _entrants(keys, file, base, intake, listing, served)
    seeded_as, house = (seeding.fingerprints, seeding.house) if seeding else ({}, tuple(keys.house))
    inherited = inheriting.unnamed({*file.keys, *_given(overrides)}, keys.limits) if seeding else ()
    if seeding:
        keys.limits = inheriting.limits_after(seeding.settings, keys.limits)
        keys.sandbox = inheriting.sandbox_after(seeding.surroundings.sandbox, keys.sandbox, place)
    names = [entrant.name for entrant in entrants]
    options.check(names, place)
    known = [*names, *seeded_as, *(person.name for person in (listing.people if listing else ()))]
    may_come_later = (bool(intake) or served) and keys.is_league
    warnings += check_names(keys.house, keys.apart, known, place, may_come_later=may_come_later)
    has_strangers = any(not it.is_trusted for it in entrants)
    settings = _settings(keys, file, *game, has_strangers or bool(intake) or served)
    if seeding:
        settings = inheriting.settings_after(settings, seeding.settings, inherited)
        warnings += inheriting.other_rules(settings, seeding.settings, keys.rules)
    apart = tuple(tuple(sorted(set(group))) for group in keys.apart)
    settings = structs.replace(settings, house=tuple(sorted(set(house))), apart=apart)
    expect = read_expectations(keys.expect, names, file.place("expect"))
    for_all = expect.pop(EVERYONE, None)
    private: tuple[str | None, ...]
    private = (path.name, keys.submissions, keys.roster, keys.seeding, keys.book)
    if seeding and keys.sandbox["read"]:  # what it offers may hold what the earlier run hid
        private += seeding.surroundings.private
    roster_ids = {person.name: person.id for person in listing.people} if listing else {}
    tournament = Tournament(
        settings=settings,
        game=game[1],
        entrants=entrants,
        intake=intake,
        roster_ids=seeding.roster_ids if seeding and not keys.is_league else roster_ids,
        deadline=keys.deadline.timestamp() if keys.deadline else None,
        is_served=served,
        seeded_as=seeded_as,
        inherited=inherited,
        disqualifications=seeding.disqualifications if seeding else {},
        wants_secret=keys.seed is None,
        keeps_opening=keys.is_league and keys.opening is None,
        names_measure=keys.rate_by is not None,
        sandbox=_sandbox(keys, file, base),
        server=fill(ServerKeys, keys.server or {}, file.place("server"), elsewhere=_top_keys()),
        expect=expect,
        grading=grading_of(for_all, entrants, listing, house) if for_all else None,
        private=tuple(base / os.path.expanduser(each) for each in private if each),
        warnings=tuple(warnings),
    )
    book = path.parent / os.path.expanduser(keys.book) if keys.book else None
    return with_book(tournament, book, keys.book_plies, keys.rules, place)


def read_contest(path: Path, options: TermOptions) -> tuple[Tournament, bool]:
    """What a file asks of a bot, with `options` laid over it; and whether it takes entries.

    The seed is a new one. Of what only the organiser has, just a run that seeds it is looked for.
    """
    file, base = TomlFile(path), path.absolute().parent
    keys = _keys(file, {"players": options.players, "isolation": options.isolation})
    keys = structs.replace(keys, seed=None, limits=keys.limits | options.limits)
    spec, game = _game(keys, file, base)
    keys.rules = keys.rules | rules_given(options, game)
    takes_entries = bool(keys.submissions or keys.roster or not keys.bots) or (
        keys.server is not None
    )
    earlier, warnings = inheriting.terms_of(base / keys.seeding) if keys.seeding else (None, ())
    if earlier:
        keys.limits = inheriting.limits_after(earlier.settings, keys.limits)
        keys.sandbox = structs.asdict(earlier.sandbox) | keys.sandbox
    settings = _settings(keys, file, spec, game, takes_entries)
    if earlier:
        named = {*file.keys, *_given({"isolation": options.isolation})}
        inherited = inheriting.unnamed(named, ())
        settings = inheriting.settings_after(settings, earlier.settings, inherited)
    sandbox = _sandbox(keys, file, base, must_exist=False)
    contest = Tournament(
        settings=settings, game=game, entrants=[], sandbox=sandbox, warnings=warnings
    )
    contest = with_book_asked_for(contest, options, keys.rules)
    if keys.book and not contest.book:
        check_begins_with_no_book(contest.settings, file.place())
    return contest, takes_entries


def read_for_run(
    path: Path, folder: Path, overrides: Mapping[str, Any] = {}, *, fetches: bool = True
) -> Tournament:
    """As `read_tournament`. A league that has been served in `folder` stays a served one."""
    served = False
    if (folder / database.FILE).is_file():
        with reading_record(folder) as record:
            served = record.is_served
    return read_tournament(path, overrides, fetches=fetches, served=served)


def run_name(path: Path) -> str:
    """What the run of a tournament file is called. Nothing else of it is looked for."""
    keys = _keys(file := TomlFile(path), {})
    _check_top(keys, file)
    return _name(keys, file)


def _name(keys: _Keys, file: TomlFile) -> str:
    return keys.name or Path(file.name).name.removesuffix(".toml")


def _keys(file: TomlFile, overrides: Mapping[str, Any]) -> _Keys:
    keys = fill(
        _keys_type(), {**file.keys, **_given(overrides)}, file.place(), elsewhere=_elsewhere(file)
    )
    return structs.replace(keys, limits=with_tc_spelled_out(keys.limits, file.place("limits")))


def _given(overrides: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in overrides.items() if value is not None}


def _game(keys: _Keys, file: TomlFile, base: Path) -> tuple[str, type[AnyGame]]:
    try:
        return find_game(keys.game, base)
    except InputError as error:
        raise InputError(f"{file.place()('game')}: {error}") from None


def _settings(
    keys: _Keys, file: TomlFile, game_spec: str, game: type[AnyGame], has_strangers: bool
) -> Settings:
    if keys.book:
        book = Path(file.name).parent / os.path.expanduser(keys.book)
        check_is_no_part_of_game(book, game_spec, file.place())
    for key in keys.rules.keys() & _top_keys().keys() - set(game.rules_type.__struct_fields__):
        raise InputError(f"{file.place('rules')(key)} is not a rule. It belongs {_AT_THE_TOP}.")
    planner = _formats()[keys.format]
    defaults: dict[str, Any] = {"isolation": "sandbox" if has_strangers else "reuse"}
    if has_strangers and keys.is_league:
        defaults = {"isolation": "sandbox-reuse", "versions": "latest"}
    settings = settle(
        game_spec,
        game,
        name=_name(keys, file),
        rules=keys.rules,
        rules_place=file.place("rules"),
        players=keys.players,
        players_place=file.place()("players"),
        seed=keys.seed,
        rate_by=keys.rate_by,
        limits=fill(Limits, keys.limits, file.place("limits"), elsewhere=_top_keys()),
        format=keys.format,
        deals=keys.deals,
        options=as_stored(_options(planner, file, defaults)),
        opening=keys.opening or 0,
        isolation=keys.isolation or defaults["isolation"],
    )
    settings = adjudicating(settings, keys.adjudicate, file.place("adjudicate"))
    is_varied = keys.is_league and not keys.book
    return with_varied_deals(settings, keys.opening) if is_varied else settings


def _listing(intake: Intake | None, keys: _Keys, fetches: bool) -> Listing | None:
    """A later stage that names no submissions plays the earlier one's, unless all are in git."""
    if intake and keys.seeding and not intake.source:
        people = intake.read_roster().people
        if not all(person.git for person in people):
            return None
    return current_entries(intake, fetches) if intake else None


def _formats() -> dict[str, type[AnyPlanner]]:
    return {name: planner for name, planner in all_planners().items() if kind_of(name) in CONTESTS}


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


def _options(planner: type[AnyPlanner], file: TomlFile, defaults: Mapping[str, Any]) -> Options:
    own, place = planner.options_type.__struct_fields__, file.place()
    for key, format in _format_of_options().items():
        if key in file.keys and key not in own:
            raise InputError(f'{place(key)} is for format = "{format}". Set that, or remove it.')
    given = {**defaults, **file.keys}
    return fill(planner.options_type, {key: given[key] for key in own if key in given}, place)


def _elsewhere(file: TomlFile) -> dict[str, str]:
    try:
        game = find_game(str(file.keys["game"]), Path(file.name).absolute().parent)[1]
    except (KeyError, InputError):
        return _IN_TABLES
    return _IN_TABLES | dict.fromkeys(game.rules_type.__struct_fields__, "under [rules]")


def _check_top(keys: _Keys, file: TomlFile) -> None:
    place = file.place()
    if keys.server is not None and not keys.is_league:
        raise InputError(f'{file.name}: [server] is for format = "league". Set that, or remove it.')
    if keys.top and not keys.seeding:
        raise InputError(f'{place("top")} needs seeding = "…", the run to take the best from.')
    if keys.seed is not None and not 0 <= keys.seed <= MOST_SEED:
        raise InputError(f"{place('seed')} must be a whole number from 0, below 2^128.")
    name = keys.name
    if name is not None and (not name.strip(". ") or "/" in name or name != one_line(name, 100)):
        raise InputError(f"{place('name')} names the run's folder. Keep it short, with no /.")


def _entrants(
    keys: _Keys,
    file: TomlFile,
    base: Path,
    intake: Intake | None,
    listing: Listing | None,
    served: bool,
) -> tuple[list[Bot | Submission], list[str], "Seeding | None"]:
    """The entrants in order, warnings, and what the run that seeds them gives."""
    bots = [bot for name, spec in keys.bots.items() for bot in _bots(name, spec, file, base)]
    if len({plain(bot.name) for bot in bots}) < len(bots):
        raise InputError(
            f"{file.name}: two names in [bots] differ only in case or spacing. Rename one."
        )
    entrants: list[Bot | Submission] = [*set_apart(bots)]
    entrants += listing.submissions if listing else []
    warnings = list(listing.warnings) if listing else []
    seeding = None
    if keys.seeding is not None:
        from tdarena.config.seeding import seeded

        try:
            seeding = seeded(entrants, base / keys.seeding, keys.top, keys.house, intake)
        except InputError as error:
            raise InputError(f"{file.place()('seeding')}: {error}") from None
        entrants, warnings = seeding.entrants, [*warnings, *seeding.warnings]
    awaits_more = served or (listing is not None and keys.is_league)
    if len(entrants) < 2 and not awaits_more:
        raise InputError(
            f"{file.name}: a tournament needs at least two bots. List them under [bots], such as "
            'random = "builtin:random", or give submissions = "folder".'
            + "".join(f"\n{warning}" for warning in warnings)
        )
    return entrants, warnings, seeding


def _bots(name: str, described: Any, file: TomlFile, base: Path) -> list[Bot]:
    spot = file.place("bots")(name)
    if not plain(name) or name != one_line(name.strip(), 100):
        raise InputError(f"{spot}: give it a short name of plain text, with no spaces around it.")
    if isinstance(described, dict):
        return specs.from_table(described, base, file.place(f"bots.{name}"), spot, name)
    if isinstance(described, str) and name not in ("game", "format", "isolation", "rate_by"):
        return specs.read_spec(described, base, place=spot).named(name)
    if home := (_top_keys() | _IN_TABLES).get(name):
        raise InputError(f"{spot} is not a bot. It belongs {home}.")
    raise InputError(f"{spot} must be a path or a command in quotes, or a table with run = ….")


def _sandbox(keys: _Keys, file: TomlFile, base: Path, must_exist: bool = True) -> SandboxKeys:
    place = file.place("sandbox")
    given = fill(SandboxKeys, keys.sandbox, place, elsewhere=_top_keys())
    read = tuple(os.path.abspath(base / os.path.expanduser(folder)) for folder in given.read)
    for folder in read:
        if must_exist and not os.path.exists(folder):
            raise InputError(f"{place('read')}: {folder} does not exist. Check the path.")
    return structs.replace(given, read=read)
