"""A book's starts as one run plays them: checked against its game, and spelled as records are."""

import copy
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from tdarena.books import chess
from tdarena.books.book import Book
from tdarena.books.notations import BadStart, WrittenStart
from tdarena.core.match import Match, Setup
from tdarena.core.records import Start
from tdarena.core.settings import Settings
from tdarena.games import IllegalMove, Rules
from tdarena.games.freeform import Examples, Refused
from tdarena.games.registry import source_of
from tdarena.support.errors import InputError, MachineError, suggest
from tdarena.support.text import one_line
from tdarena.support.toml_keys import fill

#: A book of up to so many starts is checked whole before a run begins, and is kept in memory.
SMALL_BOOK = 256
_MOST_NAME = 100


class RunBook(NamedTuple):
    """A book, and the rules that the user gave the run, which a start's own are laid over.

    The run's settings will not do for that: they hold defaults, which may depend on those rules.
    """

    book: Book
    rules: dict[str, Any]


class Starts:
    def __init__(self, source: RunBook, settings: Settings, setup: Setup) -> None:
        assert settings.book
        self._book, self._given_rules = source
        self._settings, self._plies = settings, settings.book.plies
        self._setup = copy.copy(setup)
        self._setup.opening, self._setup.adjudicate = 0, None
        self._known: dict[int, Start] = {}

    def __len__(self) -> int:
        return len(self._book)

    def start(self, number: int, seed: int | None = None) -> Start:
        """From 1, for the deal with that `seed` or for any. Raises `InputError` if it is bad."""
        try:
            start = self._known.get(number) or self._checked(number, 0)
            if len(self) <= SMALL_BOOK:
                self._known[number] = start
            if start.moves and self._settings.has_chance and seed is not None:
                return self._checked(number, seed)
            return start
        except BadStart as flaw:
            raise InputError(f"{self._book.place(number)}: {flaw}") from None

    def _checked(self, number: int, seed: int) -> Start:
        written = self._book.written(number)
        name = one_line(written.name.strip(), _MOST_NAME) or f"start {number}"
        try:
            rules, own_rules = self._rules(written)
            start = Start(
                number, name, chess.fen_for(self._setup.game, rules, written.fen), own_rules
            )
            return replace(start, moves=self._line(Match(self._setup, seed, 0, start), written))
        except (BadStart, MachineError):
            raise
        except (Exception, SystemExit) as error:
            said = one_line(str(error).strip().rstrip("."), 300) or type(error).__name__
            game = self._settings.game_name
            raise BadStart(f"{game} fails on this start: {said}. Mend it, or the game.") from None

    def _rules(self, written: WrittenStart) -> tuple[Rules, dict[str, Any]]:
        """All of them, and those that are the start's own."""
        settings, game = self._settings, self._setup.game
        if not written.rules:
            return self._setup.rules, {}
        try:
            given = {**self._given_rules, **written.rules}
            rules = fill(game.rules_type, given, lambda key: f"the rule {one_line(key, 80)}")
        except InputError as error:
            raise BadStart(str(error)) from None
        plain = msgspec.json.decode(msgspec.json.encode(rules))
        if change := self._change_of_terms(rules):
            raise BadStart(f"its rules change {change}, which a run has one of. Play it apart.")
        if objection := source_of(settings.game).objection(plain):
            raise BadStart(f"its rules cannot be played: {objection}.")
        return rules, {key: it for key, it in plain.items() if it != settings.rules.get(key)}

    def _change_of_terms(self, rules: Rules) -> str | None:
        settings, game, players = self._settings, self._setup.game, self._settings.players
        if players not in game.seats_for(rules):
            return "the number of seats"
        if list(map(list, game.teams(rules, players))) != settings.teams:
            return "the choice of sides"
        if game.played_for_under(rules) != self._setup.game.played_for_under(self._setup.rules):
            return "the measure that the game is played for"
        worst, usual = game.worst_score(rules, players), settings.worst_score
        # Or a fault could be worth more than playing on.
        if settings.rate_by == "score" and usual is not None and (worst is None or worst < usual):
            return "the worst score"
        return None

    def _line(self, match: Match, written: WrittenStart) -> tuple[str, ...]:
        """Make its moves. A cut among seats that move at once leaves all their moves out."""
        moves, turns = written.moves[: self._plies], match.turns(every=True)
        try:
            _, legal, _ = next(turns)
            for number, move in enumerate(moves, 1):
                _, legal, _ = turns.send(self._spelled(number, move, match, legal))
                if isinstance(legal, Refused):
                    shown, why = one_line(legal.move, 80), one_line(legal.why, 200)
                    raise BadStart(f"the game refuses the move {shown} ({why}). Correct it.")
        except StopIteration:
            cure = "Shorten the line, or set book_plies." if moves else "Give another position."
            raise BadStart(f"the match is over before any bot has moved. {cure}") from None
        if len(match.moves) < len(moves) == len(written.moves):
            raise BadStart("its moves end among seats that move at once. Give a move for each.")
        return tuple(match.moves)

    def _spelled(self, number: int, move: Any, match: Match, legal: Sequence[str]) -> str:
        text = move if isinstance(move, str) else json.dumps(move)
        if isinstance(legal, Examples):
            try:
                return legal.spell(move)
            except IllegalMove as why:
                cure = f"It is refused since {one_line(str(why), 200)}."
        elif text in legal:
            return text
        elif chess.is_chess(match.setup.game) and (
            meant := chess.as_played(text, match.game, legal)
        ):
            return meant
        else:
            cure = one_line(suggest(text[:200], legal), 400)
        if self._settings.has_chance:
            cure += " In a game with chance, a book's moves must be legal on every deal."
        raise BadStart(f'move {number}, "{one_line(text, 80)}", is not legal. {cure}')
