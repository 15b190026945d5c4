"""A tournament from the options of a command, or the keywords of its function."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.config.tournament import MOST_SEED, Tournament, find_game, settle
from tdarena.core.settings import Isolation, Limits, Settings
from tdarena.games.registry import AnyGame
from tdarena.support.errors import InputError, suggest
from tdarena.support.toml_keys import StructT, fill, read_value

Given = Mapping[str, Any]
Count = Annotated[int, Meta(ge=1, le=10**12)]


class RuleOptions(Struct):
    players: int | None = None
    #: As on the command line, each `KEY=VALUE`; or as a table, which `rules` is too.
    rule: str | list[str] | dict[str, Any] = []
    rules: dict[str, Any] = {}


class DealOptions(Struct):
    seed: int | None = None
    opening: Annotated[int, Meta(ge=0, le=10**6)] | None = None
    isolation: Isolation | None = None

    def __post_init__(self) -> None:
        if self.seed is not None and not 0 <= self.seed <= MOST_SEED:
            raise InputError("--seed must be a whole number from 0, below 2^128.")


#: All that `tournament_of` reads.
GAME_OPTIONS = (RuleOptions, DealOptions, Limits)


def flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def take(kind: type[StructT], given: Given) -> StructT:
    """Those of the `given` options that `kind` has, checked. None stands for the default."""
    own = {key: given[key] for key in kind.__struct_fields__ if given.get(key) is not None}
    return fill(kind, {key: _without_paths(it) for key, it in own.items()}, flag)


def _without_paths(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_without_paths, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def refuse_unknown(given: Given, *kinds: type[Struct]) -> None:
    known = [key for kind in kinds for key in kind.__struct_fields__]
    for key in given:
        if key not in known:
            raise InputError(f'"{key}" is not an option here. {suggest(key, known)}')


def tournament_of(game: str, given: Given, *, fewest: int = 0, **others: Any) -> Tournament:
    """A tournament with no entrants yet. `others` are more of its settings."""
    spec, found = find_game(game, Path.cwd())
    rules, deal = take(RuleOptions, given), take(DealOptions, given)
    settings = settle(
        spec,
        found,
        rules=rules_given(given, found),
        rules_place=lambda key: f"--rule {key}",
        players=rules.players,
        players_place="One seat a bot" if rules.players is None else "--players",
        seed=deal.seed,
        limits=take(Limits, given),
        fewest=fewest,
        isolation=deal.isolation or "reuse",
        opening=deal.opening or 0,
        **{"name": found.name, **others},
    )
    return Tournament(settings=settings, game=found, entrants=[])


def for_comparing(settings: Settings, given: Given) -> Settings:
    """The defaults of a command that compares versions of one bot."""
    if settings.secret:  # it is printed, so it should be one that any tool can carry
        settings = replace(settings, seed=settings.seed >> 80)
    if given.get("opening") is None and not settings.has_chance:
        settings = replace(settings, opening=2 * settings.players)
    return settings


def rules_given(given: Given, game: type[AnyGame]) -> dict[str, Any]:
    options = take(RuleOptions, given)
    return options.rules | _rules(options.rule, game.rules_type)


def _rules(pairs: Sequence[str] | dict[str, Any], kind: Any) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return pairs
    chosen = {}
    for pair in [pairs] if isinstance(pairs, str) else pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or key in chosen:
            raise InputError(f"--rule {pair}: write each rule once, as KEY=VALUE.")
        chosen[key] = read_value(text, kind, key)
    return chosen
