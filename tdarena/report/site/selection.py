"""Which matches get a replay, the most deserving first."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from tdarena.core.records import Outcome
from tdarena.ratings.standings import Standings
from tdarena.report.site.series import Series
from tdarena.report.site.survey import Profile, Survey
from tdarena.store.run import Run

T = TypeVar("T")
#: Of a bot's faults, so many come before all else. Its others wait their turn.
_FIRST_FAULTS = 3


def choose(
    run: Run, standings: Standings, survey: Survey, tables: Sequence[Series], most: int
) -> list[int]:
    """The numbers of at most `most` matches. No bot and no reason can take all the room.

    `tables` are those of the rounds, the latest first.
    """
    ranks = {row.name: index for index, row in enumerate(standings.rows)}
    profiles = [survey.profiles[name] for name in ranks]
    faults = [_faults(profile) for profile in profiles]
    first_faults = max(1, min(_FIRST_FAULTS, most // 2))
    finals, first_finals = final_matches(run, standings), max(2, most // 4)
    examples = [number for table in tables for number in table.leaders_wins[:1]]
    finals.sort(key=lambda number: number not in examples[:1])
    worst = [[deal.worst.match for deal in profile.bad_deals] for profile in profiles]
    # Each is followed by the match that shows what could be done with the same deal.
    compared = [
        [seated.match for deal in profile.bad_deals for seated in (deal.worst, deal.best_other)]
        for profile in profiles
    ]
    queue = itertools.chain(
        _in_turn([_in_turn(own[:first_faults] for own in faults), finals[:first_finals]]),
        _in_turn(own[:1] for own in worst),
        _in_turn([examples, _in_turn(compared)]),
        _in_turn([_in_turn(faults), finals]),
        # A league's matches are too many to go through again, and some are of unfinished deals.
        _first_meetings(survey, list(ranks))
        if run.settings.is_league
        else _among_the_best(run, ranks, most),
    )
    chosen: dict[int, None] = {}
    while len(chosen) < most and (number := next(queue, None)) is not None:
        chosen[number] = None
    return list(chosen)


def final_matches(run: Run, standings: Standings) -> list[int]:
    """Those of a knockout's last table, or of the top table in a finished Swiss's last round."""
    if not (run.is_finished and standings.rounds and standings.rounds[-1].tables):
        return []
    last = standings.rounds[-1]
    table = set(last.tables[0].bots).intersection(run.playing)
    plans = (outcome.plan for outcome in run.outcomes(last.number))
    return [plan.number for plan in plans if table.issuperset(plan.bots)]


def _faults(profile: Profile) -> list[int]:
    return list(dict.fromkeys(match for match, _ in _in_turn(profile.faults.values())))


def _among_the_best(run: Run, ranks: dict[str, int], most: int) -> Iterator[int]:
    def billing(outcome: Outcome) -> tuple[int, int]:
        return -outcome.plan.round, max(ranks.get(bot, len(ranks)) for bot in outcome.plan.bots)

    playing = set(run.playing)
    counted = (match for match in run.outcomes() if playing.issuperset(match.plan.bots))
    yield from (outcome.plan.number for outcome in heapq.nsmallest(most, counted, key=billing))


def _first_meetings(survey: Survey, ranked: Sequence[str]) -> Iterator[int]:
    for rank, bot in enumerate(ranked):
        for better in ranked[:rank]:
            yield from itertools.chain(*survey.early_meetings(bot, better)[:1])


def _in_turn(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (item for turn in itertools.zip_longest(*queues) for item in turn if item is not None)
