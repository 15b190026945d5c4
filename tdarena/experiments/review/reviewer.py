"""The course of a review: weigh every move, and then the worst ones again with fresh dice."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from tdarena.arena.critic import DECISIVE_CENTIPAWNS, Question, Weighing
from tdarena.builtin.catalogue import strategy_package
from tdarena.builtin.main import usual_effort
from tdarena.config.tournament import Tournament
from tdarena.core.measure import Measure
from tdarena.core.records import MatchRecord, Transcript
from tdarena.experiments.review.findings import (
    CONFIRMATIONS,
    KindCost,
    Weighed,
    confirmed_cost,
    costs_by_kind,
)
from tdarena.experiments.review.turns import ReviewedTurn, seats_of
from tdarena.games.registry import source_of
from tdarena.runner.active_run import Machines, brief_for
from tdarena.runner.admission import Admission
from tdarena.runner.pools.critics import Critics, open_critics
from tdarena.runner.pools.messages import Weigh, WorkerReport
from tdarena.runner.watcher import Watcher
from tdarena.support.errors import InputError
from tdarena.support.text import counted
from tdarena.versions.bot import Bot
from tdarena.versions.copies import scratch_folder

#: A worker replays the match for each order, and reports only when it has answered all of it.
_QUESTIONS_AN_ORDER = 4
#: For each move that is to be named, so many are weighed again.
_CANDIDATES = 1.5
#: How many times its effort `builtin:search` is given for that.
_DEEPER = 5
#: In a game of so few moves, with no chance, it gets about enough to solve one such as tic-tac-toe.
#: That costs little, since it stops as soon as it has a proof.
_FEW_MOVES, _DEEP_ENOUGH_TO_SOLVE = 12, 100
#: Where we know the units, a move that costs less is not named: 2.5% of a match, or half a pawn.
_LEAST_COST = 50
#: A critic that has failed so often, and on most of the moves so far, is given up.
_MOST_PROBLEMS = 5


class Subject(NamedTuple):
    """What is reviewed."""

    bot: str
    records: Sequence[MatchRecord]
    turns: Sequence[ReviewedTurn]

    @property
    def seats(self) -> list[tuple[int, int]]:
        """Each is a match's number, and a seat of the bot's."""
        outcomes = (record.outcome for record in self.records)
        return [(it.plan.number, seat) for it in outcomes for seat in seats_of(self.bot, it)]


class Critique(NamedTuple):
    #: How many of the bot's moves were weighed.
    weighed: int
    #: Both have the costliest first.
    moves: list[Weighed]
    kinds: list[KindCost]


class Reviewer:
    """`tournament` has the run's game and seed, and the critic as its one entrant."""

    def __init__(self, tournament: Tournament, subject: Subject, watcher: Watcher) -> None:
        self._tournament, self._subject, self._watcher = tournament, subject, watcher
        self._records = {record.outcome.plan.number: record for record in subject.records}
        (critic,) = tournament.entrants
        assert isinstance(critic, Bot)
        self._described, self._critic = critic, critic.name
        self._problems: list[str] = []
        self._answered = 0

    async def review(self, most_moves: int, machines: Machines) -> Critique:
        with (
            scratch_folder() as scratch,
            Admission(self._tournament, scratch, self._watcher) as admission,
        ):
            self._admission = admission
            await admission.admit_field(admission.read_field())
            for error in admission.unplayable.values():
                raise error
            brief = brief_for(admission, machines)
            try:
                async with open_critics(brief, admission.launch(self._critic)) as critics:
                    critique = await self._review(critics, most_moves)
            finally:
                source_of(brief.settings.game).stop()
        if self._problems:
            self._watcher.warn(
                f"{self._critic} could not weigh {counted(len(self._problems), 'position')}, "
                f"which the review leaves out. The first was {self._problems[0]}"
            )
        return critique

    async def _review(self, critics: Critics, most_moves: int) -> Critique:
        questions = [(turn, Question(turn.places[0][1])) for turn in self._subject.turns]
        first = await self._ask(critics, questions, "moves weighed", _QUESTIONS_AN_ORDER, {})
        if not first:
            raise self._failure()
        self._result_worth = self._worth_of_a_result([found for _, found in first])
        weighed = [Weighed(turn, found.better, sum(self._sizes(found))) for turn, found in first]
        self._doubt_evals([found for _, found in first])
        doubted = [(turn, found) for turn, found in first if sum(self._sizes(found)) > 0]
        doubted.sort(key=lambda pair: -sum(self._sizes(pair[1])))
        moves = await self._confirm(critics, doubted[: math.ceil(most_moves * _CANDIDATES)])
        count = sum(len(each.turn.places) for each in weighed)
        return Critique(count, moves[:most_moves], costs_by_kind(weighed, len(self._subject.seats)))

    async def _confirm(
        self, critics: Critics, doubted: Sequence[tuple[ReviewedTurn, Weighing]]
    ) -> list[Weighed]:
        """They were picked for their first costs, so those count for nothing here."""
        is_known = self._described.kind == "builtin" or self._described.protocol == "uci"
        least = _LEAST_COST if is_known else 0
        questions = []
        for turn, found in doubted:
            question = Question(turn.places[0][1], found.better, found.gives_evals, CONFIRMATIONS)
            questions.append((turn, replace(question, least=least / 2 or None)))
        again = await self._ask(critics, questions, "of the worst weighed again", 1, self._deeper())
        moves = [
            Weighed(turn, found.better, cost)
            for turn, found in again
            if (cost := confirmed_cost(self._sizes(found), least))
        ]
        return sorted(moves, key=lambda move: (-move.cost, move.turn.places))

    def _doubt_evals(self, weighings: Sequence[Weighing]) -> None:
        """An `eval` of the position, whatever the move, would find fault with nothing."""
        costs = [cost for found in weighings if found.was_offered_alone for cost in found.costs]
        if costs and not any(cost.by_evals for cost in costs):
            self._watcher.warn(
                f'{self._critic} gave the same "eval" whichever move it was offered, so the review '
                'may be blind. Have it give "evals" for the moves in "legal".'
            )

    def _sizes(self, found: Weighing) -> list[float]:
        return [cost.by_evals + self._result_worth * cost.by_results for cost in found.costs]

    async def _ask(
        self,
        critics: Critics,
        questions: Sequence[tuple[ReviewedTurn, Question]],
        progress: str,
        at_once: int,
        params: dict[str, Any],
    ) -> list[tuple[ReviewedTurn, Weighing]]:
        """In the order of the questions, less those that the critic failed on."""
        orders = []
        for match, own in itertools.groupby(questions, lambda asked: asked[0].places[0][0]):
            asked = [question for _, question in own]
            for first in range(0, len(asked), at_once):
                orders.append(Weigh(self._records[match], asked[first : first + at_once], params))
        answers: dict[tuple[int, int], Weighing] = {}

        def hear(order: Weigh, report: WorkerReport) -> None:
            self._admission.oversight.check(report.opens)
            match = order.record.outcome.plan.number
            for question, found in zip(order.questions, report.weighings, strict=True):
                answers[match, question.move] = found
                self._answered += 1
                if found.problem:
                    self._problems.append(f"match {match}, move {question.move}. {found.problem}")
            if len(self._problems) >= max(_MOST_PROBLEMS, self._answered / 2):
                raise self._failure()
            self._watcher.advance(len(answers), len(questions), progress)

        self._watcher.advance(0, len(questions), progress)
        await critics.weigh(orders, hear)
        pairs = ((turn, answers[turn.places[0]]) for turn, _ in questions)
        return [(turn, found) for turn, found in pairs if not found.problem]

    def _failure(self) -> InputError:
        return InputError(f"The critic {self._critic} failed at {self._problems[0]}")

    def _worth_of_a_result(self, weighings: Sequence[Weighing]) -> float:
        """In the critic's units. The largest result is taken to equal its largest evaluation."""
        if self._described.protocol == "uci":
            return DECISIVE_CENTIPAWNS
        measure = Measure.of(self._tournament.settings)
        outcomes = (replace(record.outcome, faults=()) for record in self._subject.records)
        results = (abs(reward) for outcome in outcomes for reward in measure.rewards(outcome))
        largest_result = (max(results) if measure.is_by_score else 1) or 1
        return (max(found.largest for found in weighings) or 1) / largest_result

    def _deeper(self) -> dict[str, Any]:
        critic = self._described
        if critic.kind != "builtin" or critic.run != ("search",):
            return {}
        game = self._tournament.game
        effort = critic.params.get("effort") or usual_effort(game)
        if not isinstance(effort, int):
            return {}
        longest = max(len(Transcript.unpack(it.transcript).moves) for it in self._subject.records)
        if longest <= _FEW_MOVES and not (game.has_chance or strategy_package(game)):
            return {"effort": max(_DEEPER * effort, _DEEP_ENOUGH_TO_SOLVE * usual_effort(game))}
        return {"effort": _DEEPER * effort}
