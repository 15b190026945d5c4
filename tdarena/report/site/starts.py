"""The page of the results at each start of a book."""

from collections import defaultdict
from collections.abc import Iterable

from tdarena.core.records import Outcome
from tdarena.ratings.by_start import ByStart, StartStandings
from tdarena.ratings.standings import Standings
from tdarena.report import by_start
from tdarena.report.publisher import File
from tdarena.report.site.pages import Pages
from tdarena.store.run import Run

#: The page has at most so many starts, and so many results of one bot at one start.
_MOST_STARTS, _MOST_RESULTS = 500, 5000
_MOST_REPLAYS_OF_A_START = 8


class StartsPage:
    """It is kept, so that writing a league's site again reads only its new matches."""

    def __init__(self) -> None:
        self._counted = ByStart()

    def file(
        self, pages: Pages, run: Run, standings: Standings, replayed: Iterable[Outcome]
    ) -> File:
        if not self._counted.cursor.can_go_on(run):
            self._counted = ByStart()
        self._counted.read(run, standings.measure, {})
        bots = [row.name for row in standings.rows]
        results = StartStandings.of(
            self._counted.starts, bots, run, is_by_score=standings.is_by_score
        )
        replays_at = defaultdict(list)
        for outcome in replayed:
            if start := outcome.plan.start:
                replays_at[start.name].append(outcome.plan.number)
        return pages.page(
            "starts.html",
            "starts.html",
            results=results,
            shown=results.starts[: min(_MOST_STARTS, _MOST_RESULTS // max(1, len(bots)))],
            words=by_start,
            replays_at={
                name: sorted(it)[:_MOST_REPLAYS_OF_A_START] for name, it in replays_at.items()
            },
        )
