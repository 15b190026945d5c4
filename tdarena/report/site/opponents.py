"""Each bot's results by opponent, a league's retired versions included."""

from collections.abc import Container, Iterable
from statistics import fmean
from typing import NamedTuple

from tdarena.ratings.standings import Row, Standings
from tdarena.report.site.survey import Survey


class Meetings(NamedTuple):
    #: As the scale's `versus` gives it.
    result: float
    #: At more than two sides, a match counts once for each opponent in it.
    matches: int


class Opponents:
    def __init__(self, standings: Standings, survey: Survey) -> None:
        self._scale = standings.scale
        self._profiles = survey.profiles
        self._rows = [*standings.rows, *standings.retired]

    def of(self, bot: str) -> list[tuple[Row, Meetings]]:
        """All that it met, by rank, and then the retired versions."""
        return [(row, met) for row in self._rows if (met := self.against(bot, [row.name]))]

    def against(self, bot: str, rivals: Iterable[str]) -> Meetings | None:
        """Against all of `rivals` together, if it met any."""
        counts = self._profiles[bot].met
        met = {it: found for it in rivals if counts[it] and (found := self._scale.versus(bot, it))}
        if not met:
            return None
        results, weights = zip(*met.values(), strict=True)
        return Meetings(fmean(results, weights), sum(counts[rival] for rival in met))

    def apart_from(self, bot: str, shown: Container[str]) -> Meetings | None:
        return self.against(bot, [it for it in self._profiles[bot].met if it not in shown])
