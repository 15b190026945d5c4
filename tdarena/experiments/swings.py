"""How far the candidate fell short: in Elo, and in its worst deals, down to the move."""

import heapq
import itertools
from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from tdarena.core.measure import Measure
from tdarena.core.records import MatchRecord, Outcome, Transcript
from tdarena.formats.draws.matchup import Matchup
from tdarena.ratings.evidence import Evidence
from tdarena.replays.stored_game import replaying
from tdarena.stats.results import Results
from tdarena.store.run import Run

if TYPE_CHECKING:
    from tdarena.stats.ratings import Interval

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
    #: The candidate's share of the deal's comparisons, or None in a run by score.
    share: float | None
    #: Its mean lead in the game's score.
    lead: float
    matches: list[int]
    #: None if the rotations part at no choice that both versions had.
    fork: Fork | None


class _Parting(NamedTuple):
    at: int
    ours: MatchRecord
    theirs: MatchRecord


def gap_between(run: Run, matchup: Matchup, deals: Container[int]) -> "Interval | None":
    """The candidate's lead in Elo, on the `deals` that count."""
    from tdarena.stats.ratings import Interval, rate

    results, teams = Results(), run.settings.team_of
    for outcomes, deal, weight in Evidence(run):
        if outcomes[0].plan.deal in deals:
            for outcome in outcomes:
                results.add(deal, outcome.plan.bots, outcome.places, teams, weight)
    if not len(results) or not (gap := rate(results).difference(*matchup[:2])):
        return None
    low, high = (None if it is None else round(it, 2) for it in (gap.low, gap.high))
    return Interval(round(gap.elo, 2), low, high)


def worst_swings(
    run: Run, matchup: Matchup, deals: Container[int], most: int = SHOWN
) -> Iterator[Swing]:
    measure = Measure.of(run.settings).knowing(run.outcomes_by_deal())
    for score, lead, deal in heapq.nsmallest(most, _lost_deals(run, matchup, deals, measure)):
        numbers = [outcome.plan.number for outcome in run.outcomes_of_deal(deal)]
        fork = _first_fork(run, [run.record(number) for number in numbers], matchup)
        yield Swing(deal, None if measure.is_by_score else score, lead, numbers, fork)


def _lost_deals(
    run: Run, matchup: Matchup, deals: Container[int], measure: Measure
) -> Iterator[tuple[float, float, int]]:
    for deal, group in itertools.groupby(run.outcomes_by_deal(), lambda it: it.plan.deal):
        outcomes = list(group)
        if deal in deals and (score := matchup.score(outcomes, measure)) < measure.level:
            ours, theirs = (_mean_score(outcomes, bot) for bot in matchup[:2])
            yield score, score if measure.is_by_score else ours - theirs, deal


def _mean_score(outcomes: Sequence[Outcome], bot: str) -> float:
    seats = (seat for it in outcomes for seat in zip(it.plan.bots, it.scores, strict=True))
    scores = [score for holder, score in seats if holder == bot]
    return sum(scores) / len(scores)


def _first_fork(run: Run, records: list[MatchRecord], matchup: Matchup) -> Fork | None:
    """Rotations share their luck, so they are the same game until two bots choose differently."""
    plays = [(record, Transcript.unpack(record.transcript)) for record in records]
    partings = []
    for (ours, our_play), (theirs, their_play) in itertools.permutations(plays, 2):
        pairs = enumerate(zip(our_play.moves, their_play.moves, strict=False))
        index = next((index for index, (a, b) in pairs if a != b), None)
        if index is not None:
            seat = our_play.seats[index]
            movers = ours.outcome.plan.bots[seat], theirs.outcome.plan.bots[seat]
            if movers == (matchup.candidate, matchup.baseline):
                partings.append(_Parting(index, ours, theirs))
    if not partings:
        return None
    index, ours, theirs = min(partings, key=lambda parting: parting.at)
    with replaying(run, ours) as replay:
        step = next(itertools.islice(replay, index, None))
    if step.source != "chosen":
        return None
    return Fork(
        step.number,
        step.seat,
        replay.call(replay.match.game.render, step.seat),
        replay.transcript.moves[index],
        ours.outcome.plan.number,
        Transcript.unpack(theirs.transcript).moves[index],
        theirs.outcome.plan.number,
    )
