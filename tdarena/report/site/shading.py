"""How far to fill a bar or tint a cell for one bot's result against another."""

from collections.abc import Callable

from tdarena.ratings.standings import Standings

#: The head-to-head table shows so many bots.
MOST_IN_GRID = 100


def shading(standings: Standings) -> Callable[[float], float]:
    """From what the scale's `versus` gives to a share from 0 to 1, with a half for the middle."""
    if not standings.is_by_score:
        return lambda share: share
    names = [row.name for row in standings.rows[:MOST_IN_GRID]]
    means = [met[0] for a in names for b in names if (met := standings.scale.versus(a, b))]
    lowest, highest = min(means, default=0), max(means, default=0)
    if lowest == highest:
        return lambda mean: 0.5
    return lambda mean: min(max((mean - lowest) / (highest - lowest), 0), 1)
