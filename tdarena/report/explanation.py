"""Who won a match and why, and the sum behind each score."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tdarena.core.records import AFTER_PLAY, AT_START, Fault
from tdarena.core.replay import Frame, Replay
from tdarena.formats.person import YOU
from tdarena.games.notation import Notation
from tdarena.report.endings import why_adjudicated
from tdarena.support.text import in_words

_DEEDS = {
    "timeout": "ran out of time",
    "crash": "crashed",
    "illegal": "gave an illegal reply",
    "flood": "wrote too much",
    "memory": "used too much memory",
}
#: A person who plays is called "you", which no sentence about a bot would fit.
_IN_SENTENCES = {YOU: "your seat"}


class Explanation(NamedTuple):
    #: Such as `ann wins`.
    winners: str
    cause: str
    #: By seat. Empty where there is nothing to add to the score.
    scores: list[str]
    #: The result as the game's players write it, such as `B+3.5`. Most games have none.
    written: str
    #: By seat, as they write them too. Most games have no `sides`.
    points: Sequence[str]
    sides: Sequence[str]
    #: One for each of the outcome's, such as `ann crashed at move 12`.
    faults: list[str]

    @property
    def sentence(self) -> str:
        return f"{self.winners}: {self.cause}."


def name_seats(bots: Sequence[str], seats: Iterable[int]) -> str:
    """Such as `ann and bob`, or `ann (seat 2)` if ann holds another seat too."""
    held: dict[str, list[str]] = {}
    for seat in seats:
        held.setdefault(bots[seat], []).append(str(seat))
    return in_words(
        _IN_SENTENCES.get(bot, bot)
        if bots.count(bot) == 1
        else f"{bot} ({'seats' if own[1:] else 'seat'} {in_words(own)})"
        for bot, own in held.items()
    )


def _name_fault(bots: Sequence[str], fault: Fault, notation: Notation) -> str:
    """Such as `ann crashed at move 12`."""
    when = {AT_START: "at start-up", AFTER_PLAY: "by the end"}.get(fault.move)
    who = name_seats(bots, [fault.seat])
    return f"{who} {_DEEDS[fault.kind]} {when or f'at move {notation.count(fault.move)}'}"


class Explainer:
    """Go through `frames`, and then ask for the `explanation`."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._match = replay.match
        self._outcome = replay.outcome
        self._bots = replay.outcome.plan.bots
        self._score_at_fault: dict[int, float] = {}

    def frames(self) -> Iterator[Frame]:
        for frame in self._replay.frames():
            for fault in self._outcome.faults:
                if fault.move in (AT_START, len(self._match.moves) + 1):
                    scores = self._replay.call(self._match.result).scores
                    self._score_at_fault.setdefault(fault.seat, scores[fault.seat])
            yield frame

    def explanation(self, watcher: int | None = None) -> Explanation:
        """The seat `watcher` is not told how the others came by scores that the game hides."""
        call = self._replay.call
        is_open = watcher is None or self._match.game.has_open_scores
        scores = [
            call(self._score, seat) if is_open or seat == watcher else ""
            for seat in range(len(self._bots))
        ]
        outcome, notation = self._outcome, call(self._match.game.notation)
        faults = [_name_fault(self._bots, fault, notation) for fault in outcome.faults]
        return Explanation(
            self._winners(),
            call(self._cause, in_words(faults)),
            scores,
            call(notation.result, outcome.places, [fault.kind for fault in outcome.faults]),
            call(notation.scores, outcome.places, outcome.scores),
            notation.sides,
            faults,
        )

    def stand_ins(self) -> dict[int, int]:
        """The seats that a stand-in took over, each with the move from which it did."""
        made = len(self._match.moves)
        moves = {fault.seat: fault.move for fault in self._outcome.faults}
        return {seat: move for seat, move in moves.items() if made and AT_START <= move <= made}

    def _cause(self, faults: str) -> str:
        game, outcome = self._match.game, self._outcome
        if outcome.capped:
            cause = f"play was stopped at the game's limit of {game.max_moves:,} moves"
        elif self._match.adjudication:
            cause = why_adjudicated(self._match, self._names_at_end())
        elif self._match.is_drawn_on_time:
            return f"{faults}, but the other side had nothing left to win with"
        elif game.to_move():
            return f"{faults}, and a fault forfeits the match"
        else:
            cause = game.explain_result(self._names_at_end()) or self._bare_cause()
        if not faults:
            return cause
        had_won = self._match.places_without_faults()[outcome.places.index(1)] == 1
        return f"{cause}; {'' if had_won else 'but '}{faults}, and a fault is placed last"

    def _winners(self) -> str:
        team_of = self._match.setup.team_of
        seats = [seat for seat, place in enumerate(self._outcome.places) if place == 1]
        sides = {team_of[seat] for seat in seats}
        if sides <= {team_of[fault.seat] for fault in self._outcome.faults}:
            return "Nobody wins"
        if len(sides) == 1:
            is_one_bot = len({self._bots[seat] for seat in seats}) == 1
            return f"{name_seats(self._bots, seats)} {'wins' if is_one_bot else 'win'}"
        if len(seats) == len(self._bots):
            return "A draw"
        return f"{in_words(name_seats(self._bots, [seat]) for seat in seats)} share first place"

    def _names_at_end(self) -> list[str]:
        names = [name_seats(self._bots, [seat]) for seat in range(len(self._bots))]
        for seat in self.stand_ins():
            names[seat] = f"the stand-in for {names[seat]}"
        return names

    def _bare_cause(self) -> str:
        places = self._match.game.result().places
        by_place = sorted(range(len(places)), key=places.__getitem__)
        scores = " to ".join(_number(self._outcome.scores[seat]) for seat in by_place)
        return f"the game ended at move {len(self._match.moves):,}, with scores of {scores}"

    def _score(self, seat: int) -> str:
        score, parts = self._outcome.scores[seat], list(self._match.game.explain_score(seat))
        told = []
        if parts:
            total = sum(points for _, points in parts)
            if not math.isclose(total, score, abs_tol=1e-9):
                parts.append(("what the game does not explain", score - total))
            terms = "".join(
                f" {'-' if points < 0 else '+'} {_number(abs(points))} for {words}"
                for words, points in parts
            )
            sign = "-" if parts[0][1] < 0 else ""
            told.append(f"{_number(score)} = {sign}{terms[3:]}.")
        if seat in self.stand_ins() and seat in self._score_at_fault:
            had = _number(self._score_at_fault[seat])
            told.append(f"It had {had} at its fault, and a stand-in then played at random.")
        return " ".join(told)


def _number(value: float) -> str:
    return f"{value:,.10g}"
