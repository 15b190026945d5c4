"""How far to fill a bar or tint a cell for one bot's result against another."""

from tdarena.ratings.standings import Standings

#: The head-to-head table shows so many bots.
MOST_IN_GRID = 100


class Shading:
    def __init__(self, standings: Standings) -> None:
        #: The results, as the scale's `versus` gives them, that get no shade and a full one.
        self.lowest, self.highest = 0.0, 1.0
        if standings.is_by_score:
            names = [row.name for row in standings.rows[:MOST_IN_GRID]]
            means = [met[0] for a in names for b in names if (met := standings.scale.versus(a, b))]
            self.lowest, self.highest = min(means, default=0), max(means, default=0)

    def __call__(self, result: float) -> float:
        """From 0 to 1, with a half for the middle."""
        if self.lowest == self.highest:
            return 0.5
        return min(max((result - self.lowest) / (self.highest - self.lowest), 0), 1)
