"""Where the candidate went wrong: its worst deals, and where it first left the baseline's path."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from tdarena.planners.sprt import SprtPlanner
from tdarena.records import MatchRecord, Outcome, Transcript
from tdarena.replay import Replay
from tdarena.results.stored_game import setup_of
from tdarena.store.run import Run

SHOWN = 3


class Fork(Struct, frozen=True):
    """The same position, met by each version in one rotation of a deal."""

    move: int
    seat: int
    position: str
    candidate_move: str
    candidate_match: int
    baseline_move: str
    baseline_match: int


class Swing(Struct, frozen=True):
    deal: int
    #: The candidate's share of the deal's comparisons, and its mean lead in the game's score.
    share: float
    lead: float
    matches: list[int]
    #: None if the rotations part at no choice that both versions had.
    fork: Fork | None


class _Parting(NamedTuple):
    at: int
    ours: MatchRecord
    theirs: MatchRecord


def worst_swings(run: Run, sprt: SprtPlanner) -> list[Swing]:
    worst = heapq.nsmallest(SHOWN, _lost_deals(run, sprt))
    swings = []
    for share, lead, deal in worst:
        numbers = [outcome.plan.number for outcome in run.outcomes_of_deal(deal)]
        fork = _first_fork(run, [run.record(number) for number in numbers], sprt.candidate)
        swings.append(Swing(deal, share, lead, numbers, fork))
    return swings


def _lost_deals(run: Run, sprt: SprtPlanner) -> Iterator[tuple[float, float, int]]:
    for deal, group in itertools.groupby(run.outcomes_by_deal(), lambda it: it.plan.deal):
        outcomes = list(group)
        if deal <= sprt.deals and deal not in sprt.spoilt:
            share = sprt.score(outcomes)
            if share < 0.5:
                yield (
                    share,
                    sum(_lead(it, sprt.candidate) for it in outcomes) / len(outcomes),
                    deal,
                )


def _lead(outcome: Outcome, candidate: str) -> float:
    seats = list(zip(outcome.plan.bots, outcome.scores, strict=True))
    ours = [score for bot, score in seats if bot == candidate]
    theirs = [score for bot, score in seats if bot != candidate]
    return sum(ours) / len(ours) - sum(theirs) / len(theirs)


def _first_fork(run: Run, records: list[MatchRecord], candidate: str) -> Fork | None:
    """Rotations share their luck, so they are the same game until two bots choose differently."""
    plays = [(record, Transcript.unpack(record.transcript)) for record in records]
    partings = []
    for (ours, our_play), (theirs, their_play) in itertools.permutations(plays, 2):
        pairs = enumerate(zip(our_play.moves, their_play.moves, strict=False))
        index = next((index for index, (a, b) in pairs if a != b), None)
        if index is not None:
            seat = our_play.seats[index]
            if ours.outcome.plan.bots[seat] == candidate != theirs.outcome.plan.bots[seat]:
                partings.append(_Parting(index, ours, theirs))
    if not partings:
        return None
    index, ours, theirs = min(partings, key=lambda parting: parting.at)
    replay = Replay(setup_of(run), run.settings.seed, ours)
    step = next(itertools.islice(replay, index, None))
    if step.source != "chosen":
        return None
    return Fork(
        step.number,
        step.seat,
        replay.match.game.render(step.seat),
        replay.transcript.moves[index],
        ours.outcome.plan.number,
        Transcript.unpack(theirs.transcript).moves[index],
        theirs.outcome.plan.number,
    )
