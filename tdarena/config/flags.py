"""From the options of a command to a tournament, and back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tdarena.config.adjudicating import adjudicating, table_of
from tdarena.config.book import with_book_asked_for
from tdarena.config.options import (
    AdjudicationOptions,
    DealOptions,
    GameOptions,
    MeasureOption,
    RuleOptions,
    TermOptions,
    as_list,
    flag,
)
from tdarena.config.tournament import Tournament, find_game, settle
from tdarena.core.adjudication import Adjudicate, as_flags
from tdarena.core.settings import Limits, Settings
from tdarena.formats.self_play import SelfPlay
from tdarena.games.registry import AnyGame
from tdarena.support.errors import InputError
from tdarena.support.toml_keys import fill, read_value
from tdarena.support.toml_text import rule_pairs


def tournament_of(
    game: str, options: TermOptions, /, *, fewest: int = 0, **others: Any
) -> Tournament:
    """A tournament with no entrants yet. `others` are more of its settings."""
    spec, found = find_game(game, Path.cwd())
    deal = options if isinstance(options, DealOptions) else DealOptions()
    rate_by = options.rate_by if isinstance(options, MeasureOption) else None
    rules = rules_given(options, found)
    settings = settle(
        spec,
        found,
        rules=rules,
        rules_place=lambda key: f"--rule {key}",
        players=options.players,
        players_place="One seat a bot" if options.players is None else "--players",
        seed=deal.seed,
        limits=fill(Limits, options.limits, flag),
        fewest=fewest,
        rate_by=rate_by,
        isolation=options.isolation or "reuse",
        opening=deal.opening or 0,
        **{"name": found.name, **others},
    )
    if isinstance(options, AdjudicationOptions):
        settings = adjudicating(settings, table_of(options), flag)
    tournament = Tournament(settings=settings, game=found, entrants=[], names_measure=bool(rate_by))
    return with_book_asked_for(tournament, options, rules)


def for_comparing(settings: Settings, options: DealOptions) -> Settings:
    """The defaults of a command that compares versions of one bot."""
    if settings.secret:  # it is printed, so it should be one that any tool can carry
        settings = replace(settings, seed=settings.seed >> 80)
    return with_varied_deals(settings, options.opening)


def with_varied_deals(settings: Settings, opening: int | None) -> Settings:
    """With no chance, book or opening, bots without dice would play one match over and over."""
    if opening is None:
        opening = 0 if settings.has_chance or settings.book else 2 * settings.players
    return replace(settings, opening=opening)


def rules_given(options: RuleOptions, game: type[AnyGame]) -> dict[str, Any]:
    table, pairs = _table_and_pairs(options)
    chosen = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or key in chosen:
            raise InputError(f"--rule {pair}: write each rule once, as KEY=VALUE.")
        chosen[key] = read_value(text, game.rules_type, key)
    return table | chosen


def game_flags(options: GameOptions) -> list[object]:
    """The game's options that were given, but for the seed, as the words of another command."""
    table, pairs = _table_and_pairs(options)
    words: list[object] = []
    for pair in [*rule_pairs(table), *pairs]:
        words += ["--rule", pair]
    for key in (
        "players",
        "opening",
        "book",
        "book_plies",
        "isolation",
        *Limits.__struct_fields__,
        "tc",
    ):
        words += [] if getattr(options, key) is None else [flag(key), getattr(options, key)]
    for key, value in as_flags(fill(Adjudicate, table_of(options), flag)).items():
        words += [flag(key), value]
    if isinstance(options, MeasureOption) and options.rate_by:
        words += ["--rate-by", options.rate_by]
    return words


def _table_and_pairs(options: RuleOptions) -> tuple[dict[str, Any], list[str]]:
    """The rules that were given as values, and those that were given as `KEY=VALUE`."""
    table = dict(options.rules or {})
    if isinstance(options.rule, Mapping):
        return {**table, **options.rule}, []
    return table, as_list(options.rule)


def for_self_play(settings: Settings, opening: int | None) -> Settings:
    return replace(with_varied_deals(settings, opening), format=SelfPlay.format)
