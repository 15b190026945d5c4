"""A match's moves in the game's own sentences, with each of its words explained once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tdarena.core.match import Match, call_game
from tdarena.core.replay import Frame
from tdarena.games import Event, Played
from tdarena.games.freeform import CheckedGame
from tdarena.games.registry import AnyGame
from tdarena.support.text import printable


class Passage(NamedTuple):
    """What is said of a move, or of one part of what it led to."""

    #: With `{0}` for seat 0. Names are put in last, so that none is taken for a game's word.
    text: str
    #: The explanations of the game's words that show here for the first time.
    words: list[str]


class Narrator:
    """Ask it about each step of `match` in turn, while the game stands just after that step."""

    def __init__(self, match: Match) -> None:
        self._match = match
        game = match.game
        self._names = [f"{{{seat}}}" for seat in range(game.players)]
        self._glossary = call_game(
            type(game), match.where, lambda: _Glossary(game.explain_words(game.rules, game.players))
        )
        self._explained: dict[int | None, set[str]] = defaultdict(set)
        #: What was last heard, and the passages for anybody who hears that, with all their words.
        self._last_told: tuple[object, list[Passage]] = None, []
        #: A second game that follows one step behind, once `Played.before` has been read.
        self._follower: AnyGame | None = None
        self._followed = 0

    def tell_frame(self, frame: Frame, seat: int | None) -> list[Passage]:
        heard = {step.seat: frame.heard(step, seat) for step in frame.steps}
        made = {mover: move for mover, move in heard.items() if move is not None}
        # A step that a fault cut short was never made.
        return self.tell(made, frame.news(seat), seat) if made or not frame.steps else []

    def tell(
        self, moves: Mapping[int, str], events: Sequence[Event], seat: int | None
    ) -> list[Passage]:
        """Nothing, if the game has no sentence for these moves. Raises `GameError`."""
        heard = len(self._match.moves), moves, events
        if self._last_told[0] == heard:
            passages = self._last_told[1]
        else:
            before = partial(self._game_after, len(self._match.moves) - len(moves))
            played = Played(seat, self._names, moves, events, before)
            passages = [Passage(text, self._glossary.of(text)) for text in self._ask(played)]
            if not played.is_personal:
                self._last_told = heard, passages
        explained, told = self._explained[seat], []
        for text, words in passages:
            told.append(Passage(text, [word for word in words if word not in explained]))
            explained.update(words)
        return told

    def _ask(self, played: Played[AnyGame]) -> Iterator[str]:
        match = self._match
        parts = call_game(
            type(match.game),
            lambda: f"match {match.number}, explaining move {len(match.moves)}",
            lambda: match.game.explain_move(played).split("\n\n"),
        )
        return filter(None, (printable(" ".join(part.split())) for part in parts))

    def _game_after(self, count: int) -> AnyGame:
        match = self._match
        if self._follower is None:
            self._follower = Match(match.setup, match.seed, match.number, match.start).game
        game = self._follower
        while self._followed < count:
            movers = game.to_move()
            step = match.moves[self._followed : self._followed + len(movers)]
            moves = dict(zip(movers, step, strict=True))
            game.play(game.decoded(moves) if isinstance(game, CheckedGame) else moves)
            game.news.clear()
            self._followed += len(step)
        return game


class _Glossary:
    """A key may list several forms of its word, and each is also found with an `s` after it."""

    def __init__(self, words: Mapping[str, str]) -> None:
        self._meanings = {
            form.strip().lower(): printable(meaning)
            for forms, meaning in words.items()
            for form in forms.split(",")
            if form.strip()
        }
        any_form = "|".join(map(re.escape, sorted(self._meanings, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<!\w)({any_form or '(?!)'})s?(?!\w)")

    def of(self, text: str) -> list[str]:
        """The explanations of the words in `text`, in their order."""
        forms = self._pattern.findall(text.lower())
        return list(dict.fromkeys(map(self._meanings.__getitem__, forms)))
