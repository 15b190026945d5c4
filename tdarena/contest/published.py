"""Opening results that may be a run's folder or a `results.zip`.

A zip may come from anybody, so the game that it names is loaded only if it is tdarena's own or
plainly one of OpenSpiel's. Any other is the reader's own copy, whose hash must agree.
"""

import contextlib
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from tdarena.core.match import Match, call_game
from tdarena.core.settings import Settings
from tdarena.games.registry import BUILT_IN, AnyGame, load_game, source_of
from tdarena.replays.stored_game import setup_of
from tdarena.store.published import PublishedRun
from tdarena.store.results_format import PublicSeason
from tdarena.store.results_zip import ResultsZip
from tdarena.store.run import Run, is_results_zip
from tdarena.support.errors import GameError, InputError
from tdarena.support.text import one_line

_OF_OPENSPIEL = re.compile(r"openspiel:\w{1,100}(\([\w=,.-]{0,1000}\))?")
#: Beyond this a rule of OpenSpiel's, such as a board's size, could fill the reader's memory.
_LARGEST_RULE = 100


def open_season(path: Path, season: int | None, games: Sequence[str] = ()) -> Run:
    """For its ratings: from a zip it cannot be replayed. `games` are checked all the same."""
    if not _is_zip(path, games):
        return Run(path, season)
    results = ResultsZip(path)
    seasons = results.contents.seasons
    if season is not None and not 1 <= season <= len(seasons):
        has = "only one season" if len(seasons) == 1 else f"seasons 1 to {len(seasons)}"
        raise InputError(f"--season: {path} has {has}.")
    chosen = seasons[(season or len(seasons)) - 1]
    return _opened(results, chosen, _game_of(results, chosen, games) if games else "")


def open_match(path: Path, number: int, games: Sequence[str]) -> Run:
    """The season that a match belongs to."""
    if not _is_zip(path, games):
        return Run.with_match(path, number)
    results = ResultsZip(path)
    *_, chosen = (
        season
        for season in results.contents.seasons
        if not season.began or season.began.first_match <= number
    )
    return _opened(results, chosen, _game_of(results, chosen, games))


@contextlib.contextmanager
def open_seasons(path: Path, games: Sequence[str]) -> Iterator[list[Run]]:
    """All of them, the first first."""
    with contextlib.ExitStack() as stack:
        if _is_zip(path, games):
            results = ResultsZip(path)
            seasons = results.contents.seasons
            specs = [_game_of(results, season, games) for season in seasons]
            runs = map(_opened, itertools.repeat(results), seasons, specs)
            yield [*map(stack.enter_context, runs)]
        else:
            latest = stack.enter_context(Run(path))
            earlier = (Run(path, number) for number in range(1, latest.seasons))
            yield [*map(stack.enter_context, earlier), latest]


def _opened(results: ResultsZip, season: PublicSeason, game: str) -> Run:
    """With a `game`, its starts are tried, so that a bad one is not taken for the game's fault."""
    with contextlib.ExitStack() as stack:
        run = stack.enter_context(PublishedRun(results, season, game))
        if game and (starts := list(run.starts())):
            setup = setup_of(run)
            for start in starts:
                try:
                    call_game(setup.game, str, functools.partial(Match, setup, 0, 1, start))
                except GameError:
                    results.refuse(f'{setup.game.name} cannot begin at the start "{start.name}"')
        stack.pop_all()
    return run


def _is_zip(path: Path, games: Sequence[str]) -> bool:
    if games and not is_results_zip(path):
        raise InputError("--game is for a results.zip. A run's folder keeps its own game.")
    return is_results_zip(path)


def _game_of(results: ResultsZip, season: PublicSeason, named: Sequence[str]) -> str:
    """The spec that loads a season's game here."""
    settings = season.settings
    copies = (source_of(source_of(spec).absolute(Path.cwd())) for spec in named)
    fitting = (copy.spec for copy in copies if copy.digest() == settings.game_hash)
    for spec in (*fitting, *_if_harmless(results, settings)):
        game = load_game(spec, settings.rules_version)
        if game.name == settings.game_name:
            _check_terms(results, settings, game)
            return spec
    whose = f"Season {settings.season} of " if len(results.contents.seasons) > 1 else ""
    played = f'{whose}{results.path} was played with the game "{one_line(settings.game, 200)}"'
    if settings.game_hash:
        played += f", whose hash is {one_line(settings.game_hash, 64)}"
    if not named:
        raise InputError(
            f"{played}. tdarena runs no game that a zip names. Name a copy that you trust with "
            "--game, such as the one in the contest's starter pack."
        )
    raise InputError(
        f"{played}, and --game names no such game. Name the very copy that played; give --game "
        "once for each, if the seasons had several."
    )


def _if_harmless(results: ResultsZip, settings: Settings) -> Iterator[str]:
    if settings.game in BUILT_IN:
        yield settings.game
    elif _OF_OPENSPIEL.fullmatch(settings.game):
        given = settings.game.rstrip(")").partition("(")[2]
        in_spec = [pair.partition("=")[2] for pair in given.split(",")]
        if all(map(_is_modest, in_spec)) and "file" not in given:
            usual = msgspec.to_builtins(load_game(settings.game).rules_type())
            sets = [settings.rules, *(start.rules for start in results.starts)]
            changed = (it for rules in sets for key, it in rules.items() if it != usual.get(key))
            yield from [settings.game] * all(map(_is_modest, changed))


def _is_modest(value: Any) -> bool:
    """A small number or a plain word, and so no file and no game within a game."""
    try:
        return abs(float(value)) <= _LARGEST_RULE
    except (TypeError, ValueError, OverflowError):
        return isinstance(value, str) and bool(re.fullmatch(r"([A-Za-z_]\w{0,40})?", value))


def _check_terms(results: ResultsZip, settings: Settings, game: type[AnyGame]) -> None:
    if game.rules_version != settings.rules_version:
        return  # replaying it says which version to install
    try:
        rules = msgspec.convert(settings.rules, game.rules_type)
    except msgspec.ValidationError as error:
        results.refuse(f"its rules are not those of {game.name}: {error}")
    if settings.players not in game.seats_for(rules):
        results.refuse(f"{game.name} is not for {settings.players} seats")
    if list(map(list, game.teams(rules, settings.players))) != settings.teams:
        results.refuse(f"its teams are not those of {game.name}")
