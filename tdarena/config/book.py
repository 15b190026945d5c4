"""Giving a run its book."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tdarena.books.book import MAP_RULE, FolderOfMaps, PlayedStarts, open_book
from tdarena.books.chess import is_chess
from tdarena.books.starts import RunBook
from tdarena.config.options import BookOptions, flag
from tdarena.config.tournament import Tournament
from tdarena.core.match import Match, Setup
from tdarena.core.settings import BookFacts, Settings
from tdarena.games.registry import source_of
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.support.toml_keys import Place


def with_book(
    tournament: Tournament,
    path: Path | None,
    plies: int | None,
    rules: dict[str, Any],
    place: Place,
) -> Tournament:
    """`rules` are those that the user gave."""
    if path is None:
        if plies is not None:
            raise InputError(f"{place('book_plies')} cuts a book's lines. Name a book too.")
        return tournament
    book, settings, game = open_book(path), tournament.settings, tournament.game
    if book.is_chess and not is_chess(game):
        raise InputError(
            f"{place('book')}: {path} is a book of chess, and the game is {game.name}. Write its "
            "starts in a .jsonl file."
        )
    names = [field.encode_name for field in msgspec.structs.fields(game.rules_type)]
    if isinstance(book, FolderOfMaps) and MAP_RULE not in names:
        raise InputError(
            f'{place("book")}: {path} is a folder, but {game.name} has no rule "{MAP_RULE}" to '
            "give each file to. Name a file of starts."
        )
    facts = BookFacts(one_line(path.absolute().name), len(book), book.digest, plies)
    # Chess960's only chance is its first position, which a book of chess gives.
    settings = replace(settings, book=facts, has_chance=settings.has_chance and not book.is_chess)
    return replace(tournament, settings=settings, book=RunBook(book, rules))


def with_book_asked_for(
    tournament: Tournament, options: object, rules: dict[str, Any]
) -> Tournament:
    """With the book of a command's `options`, if they have one."""
    if not isinstance(options, BookOptions):
        return tournament
    path = None if options.book is None else Path(options.book)
    return with_book(tournament, path, options.book_plies, rules, flag)


def check_begins_with_no_book(settings: Settings, place: Place) -> None:
    setup = Setup.of(settings)
    try:
        Match(setup, 0)
    except Exception as error:
        said = one_line(f"{type(error).__name__}: {error}", 200)
        raise InputError(
            f"{place('book')} is kept from entrants, and {settings.game_name} cannot begin without "
            f"it ({said}). Give [rules] a map that they may see."
        ) from None


def check_is_no_part_of_game(book: Path, game_spec: str, place: Place) -> None:
    """A contest's game is copied into its run and its starter pack, and its book is a secret."""
    secret = book.resolve()
    for file in source_of(game_spec).files().values():
        if file.resolve().is_relative_to(secret):
            raise InputError(
                f"{place('book')}: {file} is also one of the game's files, which entrants are "
                'given. Move the book, or take it out of the referee\'s "files".'
            )


def with_starts_of_deals(tournament: Tournament, run: Run, deals: Iterable[int]) -> Tournament:
    """For matches apart from a `run` with its settings, which may show only what `deals` have."""
    settings = tournament.settings
    shown = run.starts_of_deals(deals)
    if not (settings.book and len(book := PlayedStarts(run.folder, shown))):
        return replace(tournament, settings=replace(settings, book=None), book=None)
    facts = BookFacts(settings.book.name, len(book), book.digest)
    source = RunBook(book, settings.rules)
    return replace(tournament, settings=replace(settings, book=facts), book=source)
