"""A stored match, played through the engine again."""

import operator
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from tdarena.core.evaluations import Eval
from tdarena.core.match import Decision, Match, Setup, call_game, deal_seed, is_forced
from tdarena.core.records import AT_START, Fault, MatchRecord, Transcript
from tdarena.core.seating import Moved
from tdarena.games import Event
from tdarena.games.freeform import Examples, Refused
from tdarena.games.moves import UNTOLD
from tdarena.support.text import one_line

Source = Literal["chosen", "forced", "opening", "stand-in"]
T = TypeVar("T")


class Mismatch(Exception):
    """The record is not what the engine gives."""


class Step(NamedTuple):
    """One seat's turn. While it is looked at, the game stands just before the move."""

    #: From 1. Seats that move at once have consecutive numbers and share `position`.
    number: int
    #: How many moves had been made when the seat was asked.
    position: int
    seat: int
    legal: Sequence[str]
    #: What the seat had seen since its last message.
    events: list[Event]
    #: None if a fault ended the match before this move was made.
    move: str | None
    source: Source
    #: Whether the bot was sent an `act`. With a `fault`, it failed to answer that.
    asked: bool
    fault: Fault | None
    time_us: int | None
    note: str | None
    #: The bot's own, of the position in which it chose.
    eval: Eval | None


class Frame(NamedTuple):
    """One step of the game. While it is looked at, the game stands just after it."""

    #: Several if they were made at once; none in the first frame, which is the start.
    steps: list[Step]
    #: For each seat, what it was told of them and of what followed.
    told: list[list[Event]]

    def news(self, seat: int | None) -> list[Event]:
        """The game's own events, as one seat or as anyone was told them."""
        told = self.told if seat is None else [self.told[seat]]
        once = {id(event): event for events in told for event in events}
        # What all were told comes first, since it is mostly the cause of what only one was.
        ordered = sorted(once.values(), key=lambda it: not all(it in events for events in told))
        return [event for event in ordered if not isinstance(event, Moved)]

    def heard(self, step: Step, seat: int | None) -> str | None:
        """A move as `seat` was told it; None if it was never made."""
        if seat is None or seat == step.seat or step.move is None:
            return step.move
        moves = (event for event in self.told[seat] if isinstance(event, Moved))
        return next((event.move for event in moves if event.seat == step.seat), str(UNTOLD))


class Replay:
    """Iterate for the steps; `match` is the match as it then stands. Raises `Mismatch`."""

    def __init__(self, setup: Setup, run_seed: int, record: MatchRecord) -> None:
        self.outcome = record.outcome
        try:
            self.transcript = Transcript.unpack(record.transcript)
        except ValueError as error:
            raise Mismatch(str(error)) from None
        number, seed = self.outcome.plan.number, deal_seed(run_seed, self.outcome.plan.deal)
        start = self.outcome.plan.start
        self.match = call_game(
            setup.game, lambda: f"match {number}", lambda: Match(setup, seed, number, start)
        )
        self.match.bots = self.outcome.plan.bots
        self.match.always_asked.update(self.transcript.always_asked)
        self.match.timed_out.update(it.seat for it in self.outcome.faults if it.is_loss_on_time)
        for heard, stored in zip(self.match.evals, self.transcript.evals, strict=False):
            heard.update(stored)
        self.match.faulted.update(f.seat for f in self.outcome.faults if f.move == AT_START)

    def __iter__(self) -> Iterator[Step]:
        yield from self._steps()
        self._compare()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run code of the game's, such as its `view`. Raises `GameError` if that fails."""
        return call_game(self.match.setup.game, self.match.where, lambda: function(*arguments))

    def frames(self) -> Iterator[Frame]:
        inboxes = self.match.inboxes
        seen = [0] * len(inboxes)
        steps: list[Step] = []

        def frame() -> Frame:
            told = [inbox[count:] for inbox, count in zip(inboxes, seen, strict=True)]
            seen[:] = map(len, inboxes)
            return Frame(steps, told)

        for step in self:
            if not steps or step.position != steps[0].position:
                yield frame()
                steps = []
            steps.append(step)
            if step.asked:
                seen[step.seat] = 0  # its inbox is emptied next
        yield frame()

    def _steps(self) -> Iterator[Step]:
        match, stored = self.match, self.transcript
        faults = {(fault.seat, fault.move): fault for fault in self.outcome.faults}
        answers = [0] * match.setup.players
        turns = match.turns(every=True)
        reply: str | None = None
        number = 0
        while decision := self.call(next_decision, turns, reply):
            seat, legal, preset = decision
            if isinstance(legal, Refused):
                shown, why = one_line(legal.move, 80), one_line(legal.why, 200)
                raise Mismatch(f'seat {seat} played "{shown}", which is not legal: {why}')
            number += 1
            position = len(match.moves)
            move = self._stored_move(number, seat, legal, preset)
            asked = preset is None
            fault = faults.get((seat, position + 1)) if asked else None
            time_us = note = None
            if asked and not fault:
                time_us = _entry(stored.times, seat, answers[seat])
                note = stored.notes[seat].get(answers[seat]) if seat < len(stored.notes) else None
                answers[seat] += 1
            source: Source = "stand-in" if fault or preset else "chosen"
            if is_forced(legal):
                source = "forced"
            elif position < match.opening:
                source = "opening"
            events = match.inboxes[seat][:]
            yield Step(
                number, position, seat, legal, events, move, source, asked, fault, time_us, note,
                match.evals[seat].get(position),
            )  # fmt: skip
            if asked:
                match.inboxes[seat].clear()
            # An answer given in the step that a fault cut short was never made, nor stored.
            reply = None if fault else legal[0] if move is None else move

    def _stored_move(
        self, number: int, seat: int, legal: Sequence[str], preset: str | None
    ) -> str | None:
        seats, moves = self.transcript.seats, self.transcript.moves
        if number > min(len(moves), len(seats)):
            if any(fault.move == len(self.match.moves) + 1 for fault in self.outcome.faults):
                return None
            raise Mismatch(f"it stops after move {number - 1}, but the game goes on")
        move = moves[number - 1]
        if seats[number - 1] != seat:
            raise Mismatch(f"move {number} is seat {seats[number - 1]}'s, but seat {seat} was due")
        if not isinstance(legal, Examples) and not self.call(operator.contains, legal, move):
            raise Mismatch(f'move {number}, "{move}", is not legal')
        if preset not in (None, move):
            raise Mismatch(f'move {number} is "{move}", but the seed plays "{preset}"')
        return move

    def _compare(self) -> None:
        match, outcome = self.match, self.outcome
        # A fault can also be found after the bot's last answer.
        match.faulted.update(fault.seat for fault in outcome.faults)
        if match.moves != self.transcript.moves:
            raise Mismatch("its moves are not those that the match had")
        if self.transcript.digest(match.start) != outcome.digest:
            raise Mismatch("its moves are not those that were stored")
        places, scores = self.call(match.result)
        if (tuple(places), tuple(scores)) != (outcome.places, outcome.scores):
            raise Mismatch(
                f"it holds places {list(outcome.places)} and scores {list(outcome.scores)}, "
                f"but its moves give {places} and {scores}"
            )
        if outcome.ending and outcome.ending != (ending := self.call(match.ending)):
            shown = one_line(outcome.ending, 40)
            raise Mismatch(f'its ending is "{shown}", but its moves give "{ending}"')


def next_decision(
    turns: Generator[Decision, str | None, None], move: str | None
) -> Decision | None:
    try:
        return turns.send(move)
    except StopIteration:
        return None


def _entry(times: list[list[int]], seat: int, index: int) -> int | None:
    return times[seat][index] if seat < len(times) and index < len(times[seat]) else None
