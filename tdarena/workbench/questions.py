"""Positions to put to many bots: each is reached once, and stands still while they are asked."""

import contextlib
import copy
import functools
import itertools
import json
from collections.abc import Generator, Iterator, Sequence
from typing import Self

from tdarena.arena.pool import PlayerPool
from tdarena.arena.trial_match import play_seat
from tdarena.core.match import Decision, Match, Setup, call_game, deal_seed
from tdarena.core.records import Start, Transcript
from tdarena.games import Dice
from tdarena.games.freeform import Examples, Refused
from tdarena.games.game import playable
from tdarena.protocols.messages import line_of
from tdarena.store.database import Damaged
from tdarena.store.run import Run

#: How far into a stored match, and into one of random moves, a position may lie.
_MOST_MOVES, _MOST_RANDOM_MOVES = 400, 60
#: For each position that is wanted, how many matches of each kind are looked at.
_TRIES = 2


class Question(Match):
    """A match that stands at one seat's turn. Playing it asks for that move, and makes none."""

    seat: int
    legal: Sequence[str]
    answer: str | None = None

    def reach(self, script: Sequence[str], skipped: int) -> bool:
        """Go on to the first real choice after so many moves, if there is one.

        The moves are those of `script`, or random ones if that is empty.
        """
        turns, move, dice = super().turns(every=True), None, Dice(self.seed, "question")
        for number in range(len(script) or 2 * _MOST_RANDOM_MOVES):
            try:
                self.seat, self.legal, preset = turns.send(move)
            except StopIteration:
                break
            if isinstance(self.legal, Refused):
                break
            if number >= skipped and preset is None and self.choices != 1:
                return True
            moves = playable(self.legal, self.game.concessions)
            move = script[number] if script else preset or dice.choice(moves)
        return False

    @property
    def choices(self) -> int:
        """How many moves there are that do not give up, or 0 if they cannot be listed."""
        is_listed = not isinstance(self.legal, Examples)
        return len(playable(self.legal, self.game.concessions)) if is_listed else 0

    def spelled(self, move: str) -> str:
        """Where a move may be any JSON, each language has its own order for the keys."""
        if isinstance(self.legal, Examples) and self.legal.move_type is not str:
            with contextlib.suppress(ValueError, RecursionError):
                return json.dumps(json.loads(move), sort_keys=True)
        return move

    def with_dice(self, seed: int) -> Self:
        """The same position, for one bot to be asked once. Its own dice follow from `seed`."""
        asked = copy.copy(self)
        asked.seed, asked.inboxes = seed, [inbox[:] for inbox in self.inboxes]
        asked.faulted, asked.timed_out, asked.evals = set(), set(), [{} for _ in self.evals]
        asked.always_asked = set()
        return asked

    def turns(self, *, every: bool = False) -> Generator[Decision, str | None, None]:
        if not self.faulted:
            self.answer = yield self.seat, self.legal, None
            if self.answer is None:
                self.faulted.add(self.seat)


async def ask(pool: PlayerPool, name: str, question: Question, seed: int) -> str | None:
    """A bot's move, or None if it faults."""
    asked = question.with_dice(seed)
    await play_seat(pool, name, asked, asked.seat)
    pool.take_logs()
    return None if asked.answer is None else asked.spelled(asked.answer)


def questions_of(run: Run, setup: Setup, count: int) -> list[Question]:
    """Up to `count` different ones from its matches, and from random play if those are too few."""
    dice, found = Dice(run.settings.seed, "questions"), dict[bytes, Question]()
    kinds = _stored_matches(run, dice), _random_matches(dice)
    matches = itertools.chain(*(itertools.islice(kind, _TRIES * count) for kind in kinds))

    def add(seed: int, start: Start | None, script: Sequence[str]) -> None:
        question = Question(setup, seed, len(found) + 1, start)
        if question.reach(script, dice.below(min(len(script) or _MOST_RANDOM_MOVES, _MOST_MOVES))):
            found.setdefault(line_of(question.game.view(question.seat)), question)

    while len(found) < count and (match := next(matches, None)):
        call_game(setup.game, lambda: "a position to ask about", functools.partial(add, *match))
    return list(found.values())


def _stored_matches(run: Run, dice: Dice) -> Iterator[tuple[int, Start | None, Sequence[str]]]:
    first, count = next((outcome.plan.number for outcome in run.outcomes()), 0), run.count()
    while count:
        record, _ = next(run.sealed_records("WHERE number >= ?", first + dice.below(count)))
        plan = record.outcome.plan
        try:
            moves = Transcript.unpack(record.transcript).moves
        except ValueError as error:
            raise Damaged(run.path, f"match {plan.number}: {error}") from None
        yield deal_seed(run.settings.seed, plan.deal), plan.start, moves


def _random_matches(dice: Dice) -> Iterator[tuple[int, Start | None, Sequence[str]]]:
    while True:
        yield dice.below(1 << 128), None, ()
