"""Carrying a bot's share of wins over from the rivals that it met to the whole field.

Each side shows its strength plus Gumbel noise, and the best showing wins, so any two finish as
their ratings say. The rivals' strengths are their ratings. The bot's own is whatever gives the wins
that it had, so a bot that draws a lot, or that comes either first or last, keeps that habit.
"""

import numpy as np

from tdarena.stats.comparisons import Floats

#: The chances are worked out for strengths this far apart, and so far beyond the rivals'.
_STEP = 0.05
_MARGIN = 15.0
_NOISE = np.linspace(-_MARGIN, _MARGIN, round(2 * _MARGIN / _STEP) + 1)
_NOISE_CHANCES = _STEP * np.exp(-_NOISE - np.exp(-_NOISE))


class WinChances:
    """How often a bot of any strength wins, among rivals drawn from some with the strengths θ."""

    def __init__(self, theta: Floats, rivals_at_table: int) -> None:
        self._rivals_at_table = rivals_at_table
        self._showings = np.arange(theta.min() - 2 * _MARGIN, theta.max() + 2 * _MARGIN, _STEP)
        #: For each showing, the chance that it beats each bot's.
        self._beats = np.exp(-np.exp(np.minimum(theta - self._showings[:, None], _MARGIN)))
        self._strengths = self._showings[len(_NOISE) // 2 : -(len(_NOISE) // 2)]

    def strengths_for(self, shares: Floats, drawn: Floats) -> Floats:
        """Those that win these shares, if rivals are `drawn` in these proportions."""
        found: Floats = np.interp(shares, self._chances(drawn), self._strengths)
        return found

    def shares_of(self, strengths: Floats, drawn: Floats) -> Floats:
        found: Floats = np.interp(strengths, self._strengths, self._chances(drawn))
        return found

    def _chances(self, drawn: Floats) -> Floats:
        beats_all = (self._beats @ (drawn / drawn.sum())) ** self._rivals_at_table
        return np.correlate(beats_all, _NOISE_CHANCES, "valid")
